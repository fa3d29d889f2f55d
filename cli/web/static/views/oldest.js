// The oldest request or dispute that waits for the Storyteller, in every view.

import { SHORT_TIMEOUT_MILLISECONDS, get, oneAtATime } from "../core/api.js";
import { byId, html, render } from "../core/dom.js";
import { isStoryteller, state } from "../core/state.js";
import { entryLink } from "../parts/entry.js";
import { choiceButtons, settlingChoices } from "./entry-actions.js";
import { openInbox, refreshInbox } from "./inbox.js";

// It stays in its place however many come after it, unless one is an attack from higher in the order.
const oldestWaiting = ({ requests, disputes }) => isStoryteller() && (requests[0] ?? disputes[0]);

// The last disputed ruling that was read with its disputes, which the table's answer lacks.
let disputedRuling = null;
let disputesLoaded = true;

function waitingStrip(entry, all) {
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
function drawWaitingStrip() {
  const { waiting, disputes } = state.table;
  const first = oldestWaiting(state.table);
  const shown = first && (first.pending ? first : disputedRuling?.entry === first.entry && disputedRuling);
  render(byId("waiting"), shown && waitingStrip(shown, waiting + disputes.length));
}

const loadDisputes = oneAtATime(async () => {
  const first = oldestWaiting(state.table);
  disputesLoaded = true;
  if (!first || first.pending) return;
  const { ok, entry } = await get("entry", { entry: first.entry }, SHORT_TIMEOUT_MILLISECONDS);
  disputesLoaded = ok;
  if (ok) disputedRuling = entry.disputes && entry;
  drawWaitingStrip();
});

export async function refreshWaiting() {
  drawWaitingStrip();
  refreshInbox();
  await loadDisputes();
  return disputesLoaded;
}
