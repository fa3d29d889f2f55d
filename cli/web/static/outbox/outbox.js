// Everything that records goes through the outbox, one tap at a time, in order. A tap is in one of four states:
//   waiting  for its turn, for the server, or for the user to answer the server's `question`
//   unsure   sent with no answer, so it is sent again, unless the user has `stopped` that
//   refused  by the server itself. It stays until the user deals with it.
//   saved    It leaves, and only its entry numbers are kept.
// Its idempotency key never changes, so neither sending it again nor sending it from two tabs can record it twice.

import { get, post, sleep, upload } from "../core/api.js";
import { onRefresh, refresh, state } from "../core/state.js";
import { byOrder, collection, FIRST_ERA, inThisEra, storedFiles } from "../core/storage.js";
import { showNotice } from "../parts/outcome.js";

const FIRST_TIMEOUT_MILLISECONDS = 15_000;
const RETRY_PAUSES_MILLISECONDS = [300, 1000, 2000, 5000];
// Another tab's taps are left to it for this long.
const TAKE_OVER_MILLISECONDS = 3000;
const MOST_SAVED = 500;
// One tab hears of another's writes well within this time.
const TAB_SYNC_MILLISECONDS = 1000;
const LOST_FILE = {
  refused: true,
  message: "The browser has not kept the file. If the journal does not show it, choose it again.",
};

// A tab hears of another's writes a moment late, so it may write of a tap that has just left. A tap's own slot is
// therefore written only once, and its later states go beside it, where they cannot bring it back.
const createdTaps = collection("tap");
const tapUpdates = collection("later");
const withLatestUpdate = (tap) => tap && (tapUpdates.get(tap.key) ?? tap);

export const taps = {
  ...createdTaps,
  add: createdTaps.put,
  put: tapUpdates.put,
  get: (key) => withLatestUpdate(createdTaps.get(key)),
  all: () => createdTaps.all().map(withLatestUpdate).sort(byOrder),
  remove(key) {
    createdTaps.remove(key);
    for (const tap of tapUpdates.all()) if (!createdTaps.get(tap.key)) tapUpdates.remove(tap.key);
  },
};

export const gatheredCorrections = collection("gathered");
const savedEntries = collection("saved");
// The keys of the newest taps that any tab has begun to send.
const dispatched = collection("dispatched");
// The questions' previews, by key, each with the seal that the page showed when it came.
export const previews = new Map();
const listeners = new Set();
let sending = false;
// Ends the request or the pause that is under way.
let interrupt = () => {};
let wake = () => {};
// The newest entry at the last click outside a dialog. What a dialog sends was meant for the scene of that moment.
let headAtClick;

const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

export function onOutboxChange(listener) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function notifyListeners() {
  for (const listener of [...listeners]) listener();
}

export const isUnderWay = (tap) => tap.state !== "refused" && !tap.stopped;

export const ownEntries = () => savedEntries.get(inThisEra("entries"))?.entries ?? [];

// A step makes whatever answers are still on their way out of date.
function transition(tap, changes) {
  taps.put({ ...tap, ...changes, steps: tap.steps + 1 });
  notifyListeners();
  sendWaitingTaps();
}

export function discardTap(key) {
  if (taps.get(key)?.file) storedFiles.remove(key);
  taps.remove(key);
  previews.delete(key);
  notifyListeners();
  sendWaitingTaps();
}

const sentKeys = () => dispatched.get("taps")?.keys ?? [];

export const wasNeverSent = (tap) => !sentKeys().includes(tap.key);

// Another tab may have begun to send it at this very moment. It then comes back as stopped, and says so.
export async function cancelTap(tap) {
  if (wasNeverSent(tap)) {
    discardTap(tap.key);
    await sleep(TAB_SYNC_MILLISECONDS);
    if (wasNeverSent(tap)) return;
  }
  if (!taps.get(tap.key)) taps.add(tap);
  transition(tap, { stopped: true, message: "It had been sent already, so check the journal." });
}

async function send(tap, timeout) {
  if (wasNeverSent(tap)) dispatched.put({ key: "taps", keys: [...sentKeys(), tap.key].slice(-MOST_SAVED) });
  const { key, path, confirmed, seen, begun = seen, era = FIRST_ERA } = tap;
  const controller = new AbortController();
  interrupt = () => controller.abort();
  const body = { ...tap.body, key, confirmed };
  // A preview's token is tied to the whole chronicle, and so says more than `seen`.
  const query = confirmed ? { era } : { era, seen, begun, own: ownEntries().filter((entry) => entry > begun) };
  if (!tap.file) return post(path, body, { query, timeout, controller });
  const bytes = await storedFiles.get(key);
  return bytes ? upload(path, bytes, { query: { ...body, ...query }, timeout, controller }) : LOST_FILE;
}

