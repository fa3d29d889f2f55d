// The oldest request or dispute that waits for the Storyteller, in every view.

import { byId, html, render } from "../core/dom.js";
import { isStoryteller } from "../core/state.js";
import { askedFor, entryLink } from "../parts/entry.js";
import { choiceButtons, settlingChoices } from "./entry-actions.js";
import { openInbox, refreshInbox } from "./inbox.js";

// The oldest, which stays in its place however many come after it.
function first(entry, all) {
  const who = entry.pending ? entry.author : "Disputed";
  const where = entry.scene && `, in ${entry.scene}`;
  const inbox = { type: "button", "data-key": "inbox", "aria-label": "Inbox", onclick: openInbox };
  return html(
    "div",
    { "data-key": entry.entry },
    html("span", {}, entryLink(entry.entry), " ", html("b", {}, `${who}${where}:`), " ", askedFor(entry)),
    html("button", inbox, html("b", {}, all), "Inbox"),
    choiceButtons(settlingChoices(entry)),
  );
}

export function showWaiting({ requests, disputes, waiting }) {
  const oldest = isStoryteller() && (requests[0] ?? disputes[0]);
  render(byId("waiting"), oldest && first(oldest, waiting + disputes.length));
  refreshInbox();
}
