// What is where on the screen. After every change, the row that was last tapped is put back in its place, and the
// layout is noted, so that taps.js can ask what was under a finger a moment ago.

// A label is one of them where it chooses a character.
export const CONTROLS = "button, a, summary, label:has(> [value^='id:'])";
const TRACKED = `${CONTROLS}, article, dialog`;
// For this long after a tap on a row, the rows are not put in a new order.
const BUSY_MILLISECONDS = 3000;
const ANCHOR_MILLISECONDS = 30_000;
// A scroll that follows a gesture, or such a scroll, within this time is the user's own.
const GLIDE_MILLISECONDS = 200;
// Enough for a few seconds of scrolling.
const MOST_LAYOUTS = 300;

// Oldest first. Each has its `places`, the time `since` it is shown, and whether the user brought it `byHand`.
const layouts = [];
// The row that was last tapped: its `node`, the `top` at which it is held, and the `time` of the tap.
let anchor = null;
let lastInput = null;
let lastGesture = -Infinity;
// By view, the least height that the dock has left it.
const leastHeights = new Map();

const WHOLE_SCREEN = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity };

const overlap = (one, other) => ({
  left: Math.max(one.left, other.left),
  top: Math.max(one.top, other.top),
  right: Math.min(one.right, other.right),
  bottom: Math.min(one.bottom, other.bottom),
});

// The part of the screen in which an element's children can show.
function clipBoxOf(element, frames) {
  if (element === document.body) return WHOLE_SCREEN;
  if (!frames.has(element)) {
    const outer = clipBoxOf(element.parentElement, frames);
    const clips = getComputedStyle(element).overflowY !== "visible";
    frames.set(element, clips ? overlap(outer, element.getBoundingClientRect()) : outer);
  }
  return frames.get(element);
}

function measurePlaces() {
  const frames = new Map();
  const front = [...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body;
  return [...document.querySelectorAll(TRACKED)].flatMap((node) => {
    const whole = node.getBoundingClientRect();
    if (!whole.height || whole.bottom < 0 || whole.top > innerHeight) return [];
    return { node, covered: !front.contains(node), ...overlap(whole, clipBoxOf(node.parentElement, frames)) };
  });
}

function recordLayout(byHand) {
  layouts.push({ places: measurePlaces(), since: performance.now(), byHand });
  if (layouts.length > MOST_LAYOUTS) layouts.shift();
}

// For each layout that was shown since `time`, the newest first: the places at this point, and how it came about.
export function layoutsAt(x, y, time) {
  const holdsThePoint = ({ left, top, right, bottom }) => left <= x && x <= right && top <= y && y <= bottom;
  return layouts
    .filter((_, index) => (layouts[index + 1]?.since ?? Infinity) > time)
    .map((layout) => ({ ...layout, places: layout.places.filter(holdsThePoint) }))
    .reverse();
}

const tappedWithin = (milliseconds) => anchor?.node.offsetParent && performance.now() - anchor.time < milliseconds;

// How much longer a finger counts as busy with the rows, in milliseconds.
export const millisecondsUntilIdle = () => (tappedWithin(BUSY_MILLISECONDS) ? anchor.time + BUSY_MILLISECONDS - performance.now() : 0);

// For whoever scrolls the view on purpose.
export const releaseAnchor = () => (anchor = null);

function restoreAnchor() {
  if (!tappedWithin(ANCHOR_MILLISECONDS)) return;
  const view = anchor.node.closest("main > *");
  // A view that is scrolled to its end would slide down as the dock shrinks, so it gets that much blank space.
  leastHeights.set(view, Math.min(view.clientHeight, leastHeights.get(view) ?? Infinity));
  view.style.setProperty("--slack", `${view.clientHeight - leastHeights.get(view)}px`);
  const slid = Math.round(anchor.node.getBoundingClientRect().top - anchor.top);
  if (slid) view.scrollTop += slid;
}

function updateAnchor({ target }) {
  const node = target.closest("main article");
  if (node) {
    anchor = { node, top: node.getBoundingClientRect().top, time: performance.now() };
    restoreAnchor();
  } else if (target.closest("#fight-bar") || !target.closest("dialog, .dock")) {
    releaseAnchor();
  }
}

function onScroll() {
  const byHand = performance.now() - lastGesture < GLIDE_MILLISECONDS;
  if (byHand) lastGesture = performance.now();
  if (anchor) anchor.top = anchor.node.getBoundingClientRect().top;
  recordLayout(byHand);
}

function resetAnchor() {
  for (const view of leastHeights.keys()) view.style.removeProperty("--slack");
  leastHeights.clear();
  releaseAnchor();
  recordLayout(true);
}

export function trackLayout() {
  const on = (types, listener) => types.forEach((type) => addEventListener(type, listener, { capture: true, passive: true }));
  on(["click", "input", "keydown", "submit", "hashchange", "popstate"], (event) => (lastInput = event));
  on(["wheel", "touchmove", "keydown"], () => (lastGesture = performance.now()));
  on(["pointerdown"], updateAnchor);
  on(["scroll"], onScroll);
  on(["hashchange", "resize"], resetAnchor);
  const observer = new MutationObserver((changes) => {
    restoreAnchor();
    observer.takeRecords();
    // This runs as soon as the script that made the change has ended, so an input that caused it is still being handled.
    // Only a fold opens after its click.
    const unfolded = changes.every(({ target }) => target.nodeName === "DETAILS");
    recordLayout(unfolded || lastInput?.eventPhase > Event.NONE);
  });
  observer.observe(document.body, { subtree: true, childList: true, attributes: true, characterData: true });
}