function markSaved(tap, answer) {
  const entries = (answer.outcomes ?? [answer.outcome ?? answer]).flatMap((one) =>
    one.entries?.length ? one.entries : (one.entry ?? []),
  );
  savedEntries.put({ key: inThisEra("entries"), entries: [...ownEntries(), ...entries].slice(-MOST_SAVED) });
  tap.gathered?.forEach(gatheredCorrections.remove);
  showNotice(answer, tap.label);
  discardTap(tap.key);
  refresh();
}

function handleAnswer(sent, answer) {
  const tap = taps.get(sent.key);
  // The key is this tap's alone, so it is saved, though the same words would mean something else by now.
  if (answer.ok || answer.code === "key_reused") return markSaved(sent, answer);
  if (tap?.steps !== sent.steps) return;
  const { message, code, fields, samples, preview } = answer;
  if (!answer.refused) {
    taps.put({ ...tap, state: "unsure", message });
    notifyListeners();
  } else if (preview) {
    previews.set(tap.key, { preview, seal: state.table.seal });
    transition(tap, { state: "waiting", question: message });
  } else if (answer === LOST_FILE || (tap.state === "unsure" && answer.error === "http")) {
    // This refusal comes before the key is looked at, so it says nothing of the earlier tries.
    transition(tap, { stopped: true, message, lostFile: answer === LOST_FILE });
  } else {
    transition(tap, { state: "refused", message, refusal: { message, code, fields, samples } });
  }
}

async function sendWaitingTaps() {
  if (sending) return;
  sending = true;
  try {
    for (let tap, failures = 0, timeouts = 0; (tap = taps.all().find(isUnderWay)) && !tap.question; ) {
      const answer = await send(tap, FIRST_TIMEOUT_MILLISECONDS * 2 ** timeouts);
      handleAnswer(tap, answer);
      if (answer.ok || answer.refused) {
        failures = timeouts = 0;
        continue;
      }
      // A deep correction may really need longer.
      if (answer.timedOut) timeouts = Math.min(timeouts + 1, 6);
      const pause = RETRY_PAUSES_MILLISECONDS[failures++] ?? RETRY_PAUSES_MILLISECONDS.at(-1);
      await Promise.race([sleep(pause), new Promise((resolve) => (wake = interrupt = resolve))]);
    }
  } finally {
    sending = false;
  }
}

function waitingFromNow() {
  const { head, era } = state.table;
  return { state: "waiting", order: taps.nextOrder(), seen: head, era, begun: undefined };
}

// `label` names it to the user. `form` is what its Edit button opens. `gathered` has the keys of a batch's corrections.
export function enqueue({ key = newKey(), path = "record", era = state.table.era, ...tap }) {
  taps.add({ ...tap, key, path, steps: 0, ...waitingFromNow(), era, begun: headAtClick });
  notifyListeners();
  sendWaitingTaps();
  return key;
}

export async function enqueueFile(file, tap) {
  const key = newKey();
  await storedFiles.put(key, await file.arrayBuffer());
  return enqueue({ ...tap, key, file: true });
}

export function gatherCorrection(step, label) {
  gatheredCorrections.put({ key: newKey(), order: gatheredCorrections.nextOrder(), step, label, era: state.table.era });
  notifyListeners();
}

// With no token, the question is asked anew.
export const answerQuestion = (tap, token) => transition(tap, { question: undefined, confirmed: token });

// A tap that has only been asked about is not saved, so it can become another under the same key.
export const askAnewWith = (tap, body) => transition(tap, { body, question: undefined, confirmed: undefined });

export function stopTrying(tap) {
  transition(tap, { stopped: true, message: "It may have arrived, so check the journal." });
  interrupt();
}

export const tryAgain = (tap) =>
  transition(tap, tap.stopped ? { stopped: false, order: taps.nextOrder() } : { ...waitingFromNow(), confirmed: undefined });

// Once the page knows whose it is.
export function startOutbox() {
  addEventListener("storage", ({ key }) => {
    if (key?.startsWith("held")) return;
    notifyListeners();
    setTimeout(sendWaitingTaps, TAKE_OVER_MILLISECONDS);
  });
  const noteTheHead = ({ target }) => target.closest("dialog") || (headAtClick = state.table.head);
  addEventListener("click", noteTheHead, { capture: true });
  onRefresh(() => wake());
  if (state.table.storyteller || state.table.seat) get("ready");
  notifyListeners();
  sendWaitingTaps();
}
