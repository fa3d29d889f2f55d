// The command box, with its history.

import { showTheCommandBox } from "./actions.js";
import { byId } from "../core/dom.js";
import { discard } from "../outbox/outbox.js";
import { submit, when } from "../outbox/pending.js";

const input = byId("command");
const history = [];
let recalled = 0;
let draft = "";
// The key of the refused line that is back in the box.
let mending = null;

const send = (line) => submit({ path: "command", body: { command: line }, label: line });

async function run(event) {
  event.preventDefault();
  const line = input.value.trim();
  if (!line) return;
  if (history.at(-1) !== line) history.push(line);
  recalled = history.length;
  input.value = "";
  if (mending) discard(mending);
  mending = null;
  const refused = await when(send(line), (tap) => tap.state === "refused");
  // A refused line comes back to be mended, unless the next one has been begun.
  if (!refused || refused.refusal.code === "late" || input.value || history.at(-1) !== line) return;
  input.value = line;
  mending = refused.key;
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
  if (byId("command-box").hidden) return;
  event.preventDefault();
  showTheCommandBox();
}

export function startCommandBox() {
  byId("command-box").onsubmit = run;
  byId("help").onclick = () => send("help");
  input.onkeydown = recall;
  addEventListener("keydown", jumpHere);
  // A phone has no room to spare for it.
  addEventListener("hashchange", () => matchMedia("(pointer: coarse)").matches && byId("command-box").classList.remove("wanted"));
}
