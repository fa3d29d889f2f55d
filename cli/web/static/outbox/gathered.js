// Corrections that are gathered, to be previewed together and then recorded all or none.

import { button, byId, html, paragraph, primary, render } from "../core/dom.js";
import { state } from "../core/state.js";
import { count } from "../core/words.js";
import { ask, Dialog } from "../parts/dialog.js";
import { linked } from "../parts/entry.js";
import * as outbox from "./outbox.js";
import { submit } from "./pending.js";
import { FIRST_ERA } from "./store.js";

// Those of a batch stay here until it is saved, so that they are back if it is refused or left.
function unsent() {
  const sent = outbox.taps.all().flatMap((tap) => (tap.state === "refused" ? [] : (tap.gathered ?? [])));
  return outbox.gathered.all().filter(({ key }) => !sent.includes(key));
}

export function showGathered() {
  const { length } = unsent();
  render(
    byId("gathered"),
    length > 0 && [
      html("span", {}, `${count(length, "correction")} gathered`),
      button("List", list, "List the corrections"),
      button("Preview", preview, "Preview together"),
      button("Discard", discard, "Discard the corrections"),
    ],
  );
}

// A refused batch could be tried again, with corrections that are no longer meant.
function forgetRefusedBatches() {
  for (const tap of outbox.taps.all()) if (tap.gathered && tap.state === "refused") outbox.discard(tap.key);
}

function remove(corrections) {
  for (const { key } of corrections) outbox.gathered.remove(key);
  forgetRefusedBatches();
  showGathered();
}

// The button is beside Preview, and a slip of the thumb must not lose an evening's work.
async function discard() {
  const all = unsent();
  const title = `Discard ${count(all.length, "correction")}?`;
  if (all.length === 1 || (await ask(title, paragraph("None of them is recorded."), "Discard"))) remove(all);
}

function preview() {
  forgetRefusedBatches();
  const all = unsent();
  submit({
    path: "corrections",
    body: { steps: all.map(({ step }) => step) },
    label: `${count(all.length, "correction")}, together`,
    // One from before a restore makes the batch ask whether it is still wanted.
    era: all.map(({ era = FIRST_ERA }) => era).find((era) => era !== state.table.era),
    gathered: all.map(({ key }) => key),
  });
}

function list() {
  const items = html("ol", { class: "listing" });
  function removeOne(correction) {
    remove([correction]);
    if (unsent().length) draw();
    else dialog.close();
  }
  const item = (one, index) =>
    html(
      "li",
      {},
      html("span", {}, `${index + 1}. `, linked(one.label), one.step.values.reason && `: ${one.step.values.reason}`),
      button("Remove", () => removeOne(one), `Remove: ${one.label}`),
    );
  const draw = () => render(items, unsent().map(item));
  draw();
  const dialog = new Dialog("Gathered corrections", {
    body: [paragraph("Nothing is recorded yet. They are made in this order.", "quiet"), items],
    foot: primary("Preview together"),
    submit() {
      dialog.close();
      preview();
    },
  });
}
