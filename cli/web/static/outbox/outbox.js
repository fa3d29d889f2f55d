// Everything that records goes through this one queue, in the order of the taps.
// Each submission has a key, so that sending it again, even after a reload, cannot record it twice.

import { post, sleep, upload } from "../core/api.js";
import { ask } from "../parts/dialog.js";
import { button, byId, html, render } from "../core/dom.js";
import { notify } from "../parts/notice.js";
import { announcement, previewParts } from "../parts/outcome.js";
import { recall, refresh, remember } from "../core/state.js";

const RETRY_MILLISECONDS = 1500;
const GIVE_UP_ON_A_TRY_MILLISECONDS = 60_000;
// What is answered sooner than this is never shown as pending.
const QUICK_MILLISECONDS = 500;
const STOPPED = "It was not sent again. It may have arrived before, so check the journal.";
const waiting = [];
let refused = [];

const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

function pendingRow(item) {
  const stop = item.trouble && button("Stop trying", () => item.stop.abort(), `Stop trying: ${item.label}`);
  const text = `${item.trouble ? `${item.trouble} Trying again` : "Saving"}: ${item.label}`;
  return html("li", { "data-key": item.body.key }, html("span", {}, text), stop);
}

function refusedRow(item) {
  function drop() {
    refused = refused.filter((other) => other !== item);
    show();
  }
  function edit() {
    drop();
    item.edit(item.answer);
  }
  const verdict = item.answer.unsure ? "Stopped" : "Not recorded";
  return html(
    "li",
    { class: "refused", "data-key": item.body.key },
    html("span", {}, html("b", {}, `${verdict}: ${item.label}.`), " ", item.answer.message),
    item.edit && button("Edit", edit, `Edit: ${item.label}`),
    button("×", drop, `Dismiss: ${item.label}`),
  );
}

function show() {
  render(byId("pending"), refused.map(refusedRow), waiting.filter((item) => item.slow && !item.asking).map(pendingRow));
  remember(
    "waiting",
    waiting.filter((item) => !item.file && !item.asking).map(({ path, body, label }) => ({ path, body, label })),
  );
}

async function sendUntilAnswered(item) {
  while (!item.stop.signal.aborted) {
    const attempt = new AbortController();
    item.stop.signal.onabort = () => attempt.abort();
    const timer = setTimeout(() => attempt.abort(), GIVE_UP_ON_A_TRY_MILLISECONDS);
    const { path, file, body } = item;
    const answer = await (file ? upload(path, file, body, attempt.signal) : post(path, body, attempt.signal));
    clearTimeout(timer);
    if (!answer.unsure) return answer;
    Object.assign(item, { trouble: answer.message, slow: true });
    show();
    await sleep(RETRY_MILLISECONDS);
  }
  return { ok: false, unsure: true, message: STOPPED };
}

async function agreed(item, { message, preview }) {
  item.asking = true;
  show();
  const yes = await ask(preview.headline ?? item.label, previewParts(preview, message));
  item.asking = false;
  if (yes) item.body.confirmed = preview.token;
  show();
  return yes;
}

async function settle(item) {
  let answer = await sendUntilAnswered(item);
  while (answer.preview) {
    if (!(await agreed(item, answer))) return { ok: false, declined: true };
    answer = await sendUntilAnswered(item);
  }
  return answer;
}

async function work() {
  while (waiting.length) {
    const item = waiting[0];
    const answer = (item.answer = await settle(item));
    waiting.shift();
    if (answer.ok) {
      notify(...announcement(answer));
      refresh();
    } else if (!answer.declined && !item.showsRefusal?.(answer)) refused.push(item);
    show();
    item.answered(answer);
  }
}

// `showsRefusal` may take a refusal and return true. Otherwise it is listed, with an Edit button if there is `edit`.
// Returns the submission, whose `done` resolves to the answer.
export function submit({ path = "record", body, label, file, showsRefusal, edit }) {
  const item = { path, body: { key: newKey(), ...body }, label, file, showsRefusal, edit, stop: new AbortController() };
  item.done = new Promise((resolve) => (item.answered = resolve));
  item.turnedSlow = sleep(QUICK_MILLISECONDS).then(() => {
    item.slow = true;
    show();
  });
  // A refusal that holds no typing has been seen by now.
  refused = refused.filter((other) => other.edit);
  if (waiting.push(item) === 1) work();
  show();
  return item;
}

// From a dialog, which stays for a quick answer or a question. A slow answer must not hold up the next blow.
export function submitFrom(dialog, submission, showRefusal = (answer) => dialog.complain(answer.message)) {
  return dialog.whileBusy(async () => {
    function showsRefusal(answer) {
      if (dialog.isOpen) showRefusal(answer);
      return dialog.isOpen;
    }
    const item = submit({ ...submission, showsRefusal });
    let answer = await Promise.race([item.done, item.turnedSlow]);
    if (!answer && item.asking) answer = await item.done;
    if (!answer || answer.ok) dialog.close();
  });
}

export const isWaiting = (label) => waiting.some((item) => item.label === label);

export function resumeQueue() {
  for (const unanswered of recall("waiting") ?? []) submit(unanswered);
}
