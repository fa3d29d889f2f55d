// The Storyteller's batch of corrections, which are gathered one by one, previewed together, and recorded all or none.

import { button, byId, html, paragraph, primaryButton, render } from "../core/dom.js";
import { plural } from "../core/format.js";
import { state } from "../core/state.js";
import { FIRST_ERA } from "../core/storage.js";
import { askToConfirm, Dialog } from "../parts/dialog.js";
import { linkEntryNumbers } from "../parts/entry.js";
import * as outbox from "./outbox.js";
import { submitTap } from "./pending-taps.js";

// Returns the gathered corrections that are in no tap under way. They stay stored until their tap is saved, so that
// they come back if the tap is refused or its preview is declined.
function unsent() {
  const sent = outbox.taps.all().flatMap((tap) => (tap.state === "refused" ? [] : (tap.gathered ?? [])));
  return outbox.gatheredCorrections.all().filter(({ key }) => !sent.includes(key));
}

// Draws the strip that counts the gathered corrections, with its buttons. It is empty if there are none.
export function drawBatch() {
  const { length } = unsent();
  render(
    byId("gathered"),
    length > 0 && [
      html("span", {}, `${plural(length, "correction")} gathered`),
      button("List", openBatchList, "List the corrections"),
      button("Preview", previewBatch, "Preview together"),
      button("Discard", discardBatch, "Discard the corrections"),
    ],
  );
}

// Removes refused batches from the outbox, where they could be retried with corrections that are no longer meant.
function discardRefusedBatches() {
  for (const tap of outbox.taps.all()) if (tap.gathered && tap.state === "refused") outbox.discardTap(tap.key);
}

function removeFromBatch(corrections) {
  for (const { key } of corrections) outbox.gatheredCorrections.remove(key);
  discardRefusedBatches();
  drawBatch();
}

// Discards the gathered corrections. It asks first if there are several, since its button is beside Preview, and a slip
// of the thumb must not lose an evening's work.
async function discardBatch() {
  const all = unsent();
  const title = `Discard ${plural(all.length, "correction")}?`;
  if (all.length === 1 || (await askToConfirm(title, paragraph("None of them is recorded."), "Discard")))
    removeFromBatch(all);
}

// Submits the gathered corrections as one tap, which the server answers with a preview.
function previewBatch() {
  discardRefusedBatches();
  const all = unsent();
  submitTap({
    path: "corrections",
    body: { steps: all.map(({ step }) => step) },
    label: `${plural(all.length, "correction")}, together`,
    // If any correction is from before a restore, the tap has that era, so the user is asked whether it is still
    // wanted.
    era: all.map(({ era = FIRST_ERA }) => era).find((era) => era !== state.table.era),
    gathered: all.map(({ key }) => key),
  });
}

function openBatchList() {
  const items = html("ol", { class: "listing" });
  function removeOne(correction) {
    removeFromBatch([correction]);
    if (unsent().length) draw();
    else dialog.close();
  }
  const item = (one, index) =>
    html(
      "li",
      {},
      html(
        "span",
        {},
        `${index + 1}. `,
        linkEntryNumbers(one.label),
        one.step.values.reason && `: ${one.step.values.reason}`,
      ),
      button("Remove", () => removeOne(one), `Remove: ${one.label}`),
    );
  const draw = () => render(items, unsent().map(item));
  draw();
  const dialog = new Dialog("Gathered corrections", {
    body: [paragraph("Nothing is recorded yet. They are made in this order.", "quiet"), items],
    foot: primaryButton("Preview together"),
    submit() {
      dialog.close();
      previewBatch();
    },
  });
}
