// A double tap counts once. Its second half lands on the same button, or on whatever the first half brought there.

const SAME_BUTTON_MILLISECONDS = 400;
const OTHER_TARGET_MILLISECONDS = 800;
const SAME_PLACE_PIXELS = 16;
// A dialog that opens later than this after a tap is no longer met by the tap's second half.
const LONGEST_WAIT_MILLISECONDS = 3000;
let last = null;
let lastEnter = -Infinity;

function isStray({ target, clientX, clientY }) {
  if (!last || Math.hypot(clientX - last.x, clientY - last.y) > SAME_PLACE_PIXELS) return false;
  const window = target.closest("button, a") === last.button ? SAME_BUTTON_MILLISECONDS : OTHER_TARGET_MILLISECONDS;
  return performance.now() - last.time < window;
}

function check(event) {
  // The keyboard's clicks have no count, and no place.
  if (!event.detail) return;
  if (isStray(event)) {
    event.preventDefault();
    event.stopPropagation();
    return;
  }
  const button = event.target.closest("button:not([data-repeats]), a:not(nav a)");
  last = button && { button, x: event.clientX, y: event.clientY, time: performance.now() };
}

// Enter that is held down, or struck twice, would press whatever the first one brought the focus to.
function checkKey(event) {
  const enter = event.key === "Enter";
  if (enter && (event.repeat || event.timeStamp - lastEnter < SAME_BUTTON_MILLISECONDS)) {
    event.preventDefault();
    event.stopPropagation();
    return;
  }
  lastEnter = enter && !event.target.matches("[data-repeats]") ? event.timeStamp : -Infinity;
}

// Something new is under the finger, so the wait starts again.
export function screenChanged() {
  if (last && performance.now() - last.time < LONGEST_WAIT_MILLISECONDS) last.time = performance.now();
}

export function ignoreStrayTaps() {
  addEventListener("click", check, { capture: true });
  addEventListener("keydown", checkKey, { capture: true });
}
