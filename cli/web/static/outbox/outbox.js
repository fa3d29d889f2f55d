// Everything that records goes through the outbox, one tap at a time, in order. A tap is in one of four states:
//   waiting  for its turn, for the server, or for the user to answer the server's `question`
//   unsure   sent with no answer, so it is sent again, unless the user has `stopped` that
//   refused  by the server itself. It stays until the user deals with it.
//   saved    It leaves, and only its entry numbers are kept.
// Its idempotency key never changes, so neither sending it again nor sending it from two tabs can record it twice.

import { get, post, sleep, upload } from "../core/api.js";
import { onRefresh, refresh, state } from "../core/state.js";
import { showAnswer } from "../parts/notice.js";
import { files, FIRST_ERA, inThisEra, newKey, slots, taps } from "./store.js";

const FIRST_PATIENCE_MILLISECONDS = 15_000;
const PAUSES_MILLISECONDS = [300, 1000, 2000, 5000];
// Another tab's taps are left to it for this long.
const TAKE_OVER_MILLISECONDS = 3000;
const MOST_SAVED = 500;
// One tab hears of another's writes well within this time.
const HEARSAY_MILLISECONDS = 1000;
const LOST_FILE = {
  refused: true,
  message: "The browser has not kept the file. If the journal does not show it, choose it again.",
};

export { taps };
export const gathered = slots("gathered");
const saved = slots("saved");
// The keys of the newest taps that any tab has begun to send.
const dispatched = slots("dispatched");
// The questions' previews, by key, each with the seal that the page showed when it came.
export const previews = new Map();
const listeners = new Set();
let working = false;
// Ends the request or the pause that is under way.
let interrupt = () => {};
let wake = () => {};
// The newest entry at the last click outside a dialog. What a dialog sends was meant for the scene of that moment.
let headAtClick;

export function onChange(listener) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function changed() {
  for (const listener of [...listeners]) listener();
}

export const isUnderWay = (tap) => tap.state !== "refused" && !tap.stopped;

export const ownEntries = () => saved.get(inThisEra("entries"))?.entries ?? [];

// A step makes whatever answers are still on their way out of date.
function step(tap, changes) {
  taps.put({ ...tap, ...changes, steps: tap.steps + 1 });
  changed();
  work();
}

export function discard(key) {
  if (taps.get(key)?.file) files.remove(key);
  taps.remove(key);
  previews.delete(key);
  changed();
  work();
}

const sentKeys = () => dispatched.get("taps")?.keys ?? [];

export const wasNeverSent = (tap) => !sentKeys().includes(tap.key);

// Another tab may have begun to send it at this very moment. It then comes back as stopped, and says so.
export async function cancel(tap) {
  if (wasNeverSent(tap)) {
    discard(tap.key);
    await sleep(HEARSAY_MILLISECONDS);
    if (wasNeverSent(tap)) return;
  }
  if (!taps.get(tap.key)) taps.add(tap);
  step(tap, { stopped: true, message: "It had been sent already, so check the journal." });
}

async function send(tap, patience) {
  if (wasNeverSent(tap)) dispatched.put({ key: "taps", keys: [...sentKeys(), tap.key].slice(-MOST_SAVED) });
  const { key, path, confirmed, seen, begun = seen, era = FIRST_ERA } = tap;
  const attempt = new AbortController();
  interrupt = () => attempt.abort();
  const body = { ...tap.body, key, confirmed };
  // A preview's token is tied to the whole chronicle, and so says more than `seen`.
  const query = confirmed ? { era } : { era, seen, begun, own: ownEntries().filter((entry) => entry > begun) };
  if (!tap.file) return post(path, body, { query, patience, attempt });
  const bytes = await files.get(key);
  return bytes ? upload(path, bytes, { query: { ...body, ...query }, patience, attempt }) : LOST_FILE;
}

