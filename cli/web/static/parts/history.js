// How a character came to be as they are: the entry behind each mark, the statement of their blood, and their bonds.

import { get } from "../core/api.js";
import { Dialog } from "./dialog.js";
import { html, loading, paragraph, render } from "../core/dom.js";
import { entryLink, linked, paragraphs } from "./entry.js";
import { boxes } from "./tracks.js";
import { capitalized, count, dotted, night } from "../core/words.js";

// Opens at once, and is filled when the answer comes.
export async function openReading(title, path, query, draw) {
  const dialog = new Dialog(title, { body: loading() });
  const answer = await get(path, query);
  render(dialog.body, answer.ok && draw(answer));
  dialog.complain(answer.message);
  return dialog;
}

const asOf = (moment) => moment && `as ${moment.as_seen ? "seen at" : "of"} ${moment.at}`;

const cause = (label, { entry, headline }, chosen = false, rolls = []) =>
  html(
    "li",
    { class: chosen && "chosen" },
    html("b", {}, label),
    html("span", {}, entryLink(entry), " ", linked(headline)),
    rolls.length > 0 && html("div", { class: "rolls" }, paragraphs(rolls)),
  );

// `moment` has `at` and `as_seen`, or is left out for now. `box` is the one that was tapped, counted from 1.
export function openWhy(character, moment, box) {
  openReading(dotted(`Why: ${character.name}`, asOf(moment)), "why", { who: character.id, ...moment }, (why) => {
    // An entry's dice stand once, under the last of its boxes.
    const isLast = (mark) => why.boxes.findLast(({ entry }) => entry === mark.entry) === mark;
    const label = ({ level, severity }) => `${capitalized(level)}, ${severity}`;
    const causes = [
      why.boxes.map((mark) => cause(label(mark), mark, mark.box === box, isLast(mark) ? why.details[mark.entry] : [])),
      ["torpor", "stake", "death"].filter((what) => why[what]).map((what) => cause(capitalized(what), why[what])),
    ].flat();
    return [
      why.character.track && html("p", { class: "health" }, boxes(why.character.track), why.character.health),
      causes.length ? html("ul", { class: "causes" }, causes) : paragraph("There is no wound to explain.", "empty"),
    ];
  });
}

const statementRow = ({ entry, date, headline, change, balance }) =>
  html(
    "tr",
    {},
    html("td", {}, entryLink(entry), " ", linked(headline), html("small", {}, night(date))),
    html("td", { class: change < 0 ? "loss" : "gain" }, change > 0 ? `+${change}` : `${change}`.replace("-", "−")),
    html("td", {}, balance),
  );

export function openBlood(character, moment) {
  openReading(dotted(`Blood: ${character.name}`, asOf(moment)), "blood", { who: character.id, ...moment }, ({ lines, earlier }) => [
    html(
      "table",
      { class: "statement" },
      html(
        "tr",
        {},
        ["Entry, the newest first", "Change", "Pool"].map((text) => html("th", {}, text)),
      ),
      lines.reverse().map(statementRow),
    ),
    earlier > 0 && paragraph(`And ${count(earlier, "earlier line")}. Go to a date to see those.`, "empty"),
  ]);
}

const bondRow = ({ thrall, regnant, step, fades_on: fades }) =>
  html(
    "li",
    {},
    html("b", {}, `Step ${step} of 3`),
    html("span", {}, `${thrall} is bound to ${regnant}.`, fades && ` A step fades on ${night(fades)}.`),
  );

export function openBonds(character) {
  openReading(
    character ? `Blood bonds: ${character.name}` : "Blood bonds",
    "bonds",
    { who: character?.id },
    ({ bonds }) =>
      bonds.length ? html("ul", { class: "causes" }, bonds.map(bondRow)) : paragraph("There are none.", "empty"),
  );
}

// The story does not hold what happens in a scene in the past, so it cannot explain it.
const unexplained = (content) => html("span", { class: "bare" }, content);

// The health boxes as a button, which tells why they are marked.
export function trackButton(character, moment) {
  if (character.past) return unexplained(boxes(character.track));
  function onclick({ target }) {
    const box = target.closest(".box");
    openWhy(character, moment, box && [...box.parentNode.children].indexOf(box) + 1);
  }
  const spoken = `Why these wounds: ${character.name}`;
  return html("button", { type: "button", class: "bare", "aria-label": spoken, onclick }, boxes(character.track));
}

export function bloodButton(character, moment, content) {
  if (character.past) return unexplained(content);
  const spoken = `Blood ${character.blood} of ${character.max_blood}, and why: ${character.name}`;
  const onclick = () => openBlood(character, moment);
  return html("button", { type: "button", class: "bare", "aria-label": spoken, onclick }, content);
}
