// What only a Storyteller's page has. No player's page loads it.

import { dialogs, fromAFile, uploads } from "./actions/actions.js";
import { startCommandBox } from "./actions/command-box.js";
import { openImport, openRulesFile } from "./actions/files.js";
import { letTimePass, refreshPassing } from "./actions/passing.js";
import { openRules } from "./actions/rules.js";
import { looking, onRefresh, state } from "./core/state.js";
import { showGathered } from "./outbox/gathered.js";
import { onChange } from "./outbox/outbox.js";
import { showChronicle } from "./views/chronicle.js";
import { showWaiting } from "./views/oldest.js";

export function start() {
  Object.assign(uploads, { import: openImport, "rules-file": openRulesFile });
  Object.assign(fromAFile, { import: () => openImport(), rules: openRules, init: () => location.assign("?start") });
  Object.assign(dialogs, { letTimePass });
  startCommandBox();
  if (!looking) for (const on of [onChange, onRefresh]) on(showGathered);
  addEventListener("hashchange", () => state.table && showChronicle());
  [showWaiting, showChronicle, refreshPassing].forEach(onRefresh);
}
