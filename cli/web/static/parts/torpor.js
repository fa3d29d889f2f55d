// The countdowns, and the history of attempts to awaken.

import { byId, html, paragraph, render } from "../core/dom.js";
import { entryLink } from "./entry.js";
import { joinWithDots, formatDate } from "../core/words.js";

const countdownRow = ({ id, name, torpor: { left, slept, since, roll, outlook } }) =>
  html(
    "li",
    { "data-key": id },
    html("p", { class: "line" }, html("b", {}, name), html("strong", {}, left)),
    slept && html("progress", { value: slept.part, max: slept.whole, "aria-label": "Nights slept" }),
    paragraph(joinWithDots(since, roll), "quiet"),
    paragraph(outlook),
  );

const attemptRow = ({ entry, name, date, dice, outcome, result }) =>
  html(
    "li",
    { "data-key": entry },
    html("p", { class: "line" }, html("b", {}, name), html("strong", { class: outcome }, result)),
    html(
      "p",
      { class: "dice" },
      dice.map((face) => html("span", {}, face)),
    ),
    html("p", { class: "quiet" }, entryLink(entry), " · ", formatDate(date)),
  );

const emptyRow = (text) => text && html("li", { class: "empty" }, text);

export function drawTorpor({ characters, attempts, notes }) {
  const sleepers = characters.filter((character) => character.torpor);
  byId("sleep").hidden = !sleepers.length && !attempts.length;
  render(byId("countdowns"), sleepers.map(countdownRow), emptyRow(notes.countdowns));
  render(byId("attempts"), attempts.map(attemptRow).reverse(), emptyRow(notes.attempts));
}
