// The outbox: a stored queue of taps, which are the requests that record. It sends them one at a time, in order, and
// retries until the server answers. A tap is in one of four states:
//   waiting: for its turn, for the server, or for the user to answer the server's `question`
//   unsure: sent with no response, so it is retried, unless the user has `stopped` that
//   refused: by the server. It stays until the user edits, retries or dismisses it.
//   saved: it leaves the outbox, and only its entry numbers are kept
// A tap's `key` is its idempotency key, so neither a retry nor a second tab can record the tap twice.

import { get, post, sleep, upload } from "../core/api.js";
import { onRefresh, refresh, state } from "../core/state.js";
import { byOrder, collection, FIRST_ERA, inThisEra, storedFiles } from "../core/storage.js";
import { showNotice } from "../parts/outcome.js";

const FIRST_TIMEOUT_MILLISECONDS = 15_000;
const RETRY_PAUSES_MILLISECONDS = [300, 1000, 2000, 5000];
// After another tab writes to the outbox, this tab waits so long before it sends the taps itself.
const TAKE_OVER_MILLISECONDS = 3000;
// How many entry numbers, and how many keys of sent taps, are remembered.
const MOST_SAVED = 500;
// One tab sees another's writes to localStorage well within this time.
const TAB_SYNC_MILLISECONDS = 1000;
const LOST_FILE = {
  refused: true,
  message: "The browser has not kept the file. If the journal does not show it, choose it again.",
};

// A tab sees another's writes a moment late, so it may update a tap that has just been removed. A tap is therefore
// written once to `createdTaps`, and its updates go to `tapUpdates`, where they cannot bring it back.
const createdTaps = collection("tap");
const tapUpdates = collection("later");
const withLatestUpdate = (tap) => tap && (tapUpdates.get(tap.key) ?? tap);

// The taps in the outbox, each in its latest state. `add` stores a new tap, and `put` updates one.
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

// The corrections that a Storyteller has put aside for one batch. See correction-batch.js.
export const gatheredCorrections = collection("gathered");
const savedEntries = collection("saved");
// The keys of the newest taps that any tab has begun to send.
const dispatched = collection("dispatched");
// The preview that came with each tap's question, by the tap's key, with the seal that the page showed at the time.
export const previews = new Map();
const listeners = new Set();
let sending = false;
// `interrupt` ends the current request or retry pause. `wake` ends only a pause.
let interrupt = () => {};
let wake = () => {};
// The newest entry's number at the last click outside a dialog. A dialog's tap was meant for the scene of that moment.
let headAtClick;

const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

// Has `listener` called whenever the outbox changes. Returns a function that unsubscribes it.
export function onOutboxChange(listener) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function notifyListeners() {
  for (const listener of [...listeners]) listener();
}

// Returns whether the outbox is still trying to save `tap`.
export const isUnderWay = (tap) => tap.state !== "refused" && !tap.stopped;

// Returns the numbers of the latest entries that this person recorded from this browser.
export const ownEntries = () => savedEntries.get(inThisEra("entries"))?.entries ?? [];

// Updates `tap` with `changes`, and resumes sending. It counts up the tap's `steps`, so that a response to an earlier
// version of the tap is ignored.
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

// Removes a tap that is waiting for its turn. If another tab turns out to have begun sending it, the tap comes back as
// stopped, with a message that says so.
export async function cancelTap(tap) {
  if (wasNeverSent(tap)) {
    discardTap(tap.key);
    await sleep(TAB_SYNC_MILLISECONDS);
    if (wasNeverSent(tap)) return;
  }
  if (!taps.get(tap.key)) taps.add(tap);
  transition(tap, { stopped: true, message: "It had been sent already, so check the journal." });
}

// Sends `tap` once, and resolves to the response. With it go the newest entry that the page had `seen`, the newest when
// its dialog was `begun`, and the user's `own` entries since, so that the server can refuse a tap that is late.
async function send(tap, timeout) {
  if (wasNeverSent(tap)) dispatched.put({ key: "taps", keys: [...sentKeys(), tap.key].slice(-MOST_SAVED) });
  const { key, path, confirmed, seen, begun = seen, era = FIRST_ERA } = tap;
  const controller = new AbortController();
  interrupt = () => controller.abort();
  const body = { ...tap.body, key, confirmed };
  // A preview's token is tied to the whole chronicle, so a confirmed tap needs no check for lateness.
  const query = confirmed ? { era } : { era, seen, begun, own: ownEntries().filter((entry) => entry > begun) };
  if (!tap.file) return post(path, body, { query, timeout, controller });
  const bytes = await storedFiles.get(key);
  return bytes ? upload(path, bytes, { query: { ...body, ...query }, timeout, controller }) : LOST_FILE;
}

