// The main script of the start page, where the owner opens a chronicle, begins one, tries the demo, or imports a backup
// or an export.

import { get, post, upload } from "./core/api.js";
import { button, byId, html, option, paragraph, render, row } from "./core/dom.js";
import { formatTime, plural } from "./core/format.js";
import { saveBannerForNextPage, setBanner } from "./parts/banners.js";
import { askToConfirm, Dialog } from "./parts/dialog.js";
import { backupFolderNote, backupSecretsNote, folderButton, quitButton, watchBackups } from "./views/backups.js";
import { watchReach } from "./views/reach.js";

const NONE_FOUND =
  "None is here. If you have brought yours from another computer, choose their folder, or import them below.";
const main = document.querySelector("main");
let chronicles = [];

// Runs `send` while the page shows as busy, and goes to the chronicle that the response names, or shows the error.
// `send` resolves to the server's response, or to undefined if the user backed out.
async function goToChronicle(send) {
  if (main.getAttribute("aria-busy") === "true") return;
  main.setAttribute("aria-busy", true);
  const answer = await send();
  if (answer?.ok) {
    saveBannerForNextPage(answer.said ?? []);
    return location.replace(`../${answer.token}/`);
  }
  main.setAttribute("aria-busy", false);
  // A request whose response was lost may still have made a chronicle, which the list then shows.
  await refreshStartPage();
  render(byId("trouble"), answer?.message);
}

// Asks which of a file's chronicles to import. Resolves to its title, or to undefined if none was chosen.
function askWhichChronicle(titles) {
  let chosen;
  const choose = (title) => () => {
    chosen = title;
    dialog.close();
  };
  const choices = row(titles.map((title) => button(title, choose(title))));
  const body = [paragraph("The file holds several. Import it again for another."), choices];
  const dialog = new Dialog("Which chronicle?", { body });
  return dialog.closed.then(() => chosen);
}

// Shows a restore's preview, with the entries that it would lose. Resolves to whether the user agreed.
function confirmRestore({ title, lines, lost, newest }) {
  const item = ({ entry, headline, author }) => html("li", {}, html("span", {}, `#${entry} ${headline}`), author);
  const body = [
    lines.map((line) => paragraph(line)),
    lost > newest.length && newest.length > 0 && paragraph(`The newest ${newest.length} that would be lost:`, "quiet"),
    html("ul", { class: "listing" }, newest.map(item)),
  ];
  return askToConfirm(`Restore ${title}?`, body, "Restore");
}

// Imports or restores a chronicle, asking first which one and whether to overwrite if the server needs to know.
// Resolves to the server's response, or to undefined if the user backed out.
// For an uploaded `file`, `query` has its `name`. For a backup on the server, `file` is "" and `query.file` is its
// path.
async function importFile(file, query) {
  setBanner("working", [query.confirmed ? "Restoring…" : "Reading the file…"]);
  const answer = await upload("start/restore", file, { query });
  setBanner("working", []);
  if (answer.titles) {
    const title = await askWhichChronicle(answer.titles);
    return title && importFile(file, { ...query, title });
  }
  if (!answer.preview) return answer;
  return (await confirmRestore(answer.preview))
    ? importFile(file, { ...query, confirmed: answer.preview.token })
    : undefined;
}

// Makes the form with this id pass its FormData to `send`, and go to the chronicle that results.
function onSubmit(id, send) {
  byId(id).onsubmit = (event) => {
    event.preventDefault();
    goToChronicle(() => send(new FormData(byId(id))));
  };
}

onSubmit("begin", (fields) => post("start/begin", Object.fromEntries(fields)));
onSubmit("demo", () => post("start/demo", {}));
onSubmit("restore", (fields) => importFile(fields.get("file"), { name: fields.get("file").name }));

function backupRow({ file, name, folder, title, restores, entries, last_recorded: recorded }) {
  const verb = restores ? "Restore" : "Bring back";
  const facts = `${plural(entries, "entry", "entries")}, up to ${formatTime(recorded)}`;
  return html(
    "li",
    { "data-key": file },
    html("span", {}, facts, html("small", {}, `${folder}: ${name}`)),
    button(verb, () => goToChronicle(() => importFile("", { file, title })), `${verb}: ${name}`),
  );
}

// Renders one chronicle's backups: the first in view, and the older ones folded.
function backupList([first, ...older]) {
  const list = (backups) => html("ul", { class: "listing" }, backups.map(backupRow));
  return html(
    "div",
    { "data-key": first.chronicle },
    html("h3", {}, first.title),
    list([first]),
    older.length > 0 && html("details", {}, html("summary", {}, `${older.length} more`), list(older)),
  );
}

// Fetches the backups that the server can find, and lists them by chronicle.
async function showBackups() {
  const { ok, message, backups, troubles } = await get("start/backups");
  if (!ok) return render(byId("found"), paragraph(message, "trouble"));
  const ids = [...new Set(backups.map((one) => one.chronicle))];
  render(
    byId("found"),
    ids.map((id) => backupList(backups.filter((one) => one.chronicle === id))),
    troubles.map((line) => paragraph(line, "trouble")),
    !ids.length && paragraph(NONE_FOUND),
  );
}

// Shows the parts of the start page that only the app has: the backups, their folder, and Quit.
function showBackupsAndQuit() {
  const first = byId("backups").hidden;
  byId("backups").hidden = false;
  if (first && location.hash === "#backups") byId("backups").scrollIntoView();
  render(byId("quitting"), quitButton());
  watchBackups(() => render(byId("keeping"), backupFolderNote(), backupSecretsNote(), row(folderButton(showBackups))));
  showBackups();
}

// Returns the button that opens a chronicle. Its label adds the file's name if two chronicles share a title.
function openButton({ chronicle, title, file }) {
  const twin = chronicles.filter((one) => one.title === title).length > 1;
  return button(twin ? `${title} (${file.split(/[\\/]/).at(-1)})` : title, () =>
    goToChronicle(() => post("start/open", { chronicle })),
  );
}

// Fetches the chronicles and the presets of rules, and draws the start page.
async function refreshStartPage() {
  const { ok, message, ledger, presets, troubles, version, app, news, ...found } = await get("start");
  render(byId("trouble"), message);
  if (!ok) return;
  chronicles = found.chronicles;
  setBanner("start", news ? [news] : []);
  render(byId("kept"), `This is Vitae ${version}. Chronicles are kept in ${ledger}.`);
  render(byId("copied"), `Vitae makes a copy in ${ledger}, and leaves your file as it is.`);
  render(
    byId("begin").elements.rules,
    presets.map((preset) => option(preset)),
  );
  render(
    byId("titles"),
    chronicles.map(openButton),
    troubles.map((line) => paragraph(line, "trouble")),
  );
  byId("choose").hidden = !chronicles.length && !troubles.length;
  if (app) showBackupsAndQuit();
}

refreshStartPage();
watchReach();
