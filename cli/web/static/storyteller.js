// What only a Storyteller's page has. No player's page loads it.

import { dialogs, fromAFile, uploads } from "./actions/actions.js";
import { startCommandBox } from "./actions/command-box.js";
import { openImport, openRulesFile } from "./actions/files.js";
import { openPassTime, refreshPassTime } from "./actions/passing.js";
import { openRules } from "./actions/rules.js";
import { impersonating, onRefresh, state } from "./core/state.js";
import { drawBatch } from "./outbox/gathered.js";
import { onOutboxChange } from "./outbox/outbox.js";
import { refreshChronicle } from "./views/chronicle.js";
import { refreshWaiting } from "./views/oldest.js";

export function start() {
  Object.assign(uploads, { import: openImport, "rules-file": openRulesFile });
  Object.assign(fromAFile, { import: () => openImport(), rules: openRules, init: () => location.assign("?start") });
  Object.assign(dialogs, { letTimePass: openPassTime });
  startCommandBox();
  if (!impersonating) for (const on of [onOutboxChange, onRefresh]) on(drawBatch);
  addEventListener("hashchange", () => state.table && refreshChronicle());
  [refreshWaiting, refreshChronicle, refreshPassTime].forEach(onRefresh);
}
