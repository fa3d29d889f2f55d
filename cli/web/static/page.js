// The page's frame: the views, the toolbar, and who is told when the chronicle changes.

import { openForm } from "./actions/form.js";
import { recordNow, reopenTapForm } from "./actions/start-action.js";
import { openAllActions, openSceneMenu, startNextNight, undoButton } from "./actions/table-actions.js";
import { button, byId, html, render } from "./core/dom.js";
import { formatDate, joinWithDots } from "./core/format.js";
import { beforeRefresh, impersonating, isStoryteller, onRefresh, pollForEntries, refresh } from "./core/state.js";
import { startTapGuard } from "./core/tap-guard.js";
import { loadScript } from "./open.js";
import { startOutbox } from "./outbox/outbox.js";
import { startPendingTaps } from "./outbox/pending-taps.js";
import { refreshNotice } from "./parts/outcome.js";
import { refreshCoterie, startCoterie } from "./views/coterie.js";
import { refreshFight } from "./views/fight.js";
import { followScenes, startFollowingScenes } from "./views/scene-on-view.js";

let outboxStarted = false;
let storytellerModule = null;
let deferredModule = null;

function showView() {
  const links = [...document.querySelectorAll("nav a:not([hidden])")];
  const current = links.find((link) => link.hash === location.hash) ?? links[0];
  for (const link of links) link.setAttribute("aria-current", link === current);
  document.body.dataset.view = current.hash.slice(1);
}

function toolbar() {
  const nextTurn = () => recordNow("turn");
  return [
    html("button", { type: "button", class: "primary", onclick: nextTurn }, "Next turn"),
    button("Next night", startNextNight),
    button("Scene & time", () => openSceneMenu()),
    button("Add character", () => openForm("add")),
    undoButton(),
    button("All actions", openAllActions),
  ];
}

function drawFrame({ title, date, session, turn, seat }) {
  const storyteller = isStoryteller();
  document.title = `${title} · Vitae`;
  render(byId("title"), title);
  render(
    byId("tonight"),
    html("span", { class: "roomy" }, "The night of "),
    joinWithDots(formatDate(date), session && `session ${session}`, turn && `turn ${turn}`, !impersonating && seat?.name),
  );
  const whose = seat ? `${seat.name}’s` : "the table’s";
  const back = html("a", { class: "button", href: "./#chronicle" }, "Back to your own");
  render(byId("eyes"), impersonating && [html("span", {}, `You are looking through ${whose} eyes.`), back]);
  render(byId("toolbar"), storyteller && toolbar());
  byId("guide").href = `manual/${storyteller ? "storyteller" : "player"}.md`;
  byId("command-box").hidden = byId("chronicle-tab").hidden = !storyteller;
  showView();
}

// A Storyteller's page has all its scripts before it shows. A player may become one while theirs is open.
async function loadStorytellerScripts({ storyteller }) {
  if (!storyteller || storytellerModule) return;
  [storytellerModule, deferredModule] = await Promise.all([loadScript("./storyteller.js"), loadScript("./later.js")]);
  storytellerModule.start();
}

async function finishStarting() {
  outboxStarted = true;
  // Nothing is recorded through another's eyes, and the outbox would be theirs.
  if (!impersonating) {
    startPendingTaps(reopenTapForm);
    startOutbox();
  }
  (deferredModule ?? (await loadScript("./later.js"))).start();
}

startTapGuard();
for (const start of [startCoterie, startFollowingScenes, showView]) start();
addEventListener("hashchange", showView);
for (const change of ["offline", "online"]) addEventListener(change, refresh);
beforeRefresh(loadStorytellerScripts);
// The page follows the chronicle without waiting for what `begin` loads.
[drawFrame, followScenes, refreshCoterie, refreshFight, refreshNotice, () => void (outboxStarted || finishStarting())].forEach(onRefresh);
pollForEntries();
