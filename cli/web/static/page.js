// The page's frame: the views, the toolbar, and who is told when the chronicle changes.

import { nextNight, openAllActions, openSceneMenu, recordNow, reopen, undoButton } from "./actions/actions.js";
import { showChronicle } from "./views/chronicle.js";
import { startCommandBox } from "./actions/command-box.js";
import { refreshCoterie, startCoterie } from "./views/coterie.js";
import { button, byId, html, render } from "./core/dom.js";
import { followEntryLinks, openEntry } from "./views/entry-actions.js";
import { showFight } from "./views/fight.js";
import { follow } from "./core/follow.js";
import { followScenes, startFollowing } from "./views/following.js";
import { openForm } from "./actions/form.js";
import { showGathered } from "./outbox/gathered.js";
import { refreshJournal, startJournal } from "./views/journal.js";
import { onChange, startOutbox } from "./outbox/outbox.js";
import { startPending } from "./outbox/pending.js";
import { refreshNews } from "./views/news.js";
import { refreshNotice } from "./parts/notice.js";
import { keepStill } from "./core/still.js";
import { refreshReplay, startReplay, wakeReplay } from "./views/replay.js";
import { isStoryteller, looking, onRefresh, refresh, state } from "./core/state.js";
import { ignoreStrayTaps } from "./core/taps.js";
import { showAnswers, showWaiting } from "./views/waiting.js";
import { dotted, night } from "./core/words.js";

let begun = false;

function showView() {
  const links = [...document.querySelectorAll("nav a:not([hidden])")];
  const current = links.find((link) => link.hash === location.hash) ?? links[0];
  for (const link of links) link.setAttribute("aria-current", link === current);
  document.body.dataset.view = current.hash.slice(1);
  wakeReplay();
}

function toolbar() {
  const nextTurn = () => recordNow("turn");
  return [
    html("button", { type: "button", class: "primary", onclick: nextTurn }, "Next turn"),
    button("Next night", nextNight),
    button("Scene & time", () => openSceneMenu()),
    button("Add character", () => openForm("add")),
    button("Note", () => openForm("note")),
    ["undo", "redo"].map(undoButton),
    button("All actions", openAllActions),
  ];
}

function showFrame({ title, date, session, turn, seat }) {
  const storyteller = isStoryteller();
  document.title = `${title} · Vitae`;
  render(byId("title"), title);
  render(
    byId("tonight"),
    html("span", { class: "roomy" }, "The night of "),
    dotted(night(date), session && `session ${session}`, turn && `turn ${turn}`, !looking && seat?.name),
  );
  const whose = seat ? `${seat.name}’s` : "the table’s";
  const back = html("a", { class: "button", href: "./#chronicle" }, "Back to your own");
  render(byId("eyes"), looking && [html("span", {}, `You are looking through ${whose} eyes.`), back]);
  render(byId("toolbar"), storyteller && toolbar());
  byId("guide").href = `manual/${storyteller ? "storyteller" : "player"}.md`;
  byId("command-box").hidden = byId("chronicle-tab").hidden = !storyteller;
  showView();
}

// What a reload interrupted, once the chronicle is known.
function begin() {
  if (begun) return;
  begun = true;
  // Nothing is recorded through another's eyes, and the outbox would be theirs.
  if (!looking) {
    startPending(reopen);
    onChange(showGathered);
    startOutbox();
  }
  const linkedTo = /^#entry-(\d+)$/.exec(location.hash);
  if (linkedTo) openEntry(linkedTo[1]);
}

ignoreStrayTaps();
keepStill();
followEntryLinks();
for (const start of [startCoterie, startFollowing, startJournal, startReplay, startCommandBox, showView]) start();
addEventListener("hashchange", showView);
addEventListener("hashchange", () => state.table && showChronicle());
for (const change of ["offline", "online"]) addEventListener(change, refresh);
const views = [refreshCoterie, showFight, showWaiting, showAnswers, showChronicle, refreshReplay, refreshJournal];
[showFrame, followScenes, ...views, refreshNotice, refreshNews, begin].forEach(onRefresh);
follow(() => state.table?.seal, refresh);
