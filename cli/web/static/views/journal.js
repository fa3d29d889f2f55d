// The Journal view: the entries, newest first, a page at a time, with filters and a search.

import { get, oneAtATime, SHORT_TIMEOUT_MILLISECONDS } from "../core/api.js";
import { byId, html, option, render } from "../core/dom.js";
import { formatDate, joinWithDots } from "../core/format.js";
import { showFailure } from "../core/state.js";
import { recall, remember } from "../core/storage.js";
import { entryRow } from "../parts/entry.js";
import { entryButtons } from "./entry-actions.js";

const filter = byId("journal-filter");
const { who, session, sought } = filter.elements;
const toggles = { disputed: byId("disputed"), mine: byId("only-mine") };
// The page on view, as the entry that it is `before` or `after`. With neither, it is the newest page, or the page at
// the entry or date that is typed in the search box.
let page = {};
let shown = [];
// The entry's number or the date that the server read the search text as, or null for an ordinary search.
let openedAt = null;
let retired = [];
let inPlay = null;
let loadSucceeded = true;

const isOn = (toggle) => toggle.getAttribute("aria-pressed") === "true";

// Returns an <option> for each game session, from `newest` back to the first.
export const sessionOptions = (newest) =>
  Array.from({ length: newest }, (_, back) => option(newest - back, `Session ${newest - back}`));

const nightAndSession = (entry) => joinWithDots(formatDate(entry.date), entry.session && `session ${entry.session}`);

// Renders a row for each entry, with a heading wherever `dateline(entry)` changes.
export const underDatelines = (entries, dateline) =>
  entries.map((entry, index) => [
    (index === 0 || dateline(entries[index - 1]) !== dateline(entry)) &&
      html("li", { class: "dateline", "data-key": `above ${entry.entry}` }, dateline(entry)),
    entryRow(entry, entryButtons(entry)),
  ]);

const openedAtAnEntry = () => typeof openedAt === "number";

// Returns the note that says at which entry or date the journal opened, or null. `narrowed` is whether a filter is set.
function positionNote(narrowed) {
  if (openedAt === null || !shown.length || page.before || page.after) return null;
  if (shown[0]?.date === openedAt) return `From the night of ${formatDate(openedAt)}, going back in story order.`;
  if (!openedAtAnEntry()) return `Nothing here is from ${formatDate(openedAt)}. These are the nearest.`;
  if (shown[0]?.entry !== openedAt) return `There is no #${openedAt} in the journal. These come before it.`;
  return `From #${openedAt}, going back${narrowed ? ", with the filters set aside" : ""}.`;
}

const filters = () => ({
  who: who.value,
  session: session.value,
  disputed: isOn(toggles.disputed),
  mine: isOn(toggles.mine),
});

// Stores the search, the filters and the page, so that they survive a reload.
const savePosition = () =>
  remember("journal", { ...filters(), name: who.selectedOptions[0]?.text, search: sought.value, turned: page });

// Restores the search, the filters and the page that `savePosition` stored.
function restorePosition(kept) {
  // One option is enough: the first refresh fills each list, and keeps what is chosen.
  if (kept.who) render(who, option(kept.who, kept.name));
  if (kept.session) render(session, option(kept.session));
  for (const [name, toggle] of Object.entries(toggles)) toggle.setAttribute("aria-pressed", kept[name]);
  sought.value = kept.search;
  page = kept.turned;
}

