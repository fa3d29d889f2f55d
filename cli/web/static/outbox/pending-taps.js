// The outbox as the user meets it: a row for each tap that is not saved, its questions, and the form that it came from.

import { sleep } from "../core/api.js";
import { button, byId, html, render } from "../core/dom.js";
import { state } from "../core/state.js";
import { inputCount } from "../core/tap-guard.js";
import { askToConfirm } from "../parts/dialog.js";
import { renderPreview } from "../parts/outcome.js";
import * as outbox from "./outbox.js";

// What is answered sooner than this is never shown as pending.
const QUICK_MILLISECONDS = 500;
// The refusals of a tap that was meant for an earlier moment, and may still be wanted.
const LATE_CODES = ["late", "restored"];
// By key: the taps that this page has just made, those whose refusal is in their open form, and those that were left.
const justSubmitted = new Set();
const shownInAForm = new Set();
const declined = new Set();
// By key, the count of the user's touches and keystrokes when they last dealt with that tap.
const inputCountByTap = new Map();
let openQuestionKey = null;
let reopenForm;

function edit(tap) {
  outbox.discardTap(tap.key);
  reopenForm(tap.form, tap.refusal);
}

// The end of a scene, from a button or the command box, with its sleepers roused.
const withWake = ({ path, body }) =>
  path === "command" ? { command: `${body.command} --wake` } : { ...body, values: { ...body.values, wake: true } };

async function askQuestion(tap) {
  const { preview } = outbox.previews.get(tap.key);
  openQuestionKey = tap.key;
  inputCountByTap.delete(tap.key);
  const instead = preview.may_rise?.length > 0 && state.forms.scene.fields.find(({ name }) => name === "wake").label;
  const answer = await askToConfirm(preview.headline ?? tap.label, renderPreview(preview, tap.question), "Go ahead", instead);
  openQuestionKey = null;
  // Another tab may have answered meanwhile.
  if (outbox.taps.get(tap.key)?.steps !== tap.steps) return outbox.notifyListeners();
  if (answer) {
    inputCountByTap.set(tap.key, inputCount());
    return answer === instead ? outbox.askAnewWith(tap, withWake(tap)) : outbox.answerQuestion(tap, preview.token);
  }
  declined.add(tap.key);
  if (tap.form && !shownInAForm.has(tap.key)) edit({ ...tap, refusal: undefined });
  else outbox.discardTap(tap.key);
}

function review(tap) {
  if (outbox.previews.get(tap.key)?.seal === state.table.seal) return askQuestion(tap);
  inputCountByTap.set(tap.key, inputCount());
  outbox.answerQuestion(tap);
}

function tryAgain(tap) {
  inputCountByTap.set(tap.key, inputCount());
  outbox.tryAgain(tap);
}

// What its row is headed and says, and its buttons as [label, what to do].
function describeTap(tap, first) {
  const dismiss = ["×", ({ key }) => outbox.discardTap(key), "Dismiss"];
  if (LATE_CODES.includes(tap.refusal?.code) && tap.state === "refused") {
    return ["Still wanted?", tap.message, ["Record now", tryAgain], dismiss];
  }
  if (tap.state === "refused") {
    return ["Not recorded:", tap.message, tap.form ? ["Edit", edit] : ["Try again", tryAgain], dismiss];
  }
  if (tap.stopped) return ["Stopped:", tap.message, tap.lostFile ? ["Edit", edit] : ["Try again", tryAgain], dismiss];
  if (tap.state === "unsure") return ["Trying again:", tap.message, ["Stop trying", outbox.stopTrying]];
  if (tap.question) return ["Needs your answer:", tap.question, ["Review", review]];
  if (tap.key === first.key) return ["Saving:", ""];
  return ["Next in line:", "", ...(outbox.wasNeverSent(tap) ? [["Cancel", outbox.cancelTap]] : [])];
}

function tapRow(tap, first) {
  const [heading, message, ...choices] = describeTap(tap, first);
  return html(
    "li",
    // A row that has changed its buttons arrives anew, and so takes no tap that was meant for the old ones.
    { class: tap.question ? "asking" : tap.state, "data-key": `${tap.key} ${heading}` },
    html("span", {}, html("b", {}, heading), ` ${tap.label}. `, message),
    choices.map(([sign, act, spoken = sign]) => button(sign, () => act(tap), `${spoken}: ${tap.label}`)),
  );
}

function drawPendingTaps() {
  const all = outbox.taps.all();
  const first = all.find(outbox.isUnderWay);
  // A question opens by itself only for a user who is waiting for it. Anyone else's next key would answer it.
  if (first?.question && !openQuestionKey && inputCountByTap.get(first.key) === inputCount() && outbox.previews.has(first.key)) {
    askQuestion(first);
  }
  const isHidden = ({ key, state: phase, question }) =>
    key === openQuestionKey || shownInAForm.has(key) || (justSubmitted.has(key) && phase === "waiting" && !question);
  render(
    byId("pending"),
    all.filter((tap) => !isHidden(tap)).map((tap) => tapRow(tap, first)),
  );
}

function trackNewTap(key) {
  justSubmitted.add(key);
  inputCountByTap.set(key, inputCount());
  sleep(QUICK_MILLISECONDS).then(() => {
    justSubmitted.delete(key);
    outbox.notifyListeners();
  });
  drawPendingTaps();
  return key;
}

export const submitTap = (tap) => trackNewTap(outbox.enqueue(tap));

// Resolves to the tap once it passes the test, or to null once it has left the outbox.
export const waitForTap = (key, test) =>
  new Promise((resolve) => {
    const stop = outbox.onOutboxChange(check);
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
export function submitFromDialog(dialog, { file, patient, ...tap }, showRefusal = ({ message }) => dialog.showError(message)) {
  return dialog.whileBusy(async () => {
    dialog.forgetRefusal?.();
    const key = file ? trackNewTap(await outbox.enqueueFile(file, tap)) : submitTap(tap);
    shownInAForm.add(key);
    dialog.closed.then(outbox.notifyListeners);
    const soon = () => justSubmitted.has(key) || (patient && outbox.taps.all().find(outbox.isUnderWay)?.key === key);
    const stays = ({ state: phase, question }) =>
      key === openQuestionKey || (question ? inputCountByTap.get(key) === inputCount() : phase === "waiting" && soon());
    const remaining = await waitForTap(key, (phase) => !dialog.isOpen || !stays(phase));
    if (dialog.isOpen && remaining?.state === "refused" && !LATE_CODES.includes(remaining.refusal.code)) {
      dialog.forgetRefusal = () => outbox.discardTap(key);
      dialog.closed.then(dialog.forgetRefusal);
      showRefusal(remaining.refusal);
      return false;
    }
    shownInAForm.delete(key);
    drawPendingTaps();
    if (declined.delete(key)) return false;
    dialog.close();
    return !remaining;
  });
}

// `reopen` opens a tap's `form` again, with the refusal if there is one.
export function startPendingTaps(reopen) {
  reopenForm = reopen;
  outbox.onOutboxChange(drawPendingTaps);
}
