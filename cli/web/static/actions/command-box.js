// The box in which a Storyteller types a command as at the terminal, with a history on the arrow keys.

import { byId, hasTouchScreen } from "../core/dom.js";
import { discardTap } from "../outbox/outbox.js";
import { submitTap, waitForTap } from "../outbox/pending-taps.js";
import { showCommandBox } from "./table-actions.js";

const input = byId("command");
const typedLines = [];
let historyIndex = 0;
let draft = "";
// The key of the refused tap whose line has been put back in the box.
let refusedKey = null;

const send = (line) => submitTap({ path: "command", body: { command: line }, label: line });

// Submits the typed line as a tap.
async function run(event) {
  event.preventDefault();
  const line = input.value.trim();
  if (!line) return;
  if (typedLines.at(-1) !== line) typedLines.push(line);
  historyIndex = typedLines.length;
  input.value = "";
  if (refusedKey) discardTap(refusedKey);
  refusedKey = null;
  const refused = await waitForTap(send(line), (tap) => tap.state === "refused");
  // A refused line goes back in the box to be corrected, unless the user has begun another.
  if (!refused || refused.refusal.code === "late" || input.value || typedLines.at(-1) !== line) return;
  input.value = line;
  refusedKey = refused.key;
}

function browseHistory(event) {
  const wanted = historyIndex + { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!(wanted >= 0 && wanted <= typedLines.length)) return;
  event.preventDefault();
  if (historyIndex === typedLines.length) draft = input.value;
  historyIndex = wanted;
  input.value = typedLines[historyIndex] ?? draft;
}

function focusOnSlash(event) {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.closest("input, textarea, dialog")) return;
  if (byId("command-box").hidden) return;
  event.preventDefault();
  showCommandBox();
}

export function startCommandBox() {
  byId("command-box").onsubmit = run;
  byId("help").onclick = () => send("help");
  input.onkeydown = browseHistory;
  addEventListener("keydown", focusOnSlash);
  // A phone has no room to spare, so there the box is put away when the view changes.
  addEventListener("hashchange", () => hasTouchScreen() && byId("command-box").classList.remove("wanted"));
}
