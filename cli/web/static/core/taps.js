// A double tap counts once. Its second half lands on the same button, or on whatever the first half brought there.

import { html } from "./dom.js";

const SAME_BUTTON_MILLISECONDS = 400;
const OTHER_TARGET_MILLISECONDS = 800;
const SAME_PLACE_PIXELS = 16;
// A dialog that opens later than this after a tap is no longer met by the tap's second half.
const LONGEST_WAIT_MILLISECONDS = 3000;
// For this long, a tap on the same spot is meant for the same character.
const SAME_CHARACTER_MILLISECONDS = 5000;
const HINT_MILLISECONDS = 2000;
export const DOUBLED = "A double tap counts once.";
let last = null;
let lastEnter = -Infinity;
let touchesAndKeys = 0;

// It grows with all that the user does, so it tells whether they have turned to something else.
export const activity = () => touchesAndKeys;

// Says why a tap did nothing, over all else, and moves nothing.
export function hint(text) {
  document.querySelector(".hint")?.remove();
  const node = html("p", { class: "hint", role: "status" }, text);
  ([...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body).append(node);
  setTimeout(() => node.remove(), HINT_MILLISECONDS);
}

const characterAt = (target) => target.closest("article")?.dataset.key;

function whyStray({ target, clientX, clientY }) {
  if (!last || Math.hypot(clientX - last.x, clientY - last.y) > SAME_PLACE_PIXELS) return null;
  const since = performance.now() - last.time;
  if (last.character && characterAt(target) !== last.character && !target.closest("dialog")) {
    last.character = null;
    if (since < SAME_CHARACTER_MILLISECONDS) return "Something else is there now, so that tap did nothing.";
  }
  const window = target.closest("button, a") === last.button ? SAME_BUTTON_MILLISECONDS : OTHER_TARGET_MILLISECONDS;
  return since < window && DOUBLED;
}

function ignore(event, why) {
  event.preventDefault();
  event.stopPropagation();
  if (why) hint(why);
}

function check(event) {
  // The clicks of a keyboard or a screen reader have no count, and no place.
  const why = event.detail > 0 && whyStray(event);
  if (why) return ignore(event, why);
  touchesAndKeys++;
  if (!event.detail) return;
  const button = event.target.closest("button:not([data-repeats]), a:not(nav a)");
  const character = characterAt(event.target);
  last = button && { button, character, x: event.clientX, y: event.clientY, time: performance.now() };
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

// Something new is under the finger, so the wait starts again.
export function screenChanged() {
  if (last && performance.now() - last.time < LONGEST_WAIT_MILLISECONDS) last.time = performance.now();
}

export function ignoreStrayTaps() {
  addEventListener("click", check, { capture: true });
  // A phone's keyboard may send no keys.
  addEventListener("input", () => touchesAndKeys++, { capture: true });
  addEventListener("scroll", () => last && (last.character = null), { capture: true });
  addEventListener("keydown", checkKey, { capture: true });
}
