// The recap of earlier play: as a banner above the coterie when a new game session opens, and in a dialog for any range
// of game sessions.

import { get, oneAtATime } from "../core/api.js";
import { button, byId, html, labelled, loading, option, paragraph, render, row } from "../core/dom.js";
import { impersonating, state } from "../core/state.js";
import { collection, inThisEra } from "../core/storage.js";
import { Dialog } from "../parts/dialog.js";

const dismissed = collection("recap");
const banner = html("section", { id: "previously", class: "recap", "aria-label": "The recap", hidden: "" });
// The game session and the newest entry for which the banner was last fetched.
let readFor = null;
// The banner's text as JSON, and the game session in which it is on view.
let shownText = null;
let shownIn = null;

// Copies `text` to the clipboard, and resolves to whether that worked. Browsers have no navigator.clipboard on plain
// HTTP, so there it selects the text in a hidden box next to the element `beside`, during the tap itself.
async function copy(text, beside) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    const box = html("textarea", { class: "unseen", readonly: "" }, text);
    beside.after(box);
    box.focus({ preventScroll: true });
    box.setSelectionRange(0, text.length);
    const copied = document.execCommand("copy");
    box.remove();
    beside.focus({ preventScroll: true });
    return copied;
  }
}

// Renders the Copy button. It copies the table's version of the recap, whoever the viewer is, so that no secret is
// pasted to the players.
function copyControls({ for_the_table: text }) {
  const press = async ({ currentTarget: pressed }) => {
    const copied = await copy(text, pressed);
    render(
      pressed.parentNode.querySelector("[role=status]"),
      copied ? "Copied, as the table knows it." : "This browser would not copy it.",
    );
  };
  return text && [button("Copy", press), html("span", { class: "quiet", role: "status" })];
}

// Renders the recap's table of figures, if it has any rows.
function tally({ columns, tally: rows }) {
  const line = ([name, ...figures]) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, name),
      figures.map((one) => html("td", {}, one)),
    );
  const head = html("tr", {}, columns.map((column) => html("th", { scope: "col" }, column)));
  const table = html("table", {}, html("thead", {}, head), html("tbody", {}, rows.map(line)));
  return (
    rows.length > 0 && html("div", { class: "tally", tabindex: 0, role: "group", "aria-label": "The tally" }, table)
  );
}

const recapContent = (recap) => [
  html("h3", {}, recap.heading),
  recap.lines.map((line) => paragraph(line)),
  tally(recap),
];

// Opens the recap of a `scene` in the past, or else of a game `session`, which is "" for the whole chronicle.
export function openRecap({ session, scene, as_seen }) {
  const newest = state.table.session;
  const numbers = Array.from({ length: newest + 1 }, (_, number) => number);
  const choice = (label) =>
    html(
      "select",
      { "aria-label": label },
      numbers.map((number) => option(number, number ? `Session ${number}` : "The start")),
    );
  const [first, last] = [choice("From"), choice("To")];
  [first.value, last.value] = session === "" ? [0, newest] : [session, session];
  const text = html("div", { class: "recap" });
  const foot = html("div", { class: "row copying" });
  const body = [!scene && newest > 0 && row(labelled("From", first), labelled("To", last)), text];
  const dialog = new Dialog("Recap", { body, foot, wide: true });
  const wanted = () =>
    scene ? { scene } : { session: first.value, last: first.value === last.value ? null : last.value, as_seen };
  const load = oneAtATime(async () => {
    const query = wanted();
    const recap = await get("recap", query);
    if (JSON.stringify(query) !== JSON.stringify(wanted())) return;
    dialog.showError(!recap.ok && recap.message);
    render(text, recap.ok && recapContent(recap));
    render(foot, recap.ok && copyControls(recap));
  });
  const choose = (event) => {
    // A range never runs backwards: the other end follows.
    if (Number(first.value) > Number(last.value)) first.value = last.value = event.target.value;
    render(text, loading());
    render(foot);
    load();
  };
  first.onchange = last.onchange = choose;
  choose();
}

function hideBanner() {
  shownIn = null;
  banner.hidden = true;
}

function dismissBanner() {
  if (!impersonating) dismissed.put({ key: inThisEra("session"), session: shownIn });
  hideBanner();
}

// Fetches the last game session's recap and shows it as the banner, unless the user has dismissed it. It fetches once
// as a game session opens, and then after each entry while the banner is on view. The server caches the recap.
const loadBanner = oneAtATime(async () => {
  const { session, head } = state.table;
  const isWanted = () => session === state.table.session && dismissed.get(inThisEra("session"))?.session !== session;
  const isRead = readFor?.session === session && (shownIn !== session || readFor.head === head);
  if (isRead) return;
  readFor = { session, head };
  if (!session || !isWanted()) return;
  const recap = await get("recap", { session: session - 1, if_just_ended: shownIn !== session });
  if (!recap.ok) return void (readFor = null);
  if (!isWanted()) return;
  if (!recap.worth_telling) return hideBanner();
  const text = JSON.stringify([recap.heading, recap.lines, recap.for_the_table]);
  if (shownIn === session && text === shownText) return;
  [shownIn, shownText] = [session, text];
  render(banner, recapContent(recap), row(button("Close", dismissBanner, "Close the recap"), copyControls(recap)));
  banner.hidden = false;
});

// Updates the banner after a refresh, and hides it once its game session is over.
export function refreshRecap({ session }) {
  if (!banner.isConnected) byId("toolbar").after(banner);
  if (shownIn !== session) hideBanner();
  loadBanner();
}
