// What is where on the screen. After every change, the row that was last tapped is put back in its place, and the
// layout is noted, so that taps.js can ask what was under a finger a moment ago.

import { html } from "./dom.js";

// A label is one of them where it chooses a character.
const CONTROLS = "button, a, summary, label:has(> [value^='id:'])";
const TRACKED = `${CONTROLS}, article, dialog`;
// For this long after a tap on a row, the rows are not put in a new order.
const BUSY_MILLISECONDS = 3000;
const ANCHOR_MILLISECONDS = 30_000;
// A scroll that follows a gesture, or such a scroll, within this time is the user's own.
const GLIDE_MILLISECONDS = 200;
// Enough for a few seconds of scrolling.
const MOST_LAYOUTS = 300;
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

// Oldest first. Each has its `places`, the time `since` it is shown, and whether the user brought it `byHand`.
const layouts = [];
// The row that was last tapped: its `node`, the `top` at which it is held, and the `time` of the tap.
let anchor = null;
let lastInput = null;
let lastGesture = -Infinity;
// By view, the least height that the dock has left it.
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
function layoutsAt(x, y, time) {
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

function trackLayout() {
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

export function startTapGuard() {
  addEventListener("click", checkClick, { capture: true });
  // A phone's keyboard may send no keys.
  addEventListener("input", () => inputs++, { capture: true });
  addEventListener("keydown", checkKey, { capture: true });
  trackLayout();
}
