// The dialogs that explain a character (the entry behind each wound, the statement of their blood, and their blood
// bonds), and the health track and blood figure as buttons that open them.
// A `moment` is {at, as_seen}, an earlier point of the story. Without one, a dialog is about tonight.

import { get } from "../core/api.js";
import { button, html, loading, paragraph, render } from "../core/dom.js";
import { formatDate, joinWithDots } from "../core/format.js";
import { Dialog } from "./dialog.js";
import { entryLink, linkEntryNumbers, paragraphs } from "./entry.js";
import { healthTrack } from "./tracks.js";

// Opens a dialog at once, and fills it with `draw(response)` when the API route `path` answers. The response's `when`
// goes above that and its `note` below. `choice` is an optional button at the foot, as [label, handler].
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

// Renders one wound or other mark, with the entry that caused it and that entry's `rolls`. `chosen` highlights the row.
const causeRow = ({ what, severity, entry, headline }, chosen, rolls) =>
  html(
    "li",
    { class: chosen && "chosen" },
    html("b", {}, joinWithDots(what, severity)),
    html("span", {}, entryLink(entry), " ", linkEntryNumbers(headline)),
    rolls?.length > 0 && html("div", { class: "rolls" }, paragraphs(rolls)),
  );

// Opens the dialog that names the entry behind each of a character's marks. `box` is the health box to highlight,
// counted from 1.
export function openWhy({ id, name }, moment, box) {
  openQueryDialog(`Why: ${name}`, "why", { who: id, ...moment }, ({ character, causes, details }) => {
    // An entry's dice are shown once, under the last box that it marked.
    const isLast = (cause) => causes.findLast((one) => one.box && one.entry === cause.entry) === cause;
    const rows = causes.map((cause) =>
      causeRow(cause, cause.box > 0 && cause.box === box, isLast(cause) && details[cause.entry]),
    );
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

// Opens the statement of a character's blood: each gain and loss, with the pool after it.
export function openBlood({ id, name }, moment) {
  openQueryDialog(
    `Blood: ${name}`,
    "blood",
    { who: id, ...moment },
    ({ lines }) => lines.length > 0 && statement(lines),
  );
}

// Opens the list of a character's blood bonds, or with no character, of everyone's. `choice` is an optional button.
export function openBonds(character, choice) {
  const title = character ? `Blood bonds: ${character.name}` : "Blood bonds";
  openQueryDialog(
    title,
    "bonds",
    { who: character?.id },
    ({ bonds }) => bonds.map((text) => paragraph(text, "bond")),
    choice,
  );
}

// Renders a figure that is no button. A character in an open scene in the past gets these, since the story does not
// hold that scene's entries yet, and so cannot explain them.
const plainFigure = (content) => html("span", { class: "bare" }, content);

// Renders a character's health track as a button that opens `openWhy`.
export function trackButton(character, moment) {
  if (character.past) return plainFigure(healthTrack(character.track));
  function onclick({ target }) {
    const box = target.closest(".box");
    openWhy(character, moment, box && [...box.parentNode.children].indexOf(box) + 1);
  }
  const spoken = `Why these wounds: ${character.name}`;
  return html("button", { type: "button", class: "bare", "aria-label": spoken, onclick }, healthTrack(character.track));
}

// Renders `content`, a character's blood, as a button that opens `openBlood`.
export function bloodButton(character, moment, content) {
  if (character.past) return plainFigure(content);
  const spoken = `Blood ${character.blood} of ${character.max_blood}, and why: ${character.name}`;
  const onclick = () => openBlood(character, moment);
  return html("button", { type: "button", class: "bare", "aria-label": spoken, onclick }, content);
}
