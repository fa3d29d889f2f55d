// The page's copy of the chronicle: fetching it, polling for new entries, telling the views of each change, and what
// the copy says that this viewer may do.

import { get, oneAtATime, scope, SHORT_TIMEOUT_MILLISECONDS, sleep } from "./api.js";
import { byId, html, render } from "./dom.js";

const PAUSE_MILLISECONDS = 600;
const PAUSE_WHEN_ENDED_MILLISECONDS = 10_000;
// The localStorage keys by which tabs take turns to long-poll. A browser opens only six connections to a server for all
// its tabs together, so only a few tabs may hold one open.
const POLL_SLOTS = ["held 1", "held 2", "held 3"];
// A slot expires after this time, which is longer than any long poll, so that a closed tab does not keep its slot.
const SLOT_MILLISECONDS = SHORT_TIMEOUT_MILLISECONDS;

// `table` is the last response of api/table: tonight's characters, scenes and requests as this viewer sees them, with
// `head`, the newest entry's number. `forms` describes the form of each action that the viewer may use, by command.
export const state = { table: null, forms: {} };
const listeners = [];
const preparations = [];
let formsVersion;
// Whether the last refresh succeeded, for every listener too.
let upToDate = false;
let waitedForAChronicle = false;

// Shows a failed response's message over the page's title. A successful response clears the message.
export const showFailure = ({ ok, message, error }) =>
  render(
    byId("trouble"),
    !ok && [message, state.table && " What you see may be out of date."],
    error === "storage" &&
      "startPage" in document.body.dataset && [" ", html("a", { href: "?start" }, "Go to the start page")],
  );

// Has `listener` called with the new `state.table` after every refresh. A listener whose own request failed returns
// false, or a promise of false, to have the refresh retried.
export const onRefresh = (listener) => listeners.push(listener);

// Like `onRefresh`, but also calls `listener` at once. It is for a view that starts after the first refresh.
export async function onRefreshAndNow(listener) {
  onRefresh(listener);
  if ((await listener(state.table)) === false) refresh();
}

// Has every refresh call `preparation` with the new table, and await it, before any listener is called.
export const beforeRefresh = (preparation) => preparations.push(preparation);

const getBriefly = (path) => get(path, {}, SHORT_TIMEOUT_MILLISECONDS);

// Fetches api/table, and updates `state.forms` if the forms have changed. Resolves to the table, or to the failure.
async function fetchTableAndForms() {
  // The first refresh needs both responses, and page.html has preloaded them.
  const [table, early] = await Promise.all([getBriefly("table"), formsVersion === undefined && getBriefly("forms")]);
  if (!table.ok || table.forms_version === formsVersion) return table;
  const catalogue = early.forms_version === table.forms_version ? early : await getBriefly("forms");
  if (!catalogue.ok) return catalogue;
  state.forms = catalogue.forms;
  formsVersion = table.forms_version;
  return table;
}

// Fetches the chronicle into `state`, and calls the listeners. It reloads the page instead if the server has been
// upgraded, has restored the chronicle or has moved to another, or was started again after Quit.
export const refresh = oneAtATime(async () => {
  const answer = await fetchTableAndForms();
  // A link that was printed before any chronicle was chosen redirects, on a reload, to the chosen chronicle's own link.
  const moved = answer.code === "other_chronicle" || (answer.ok && waitedForAChronicle);
  const startedAnew =
    answer.ok && state.table && (answer.version !== state.table.version || "quit" in document.body.dataset);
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

// Claims one of the slots for long-polling. Returns a function that releases the slot, or null if none is free.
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

// Keeps `state` up to date for as long as the page is open, by refreshing whenever the chronicle's seal changes. A
// visible tab with a slot long-polls api/head, which the server holds until the seal differs from `after`. Any other
// tab polls at short intervals.
export async function pollForEntries() {
  let releaseSlot = null;
  addEventListener("pagehide", () => releaseSlot?.());
  // A phone that wakes refreshes at once, since its long poll may have been lost while it slept.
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
    if (head.ended) {
      await sleep(PAUSE_WHEN_ENDED_MILLISECONDS);
    } else if (!upToDate || !head.ok || head.seal === after) {
      await sleep(PAUSE_MILLISECONDS - (performance.now() - started));
    }
  }
}

// Whether a Storyteller is viewing the page as a seat or the table sees it. Nothing can be recorded then.
export const impersonating = scope.eyes !== null;

export const isStoryteller = () => state.table.storyteller && !impersonating;

// Returns whether the server offers `command` for the character with this `id`, or without an id, for anyone.
export function isOffered(command, id) {
  const { offers } = state.table;
  if (impersonating || !state.forms[command]) return false;
  return (id === undefined ? Object.values(offers) : [offers[id] ?? []]).some((names) => names.includes(command));
}

// Returns whether the viewer is the player of `character`. A Storyteller has no own characters.
export const isOwn = (character) =>
  !state.table.storyteller && Boolean(state.table.seat?.characters.includes(character.name));

// Returns the "id:…" by which a request names a character or a scene. A name would not do, since it could belong to
// another by the time that the request arrives.
export const reference = (character) => `id:${character.id}`;
