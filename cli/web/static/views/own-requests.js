// The list of a player's own requests and disputes: those that are open, and those that were answered since the player
// last looked at the list.

import { get, oneAtATime, SHORT_TIMEOUT_MILLISECONDS } from "../core/api.js";
import { byId, html, render } from "../core/dom.js";
import { formatDate, joinWithDots } from "../core/format.js";
import { impersonating, state } from "../core/state.js";
import { collection, inThisEra } from "../core/storage.js";
import { isOpenDispute } from "../parts/entry.js";
import { underDatelines } from "./journal.js";

// So many of the newest answers stay in the list after the player has seen them. api/answers sends results for as many.
const ALWAYS_SHOWN = 3;
const lastLooks = collection("looked");
// The player's requests and disputes that this page knows of, by entry number.
const own = new Map();
// The sentences of each request's approval, by the request's number.
let results = {};
// The player's last look at the list before this visit. `since` is the newest entry at that time. All of their requests
// and disputes up to the entry `after` were settled by then.
let lastLook = null;
// The `signature` at the last fetch of api/answers.
let fetchedFor = null;
let inView = false;

const isUnsettled = (entry) => entry.pending || isOpenDispute(entry);

// Returns a string that changes whenever one of the player's entries in `state.table` is added or settled.
const signature = () =>
  state.table.mine?.map((one) => [one.entry, one.settlement, one.status, one.approved, one.settled_by]).join();

// Returns the record of a look at this moment, in the shape of `lastLook`.
function thisLook() {
  const { head } = state.table;
  const open = [...own.values()].filter(isUnsettled).map(({ entry }) => entry - 1);
  return { key: inThisEra("last"), since: head, after: Math.min(head, ...open) };
}

// Stores that the player has seen the list, if it is on the screen and up to date.
function saveLook() {
  if (inView && !document.hidden && !impersonating && fetchedFor === signature()) lastLooks.put(thisLook());
}

function clearOlderAnswers() {
  lastLook = thisLook();
  drawOwnRequests();
}

// Returns an approved request with its approval's results added as remarks, so that a player need not look for the
// approval to learn what their hunt found. Any other entry is returned as it is.
function withItsResult(entry) {
  if (entry.settlement !== "approved") return entry;
  // `state.table` has the result only while the approval is among the newest entries.
  const said = entry.result?.length ? entry.result : (results[entry.entry] ?? []);
  const result = said.filter(({ kind }) => ["result", "wound"].includes(kind));
  return { ...entry, sentences: [...entry.sentences, ...result.map(({ text }) => ({ kind: "remark", text }))] };
}

// Draws the unsettled entries, the answers that the player has not seen, and the newest few answers.
function drawOwnRequests() {
  const all = [...own.values()].sort((one, other) => other.entry - one.entry);
  const answered = all.filter((entry) => !isUnsettled(entry)).sort((one, other) => other.settled_by - one.settled_by);
  const news = answered.filter((entry, index) => index < ALWAYS_SHOWN || entry.settled_by > (lastLook.since ?? 0));
  const shown = all.filter((entry) => isUnsettled(entry) || news.includes(entry));
  byId("mine").hidden = !shown.length;
  render(
    byId("my-entries"),
    underDatelines(shown.map(withItsResult), ({ date, scene }) => joinWithDots(formatDate(date), scene)),
  );
  const clearing = html(
    "button",
    { type: "button", class: "small", onclick: clearOlderAnswers },
    "Clear older answers",
  );
  render(byId("clear-mine"), news.length > ALWAYS_SHOWN && clearing);
  saveLook();
}

// Fetches the player's open and newly answered entries, and draws the list. `state.table` has only their newest few,
// and their waiting requests.
const fetchAnswers = oneAtATime(async () => {
  const asked = signature();
  const { ok, ...answer } = await get(
    "answers",
    { after: lastLook.after, since: lastLook.since },
    SHORT_TIMEOUT_MILLISECONDS,
  );
  // The player may have been made a Storyteller meanwhile.
  if (!ok || !state.table.mine) return;
  own.clear();
  ({ results } = answer);
  for (const entry of [...answer.entries, ...state.table.mine]) own.set(entry.entry, entry);
  fetchedFor = asked;
  // On a first visit, the answers in `state.table` and all later ones count as unseen.
  lastLook = lastLook.since === undefined ? { ...thisLook(), since: oldestAnswer() } : lastLook;
  if (!impersonating && !lastLooks.get(inThisEra("last"))) lastLooks.put(lastLook);
  drawOwnRequests();
});

// Returns the number of the entry just before the oldest answer in `state.table`, or with no answer, of the newest
// entry.
const oldestAnswer = () =>
  Math.min(state.table.head, ...state.table.mine.map((one) => (one.settled_by ?? Infinity) - 1));

// Calls `saveLook` whenever the list scrolls into view or the tab is shown.
function watchForLooks() {
  new IntersectionObserver((changes) => {
    inView = changes.at(-1).isIntersecting;
    saveLook();
  }).observe(byId("mine"));
  document.addEventListener("visibilitychange", saveLook);
}

export function refreshOwnRequests({ mine }) {
  if (!mine) return void (byId("mine").hidden = true);
  if (!lastLook) watchForLooks();
  lastLook ??= lastLooks.get(inThisEra("last")) ?? {};
  for (const entry of mine) own.set(entry.entry, entry);
  const beyondTheTable = [...own.values()].some((one) => isUnsettled(one) && !mine.includes(one));
  if (beyondTheTable) fetchedFor = null;
  drawOwnRequests();
  if (fetchedFor !== signature()) fetchAnswers();
}
