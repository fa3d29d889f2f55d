// Starts an action: records it in one tap, or opens its form.

import { state } from "../core/state.js";
import { DOUBLE_TAP_HINT, showHint } from "../core/tap-guard.js";
import { isUnderWay, taps } from "../outbox/outbox.js";
import { submitTap } from "../outbox/pending-taps.js";
import { openForm } from "./form.js";

// A second tap for one of these commands within a second is ignored: nobody means two turns or two nights so fast.
const NEVER_DOUBLED = ["turn", "night", "approve"];
const NEVER_DOUBLED_MILLISECONDS = 1000;
// A second tap for one of these commands is ignored while the first is still in the outbox.
const ONE_AT_A_TIME = ["undo", "redo", "approve"];
let lastTap = {};

// The functions that open dialogs which only a Storyteller has. storyteller.js fills them in, so that a player's page
// need not load their scripts.
export const storytellerDialogs = { byUploadPath: {}, byCommand: {}, openPassTime: null };

// Submits `command` with `values`, without a form. `label` names the tap to the user.
export function recordNow(command, values = {}, label = state.forms[command].title) {
  const tooSoon = lastTap.label === label && performance.now() - lastTap.time < NEVER_DOUBLED_MILLISECONDS;
  if (tooSoon && NEVER_DOUBLED.includes(command)) return showHint(DOUBLE_TAP_HINT);
  if (ONE_AT_A_TIME.includes(command) && taps.all().some((tap) => tap.label === label && isUnderWay(tap))) {
    return showHint(`${label} is on its way already.`);
  }
  lastTap = { label, time: performance.now() };
  submitTap({ body: { command, values }, label });
}

// Opens the form that a tap came from, as it was filled in, and shows `refusal` if there is one.
export const reopenTapForm = ({ upload, command, settings }, refusal) =>
  upload ? storytellerDialogs.byUploadPath[upload]?.(refusal) : openForm(command, { ...settings, refusal });

// Opens the form for `command`, or its own dialog if the command takes a file.
export const openAction = (command, settings) => (storytellerDialogs.byCommand[command] ?? openForm)(command, settings);

// Returns the forms that pass `test` as groups for `openMenu`, one for each task. Each choice calls `open(command)`.
export function formsByTask(test, open = openAction) {
  const groups = {};
  for (const form of Object.values(state.forms).filter(test)) {
    (groups[form.task] ??= []).push([form.title, () => open(form.command)]);
  }
  return groups;
}
