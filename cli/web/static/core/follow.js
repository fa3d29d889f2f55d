// Learning of new entries. The server holds a request for the head until the seal is another than `after`.

import { SHORT_TIMEOUT_MILLISECONDS, get, sleep } from "./api.js";
import { isUpToDate, showFailure } from "./state.js";

const PAUSE_MILLISECONDS = 600;
const PAUSE_WHEN_ENDED_MILLISECONDS = 10_000;
// A browser opens six connections to a server for all its tabs together, so only a few tabs may have a request held.
const POLL_SLOTS = ["held 1", "held 2", "held 3"];
// Longer than the server holds a request. After it, the slot of a tab that was closed is free again.
const SLOT_MILLISECONDS = SHORT_TIMEOUT_MILLISECONDS;

// Returns a function that gives the slot back, or null if none is free.
function takePollSlot() {
  try {
    const slot = POLL_SLOTS.find((name) => Math.abs(Date.now() - localStorage.getItem(name)) > SLOT_MILLISECONDS);
    if (!slot) return null;
    localStorage.setItem(slot, Date.now());
    return () => localStorage.removeItem(slot);
  } catch {
    // A browser may forbid storage.
    return null;
  }
}

// `seal` gives the seal of what is shown. `refresh` reads the chronicle again.
export async function pollForEntries(seal, refresh) {
  let releaseSlot = null;
  addEventListener("pagehide", () => releaseSlot?.());
  // A phone that has slept should not wait for a request that was lost meanwhile.
  document.addEventListener("visibilitychange", () => document.hidden || refresh());
  await refresh();
  for (;;) {
    const started = performance.now();
    releaseSlot = document.hidden ? null : takePollSlot();
    const after = isUpToDate() ? seal() : null;
    const head = await get("head", { after, hold: Boolean(releaseSlot) }, SHORT_TIMEOUT_MILLISECONDS);
    releaseSlot?.();
    releaseSlot = null;
    if (!head.ok) showFailure(head);
    if (!isUpToDate() || !head.ok || head.upgraded || head.seal !== seal()) await refresh();
    if (head.ended) await sleep(PAUSE_WHEN_ENDED_MILLISECONDS);
    else if (!isUpToDate() || !head.ok || head.seal === after) await sleep(PAUSE_MILLISECONDS - (performance.now() - started));
  }
}
