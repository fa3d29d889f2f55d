// A tap counts only for what was under the finger long enough to be read, and a double tap counts once.

import { html } from "./dom.js";
import { CONTROLS, under } from "./still.js";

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
const ONLY_READ = "a, summary, .bare, [data-repeats]";
export const DOUBLED = "A double tap counts once.";
const MOVED = "Something else came under your finger, so that tap did nothing. Look, then tap again.";
// The last tap on a button or a link. `looked` is when the user last knew what was at that spot.
let last = null;
let lastEnter = -Infinity;
let touchesAndKeys = 0;

// It grows with all that the user does, so it tells whether they have turned to something else.
export const activity = () => touchesAndKeys;

// Says why a tap did nothing, over all else, and moves nothing.
export function hint(text, kind = "") {
  document.querySelector(".hint")?.remove();
  const node = html("p", { class: `hint ${kind}`, role: "status" }, text);
  ([...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body).append(node);
  setTimeout(() => node.remove(), HINT_MILLISECONDS);
}

// A form draws its choices anew when its night is changed.
const isTheSame = (one, other) =>
  one === other || Boolean(one.control?.name && one.control.name === other.control?.name && one.control.value === other.control.value);

// How the control took the place of another thing at the tapped point since `time`, or null if it did not.
// With `inFront`, what lay behind a dialog was not there yet.
function arrival(control, { clientX, clientY }, time, inFront) {
  const shown = under(clientX, clientY, time).map(({ places, byHand }) => ({
    byHand,
    nodes: places.filter(({ covered }) => !(inFront && covered)).map(({ node }) => node),
  }));
  const before = shown.findIndex(({ nodes }) => !nodes.some((node) => isTheSame(node, control)));
  // A browser may give a tap to a button that is only near it. Then the control is in no layout, and its row decides.
  const row = before === 0 && control.closest("article, dialog");
  if (row && row !== control) return arrival(row, { clientX, clientY }, time, inFront);
  const isAnother = (node) => !node.contains(control) && !isTheSame(node, control);
  return before > 0 && shown.slice(before).some(({ nodes }) => nodes.some(isAnother)) ? shown[before - 1] : null;
}

// Why the tap should do nothing, if so, and when the user last looked.
function judge(control, event) {
  const gap = last ? event.timeStamp - last.time : Infinity;
  const distance = last ? Math.hypot(event.clientX - last.x, event.clientY - last.y) : Infinity;
  const again = distance <= SAME_SPOT_PIXELS;
  const sameButton = last && control === last.control;
  if ((again && gap < SAME_SPOT_MILLISECONDS) || (sameButton && gap < SAME_BUTTON_MILLISECONDS)) return { why: DOUBLED };
  if (!control) return {};
  const lately = event.timeStamp - READING_MILLISECONDS;
  const inARun = gap < RUN_MILLISECONDS && distance <= RUN_PIXELS && last.onARow && !control.closest("dialog");
  const looked = inARun ? Math.min(lately, last.looked) : lately;
  const came = !control.matches(ONLY_READ) && arrival(control, event, looked, false);
  if (came && !came.byHand) return { why: MOVED, looked };
  // The user expects what their own tap brings. But a slow double tap could land on it, and a button would record.
  return again && control.matches("button") && arrival(control, event, lately, true) ? { why: DOUBLED } : {};
}

// The target hears of it as a "stray" event.
function ignore(event, why) {
  event.preventDefault();
  event.stopPropagation();
  if (why) hint(why, "stray");
  event.target.dispatchEvent(new Event("stray", { bubbles: true }));
}

function check(event) {
  document.querySelector(".hint.stray")?.remove();
  // The clicks of a keyboard or a screen reader have no count, and no place.
  if (!event.detail) return void touchesAndKeys++;
  const control = event.target.closest(CONTROLS);
  const { why, looked = event.timeStamp } = judge(control, event);
  if (why !== DOUBLED) {
    const { clientX: x, clientY: y, timeStamp: time } = event;
    const repeats = !control || control.matches("label, nav a, [data-repeats]");
    // A run goes on even where the foot has come to cover the row.
    const onARow = control?.closest("article") || (why && last?.onARow);
    last = repeats ? null : { control, onARow, x, y, time, looked };
  }
  if (why) ignore(event, why);
  else touchesAndKeys++;
}

// Enter that is held down, or struck twice, would press whatever the first one brought the focus to.
function checkKey(event) {
  const enter = event.key === "Enter";
  if (enter && (event.repeat || event.timeStamp - lastEnter < SAME_BUTTON_MILLISECONDS)) {
    return ignore(event, !event.repeat && "Enter struck twice counts once.");
  }
  touchesAndKeys++;
  lastEnter = enter && !event.target.matches("[data-repeats]") ? event.timeStamp : -Infinity;
}

export function ignoreStrayTaps() {
  addEventListener("click", check, { capture: true });
  // A phone's keyboard may send no keys.
  addEventListener("input", () => touchesAndKeys++, { capture: true });
  addEventListener("keydown", checkKey, { capture: true });
}
