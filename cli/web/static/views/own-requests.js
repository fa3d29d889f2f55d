// A player's own requests and disputes, with their answers.

import { get, oneAtATime, SHORT_TIMEOUT_MILLISECONDS } from "../core/api.js";
import { byId, html, render } from "../core/dom.js";
import { formatDate, joinWithDots } from "../core/format.js";
import { impersonating, state } from "../core/state.js";
import { collection, inThisEra } from "../core/storage.js";
import { isOpenDispute } from "../parts/entry.js";
import { underDatelines } from "./journal.js";

// The newest answers stay in a player's list though they have been seen.
const ALWAYS_SHOWN = 3;
const lastLooks = collection("looked");
// By number, all of a player's own that this page has been told of.
const own = new Map();
// By request, what its approval says.
let results = {};
// `since` is the newest entry when they last looked, before this visit. All theirs up to `after` was settled by then.
let lastLook = null;
let fetchedFor = null;
let inView = false;

const isOpen = (entry) => entry.pending || isOpenDispute(entry);

const signature = () => state.table.mine?.map((one) => [one.entry, one.settlement, one.status, one.approved, one.settled_by]).join();

function thisLook() {
  const { head } = state.table;
  const open = [...own.values()].filter(isOpen).map(({ entry }) => entry - 1);
  return { key: inThisEra("last"), since: head, after: Math.min(head, ...open) };
}

function saveLook() {
  if (inView && !document.hidden && !impersonating && fetchedFor === signature()) lastLooks.put(thisLook());
}

function clearOlderAnswers() {
  lastLook = thisLook();
  drawOwnRequests();
}

// A player must not have to look for the approval to learn what their hunt found.
function withItsResult(entry) {
  if (entry.settlement !== "approved") return entry;
  // The table has it only while the approval is among the newest entries.
  const said = entry.result?.length ? entry.result : (results[entry.entry] ?? []);
  const result = said.filter(({ kind }) => ["result", "wound"].includes(kind));
  return { ...entry, sentences: [...entry.sentences, ...result.map(({ text }) => ({ kind: "remark", text }))] };
}

function drawOwnRequests() {
  const all = [...own.values()].sort((one, other) => other.entry - one.entry);
  const answered = all.filter((entry) => !isOpen(entry)).sort((one, other) => other.settled_by - one.settled_by);
  const news = answered.filter((entry, index) => index < ALWAYS_SHOWN || entry.settled_by > (lastLook.since ?? 0));
  const shown = all.filter((entry) => isOpen(entry) || news.includes(entry));
  byId("mine").hidden = !shown.length;
  render(
    byId("my-entries"),
    underDatelines(shown.map(withItsResult), ({ date, scene }) => joinWithDots(formatDate(date), scene)),
  );
  const clearing = html("button", { type: "button", class: "small", onclick: clearOlderAnswers }, "Clear older answers");
  render(byId("clear-mine"), news.length > ALWAYS_SHOWN && clearing);
  saveLook();
}

// The table brings only their newest few, and their requests that wait.
const fetchAnswers = oneAtATime(async () => {
  const asked = signature();
  const { ok, ...answer } = await get("answers", { after: lastLook.after, since: lastLook.since }, SHORT_TIMEOUT_MILLISECONDS);
  // They may have been made a Storyteller meanwhile.
  if (!ok || !state.table.mine) return;
  own.clear();
  ({ results } = answer);
  for (const entry of [...answer.entries, ...state.table.mine]) own.set(entry.entry, entry);
  fetchedFor = asked;
  // On a first visit, what is settled from now on is news.
  lastLook = lastLook.since === undefined ? { ...thisLook(), since: oldestAnswer() } : lastLook;
  if (!impersonating && !lastLooks.get(inThisEra("last"))) lastLooks.put(lastLook);
  drawOwnRequests();
});

const oldestAnswer = () => Math.min(state.table.head, ...state.table.mine.map((one) => (one.settled_by ?? Infinity) - 1));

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
  const beyondTheTable = [...own.values()].some((one) => isOpen(one) && !mine.includes(one));
  if (beyondTheTable) fetchedFor = null;
  drawOwnRequests();
  if (fetchedFor !== signature()) fetchAnswers();
}
