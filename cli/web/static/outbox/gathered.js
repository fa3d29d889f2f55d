// Corrections that are gathered, to be previewed together and then recorded all or none.

import { ask, Dialog } from "../parts/dialog.js";
import { button, byId, html, paragraph, primary, render } from "../core/dom.js";
import { linked } from "../parts/entry.js";
import { submit } from "./outbox.js";
import { recall, remember } from "../core/state.js";
import { count } from "../core/words.js";

let gathered = [];
let sending = false;

function keep(corrections) {
  gathered = corrections;
  remember("gathered", gathered);
  render(
    byId("gathered"),
    gathered.length > 0 &&
      !sending && [
        html("span", {}, `${count(gathered.length, "correction")} gathered`),
        button("List", list, "List the corrections"),
        button("Preview", preview, "Preview together"),
        button("Discard", discard, "Discard the corrections"),
      ],
  );
}

export const gather = (step, label) => keep([...gathered, { step, label }]);

export const resumeGathered = () => keep(recall("gathered") ?? []);

// The button is beside Preview, and a slip of the thumb must not lose an evening's work.
async function discard() {
  const title = `Discard ${count(gathered.length, "correction")}?`;
  if (gathered.length === 1 || (await ask(title, paragraph("None of them is recorded."), "Discard"))) keep([]);
}

async function preview() {
  const sent = gathered;
  const body = { steps: sent.map(({ step }) => step) };
  sending = true;
  keep(gathered);
  const answer = await submit({ path: "corrections", body, label: `${count(sent.length, "correction")}, together` })
    .done;
  sending = false;
  keep(answer.ok ? gathered.filter((one) => !sent.includes(one)) : gathered);
}

function list() {
  const items = html("ol", { class: "listing" });
  function remove(correction) {
    keep(gathered.filter((other) => other !== correction));
    if (gathered.length) draw();
    else dialog.close();
  }
  const item = (one, index) =>
    html(
      "li",
      {},
      html("span", {}, `${index + 1}. `, linked(one.label), one.step.values.reason && `: ${one.step.values.reason}`),
      button("Remove", () => remove(one), `Remove: ${one.label}`),
    );
  const draw = () => render(items, gathered.map(item));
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