// Removes a saved tap from the outbox, remembers its entries, shows its outcome, and refreshes the page.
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

// Moves the tap `sent` to the state that the server's `answer` calls for.
function handleAnswer(sent, answer) {
  const tap = taps.get(sent.key);
  // Only this tap has this key, so "key_reused" means that it was saved, though its values would now be read otherwise.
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
    // This refusal comes before the server checks the key, so an earlier try may still have been saved.
    transition(tap, { stopped: true, message, lostFile: answer === LOST_FILE });
  } else {
    transition(tap, { state: "refused", message, refusal: { message, code, fields, samples } });
  }
}

// Sends the taps in order, with retries, until none is left or the first one waits for the user's answer.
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
      // The timeout doubles, since a correction far back in the story may really need longer.
      if (answer.timedOut) timeouts = Math.min(timeouts + 1, 6);
      const pause = RETRY_PAUSES_MILLISECONDS[failures++] ?? RETRY_PAUSES_MILLISECONDS.at(-1);
      await Promise.race([sleep(pause), new Promise((resolve) => (wake = interrupt = resolve))]);
    }
  } finally {
    sending = false;
  }
}

// Returns the fields that put a tap last in the queue, as if it were made at this moment.
function waitingFromNow() {
  const { head, era } = state.table;
  return { state: "waiting", order: taps.nextOrder(), seen: head, era, begun: undefined };
}

// Adds a tap to the outbox, and returns its key. The tap posts `body` to the API route `path`. `label` names it to the
// user, `form` is what its Edit button opens, and `gathered` has the keys of a batch's corrections.
export function enqueue({ key = newKey(), path = "record", era = state.table.era, ...tap }) {
  taps.add({ ...tap, key, path, steps: 0, ...waitingFromNow(), era, begun: headAtClick });
  notifyListeners();
  sendWaitingTaps();
  return key;
}

// Stores the bytes of `file`, and adds a tap that uploads them. Resolves to the tap's key.
export async function enqueueFile(file, tap) {
  const key = newKey();
  await storedFiles.put(key, await file.arrayBuffer());
  return enqueue({ ...tap, key, file: true });
}

// Puts a correction aside for the batch. `step` has its command and values.
export function gatherCorrection(step, label) {
  gatheredCorrections.put({ key: newKey(), order: gatheredCorrections.nextOrder(), step, label, era: state.table.era });
  notifyListeners();
}

// Sends `tap` again, confirmed by its preview's `token`. Without a token, the server makes a new preview.
export const answerQuestion = (tap, token) => transition(tap, { question: undefined, confirmed: token });

// Sends `tap` again with another body. The key can stay, since a tap that has only been previewed is not saved.
export const askAnewWith = (tap, body) => transition(tap, { body, question: undefined, confirmed: undefined });

// Stops retrying `tap`, and aborts its request. The tap stays in the outbox, since it may have been saved.
export function stopTrying(tap) {
  transition(tap, { stopped: true, message: "It may have arrived, so check the journal." });
  interrupt();
}

// Puts a stopped or refused tap last in the queue. A refused one is sent as if it had just been made.
export const tryAgain = (tap) =>
  transition(
    tap,
    tap.stopped ? { stopped: false, order: taps.nextOrder() } : { ...waitingFromNow(), confirmed: undefined },
  );

// Starts sending the stored taps, and watching for other tabs' taps. It needs `state.table`, which says whose they are.
export function startOutbox() {
  addEventListener("storage", ({ key }) => {
    // These keys are the slots for long-polling, in core/state.js.
    if (key?.startsWith("held")) return;
    notifyListeners();
    setTimeout(sendWaitingTaps, TAKE_OVER_MILLISECONDS);
  });
  const noteTheHead = ({ target }) => target.closest("dialog") || (headAtClick = state.table.head);
  addEventListener("click", noteTheHead, { capture: true });
  onRefresh(() => wake());
  // This starts the server's worker, so that the first tap need not wait for it.
  if (state.table.storyteller || state.table.seat) get("ready");
  notifyListeners();
  sendWaitingTaps();
}
