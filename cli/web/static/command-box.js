// The command box, with its history.

import { byId } from "./dom.js";
import { aloud, run } from "./record.js";

const input = byId("command");
const history = [];
let recalled = 0;
let draft = "";

async function submit(event) {
  event.preventDefault();
  const line = input.value.trim();
  if (!line) return;
  if (history.at(-1) !== line) history.push(line);
  recalled = history.length;
  input.value = "";
  const answer = await aloud(run(line));
  // A refused line comes back to be mended, unless the next one has been begun.
  if (!answer.ok && !input.value) input.value = line;
}

function recall(event) {
  const wanted = recalled + { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!(wanted >= 0 && wanted <= history.length)) return;
  event.preventDefault();
  if (recalled === history.length) draft = input.value;
  recalled = wanted;
  input.value = history[recalled] ?? draft;
}

function jumpHere(event) {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.closest("input, textarea, dialog")) return;
  event.preventDefault();
  input.focus();
}

export function startCommandBox() {
  byId("command-box").onsubmit = submit;
  input.onkeydown = recall;
  addEventListener("keydown", jumpHere);
}