// Fetches the page of entries that the filters ask for, and draws it.
const load = oneAtATime(async () => {
  const chosen = filters();
  const query = { ...chosen, search: sought.value.trim(), ...page };
  // A search may be slow, so it gets longer. The wait is still limited, since the page shows no new entry meanwhile.
  const answer = await get("journal", query, SHORT_TIMEOUT_MILLISECONDS * (Object.values(query).some(Boolean) ? 4 : 1));
  loadSucceeded = answer.ok || answer.refused;
  if (!loadSucceeded) return showFailure(answer);
  shown = answer.ok ? answer.entries.reverse() : [];
  openedAt = answer.opened_at ?? null;
  // The newest page is asked for without `after`, so that it takes in new entries and shares the server's cache.
  if (query.after && query.after === page.after && !answer.newer && openedAt === null) page = {};
  savePosition();
  render(byId("journal-note"), positionNote(Object.values(chosen).some(Boolean)));
  render(
    byId("entries"),
    shown.length
      ? underDatelines(shown, nightAndSession)
      : html("li", { class: "empty" }, answer.message ?? "No entry matches."),
  );
  byId("older").hidden = !answer.older;
  byId("newer").hidden = !answer.newer;
});

// Loads the page `wanted`, and scrolls to its top.
async function turnTo(wanted) {
  page = wanted;
  savePosition();
  await load();
  // Which of the two elements scrolls depends on the screen's width.
  byId("journal-scroll").scrollTop = byId("journal-view").scrollTop = 0;
}

// Handles Older and Newer: turns to the page `wanted`, and moves the focus and the scroll to where reading goes on.
async function turnPage(wanted) {
  await turnTo(wanted);
  // The button that was pressed is now at the far end of the page, or gone.
  byId("journal-heading").focus();
  // After Newer, the user reads upward from the entry that was at the top.
  const next = wanted.after && (shown[shown.findIndex(({ entry }) => entry === wanted.after) - 1] ?? shown.at(-1));
  if (next) byId("entries").querySelector(`[data-key="${next.entry}"]`).scrollIntoView({ block: "end" });
}

function onFilterChange() {
  // The server ignores the filters while the search box holds an entry's number.
  if (openedAtAnEntry()) sought.value = "";
  turnTo({});
}

// Fills the filter's list of characters: those in play, and then the retired.
function drawCharacterFilter() {
  const options = (characters) => characters.map(({ id, name }) => option(id, name));
  const chosen = who.value;
  // The chosen character stays in the list after leaving play, even before the retired are fetched again.
  const left = chosen && ![...inPlay, ...retired].some(({ id }) => id === chosen);
  const gone = retired.filter(({ id }) => !inPlay.some((one) => one.id === id));
  if (left) gone.push({ id: chosen, name: who.selectedOptions[0].text });
  const group = gone.length > 0 && html("optgroup", { label: "Retired" }, options(gone));
  render(who, option("", "Everyone"), options(inPlay), group);
  if (who.value !== chosen) who.value = chosen;
}

const loadRetired = oneAtATime(async () => {
  retired = (await get("retired")).retired ?? retired;
  retired.sort((one, other) => one.name.localeCompare(other.name));
  drawCharacterFilter();
});

export function startJournal() {
  const kept = recall("journal");
  if (kept) restorePosition(kept);
  filter.oninput = ({ target }) => (target === sought ? turnTo({}) : onFilterChange());
  who.onfocus = () => inPlay && loadRetired();
  filter.onsubmit = (event) => event.preventDefault();
  for (const toggle of Object.values(toggles)) {
    toggle.onclick = () => {
      toggle.setAttribute("aria-pressed", !isOn(toggle));
      onFilterChange();
    };
  }
  byId("older").onclick = () => turnPage({ before: shown.at(-1).entry });
  byId("newer").onclick = () => turnPage({ after: shown[0]?.entry ?? 0 });
}

// Updates the filters' lists, and loads the page again. Resolves to false if the server did not answer.
export async function refreshJournal(table) {
  const mayHaveRetired = ({ id, extra }) => !extra && !table.characters.some((one) => one.id === id);
  if (!inPlay || inPlay.some(mayHaveRetired)) loadRetired();
  inPlay = table.characters;
  drawCharacterFilter();
  const chosen = session.value;
  render(session, option("", "All sessions"), sessionOptions(table.session));
  if (session.value !== chosen) session.value = Number(chosen) <= table.session ? chosen : "";
  toggles.mine.hidden = !table.seat || table.storyteller;
  await load();
  return loadSucceeded;
}
