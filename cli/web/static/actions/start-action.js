// Starts an action: in one tap, or by opening its form.

import { state } from "../core/state.js";
import { DOUBLE_TAP_HINT, showHint } from "../core/tap-guard.js";
import { isUnderWay, taps } from "../outbox/outbox.js";
import { submitTap } from "../outbox/pending-taps.js";
import { openForm } from "./form.js";

// Nobody means two turns or two nights within a second.
const NEVER_DOUBLED = ["turn", "night", "approve"];
const NEVER_DOUBLED_MILLISECONDS = 1000;
// A second one, made before the first is answered, cannot be meant.
const ONE_AT_A_TIME = ["undo", "redo", "approve"];
let lastTap = {};

export const storytellerDialogs = { byUploadPath: {}, byCommand: {}, openPassTime: null };

export function recordNow(command, values = {}, label = state.forms[command].title) {
  const tooSoon = lastTap.label === label && performance.now() - lastTap.time < NEVER_DOUBLED_MILLISECONDS;
  if (tooSoon && NEVER_DOUBLED.includes(command)) return showHint(DOUBLE_TAP_HINT);
  if (ONE_AT_A_TIME.includes(command) && taps.all().some((tap) => tap.label === label && isUnderWay(tap))) {
    return showHint(`${label} is on its way already.`);
  }
  lastTap = { label, time: performance.now() };
  submitTap({ body: { command, values }, label });
}

// A tap's form, as it was filled.
export const reopenTapForm = ({ upload, command, settings }, refusal) =>
  upload ? storytellerDialogs.byUploadPath[upload]?.(refusal) : openForm(command, { ...settings, refusal });

export const openAction = (command, settings) => (storytellerDialogs.byCommand[command] ?? openForm)(command, settings);

// The forms that pass `test`, under their tasks, as `openMenu` takes them.
export function formsByTask(test, open = openAction) {
  const groups = {};
  for (const form of Object.values(state.forms).filter(test)) {
    (groups[form.task] ??= []).push([form.title, () => open(form.command)]);
  }
  return groups;
}
