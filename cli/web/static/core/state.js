// The chronicle as it was last read, and what this viewer may do with it.

import { SHORT_TIMEOUT_MILLISECONDS, get, oneAtATime, scope } from "./api.js";
import { byId, html, render } from "./dom.js";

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

// Whether the last reading went well.
export const isUpToDate = () => upToDate;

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

// What outlives a reload, in this tab and for this link and chronicle only.
const storageKey = (name) => [location.pathname, scope.chronicle, scope.era, scope.eyes, name].join(" ");

export function remember(name, value) {
  try {
    sessionStorage.setItem(storageKey(name), JSON.stringify(value));
  } catch {
    // A browser may forbid storage. The page then works as before, until it is reloaded.
  }
}

export function recall(name) {
  try {
    return JSON.parse(sessionStorage.getItem(storageKey(name)));
  } catch {
    return null;
  }
}
