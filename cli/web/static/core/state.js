// The chronicle as it was last read, and what this viewer may do with it.

import { get, oneAtATime, scope, SHORT_TIMEOUT_MILLISECONDS, sleep } from "./api.js";
import { byId, html, render } from "./dom.js";

const PAUSE_MILLISECONDS = 600;
const PAUSE_WHEN_ENDED_MILLISECONDS = 10_000;
// A browser opens six connections to a server for all its tabs together, so only a few tabs may have a request held.
const POLL_SLOTS = ["held 1", "held 2", "held 3"];
// Longer than the server holds a request. After it, the slot of a tab that was closed is free again.
const SLOT_MILLISECONDS = SHORT_TIMEOUT_MILLISECONDS;

export const state = { table: null, forms: {} };
const listeners = [];
const preparations = [];
let formsVersion;
let upToDate = false;
let waitedForAChronicle = false;

export const showFailure = ({ ok, message, error }) =>
  render(
    byId("trouble"),
    !ok && [message, state.table && " What you see may be out of date."],
    error === "storage" && "startPage" in document.body.dataset && [" ", html("a", { href: "?start" }, "Go to the start page")],
  );

// A listener may return false, or a promise of it, to have the chronicle read again.
export const onRefresh = (listener) => listeners.push(listener);

// For a listener that comes after the chronicle was drawn.
export async function onRefreshAndNow(listener) {
  onRefresh(listener);
  if ((await listener(state.table)) === false) refresh();
}

// A preparation is given each new table, and is waited for before any listener hears of it.
export const beforeRefresh = (preparation) => preparations.push(preparation);

const getBriefly = (path) => get(path, {}, SHORT_TIMEOUT_MILLISECONDS);

async function fetchTableAndForms() {
  // The first reading needs both, and page.html has asked for them already.
  const [table, early] = await Promise.all([getBriefly("table"), formsVersion === undefined && getBriefly("forms")]);
  if (!table.ok || table.forms_version === formsVersion) return table;
  const catalogue = early.forms_version === table.forms_version ? early : await getBriefly("forms");
  if (!catalogue.ok) return catalogue;
  state.forms = catalogue.forms;
  formsVersion = table.forms_version;
  return table;
}

export const refresh = oneAtATime(async () => {
  const answer = await fetchTableAndForms();
  // A link that was printed before the chronicle was chosen now leads to one that lasts.
  const moved = answer.code === "other_chronicle" || (answer.ok && waitedForAChronicle);
  const startedAnew = answer.ok && state.table && (answer.version !== state.table.version || "quit" in document.body.dataset);
  if (moved || startedAnew || answer.upgraded || answer.code === "restored") {
    location.reload();
    return void (upToDate = false);
  }
  waitedForAChronicle ||= answer.code === "not_open";
  showFailure(answer);
  if (!answer.ok) return void (upToDate = false);
  await Promise.all(preparations.map((preparation) => preparation(answer)));
  state.table = answer;
  Object.assign(scope, { chronicle: answer.chronicle, era: answer.era });
  const drawing = listeners.map((listener) => listener(answer));
  upToDate = !(await Promise.all(drawing)).includes(false);
});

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

export async function pollForEntries() {
  let releaseSlot = null;
  addEventListener("pagehide", () => releaseSlot?.());
  // A phone that has slept should not wait for a request that was lost meanwhile.
  document.addEventListener("visibilitychange", () => document.hidden || refresh());
  await refresh();
  for (;;) {
    const started = performance.now();
    releaseSlot = document.hidden ? null : takePollSlot();
    const after = upToDate ? state.table?.seal : null;
    const head = await get("head", { after, hold: Boolean(releaseSlot) }, SHORT_TIMEOUT_MILLISECONDS);
    releaseSlot?.();
    releaseSlot = null;
    if (!head.ok) showFailure(head);
    if (!upToDate || !head.ok || head.upgraded || head.seal !== state.table?.seal) await refresh();
    if (head.ended) await sleep(PAUSE_WHEN_ENDED_MILLISECONDS);
    else if (!upToDate || !head.ok || head.seal === after) await sleep(PAUSE_MILLISECONDS - (performance.now() - started));
  }
}

export const impersonating = scope.eyes !== null;

export const isStoryteller = () => state.table.storyteller && !impersonating;

// Whether the command could work now: for this character, or with none given, for anyone.
export function isOffered(command, id) {
  const { offers } = state.table;
  if (impersonating || !state.forms[command]) return false;
  return (id === undefined ? Object.values(offers) : [offers[id] ?? []]).some((names) => names.includes(command));
}

export const isOwn = (character) =>
  !state.table.storyteller && Boolean(state.table.seat?.characters.includes(character.name));

// A character as the server is told of them. A name could be another's by the time that it arrives.
export const reference = (character) => `id:${character.id}`;
