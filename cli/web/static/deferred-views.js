// Starts the views that are of no use without the server: the journal, the replay, the recap, the banners and a
// player's own requests. A player's page imports this only once the characters are drawn, to draw them sooner.

import { onRefreshAndNow } from "./core/state.js";
import { refreshBanners } from "./parts/banners.js";
import { handleEntryLinks, openEntry } from "./views/entry-actions.js";
import { refreshJournal, startJournal } from "./views/journal.js";
import { refreshOwnRequests } from "./views/own-requests.js";
import { refreshRecap } from "./views/recap.js";
import { loadReplayIfOpen, refreshReplay, startReplay } from "./views/replay.js";

export function start() {
  handleEntryLinks();
  startJournal();
  startReplay();
  addEventListener("hashchange", loadReplayIfOpen);
  [refreshOwnRequests, refreshReplay, refreshJournal, refreshBanners, refreshRecap].forEach(onRefreshAndNow);
  const linkedTo = /^#entry-(\d+)$/.exec(location.hash);
  if (linkedTo) openEntry(linkedTo[1]);
}
