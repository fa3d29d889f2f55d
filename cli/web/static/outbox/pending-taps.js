// The outbox's user interface: a row at the foot of the page for each tap that is not saved yet, the dialog for the
// server's questions, and the submitting of taps from buttons and dialogs.

import { sleep } from "../core/api.js";
import { button, byId, html, render } from "../core/dom.js";
import { state } from "../core/state.js";
import { inputCount } from "../core/tap-guard.js";
import { askToConfirm } from "../parts/dialog.js";
import { renderPreview } from "../parts/outcome.js";
import * as outbox from "./outbox.js";

// A tap that is answered sooner than this never gets a row.
const QUICK_MILLISECONDS = 500;
// The codes that refuse a tap because it was meant for an earlier moment. The user may still want to record it.
const LATE_CODES = ["late", "restored"];
// The keys of the taps that were submitted a moment ago, of those that an open dialog is showing, and of those whose
// question the user declined.
const justSubmitted = new Set();
const shownInAForm = new Set();
const declined = new Set();
// By key, `inputCount()` when the user last acted on the tap. While it is unchanged, the user is waiting for that tap.
const inputCountByTap = new Map();
let openQuestionKey = null;
let reopenForm;

// Takes `tap` out of the outbox, and reopens the form that it came from.
function edit(tap) {
  outbox.discardTap(tap.key);
  reopenForm(tap.form, tap.refusal);
}

// Returns the body of a tap that ends a scene, changed so that it also rouses the scene's sleepers.
const withWake = ({ path, body }) =>
  path === "command" ? { command: `${body.command} --wake` } : { ...body, values: { ...body.values, wake: true } };

// Shows the preview of `tap`, and confirms the tap if the user goes ahead. Otherwise the tap leaves the outbox, and its
// form is reopened if it has one that is closed.
async function askQuestion(tap) {
  const { preview } = outbox.previews.get(tap.key);
  openQuestionKey = tap.key;
  inputCountByTap.delete(tap.key);
  const instead = preview.may_rise?.length > 0 && state.forms.scene.fields.find(({ name }) => name === "wake").label;
  const answer = await askToConfirm(
    preview.headline ?? tap.label,
    renderPreview(preview, tap.question),
    "Go ahead",
    instead,
  );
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

// Asks the question of `tap`, or first has the server preview the tap again if the chronicle has changed.
function review(tap) {
  if (outbox.previews.get(tap.key)?.seal === state.table.seal) return askQuestion(tap);
  inputCountByTap.set(tap.key, inputCount());
  outbox.answerQuestion(tap);
}

function tryAgain(tap) {
  inputCountByTap.set(tap.key, inputCount());
  outbox.tryAgain(tap);
}

// Returns the content of a tap's row: its heading, its message, and then each button as [label, handler, spoken label].
// `first` is the tap at the front of the queue.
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
    // The key includes the heading, so that a row whose buttons change is a new element, which the tap guard notices.
    { class: tap.question ? "asking" : tap.state, "data-key": `${tap.key} ${heading}` },
    html("span", {}, html("b", {}, heading), ` ${tap.label}. `, message),
    choices.map(([sign, act, spoken = sign]) => button(sign, () => act(tap), `${spoken}: ${tap.label}`)),
  );
}

// Draws the rows of the unsaved taps, and asks the first tap's question if the user is waiting for it.
function drawPendingTaps() {
  const all = outbox.taps.all();
  const first = all.find(outbox.isUnderWay);
  // A user who has moved on to something else would answer the question by accident, with their next keystroke.
  if (
    first?.question &&
    !openQuestionKey &&
    inputCountByTap.get(first.key) === inputCount() &&
    outbox.previews.has(first.key)
  ) {
    askQuestion(first);
  }
  const isHidden = ({ key, state: phase, question }) =>
    key === openQuestionKey || shownInAForm.has(key) || (justSubmitted.has(key) && phase === "waiting" && !question);
  render(
    byId("pending"),
    all.filter((tap) => !isHidden(tap)).map((tap) => tapRow(tap, first)),
  );
}

// Hides a new tap's row for a moment, and notes that the user is waiting for the tap. Returns `key`.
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

// Adds `tap` to the outbox, and returns its key. See `enqueue` in outbox.js for a tap's fields.
export const submitTap = (tap) => trackNewTap(outbox.enqueue(tap));

// Resolves to the tap with this key once it passes `test`, or to null once it has left the outbox.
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

// Submits a tap from `dialog`, and resolves to whether the tap was saved while the dialog waited.
// The dialog stays open for a question, and to show a quick refusal. It closes if the response is slow, so as not to
// hold up the next blow, unless the tap is `patient`. `file` is a file to upload.
export function submitFromDialog(
  dialog,
  { file, patient, ...tap },
  showRefusal = ({ message }) => dialog.showError(message),
) {
  return dialog.whileBusy(async () => {
    dialog.forgetRefusal?.();
    const key = file ? trackNewTap(await outbox.enqueueFile(file, tap)) : submitTap(tap);
    shownInAForm.add(key);
    dialog.closed.then(outbox.notifyListeners);
    const soon = () => justSubmitted.has(key) || (patient && outbox.taps.all().find(outbox.isUnderWay)?.key === key);
    const stays = ({ state: phase, question }) =>
      key === openQuestionKey || (question ? inputCountByTap.get(key) === inputCount() : phase === "waiting" && soon());
    const remaining = await waitForTap(key, (latest) => !dialog.isOpen || !stays(latest));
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

// Starts drawing the rows. `reopen(form, refusal)` opens a tap's form again, and shows the refusal if there is one.
export function startPendingTaps(reopen) {
  reopenForm = reopen;
  outbox.onOutboxChange(drawPendingTaps);
}
