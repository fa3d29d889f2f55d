// The views that are of no use without the server. A player's page loads them once the characters show.

import { onRefreshFromNow } from "./core/state.js";
import { followEntryLinks, openEntry } from "./views/entry-actions.js";
import { refreshJournal, startJournal } from "./views/journal.js";
import { refreshNews } from "./views/news.js";
import { refreshRecap } from "./views/recap.js";
import { refreshReplay, startReplay, wakeReplay } from "./views/replay.js";
import { showAnswers } from "./views/waiting.js";

export function start() {
  followEntryLinks();
  startJournal();
  startReplay();
  addEventListener("hashchange", wakeReplay);
  [showAnswers, refreshReplay, refreshJournal, refreshNews, refreshRecap].forEach(onRefreshFromNow);
  const linkedTo = /^#entry-(\d+)$/.exec(location.hash);
  if (linkedTo) openEntry(linkedTo[1]);
}
