// What both links share: the views, and following the chronicle as it grows.

import { get, oneAtATime } from "./api.js";
import { showCoterie } from "./coterie.js";
import { byId, render } from "./dom.js";
import { journalFailed, refreshJournal, startJournal } from "./journal.js";
import { refreshReplay, startReplay, wakeReplay } from "./replay.js";
import { showTorpor } from "./torpor.js";
import { dotted, night } from "./words.js";

const POLL_MILLISECONDS = 600;
let role;
let headShown;

function showView() {
  const links = [...document.querySelectorAll("nav a")];
  const current = links.find((link) => link.hash === location.hash) ?? links[0];
  for (const link of links) link.setAttribute("aria-current", link === current);
  document.body.dataset.view = current.hash.slice(1);
  wakeReplay();
}

function showTable(table) {
  document.title = `${table.title} · Vitae`;
  render(byId("title"), table.title);
  render(
    byId("tonight"),
    dotted(
      `The night of ${night(table.date)}`,
      table.session && `game session ${table.session}`,
      table.turn && `turn ${table.turn}`,
    ),
  );
  showCoterie(table.characters, role.characterActions);
  showTorpor(table);
  role.onTable?.(table);
  refreshReplay(table);
}

export const refresh = oneAtATime(async () => {
  let answer = await get("head");
  if (answer.ok && (answer.head !== headShown || journalFailed())) {
    answer = await get("table");
    if (answer.ok) {
      headShown = answer.head;
      showTable(answer);
      await refreshJournal(answer);
    }
  }
  render(byId("trouble"), !answer.ok && `${answer.message} What you see may be out of date.`);
});

// A role gives `entryActions`, and may give `characterActions` and `onTable`.
export function startPage(given) {
  role = given;
  startJournal(role.entryActions);
  startReplay();
  showView();
  addEventListener("hashchange", showView);
  // A phone that has slept should not wait for the next poll.
  document.addEventListener("visibilitychange", refresh);
  setInterval(refresh, POLL_MILLISECONDS);
  refresh();
}
