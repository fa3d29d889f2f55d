// A tap counts only for what was under the finger long enough to be read, and a double tap counts once.

import { html } from "./dom.js";
import { CONTROLS, layoutsAt } from "./still.js";

const READING_MILLISECONDS = 800;
// A second tap on the same spot, or on the same button, that comes sooner than this is half of a double tap.
const SAME_SPOT_MILLISECONDS = 300;
const SAME_BUTTON_MILLISECONDS = 400;
const SAME_SPOT_PIXELS = 16;
// Taps on the rows that follow each other this closely are a run, made without looking again.
const RUN_MILLISECONDS = 1500;
const RUN_PIXELS = 32;
const HINT_MILLISECONDS = 2000;
// These record nothing, so a tap on the wrong one does no harm.
const HARMLESS_CONTROLS = "a, summary, .bare, [data-repeats]";
export const DOUBLE_TAP_HINT = "A double tap counts once.";
const MOVED_HINT = "Something else came under your finger, so that tap did nothing. Look, then tap again.";
// The last tap on a button or a link. `looked` is when the user last knew what was at that spot.
let lastTap = null;
let lastEnter = -Infinity;
let inputs = 0;

// It grows with all that the user does, so it tells whether they have turned to something else.
export const inputCount = () => inputs;

// Says why a tap did nothing, over all else, and moves nothing.
export function showHint(text, kind = "") {
  document.querySelector(".hint")?.remove();
  const node = html("p", { class: `hint ${kind}`, role: "status" }, text);
  ([...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body).append(node);
  setTimeout(() => node.remove(), HINT_MILLISECONDS);
}

// A form draws its choices anew when its night is changed.
const isSameControl = (one, other) =>
  one === other || Boolean(one.control?.name && one.control.name === other.control?.name && one.control.value === other.control.value);

// How the control took the place of another thing at the tapped point since `time`, or null if it did not.
// With `inFront`, what lay behind a dialog was not there yet.
function displacingLayout(control, { clientX, clientY }, time, inFront) {
  const shown = layoutsAt(clientX, clientY, time).map(({ places, byHand }) => ({
    byHand,
    nodes: places.filter(({ covered }) => !(inFront && covered)).map(({ node }) => node),
  }));
  const before = shown.findIndex(({ nodes }) => !nodes.some((node) => isSameControl(node, control)));
  // A browser may give a tap to a button that is only near it. Then the control is in no layout, and its row decides.
  const row = before === 0 && control.closest("article, dialog");
  if (row && row !== control) return displacingLayout(row, { clientX, clientY }, time, inFront);
  const isAnother = (node) => !node.contains(control) && !isSameControl(node, control);
  return before > 0 && shown.slice(before).some(({ nodes }) => nodes.some(isAnother)) ? shown[before - 1] : null;
}

// Why the tap should do nothing, if so, and when the user last looked.
function judgeTap(control, event) {
  const gap = lastTap ? event.timeStamp - lastTap.time : Infinity;
  const distance = lastTap ? Math.hypot(event.clientX - lastTap.x, event.clientY - lastTap.y) : Infinity;
  const again = distance <= SAME_SPOT_PIXELS;
  const sameButton = lastTap && control === lastTap.control;
  if ((again && gap < SAME_SPOT_MILLISECONDS) || (sameButton && gap < SAME_BUTTON_MILLISECONDS)) return { why: DOUBLE_TAP_HINT };
  if (!control) return {};
  const lately = event.timeStamp - READING_MILLISECONDS;
  const inARun = gap < RUN_MILLISECONDS && distance <= RUN_PIXELS && lastTap.onARow && !control.closest("dialog");
  const looked = inARun ? Math.min(lately, lastTap.looked) : lately;
  const displaced = !control.matches(HARMLESS_CONTROLS) && displacingLayout(control, event, looked, false);
  if (displaced && !displaced.byHand) return { why: MOVED_HINT, looked };
  // The user expects what their own tap brings. But a slow double tap could land on it, and a button would record.
  return again && control.matches("button") && displacingLayout(control, event, lately, true) ? { why: DOUBLE_TAP_HINT } : {};
}

// The target hears of it as a "stray" event.
function cancelEvent(event, why) {
  event.preventDefault();
  event.stopPropagation();
  if (why) showHint(why, "stray");
  event.target.dispatchEvent(new Event("stray", { bubbles: true }));
}

function checkClick(event) {
  document.querySelector(".hint.stray")?.remove();
  // The clicks of a keyboard or a screen reader have no count, and no place.
  if (!event.detail) return void inputs++;
  const control = event.target.closest(CONTROLS);
  const { why, looked = event.timeStamp } = judgeTap(control, event);
  if (why !== DOUBLE_TAP_HINT) {
    const { clientX: x, clientY: y, timeStamp: time } = event;
    const repeats = !control || control.matches("label, nav a, [data-repeats]");
    // A run goes on even where the foot has come to cover the row.
    const onARow = control?.closest("article") || (why && lastTap?.onARow);
    lastTap = repeats ? null : { control, onARow, x, y, time, looked };
  }
  if (why) cancelEvent(event, why);
  else inputs++;
}

// Enter that is held down, or struck twice, would press whatever the first one brought the focus to.
function checkKey(event) {
  const enter = event.key === "Enter";
  if (enter && (event.repeat || event.timeStamp - lastEnter < SAME_BUTTON_MILLISECONDS)) {
    return cancelEvent(event, !event.repeat && "Enter struck twice counts once.");
  }
  inputs++;
  lastEnter = enter && !event.target.matches("[data-repeats]") ? event.timeStamp : -Infinity;
}

export function ignoreStrayTaps() {
  addEventListener("click", checkClick, { capture: true });
  // A phone's keyboard may send no keys.
  addEventListener("input", () => inputs++, { capture: true });
  addEventListener("keydown", checkKey, { capture: true });
}
