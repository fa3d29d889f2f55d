// The oldest request or dispute that waits for the Storyteller, in every view.

import { BRIEF_MILLISECONDS, get, oneAtATime } from "../core/api.js";
import { byId, html, render } from "../core/dom.js";
import { isStoryteller, state } from "../core/state.js";
import { entryLink } from "../parts/entry.js";
import { choiceButtons, settlingChoices } from "./entry-actions.js";
import { openInbox, refreshInbox } from "./inbox.js";

// It stays in its place however many come after it, unless one is an attack from higher in the order.
const oldest = ({ requests, disputes }) => isStoryteller() && (requests[0] ?? disputes[0]);

// The last disputed ruling that was read with its disputes, which the table's answer lacks.
let ruling = null;
let answered = true;

function strip(entry, all) {
  const [dispute] = entry.disputes ?? [];
  const who = dispute ? dispute.author : [entry.author, entry.scene].filter(Boolean).join(", in ");
  const words = dispute ? [dispute.words, " ", html("small", {}, entry.headline)] : entry.asked_for;
  const inbox = { type: "button", "data-key": "inbox", "aria-label": "Inbox", onclick: openInbox };
  return html(
    "div",
    { "data-key": entry.entry },
    html("span", {}, entryLink(entry.entry), " ", who && html("b", {}, `${who}:`), " ", words),
    html("button", inbox, html("b", {}, all), "Inbox"),
    choiceButtons(settlingChoices(entry)),
  );
}

// A dispute is not offered to be answered until its words have come.
function draw() {
  const { waiting, disputes } = state.table;
  const first = oldest(state.table);
  const shown = first && (first.pending ? first : ruling?.entry === first.entry && ruling);
  render(byId("waiting"), shown && strip(shown, waiting + disputes.length));
}

const readTheDisputes = oneAtATime(async () => {
  const first = oldest(state.table);
  answered = true;
  if (!first || first.pending) return;
  const { ok, entry } = await get("entry", { entry: first.entry }, BRIEF_MILLISECONDS);
  answered = ok;
  if (ok) ruling = entry.disputes && entry;
  draw();
});

export async function showWaiting() {
  draw();
  refreshInbox();
  await readTheDisputes();
  return answered;
}
