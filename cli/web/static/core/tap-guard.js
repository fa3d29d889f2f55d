// Makes a tap land on what the user meant, although the page changes under their finger as entries arrive.
// After every change, the last tapped row (the anchor) is scrolled back into place, and the layout is recorded. A tap
// is then cancelled if it is half of a double tap, or if its control has only just displaced another.

import { html } from "./dom.js";

// The elements whose taps are guarded. A label counts only if it chooses a character.
const CONTROLS = "button, a, summary, label:has(> [value^='id:'])";
const TRACKED = `${CONTROLS}, article, dialog`;
// For this long after a tap on a row, the views do not reorder their rows.
const BUSY_MILLISECONDS = 3000;
// For this long after a tap on a row, that row is kept in its place on the screen.
const ANCHOR_MILLISECONDS = 30_000;
// A scroll event counts as the user's own if it comes this soon after a gesture, or after another such event.
const GLIDE_MILLISECONDS = 200;
// Enough for a few seconds of scrolling.
const MOST_LAYOUTS = 300;
// A control that displaced another must have been in place for this long to take a tap.
const READING_MILLISECONDS = 800;
// A second tap on the same spot, or on the same button, that comes sooner than this is half of a double tap.
const SAME_SPOT_MILLISECONDS = 300;
const SAME_BUTTON_MILLISECONDS = 400;
const SAME_SPOT_PIXELS = 16;
// Taps on rows that are this close in time and place are a run, which the user makes without looking again.
const RUN_MILLISECONDS = 1500;
const RUN_PIXELS = 32;
const HINT_MILLISECONDS = 2000;
// These controls record nothing, so a tap on the wrong one does no harm.
const HARMLESS_CONTROLS = "a, summary, .bare, [data-repeats]";
export const DOUBLE_TAP_HINT = "A double tap counts once.";
const MOVED_HINT = "Something else came under your finger, so that tap did nothing. Look, then tap again.";

// The recent layouts, oldest first. Each has the `places` of the tracked elements, the time `since` which it was shown,
// and `byHand`, which is true if the user's own input caused it.
const layouts = [];
// The row that was last tapped: its `node`, the `top` at which it is kept, and the `time` of the tap.
let anchor = null;
let lastInput = null;
let lastGesture = -Infinity;
// The smallest height that each view has had, as the dock at the foot of the page grows and shrinks.
const leastHeights = new Map();
// The last tap on a button or a link. `looked` is when the user last knew what was at that spot.
let lastTap = null;
let lastEnter = -Infinity;
let inputs = 0;

const WHOLE_SCREEN = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity };

const overlap = (one, other) => ({
  left: Math.max(one.left, other.left),
  top: Math.max(one.top, other.top),
  right: Math.min(one.right, other.right),
  bottom: Math.min(one.bottom, other.bottom),
});

// Returns the rectangle of the screen to which `element` and its ancestors clip its children. `frames` caches these.
function clipBoxOf(element, frames) {
  if (element === document.body) return WHOLE_SCREEN;
  if (!frames.has(element)) {
    const outer = clipBoxOf(element.parentElement, frames);
    const clips = getComputedStyle(element).overflowY !== "visible";
    frames.set(element, clips ? overlap(outer, element.getBoundingClientRect()) : outer);
  }
  return frames.get(element);
}

// Returns the visible rectangle of each tracked element on the screen, and whether a dialog has `covered` it.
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

// Returns the layouts that were shown since `time`, newest first, each with only the places that contain the point.
function layoutsAt(x, y, time) {
  const holdsThePoint = ({ left, top, right, bottom }) => left <= x && x <= right && top <= y && y <= bottom;
  return layouts
    .filter((_, index) => (layouts[index + 1]?.since ?? Infinity) > time)
    .map((layout) => ({ ...layout, places: layout.places.filter(holdsThePoint) }))
    .reverse();
}

const tappedWithin = (milliseconds) => anchor?.node.offsetParent && performance.now() - anchor.time < milliseconds;

// Returns how much longer the user counts as busy tapping rows, or 0. Rows should not be reordered until then.
export const millisecondsUntilIdle = () =>
  tappedWithin(BUSY_MILLISECONDS) ? anchor.time + BUSY_MILLISECONDS - performance.now() : 0;

// Stops keeping the last tapped row in place. Call it before scrolling a view on purpose.
export const releaseAnchor = () => (anchor = null);

// Scrolls the anchor's view so that the anchor is where it was when it was tapped.
function restoreAnchor() {
  if (!tappedWithin(ANCHOR_MILLISECONDS)) return;
  const view = anchor.node.closest("main > *");
  // A view that is scrolled to its end would slide down as the dock shrinks, so it is padded by that much.
  leastHeights.set(view, Math.min(view.clientHeight, leastHeights.get(view) ?? Infinity));
  view.style.setProperty("--slack", `${view.clientHeight - leastHeights.get(view)}px`);
  const slid = Math.round(anchor.node.getBoundingClientRect().top - anchor.top);
  if (slid) view.scrollTop += slid;
}

// Makes the pressed row the anchor. A press elsewhere releases the anchor, unless it is in a dialog or in the dock
// outside the fight's bar.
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

// Starts restoring the anchor and recording the layout after every change to the DOM, scroll and resize.
function trackLayout() {
  const on = (types, listener) =>
    types.forEach((type) => addEventListener(type, listener, { capture: true, passive: true }));
  on(["click", "input", "keydown", "submit", "hashchange", "popstate"], (event) => (lastInput = event));
  on(["wheel", "touchmove", "keydown"], () => (lastGesture = performance.now()));
  on(["pointerdown"], updateAnchor);
  on(["scroll"], onScroll);
  on(["hashchange", "resize"], resetAnchor);
  const observer = new MutationObserver((changes) => {
    restoreAnchor();
    observer.takeRecords();
    // An observer runs as soon as the script that made the change ends, so an input event that caused the change is
    // still being dispatched. The exception is a <details>, which opens after its click.
    const unfolded = changes.every(({ target }) => target.nodeName === "DETAILS");
    recordLayout(unfolded || lastInput?.eventPhase > Event.NONE);
  });
  observer.observe(document.body, { subtree: true, childList: true, attributes: true, characterData: true });
}