function markSaved(tap, answer) {
  const entries = (answer.outcomes ?? [answer.outcome ?? answer]).flatMap((one) =>
    one.entries?.length ? one.entries : (one.entry ?? []),
  );
  saved.put({ key: inThisEra("entries"), entries: [...ownEntries(), ...entries].slice(-MOST_SAVED) });
  tap.gathered?.forEach(gathered.remove);
  showAnswer(answer, tap.label);
  discard(tap.key);
  refresh();
}

function take(sent, answer) {
  const tap = taps.get(sent.key);
  // The key is this tap's alone, so it is saved, though the same words would mean something else by now.
  if (answer.ok || answer.code === "key_reused") return markSaved(sent, answer);
  if (tap?.steps !== sent.steps) return;
  const { message, code, fields, samples, preview } = answer;
  if (!answer.refused) {
    taps.put({ ...tap, state: "unsure", message });
    changed();
  } else if (preview) {
    previews.set(tap.key, { preview, seal: state.table.seal });
    step(tap, { state: "waiting", question: message });
  } else if (answer === LOST_FILE || (tap.state === "unsure" && answer.error === "http")) {
    // This refusal comes before the key is looked at, so it says nothing of the earlier tries.
    step(tap, { stopped: true, message, lostFile: answer === LOST_FILE });
  } else {
    step(tap, { state: "refused", message, refusal: { message, code, fields, samples } });
  }
}

async function work() {
  if (working) return;
  working = true;
  try {
    for (let tap, failures = 0, timeouts = 0; (tap = taps.all().find(isUnderWay)) && !tap.question; ) {
      const answer = await send(tap, FIRST_PATIENCE_MILLISECONDS * 2 ** timeouts);
      take(tap, answer);
      if (answer.ok || answer.refused) {
        failures = timeouts = 0;
        continue;
      }
      // A deep correction may really need longer.
      if (answer.timedOut) timeouts = Math.min(timeouts + 1, 6);
      const pause = PAUSES_MILLISECONDS[failures++] ?? PAUSES_MILLISECONDS.at(-1);
      await Promise.race([sleep(pause), new Promise((resolve) => (wake = interrupt = resolve))]);
    }
  } finally {
    working = false;
  }
}

function asOfNow() {
  const { head, era } = state.table;
  return { state: "waiting", order: taps.nextOrder(), seen: head, era, begun: undefined };
}

// `label` names it to the user. `form` is what its Edit button opens. `gathered` has the keys of a batch's corrections.
export function submit({ key = newKey(), path = "record", era = state.table.era, ...tap }) {
  taps.add({ ...tap, key, path, steps: 0, ...asOfNow(), era, begun: headAtClick });
  changed();
  work();
  return key;
}

export async function submitFile(file, tap) {
  const key = newKey();
  await files.put(key, await file.arrayBuffer());
  return submit({ ...tap, key, file: true });
}

export function gather(step, label) {
  gathered.put({ key: newKey(), order: gathered.nextOrder(), step, label, era: state.table.era });
  changed();
}

// With no token, the question is asked anew.
export const answerQuestion = (tap, token) => step(tap, { question: undefined, confirmed: token });

// A tap that has only been asked about is not saved, so it can become another under the same key.
export const askAnewWith = (tap, body) => step(tap, { body, question: undefined, confirmed: undefined });

export function stopTrying(tap) {
  step(tap, { stopped: true, message: "It may have arrived, so check the journal." });
  interrupt();
}

export const tryAgain = (tap) =>
  step(tap, tap.stopped ? { stopped: false, order: taps.nextOrder() } : { ...asOfNow(), confirmed: undefined });

// Once the page knows whose it is.
export function startOutbox() {
  addEventListener("storage", ({ key }) => {
    if (key?.startsWith("held")) return;
    changed();
    setTimeout(work, TAKE_OVER_MILLISECONDS);
  });
  const noteTheHead = ({ target }) => target.closest("dialog") || (headAtClick = state.table.head);
  addEventListener("click", noteTheHead, { capture: true });
  onRefresh(() => wake());
  if (state.table.storyteller || state.table.seat) get("ready");
  changed();
  work();
}
