// The countdowns, and the history of attempts to awaken.

import { byId, html, render } from "../core/dom.js";
import { entryLink } from "./entry.js";
import { capitalized, count, dotted, night } from "../core/words.js";

const DAY = 24 * 60 * 60 * 1000;

export const awakeningRoll = ({ dice, difficulty, odds }) =>
  `${count(dice, "die", "dice")} at difficulty ${difficulty}: ${(odds * 100).toFixed(1)}% a try`;

function countdown({ id, name, torpor }) {
  const left = torpor.nights_left;
  const length = Math.max(1, (new Date(torpor.rises_on) - new Date(torpor.since)) / DAY);
  const wait = left === null ? "No end in sight" : left ? count(left, "night") : "The rest is over";
  return html(
    "li",
    { "data-key": id },
    html("p", { class: "line" }, html("b", {}, name), html("strong", {}, wait)),
    left !== null && html("progress", { value: length - left, max: length, "aria-label": "Nights slept" }),
    html(
      "p",
      { class: "quiet" },
      dotted(`${capitalized(torpor.cause)}, since ${night(torpor.since)}`, awakeningRoll(torpor)),
    ),
    html("p", {}, capitalized(torpor.obstacles.join("; ") || "may try to awaken tonight")),
  );
}

function attempt({ entry, name, date, dice, successes, outcome }) {
  const scored = outcome !== "roused" && count(successes, "success", "successes");
  return html(
    "li",
    { "data-key": entry },
    html("p", { class: "line" }, html("b", {}, name), html("strong", { class: outcome }, capitalized(outcome))),
    html(
      "p",
      { class: "dice" },
      dice.map((face) => html("span", {}, face)),
    ),
    html("p", { class: "quiet" }, entryLink(entry), " · ", dotted(night(date), scored)),
  );
}

const empty = (text) => html("li", { class: "empty" }, text);

export function showTorpor({ characters, attempts, earlier_attempts: earlier = false }) {
  const sleepers = characters.filter((character) => character.torpor);
  byId("sleep").hidden = !sleepers.length && !attempts.length;
  render(byId("countdowns"), sleepers.length ? sleepers.map(countdown) : empty("Nobody sleeps."));
  render(
    byId("attempts"),
    attempts.length ? attempts.map(attempt).reverse() : empty("Nobody has tried to awaken."),
    earlier && empty("Earlier attempts are in the journal."),
  );
}
