// How a character came to be as they are: the entry behind each mark, the statement of their blood, and their bonds.

import { get } from "../core/api.js";
import { button, html, loading, paragraph, render } from "../core/dom.js";
import { formatDate, joinWithDots } from "../core/format.js";
import { Dialog } from "./dialog.js";
import { entryLink, linkEntryNumbers, paragraphs } from "./entry.js";
import { healthTrack } from "./tracks.js";

// Opens at once, and is filled when the answer comes. That says `when` it is of, and may end with a `note`.
// A `choice` is a button at its foot, as [label, what to do].
async function openQueryDialog(title, path, query, draw, choice) {
  const [label, act] = choice || [];
  function choose() {
    dialog.close();
    act();
  }
  const dialog = new Dialog(title, { body: loading(), foot: choice && button(label, choose) });
  const answer = await get(path, query);
  render(dialog.body, answer.ok && [paragraph(answer.when, "quiet"), draw(answer), paragraph(answer.note, "empty")]);
  dialog.showError(answer.message);
}

const causeRow = ({ what, severity, entry, headline }, chosen, rolls) =>
  html(
    "li",
    { class: chosen && "chosen" },
    html("b", {}, joinWithDots(what, severity)),
    html("span", {}, entryLink(entry), " ", linkEntryNumbers(headline)),
    rolls?.length > 0 && html("div", { class: "rolls" }, paragraphs(rolls)),
  );

// `moment` has `at` and `as_seen`, or is left out for now. `box` is the one that was tapped, counted from 1.
export function openWhy({ id, name }, moment, box) {
  openQueryDialog(`Why: ${name}`, "why", { who: id, ...moment }, ({ character, causes, details }) => {
    // An entry's dice stand once, under the last of its boxes.
    const isLast = (cause) => causes.findLast((one) => one.box && one.entry === cause.entry) === cause;
    const rows = causes.map((cause) => causeRow(cause, cause.box > 0 && cause.box === box, isLast(cause) && details[cause.entry]));
    return [
      character.track && html("p", { class: "health" }, healthTrack(character.track), character.health),
      rows.length > 0 && html("ul", { class: "causes" }, rows),
    ];
  });
}

const statementRow = ({ entry, date, headline, change, balance }) =>
  html(
    "tr",
    {},
    html("td", {}, entryLink(entry), " ", linkEntryNumbers(headline), html("small", {}, formatDate(date))),
    html("td", { class: change < 0 ? "loss" : "gain" }, change > 0 ? `+${change}` : `${change}`.replace("-", "−")),
    html("td", {}, balance),
  );

const statement = (lines) =>
  html(
    "table",
    { class: "statement" },
    html(
      "tr",
      {},
      ["Entry, the newest first", "Change", "Pool"].map((text) => html("th", {}, text)),
    ),
    lines.reverse().map(statementRow),
  );

export function openBlood({ id, name }, moment) {
  openQueryDialog(`Blood: ${name}`, "blood", { who: id, ...moment }, ({ lines }) => lines.length > 0 && statement(lines));
}

export function openBonds(character, choice) {
  const title = character ? `Blood bonds: ${character.name}` : "Blood bonds";
  openQueryDialog(title, "bonds", { who: character?.id }, ({ bonds }) => bonds.map((text) => paragraph(text, "bond")), choice);
}

// The story does not hold what happens in a scene in the past, so it cannot explain it.
const plainFigure = (content) => html("span", { class: "bare" }, content);

// The health boxes as a button, which tells why they are marked.
export function trackButton(character, moment) {
  if (character.past) return plainFigure(healthTrack(character.track));
  function onclick({ target }) {
    const box = target.closest(".box");
    openWhy(character, moment, box && [...box.parentNode.children].indexOf(box) + 1);
  }
  const spoken = `Why these wounds: ${character.name}`;
  return html("button", { type: "button", class: "bare", "aria-label": spoken, onclick }, healthTrack(character.track));
}

export function bloodButton(character, moment, content) {
  if (character.past) return plainFigure(content);
  const spoken = `Blood ${character.blood} of ${character.max_blood}, and why: ${character.name}`;
  const onclick = () => openBlood(character, moment);
  return html("button", { type: "button", class: "bare", "aria-label": spoken, onclick }, content);
}
