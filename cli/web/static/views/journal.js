// The journal, newest first, a page at a time.

import { BRIEF_MILLISECONDS, get, oneAtATime } from "../core/api.js";
import { byId, html, option, render } from "../core/dom.js";
import { entryButtons } from "./entry-actions.js";
import { entryRow } from "../parts/entry.js";
import { warnOf } from "../core/state.js";
import { dotted, night } from "../core/words.js";

const filter = byId("journal-filter");
const { who, session, sought } = filter.elements;
const toggles = { disputed: byId("disputed"), mine: byId("only-mine") };
// Where each page that led here ended. With none, the journal follows the newest entries.
let cursors = [];
let oldestShown;
let answered = true;

const isOn = (toggle) => toggle.ariaPressed === "true";

export const sessionOptions = (newest) =>
  Array.from({ length: newest }, (_, back) => option(newest - back, `Game session ${newest - back}`));

const dateline = (entry) => dotted(night(entry.date), entry.session && `session ${entry.session}`);

function rows(entry, index, entries) {
  const opensNight = index === 0 || dateline(entries[index - 1]) !== dateline(entry);
  return [
    opensNight && html("li", { class: "dateline", "data-key": `above ${entry.entry}` }, dateline(entry)),
    entryRow(entry, entryButtons(entry)),
  ];
}

// One box goes to an entry's number or to a date, or else searches.
function soughtAs() {
  const text = sought.value.trim();
  if (/^#?\d{1,9}$/.test(text)) return { before: Number(text.replace("#", "")) + 1 };
  return /^\d{4}-\d\d?-\d\d?$|^\d\d? \p{L}+ \d{4}$/u.test(text) ? { until: text } : { search: text };
}

const load = oneAtATime(async () => {
  const chosen = { who: who.value, session: session.value, disputed: isOn(toggles.disputed), mine: isOn(toggles.mine) };
  const query = { ...chosen, ...soughtAs(), ...(cursors.length && { before: cursors.at(-1) }) };
  // A search may be slow, but the page follows nothing new while it waits.
  const answer = await get("journal", query, BRIEF_MILLISECONDS * (Object.values(query).some(Boolean) ? 4 : 1));
  answered = answer.ok || answer.refused;
  if (!answered) return warnOf(answer);
  const entries = answer.ok ? answer.entries.reverse() : [];
  oldestShown = entries.at(-1)?.entry;
  render(
    byId("entries"),
    entries.length ? entries.map(rows) : html("li", { class: "empty" }, answer.message ?? "No entry matches."),
  );
  byId("older").hidden = !answer.older;
  byId("newer").hidden = !cursors.length;
});

async function turnTo(pages) {
  cursors = pages;
  await load();
  byId("journal-scroll").scrollTop = 0;
}

async function turnPage(pages) {
  await turnTo(pages);
  // The button that was pressed is now at the far end of the page, or gone.
  byId("journal-heading").focus();
}

export function startJournal() {
  filter.oninput = () => turnTo([]);
  filter.onsubmit = (event) => event.preventDefault();
  for (const toggle of Object.values(toggles)) {
    toggle.onclick = () => {
      toggle.ariaPressed = `${!isOn(toggle)}`;
      turnTo([]);
    };
  }
  byId("older").onclick = () => turnPage([...cursors, oldestShown]);
  byId("newer").onclick = () => turnPage(cursors.slice(0, -1));
}

export async function refreshJournal(table) {
  render(
    who,
    option("", "Everyone"),
    table.characters.map(({ id, name }) => option(id, name)),
  );
  render(session, option("", "All sessions"), sessionOptions(table.session));
  toggles.mine.hidden = !table.seat || table.storyteller;
  await load();
  return answered;
}
