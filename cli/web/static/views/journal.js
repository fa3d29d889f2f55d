// The journal, newest first, a page at a time.

import { BRIEF_MILLISECONDS, get, oneAtATime } from "../core/api.js";
import { byId, html, option, render } from "../core/dom.js";
import { entryButtons } from "./entry-actions.js";
import { entryRow } from "../parts/entry.js";
import { recall, remember, warnOf } from "../core/state.js";
import { dotted, night } from "../core/words.js";

const filter = byId("journal-filter");
const { who, session, sought } = filter.elements;
const toggles = { disputed: byId("disputed"), mine: byId("only-mine") };
// The page that was turned to, as `before` or `after`. With neither, it is the newest, or where the box says.
let turned = {};
let shown = [];
// The entry's number or the date that the box was taken for.
let openedAt = null;
let retired = [];
let inPlay = null;
let answered = true;

const isOn = (toggle) => toggle.getAttribute("aria-pressed") === "true";

export const sessionOptions = (newest) =>
  Array.from({ length: newest }, (_, back) => option(newest - back, `Session ${newest - back}`));

const nightAndSession = (entry) => dotted(night(entry.date), entry.session && `session ${entry.session}`);

// A row for each entry, and a heading wherever their `dateline` changes.
export const underDatelines = (entries, dateline) =>
  entries.map((entry, index) => [
    (index === 0 || dateline(entries[index - 1]) !== dateline(entry)) &&
      html("li", { class: "dateline", "data-key": `above ${entry.entry}` }, dateline(entry)),
    entryRow(entry, entryButtons(entry)),
  ]);

const atAnEntry = () => typeof openedAt === "number";

function whereItOpened(narrowed) {
  if (openedAt === null || !shown.length || turned.before || turned.after) return null;
  if (shown[0]?.date === openedAt) return `From the night of ${night(openedAt)}, going back in story order.`;
  if (!atAnEntry()) return `Nothing here is from ${night(openedAt)}. These are the nearest.`;
  if (shown[0]?.entry !== openedAt) return `There is no #${openedAt} in the journal. These come before it.`;
  return `From #${openedAt}, going back${narrowed ? ", with the filters set aside" : ""}.`;
}

const filters = () => ({ who: who.value, session: session.value, disputed: isOn(toggles.disputed), mine: isOn(toggles.mine) });

// The search, the filters and the page outlive a reload.
const keepThePlace = () => remember("journal", { ...filters(), name: who.selectedOptions[0]?.text, search: sought.value, turned });

function returnToThePlace(kept) {
  // Each list is filled at the first refresh, which keeps what is chosen.
  if (kept.who) render(who, option(kept.who, kept.name));
  if (kept.session) render(session, option(kept.session));
  for (const [name, toggle] of Object.entries(toggles)) toggle.setAttribute("aria-pressed", kept[name]);
  sought.value = kept.search;
  turned = kept.turned;
}

const load = oneAtATime(async () => {
  const chosen = filters();
  const query = { ...chosen, search: sought.value.trim(), ...turned };
  // A search may be slow, but the page follows nothing new while it waits.
  const answer = await get("journal", query, BRIEF_MILLISECONDS * (Object.values(query).some(Boolean) ? 4 : 1));
  answered = answer.ok || answer.refused;
  if (!answered) return warnOf(answer);
  shown = answer.ok ? answer.entries.reverse() : [];
  openedAt = answer.opened_at ?? null;
  // Back at the newest page, it is again what the whole room reads.
  if (query.after && query.after === turned.after && !answer.newer && openedAt === null) turned = {};
  keepThePlace();
  render(byId("journal-note"), whereItOpened(Object.values(chosen).some(Boolean)));
  render(
    byId("entries"),
    shown.length ? underDatelines(shown, nightAndSession) : html("li", { class: "empty" }, answer.message ?? "No entry matches."),
  );
  byId("older").hidden = !answer.older;
  byId("newer").hidden = !answer.newer;
});

async function turnTo(page) {
  turned = page;
  keepThePlace();
  await load();
  // Which of them scrolls depends on the screen.
  byId("journal-scroll").scrollTop = byId("journal-view").scrollTop = 0;
}

async function turnPage(page) {
  await turnTo(page);
  // The button that was pressed is now at the far end of the page, or gone.
  byId("journal-heading").focus();
  // Going forward, one reads on upward from where one was.
  const next = page.after && (shown[shown.findIndex(({ entry }) => entry === page.after) - 1] ?? shown.at(-1));
  if (next) byId("entries").querySelector(`[data-key="${next.entry}"]`).scrollIntoView({ block: "end" });
}

function narrow() {
  // An entry's number would set the new filter aside.
  if (atAnEntry()) sought.value = "";
  turnTo({});
}

function showNames() {
  const options = (characters) => characters.map(({ id, name }) => option(id, name));
  const chosen = who.value;
  // Whoever is chosen stays so as they retire.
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
  showNames();
});

export function startJournal() {
  const kept = recall("journal");
  if (kept) returnToThePlace(kept);
  filter.oninput = ({ target }) => (target === sought ? turnTo({}) : narrow());
  who.onfocus = () => inPlay && loadRetired();
  filter.onsubmit = (event) => event.preventDefault();
  for (const toggle of Object.values(toggles)) {
    toggle.onclick = () => {
      toggle.setAttribute("aria-pressed", !isOn(toggle));
      narrow();
    };
  }
  byId("older").onclick = () => turnPage({ before: shown.at(-1).entry });
  byId("newer").onclick = () => turnPage({ after: shown[0]?.entry ?? 0 });
}

export async function refreshJournal(table) {
  const mayHaveRetired = ({ id, extra }) => !extra && !table.characters.some((one) => one.id === id);
  if (!inPlay || inPlay.some(mayHaveRetired)) loadRetired();
  inPlay = table.characters;
  showNames();
  const chosen = session.value;
  render(session, option("", "All sessions"), sessionOptions(table.session));
  if (session.value !== chosen) session.value = Number(chosen) <= table.session ? chosen : "";
  toggles.mine.hidden = !table.seat || table.storyteller;
  await load();
  return answered;
}
