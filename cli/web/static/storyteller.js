// Starts what only a Storyteller's page has: the inbox, the Chronicle view, the command box, the batch of corrections,
// and the dialogs for files, rules and passing time. No player's page loads this script.

import { startCommandBox } from "./actions/command-box.js";
import { openPassTime, refreshPassTime } from "./actions/pass-time.js";
import { openRules } from "./actions/rules.js";
import { storytellerDialogs } from "./actions/start-action.js";
import { openImport, openRulesFile } from "./actions/uploads.js";
import { impersonating, onRefresh, state } from "./core/state.js";
import { drawBatch } from "./outbox/correction-batch.js";
import { onOutboxChange } from "./outbox/outbox.js";
import { refreshChronicle } from "./views/chronicle.js";
import { refreshWaiting } from "./views/inbox.js";

export function start() {
  Object.assign(storytellerDialogs, {
    byUploadPath: { import: openImport, "rules-file": openRulesFile },
    byCommand: { import: () => openImport(), rules: openRules, init: () => location.assign("?start") },
    openPassTime,
  });
  startCommandBox();
  if (!impersonating) for (const on of [onOutboxChange, onRefresh]) on(drawBatch);
  addEventListener("hashchange", () => state.table && refreshChronicle());
  [refreshWaiting, refreshChronicle, refreshPassTime].forEach(onRefresh);
}
