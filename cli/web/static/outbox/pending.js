// The outbox as the user meets it: a row for each tap that is not saved, its questions, and the form that it came from.

import { sleep } from "../core/api.js";
import { button, byId, html, render } from "../core/dom.js";
import { state } from "../core/state.js";
import { activity } from "../core/taps.js";
import { ask } from "../parts/dialog.js";
import { previewParts } from "../parts/outcome.js";
import * as outbox from "./outbox.js";

// What is answered sooner than this is never shown as pending.
const QUICK_MILLISECONDS = 500;
// The refusals of a tap that was meant for an earlier moment, and may still be wanted.
const LATE = ["late", "restored"];
// By key: the taps that this page has just made, those whose refusal is in their open form, and those that were left.
const fresh = new Set();
const inAForm = new Set();
const declined = new Set();
// By key, the count of the user's touches and keystrokes when they last dealt with that tap.
const awaited = new Map();
let asking = null;
let openAgain;

function edit(tap) {
  outbox.discard(tap.key);
  openAgain(tap.form, tap.refusal);
}

// The end of a scene, from a button or the command box, with its sleepers roused.
const waking = ({ path, body }) =>
  path === "command" ? { command: `${body.command} --wake` } : { ...body, values: { ...body.values, wake: true } };

async function putQuestion(tap) {
  const { preview } = outbox.previews.get(tap.key);
  asking = tap.key;
  awaited.delete(tap.key);
  const instead = preview.may_rise?.length > 0 && state.forms.scene.fields.find(({ name }) => name === "wake").label;
  const answer = await ask(preview.headline ?? tap.label, previewParts(preview, tap.question), "Go ahead", instead);
  asking = null;
  // Another tab may have answered meanwhile.
  if (outbox.taps.get(tap.key)?.steps !== tap.steps) return outbox.changed();
  if (answer) {
    awaited.set(tap.key, activity());
    return answer === instead ? outbox.askAnewWith(tap, waking(tap)) : outbox.answerQuestion(tap, preview.token);
  }
  declined.add(tap.key);
  if (tap.form && !inAForm.has(tap.key)) edit({ ...tap, refusal: undefined });
  else outbox.discard(tap.key);
}

function review(tap) {
  if (outbox.previews.get(tap.key)?.seal === state.table.seal) return putQuestion(tap);
  awaited.set(tap.key, activity());
  outbox.answerQuestion(tap);
}

function tryAgain(tap) {
  awaited.set(tap.key, activity());
  outbox.tryAgain(tap);
}

// What its row is headed and says, and its buttons as [label, what to do].
function wordsFor(tap, first) {
  const dismiss = ["×", ({ key }) => outbox.discard(key), "Dismiss"];
  if (LATE.includes(tap.refusal?.code) && tap.state === "refused") {
    return ["Still wanted?", tap.message, ["Record now", tryAgain], dismiss];
  }
  if (tap.state === "refused") {
    return ["Not recorded:", tap.message, tap.form ? ["Edit", edit] : ["Try again", tryAgain], dismiss];
  }
  if (tap.stopped) return ["Stopped:", tap.message, tap.lostFile ? ["Edit", edit] : ["Try again", tryAgain], dismiss];
  if (tap.state === "unsure") return ["Trying again:", tap.message, ["Stop trying", outbox.stopTrying]];
  if (tap.question) return ["Needs your answer:", tap.question, ["Review", review]];
  if (tap.key === first.key) return ["Saving:", ""];
  return ["Next in line:", "", ...(outbox.wasNeverSent(tap) ? [["Cancel", outbox.cancel]] : [])];
}

function row(tap, first) {
  const [heading, message, ...choices] = wordsFor(tap, first);
  return html(
    "li",
    // A row that has changed its buttons arrives anew, and so takes no tap that was meant for the old ones.
    { class: tap.question ? "asking" : tap.state, "data-key": `${tap.key} ${heading}` },
    html("span", {}, html("b", {}, heading), ` ${tap.label}. `, message),
    choices.map(([sign, act, spoken = sign]) => button(sign, () => act(tap), `${spoken}: ${tap.label}`)),
  );
}

function show() {
  const all = outbox.taps.all();
  const first = all.find(outbox.isUnderWay);
  // A question opens by itself only for a user who is waiting for it. Anyone else's next key would answer it.
  if (first?.question && !asking && awaited.get(first.key) === activity() && outbox.previews.has(first.key)) {
    putQuestion(first);
  }
  const quiet = ({ key, state: now, question }) =>
    key === asking || inAForm.has(key) || (fresh.has(key) && now === "waiting" && !question);
  render(
    byId("pending"),
    all.filter((tap) => !quiet(tap)).map((tap) => row(tap, first)),
  );
}

function watch(key) {
  fresh.add(key);
  awaited.set(key, activity());
  sleep(QUICK_MILLISECONDS).then(() => {
    fresh.delete(key);
    outbox.changed();
  });
  show();
  return key;
}

export const submit = (tap) => watch(outbox.submit(tap));

// Resolves to the tap once it passes the test, or to null once it has left the outbox.
export const when = (key, test) =>
  new Promise((resolve) => {
    const stop = outbox.onChange(check);
    function check() {
      const tap = outbox.taps.get(key);
      if (tap && !test(tap)) return;
      stop();
      resolve(tap);
    }
    check();
  });

// The dialog stays for a question, a quick refusal, or if it is `patient`, a slow answer. A slow save must not hold up
// the next blow, so then it closes. Resolves to whether the tap was saved while the dialog waited.
export function submitFrom(dialog, { file, patient, ...tap }, showRefusal = ({ message }) => dialog.complain(message)) {
  return dialog.whileBusy(async () => {
    dialog.forgetRefusal?.();
    const key = file ? watch(await outbox.submitFile(file, tap)) : submit(tap);
    inAForm.add(key);
    dialog.closed.then(outbox.changed);
    const soon = () => fresh.has(key) || (patient && outbox.taps.all().find(outbox.isUnderWay)?.key === key);
    const stays = ({ state: now, question }) =>
      key === asking || (question ? awaited.get(key) === activity() : now === "waiting" && soon());
    const left = await when(key, (now) => !dialog.isOpen || !stays(now));
    if (dialog.isOpen && left?.state === "refused" && !LATE.includes(left.refusal.code)) {
      dialog.forgetRefusal = () => outbox.discard(key);
      dialog.closed.then(dialog.forgetRefusal);
      showRefusal(left.refusal);
      return false;
    }
    inAForm.delete(key);
    show();
    if (declined.delete(key)) return false;
    dialog.close();
    return !left;
  });
}

// `reopen` opens a tap's `form` again, with the refusal if there is one.
export function startPending(reopen) {
  openAgain = reopen;
  outbox.onChange(show);
}
