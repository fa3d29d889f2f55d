// Recording as the Storyteller: send it, ask first if the ledger wants that, and show what came of it.

import { post } from "./api.js";
import { Dialog } from "./dialog.js";
import { html, render } from "./dom.js";
import { paragraphs } from "./entry.js";
import { complain, notify } from "./notice.js";
import { outcomeParts } from "./outcome.js";
import { refresh } from "./page.js";

const confirmation = new Dialog("confirm");
const DECLINED = { ok: false };

function accepted({ message, preview }, withReason) {
  const { element } = confirmation;
  // A double tap brings two questions, and the first is still waiting for its answer.
  if (element.open) return false;
  render(confirmation.part(".preview"), outcomeParts(preview), paragraphs(preview.advice, "quiet"));
  // The preview has its own line for how many entries change.
  render(confirmation.part(".question"), !message.startsWith("This changes") && message);
  confirmation.part(".reason").hidden = !withReason;
  element.returnValue = "";
  confirmation.open({ title: preview.headline });
  confirmation.form.onsubmit = () => element.close("yes");
  return new Promise((resolve) => (element.onclose = () => resolve(element.returnValue === "yes")));
}

function announce({ outcome, text }) {
  if (!outcome) return notify("The answer is at the foot of the page.", html("pre", {}, text));
  const headline = `#${outcome.entry} ${outcome.headline}`;
  notify([headline, ...outcome.details].join(". "), [
    html("p", { class: "headline" }, headline),
    outcomeParts(outcome),
  ]);
}

async function record(path, request) {
  const withReason = "reason" in request;
  const { reason } = confirmation.fields;
  let answer = await post(path, request);
  while (answer.preview) {
    if (withReason) reason.defaultValue = request.reason;
    if (!(await accepted(answer, withReason))) return DECLINED;
    if (withReason) request.reason = reason.value;
    answer = await post(path, { ...request, confirmed: answer.preview.token });
  }
  if (answer.ok) {
    announce(answer);
    refresh();
  }
  return answer;
}

// `command` is a line, or a list of words in which a false one is left out.
export const run = (command) =>
  record("command", {
    command: Array.isArray(command) ? command.filter((word) => word !== false).map(String) : command,
  });

// For what is sent from outside a dialog, and so has nowhere else to show a refusal.
export async function aloud(sent) {
  const answer = await sent;
  if (answer.message) complain(answer.message);
  return answer;
}

export const undo = (entry = null) => aloud(record("undo", { entry, reason: "" }));

// A field as an option of a command, or false if it is empty.
export const flag = ({ type, name, value, checked }) =>
  type === "checkbox" ? checked && `--${name}` : value !== "" && `--${name}=${value}`;
