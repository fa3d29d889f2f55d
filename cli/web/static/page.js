// The page's frame: the views, the toolbar, and who is told when the chronicle changes.

import { nextNight, openAllActions, openSceneMenu, recordNow, reopen, undoButton } from "./actions/actions.js";
import { refreshCoterie, startCoterie } from "./views/coterie.js";
import { button, byId, html, render } from "./core/dom.js";
import { showFight } from "./views/fight.js";
import { follow } from "./core/follow.js";
import { followScenes, startFollowing } from "./views/following.js";
import { openForm } from "./actions/form.js";
import { load } from "./open.js";
import { startOutbox } from "./outbox/outbox.js";
import { startPending } from "./outbox/pending.js";
import { refreshNotice } from "./parts/notice.js";
import { keepStill } from "./core/still.js";
import { beforeRefresh, isStoryteller, looking, onRefresh, refresh, state } from "./core/state.js";
import { ignoreStrayTaps } from "./core/taps.js";
import { dotted, night } from "./core/words.js";

let begun = false;
let storytellers = null;
let later = null;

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
    button("Next night", nextNight),
    button("Scene & time", () => openSceneMenu()),
    button("Add character", () => openForm("add")),
    undoButton(),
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

// A Storyteller's page has all its scripts before it shows. A player may become one while theirs is open.
async function loadTheStorytellers({ storyteller }) {
  if (!storyteller || storytellers) return;
  [storytellers, later] = await Promise.all([load("./storyteller.js"), load("./later.js")]);
  storytellers.start();
}

async function begin() {
  begun = true;
  // Nothing is recorded through another's eyes, and the outbox would be theirs.
  if (!looking) {
    startPending(reopen);
    startOutbox();
  }
  (later ?? (await load("./later.js"))).start();
}

ignoreStrayTaps();
keepStill();
for (const start of [startCoterie, startFollowing, showView]) start();
addEventListener("hashchange", showView);
for (const change of ["offline", "online"]) addEventListener(change, refresh);
beforeRefresh(loadTheStorytellers);
// The page follows the chronicle without waiting for what `begin` loads.
[showFrame, followScenes, refreshCoterie, showFight, refreshNotice, () => void (begun || begin())].forEach(onRefresh);
follow(() => state.table?.seal, refresh);
