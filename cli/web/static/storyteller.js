// The Storyteller's page: all that the players have, and the means to record.

import { characterActions, offerWeapons } from "./character-actions.js";
import { startCommandBox } from "./command-box.js";
import { Dialog } from "./dialog.js";
import { button } from "./dom.js";
import { inForce } from "./entry.js";
import { startPage } from "./page.js";
import { run, undo } from "./record.js";
import { startToolbar } from "./table-actions.js";

const reviewDialog = new Dialog("review");

function review(verb, { entry, headline }) {
  const submit = () => run([verb.toLowerCase(), "--", entry, reviewDialog.fields.text.value]);
  reviewDialog.open({ title: `${verb} #${entry}`, subject: headline, submit });
}

function entryActions(entry) {
  const offer = (verb, act) => button(verb, act, `${verb} #${entry.entry}`);
  const verb = entry.disputed ? "Uphold" : "Dispute";
  return inForce(entry) && [offer(verb, () => review(verb, entry)), offer("Undo", () => undo(entry.entry))];
}

// The second half of a double tap can land on a button that the first brought there, and must not record.
function ignoreStrayTaps() {
  let tapped;
  function check(event) {
    if (event.detail <= 1) tapped = event.target;
    else if (event.target !== tapped) {
      event.preventDefault();
      event.stopPropagation();
    }
  }
  addEventListener("click", check, { capture: true });
}

ignoreStrayTaps();
startToolbar();
startCommandBox();
startPage({ characterActions, entryActions, onTable: (table) => offerWeapons(table.weapons) });
