// Requests and disputes: those that wait for the Storyteller, in every view, and a player's own with their answers.

import { Dialog } from "../parts/dialog.js";
import { button, byId, html, render } from "../core/dom.js";
import { choiceButtons, entryButtons, settlingChoices } from "./entry-actions.js";
import { entryLink, entryRow } from "../parts/entry.js";
import { isStoryteller, state } from "../core/state.js";

const MOST_SETTLED = 3;
let listing = null;

const waiting = () => (isStoryteller() ? [...state.table.requests, ...state.table.disputes] : []);

function drawListing() {
  const rows = waiting().map((entry) => entryRow(entry, choiceButtons(settlingChoices(entry))));
  if (rows.length) render(listing.body, html("ul", { class: "settling" }, rows));
  else listing.close();
}

function openListing() {
  listing = new Dialog("Waiting for you", {});
  drawListing();
}

// The oldest, which stays in its place however many come after it.
function first(entry, all) {
  const who = entry.pending ? entry.author : "Disputed";
  const what = [entry.headline.replace(/^Request: /, ""), ...entry.details].join(", ");
  return html(
    "div",
    { "data-key": entry.entry },
    html("span", {}, entryLink(entry.entry), " ", html("b", {}, `${who}:`), " ", what),
    all > 1 && button(`+${all - 1}`, openListing, `All ${all} that wait`),
    choiceButtons(settlingChoices(entry)),
  );
}

export function showWaiting({ mine = [] }) {
  const all = waiting();
  render(byId("waiting"), all.length > 0 && first(all[0], all.length));
  if (listing?.isOpen) drawListing();
  const shown = mine.filter((entry, index) => !entry.settlement || index >= mine.length - MOST_SETTLED);
  byId("mine").hidden = !shown.length;
  render(byId("my-entries"), shown.map((entry) => entryRow(entry, entryButtons(entry))).reverse());
}