// Returns the number of taps and keystrokes so far. Two equal counts mean that the user did nothing in between.
export const inputCount = () => inputs;

// Shows `text` for two seconds, over all else and without moving anything, to say why a tap did nothing.
export function showHint(text, kind = "") {
  document.querySelector(".hint")?.remove();
  const node = html("p", { class: `hint ${kind}`, role: "status" }, text);
  ([...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body).append(node);
  setTimeout(() => node.remove(), HINT_MILLISECONDS);
}

// Returns whether two nodes are the same element, or are labels for the same choice. A form rebuilds its choices when
// its night is changed.
const isSameControl = (one, other) =>
  one === other ||
  Boolean(one.control?.name && one.control.name === other.control?.name && one.control.value === other.control.value);

// Returns the layout in which `control` displaced another element at the tapped point, or null if it has not done so
// since `time`. With `inFront`, an element that was covered by a dialog counts as absent.
function displacingLayout(control, { clientX, clientY }, time, inFront) {
  const shown = layoutsAt(clientX, clientY, time).map(({ places, byHand }) => ({
    byHand,
    nodes: places.filter(({ covered }) => !(inFront && covered)).map(({ node }) => node),
  }));
  const before = shown.findIndex(({ nodes }) => !nodes.some((node) => isSameControl(node, control)));
  // A browser may give a tap to a button that is only near the point. The button's row or dialog is then judged
  // instead.
  const row = before === 0 && control.closest("article, dialog");
  if (row && row !== control) return displacingLayout(row, { clientX, clientY }, time, inFront);
  const isAnother = (node) => !node.contains(control) && !isSameControl(node, control);
  return before > 0 && shown.slice(before).some(({ nodes }) => nodes.some(isAnother)) ? shown[before - 1] : null;
}

// Decides whether to cancel a click on `control`. Returns `why`, the hint to show, if it is to be cancelled. For a
// control that moved, it also returns `looked`, the time at which the user last knew what was at that spot.
function judgeTap(control, event) {
  const gap = lastTap ? event.timeStamp - lastTap.time : Infinity;
  const distance = lastTap ? Math.hypot(event.clientX - lastTap.x, event.clientY - lastTap.y) : Infinity;
  const again = distance <= SAME_SPOT_PIXELS;
  const sameButton = lastTap && control === lastTap.control;
  if ((again && gap < SAME_SPOT_MILLISECONDS) || (sameButton && gap < SAME_BUTTON_MILLISECONDS)) {
    return { why: DOUBLE_TAP_HINT };
  }
  if (!control) return {};
  const lately = event.timeStamp - READING_MILLISECONDS;
  const inARun = gap < RUN_MILLISECONDS && distance <= RUN_PIXELS && lastTap.onARow && !control.closest("dialog");
  const looked = inARun ? Math.min(lately, lastTap.looked) : lately;
  const displaced = !control.matches(HARMLESS_CONTROLS) && displacingLayout(control, event, looked, false);
  if (displaced && !displaced.byHand) return { why: MOVED_HINT, looked };
  // The user expects a control that their own tap brought up. But a slow double tap could land on it, and record.
  return again && control.matches("button") && displacingLayout(control, event, lately, true)
    ? { why: DOUBLE_TAP_HINT }
    : {};
}

// Cancels `event`, shows the hint `why` if there is one, and dispatches a "stray" event to the target instead.
function cancelEvent(event, why) {
  event.preventDefault();
  event.stopPropagation();
  if (why) showHint(why, "stray");
  event.target.dispatchEvent(new Event("stray", { bubbles: true }));
}

// Cancels the click if `judgeTap` says so, and notes it as the last tap.
function checkClick(event) {
  document.querySelector(".hint.stray")?.remove();
  // A click from a keyboard or a screen reader has no click count and no position, so it always passes.
  if (!event.detail) return void inputs++;
  const control = event.target.closest(CONTROLS);
  const { why, looked = event.timeStamp } = judgeTap(control, event);
  if (why !== DOUBLE_TAP_HINT) {
    const { clientX: x, clientY: y, timeStamp: time } = event;
    const repeats = !control || control.matches("label, nav a, [data-repeats]");
    // A run continues even if the dock has grown to cover the row.
    const onARow = control?.closest("article") || (why && lastTap?.onARow);
    lastTap = repeats ? null : { control, onARow, x, y, time, looked };
  }
  if (why) cancelEvent(event, why);
  else inputs++;
}

// Cancels an Enter that is held down or struck twice, which would press whatever the first Enter focused.
function checkKey(event) {
  const enter = event.key === "Enter";
  if (enter && (event.repeat || event.timeStamp - lastEnter < SAME_BUTTON_MILLISECONDS)) {
    return cancelEvent(event, !event.repeat && "Enter struck twice counts once.");
  }
  inputs++;
  lastEnter = enter && !event.target.matches("[data-repeats]") ? event.timeStamp : -Infinity;
}

// Starts checking every click and Enter before any other listener hears of it, and tracking the layout.
export function startTapGuard() {
  addEventListener("click", checkClick, { capture: true });
  // A phone's keyboard may fire no keydown events.
  addEventListener("input", () => inputs++, { capture: true });
  addEventListener("keydown", checkKey, { capture: true });
  trackLayout();
}
