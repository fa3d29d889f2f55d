// The main script of a chronicle's page. It draws the frame (title, tabs and toolbar), and starts the views and the
// outbox. What it imports is all that a player needs to record. deferred-views.js and storyteller.js have the rest.

import { openForm } from "./actions/form.js";
import { recordNow, reopenTapForm } from "./actions/start-action.js";
import { openAllActions, openSceneMenu, startNextNight, undoButton } from "./actions/table-actions.js";
import { button, byId, html, render } from "./core/dom.js";
import { formatDate, joinWithDots } from "./core/format.js";
import { beforeRefresh, impersonating, isStoryteller, onRefresh, pollForEntries, refresh } from "./core/state.js";
import { startTapGuard } from "./core/tap-guard.js";
import { loadScript } from "./loader.js";
import { startOutbox } from "./outbox/outbox.js";
import { startPendingTaps } from "./outbox/pending-taps.js";
import { refreshNotice } from "./parts/outcome.js";
import { refreshCoterie, startCoterie } from "./views/coterie.js";
import { refreshFight } from "./views/fight.js";
import { followScenes, startFollowingScenes } from "./views/scene-on-view.js";

let outboxStarted = false;
let storytellerModule = null;
let deferredModule = null;

// Shows the view that the URL's hash names, or else the first.
function showView() {
  const links = [...document.querySelectorAll("nav a:not([hidden])")];
  const current = links.find((link) => link.hash === location.hash) ?? links[0];
  for (const link of links) link.setAttribute("aria-current", link === current);
  document.body.dataset.view = current.hash.slice(1);
}

// Returns the buttons of the Storyteller's toolbar.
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

// Draws what surrounds the views: the title, tonight's date, the toolbar, and whose view is being impersonated.
function drawFrame({ title, date, session, turn, seat }) {
  const storyteller = isStoryteller();
  document.title = `${title} · Vitae`;
  render(byId("title"), title);
  render(
    byId("tonight"),
    html("span", { class: "roomy" }, "The night of "),
    joinWithDots(
      formatDate(date),
      session && `session ${session}`,
      turn && `turn ${turn}`,
      !impersonating && seat?.name,
    ),
  );
  const whose = seat ? `${seat.name}’s` : "the table’s";
  const back = html("a", { class: "button", href: "./#chronicle" }, "Back to your own");
  render(byId("eyes"), impersonating && [html("span", {}, `You are looking through ${whose} eyes.`), back]);
  render(byId("toolbar"), storyteller && toolbar());
  byId("guide").href = `manual/${storyteller ? "storyteller" : "player"}.md`;
  byId("command-box").hidden = byId("chronicle-tab").hidden = !storyteller;
  showView();
}

// Loads and starts storyteller.js the first time that the viewer is a Storyteller. It runs before every draw, since a
// player may be made a Storyteller while the page is open.
async function loadStorytellerScripts({ storyteller }) {
  if (!storyteller || storytellerModule) return;
  [storytellerModule, deferredModule] = await Promise.all([
    loadScript("./storyteller.js"),
    loadScript("./deferred-views.js"),
  ]);
  storytellerModule.start();
}

// Starts the outbox, and then the views of deferred-views.js. It runs once, when the chronicle has first been drawn.
async function finishStarting() {
  outboxStarted = true;
  // The outbox belongs to the impersonated player, in whose name nothing may be recorded.
  if (!impersonating) {
    startPendingTaps(reopenTapForm);
    startOutbox();
  }
  (deferredModule ?? (await loadScript("./deferred-views.js"))).start();
}

startTapGuard();
for (const start of [startCoterie, startFollowingScenes, showView]) start();
addEventListener("hashchange", showView);
for (const change of ["offline", "online"]) addEventListener(change, refresh);
beforeRefresh(loadStorytellerScripts);
[drawFrame, followScenes, refreshCoterie, refreshFight, refreshNotice].forEach(onRefresh);
// `void`, so that the refresh does not wait for the scripts that `finishStarting` loads.
onRefresh(() => void (outboxStarted || finishStarting()));
pollForEntries();
