// The journal, newest first, a page at a time.

import { get, oneAtATime } from "./api.js";
import { byId, html, option, render } from "./dom.js";
import { told } from "./entry.js";
import { dotted, night } from "./words.js";

const filter = byId("journal-filter");
const { who, session, entry: sought } = filter.elements;
const disputed = byId("disputed");
// Where each page that led here ended. With none, the journal follows the newest entries.
let cursors = [];
let oldestShown;
let actions;
let failed = false;

const onlyDisputed = () => disputed.getAttribute("aria-pressed") === "true";

export const sessionOptions = (newest) =>
  Array.from({ length: newest }, (_, back) => option(newest - back, `Game session ${newest - back}`));

const dateline = (entry) => dotted(night(entry.date), entry.session && `session ${entry.session}`);

function rows(entry, index, entries) {
  const opensNight = index === 0 || dateline(entries[index - 1]) !== dateline(entry);
  return [
    opensNight && html("li", { class: "dateline", "data-key": `above ${entry.entry}` }, dateline(entry)),
    html(
      "li",
      { class: `entry ${entry.status}`, "data-key": entry.entry },
      told(entry),
      html("footer", {}, html("span", { title: entry.recorded_at }, entry.author), actions(entry)),
    ),
  ];
}

const load = oneAtATime(async () => {
  const query = { who: who.value, session: session.value, disputed: onlyDisputed(), before: cursors.at(-1) };
  const answer = await get("journal", query);
  const entries = answer.ok ? answer.entries.reverse() : [];
  failed = !answer.ok;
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
  if (!pages.length) sought.value = "";
  await turnTo(pages);
  // The button that was pressed is now at the far end of the page, or gone.
  byId("journal-heading").focus();
}

function search() {
  if (sought.validity.valid) turnTo(sought.value ? [sought.valueAsNumber + 1] : []);
}

export function startJournal(entryActions) {
  actions = entryActions;
  filter.oninput = search;
  filter.onsubmit = (event) => event.preventDefault();
  disputed.onclick = () => {
    disputed.setAttribute("aria-pressed", !onlyDisputed());
    search();
  };
  byId("older").onclick = () => turnPage([...cursors, oldestShown]);
  byId("newer").onclick = () => turnPage(cursors.slice(0, -1));
}

export const journalFailed = () => failed;

export function refreshJournal(table) {
  render(
    who,
    option("", "Everyone"),
    table.characters.map(({ id, name }) => option(id, name)),
  );
  render(session, option("", "All sessions"), sessionOptions(table.session));
  render(disputed, table.disputes ? `Disputes: ${table.disputes}` : "Disputes");
  disputed.classList.toggle("calling", table.disputes > 0);
  document.querySelector("nav [href='#journal']").classList.toggle("calling", table.disputes > 0);
  return load();
}
