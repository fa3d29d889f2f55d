// Nothing moves under a finger: what was last tapped keeps its place on the screen, whatever changes around it.

const HOLD_MILLISECONDS = 30_000;
let touched = null;

// Runs `draw`, and scrolls by as much as that moved the card or row that was last tapped.
export function holdingStill(draw) {
  const node = touched && performance.now() - touched.time < HOLD_MILLISECONDS && touched.node;
  const before = node?.offsetParent && node.getBoundingClientRect().top;
  const drawn = draw();
  if (before && node.offsetParent) node.closest("main > *").scrollTop += node.getBoundingClientRect().top - before;
  return drawn;
}

// A view that is scrolled to its end would slide down as the dock shrinks, so it gets that much blank space.
function makeUpForTheDock() {
  const scrolled = new Map();
  let tallest = 0;
  addEventListener("scroll", ({ target }) => scrolled.set(target, target.scrollTop), { capture: true });
  addEventListener("hashchange", () => (tallest = 0));
  new ResizeObserver(([{ contentRect }]) => {
    tallest = Math.max(tallest, contentRect.height);
    document.body.style.setProperty("--slack", `${tallest - contentRect.height}px`);
    for (const [view, top] of scrolled) if (view.matches?.("main > *") && view.scrollTop < top) view.scrollTop = top;
  }).observe(document.querySelector(".dock"));
}

export function keepStill() {
  addEventListener("pointerdown", ({ target }) => {
    const node = target.closest("main article");
    if (node) touched = { node, time: performance.now() };
  });
  makeUpForTheDock();
}
