// What is where on the screen. After every change, the row that was last tapped is put back in its place, and the
// layout is noted, so that taps.js can ask what was under a finger a moment ago.

// A label is one of them where it chooses a character.
export const CONTROLS = "button, a, summary, label:has(> [value^='id:'])";
const PLACES = `${CONTROLS}, article, dialog`;
// For this long after a tap on a row, the rows are not put in a new order.
const BUSY_MILLISECONDS = 3000;
const HOLD_MILLISECONDS = 30_000;
// A scroll that follows a gesture, or such a scroll, within this time is the user's own.
const GLIDE_MILLISECONDS = 200;
// Enough for a few seconds of scrolling.
const MOST_LAYOUTS = 300;

// Oldest first. Each has its `places`, the time `since` it is shown, and whether the user brought it `byHand`.
const layouts = [];
// The row that was last tapped: its `node`, the `top` at which it is held, and the `time` of the tap.
let held = null;
let lastInput = null;
let lastGesture = -Infinity;
// By view, the least height that the dock has left it.
const shortest = new Map();

const WHOLE_SCREEN = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity };

const overlap = (one, other) => ({
  left: Math.max(one.left, other.left),
  top: Math.max(one.top, other.top),
  right: Math.min(one.right, other.right),
  bottom: Math.min(one.bottom, other.bottom),
});

// The part of the screen in which an element's children can show.
function frameOf(element, frames) {
  if (element === document.body) return WHOLE_SCREEN;
  if (!frames.has(element)) {
    const outer = frameOf(element.parentElement, frames);
    const clips = getComputedStyle(element).overflowY !== "visible";
    frames.set(element, clips ? overlap(outer, element.getBoundingClientRect()) : outer);
  }
  return frames.get(element);
}

function placesNow() {
  const frames = new Map();
  const front = [...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body;
  return [...document.querySelectorAll(PLACES)].flatMap((node) => {
    const whole = node.getBoundingClientRect();
    if (!whole.height || whole.bottom < 0 || whole.top > innerHeight) return [];
    return { node, covered: !front.contains(node), ...overlap(whole, frameOf(node.parentElement, frames)) };
  });
}

function noteTheLayout(byHand) {
  layouts.push({ places: placesNow(), since: performance.now(), byHand });
  if (layouts.length > MOST_LAYOUTS) layouts.shift();
}

// For each layout that was shown since `time`, the newest first: the places at this point, and how it came about.
export function under(x, y, time) {
  const holdsThePoint = ({ left, top, right, bottom }) => left <= x && x <= right && top <= y && y <= bottom;
  return layouts
    .filter((_, index) => (layouts[index + 1]?.since ?? Infinity) > time)
    .map((layout) => ({ ...layout, places: layout.places.filter(holdsThePoint) }))
    .reverse();
}

const tappedWithin = (milliseconds) => held?.node.offsetParent && performance.now() - held.time < milliseconds;

// How much longer a finger counts as busy with the rows, in milliseconds.
export const busyFor = () => (tappedWithin(BUSY_MILLISECONDS) ? held.time + BUSY_MILLISECONDS - performance.now() : 0);

// For whoever scrolls the view on purpose.
export const letGo = () => (held = null);

function putTheRowBack() {
  if (!tappedWithin(HOLD_MILLISECONDS)) return;
  const view = held.node.closest("main > *");
  // A view that is scrolled to its end would slide down as the dock shrinks, so it gets that much blank space.
  shortest.set(view, Math.min(view.clientHeight, shortest.get(view) ?? Infinity));
  view.style.setProperty("--slack", `${view.clientHeight - shortest.get(view)}px`);
  const slid = Math.round(held.node.getBoundingClientRect().top - held.top);
  if (slid) view.scrollTop += slid;
}

function hold({ target }) {
  const node = target.closest("main article");
  if (node) {
    held = { node, top: node.getBoundingClientRect().top, time: performance.now() };
    putTheRowBack();
  } else if (target.closest("#fight-bar") || !target.closest("dialog, .dock")) {
    letGo();
  }
}

function scrolled() {
  const byHand = performance.now() - lastGesture < GLIDE_MILLISECONDS;
  if (byHand) lastGesture = performance.now();
  if (held) held.top = held.node.getBoundingClientRect().top;
  noteTheLayout(byHand);
}

function startAfresh() {
  for (const view of shortest.keys()) view.style.removeProperty("--slack");
  shortest.clear();
  letGo();
  noteTheLayout(true);
}

export function keepStill() {
  const on = (types, listener) => types.forEach((type) => addEventListener(type, listener, { capture: true, passive: true }));
  on(["click", "input", "keydown", "submit", "hashchange", "popstate"], (event) => (lastInput = event));
  on(["wheel", "touchmove", "keydown"], () => (lastGesture = performance.now()));
  on(["pointerdown"], hold);
  on(["scroll"], scrolled);
  on(["hashchange", "resize"], startAfresh);
  const observer = new MutationObserver((changes) => {
    putTheRowBack();
    observer.takeRecords();
    // This runs as soon as the script that made the change has ended, so an input that caused it is still being handled.
    // Only a fold opens after its click.
    const unfolded = changes.every(({ target }) => target.nodeName === "DETAILS");
    noteTheLayout(unfolded || lastInput?.eventPhase > Event.NONE);
  });
  observer.observe(document.body, { subtree: true, childList: true, attributes: true, characterData: true });
}
