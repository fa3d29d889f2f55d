// The app's backups as their owner meets them, on the start page and under Chronicle, and Quit.

import { get, oneAtATime, post, sleep } from "../core/api.js";
import { button, html, labelled, paragraph, primary, render, row } from "../core/dom.js";
import { count } from "../core/words.js";
import { ask, Dialog } from "../parts/dialog.js";
import { tell } from "../parts/news.js";

const LOOK_MILLISECONDS = 15_000;
const SECRETS =
  "A backup holds every secret, so keep it from your players. Keep a copy away from this computer too, " +
  "on a USB stick or in a cloud folder.";
// How the automatic backups stand, once the server has said. Only the owner's page asks.
let standing;
let changed;
let busy = false;

function ago(seconds) {
  const units = Object.entries({ day: 86_400, hour: 3600, minute: 60 });
  const [unit, length] = units.find(([, length]) => seconds >= length) ?? [];
  return unit ? `${count(Math.floor(seconds / length), unit)} ago` : "less than a minute ago";
}

function take(answer) {
  if (!answer.ok) return answer;
  standing = answer;
  tell("backups", answer.troubles, button("Try again", backUpNow));
  changed();
  return answer;
}

const look = oneAtATime(async () => take(await get("backups")));

async function backUpNow() {
  busy = true;
  changed();
  const answer = await post("backups", {});
  busy = false;
  return take(answer.ok ? answer : { ...standing, ok: Boolean(standing), troubles: [answer.message] });
}

// `redraw` is called whenever there is news of them.
export function watchBackups(redraw, atOnce = true) {
  const first = !changed;
  changed = redraw;
  if (first) setInterval(look, LOOK_MILLISECONDS);
  if (first || atOnce) look();
}

function openFolders(onChosen) {
  const path = html("input", { required: "", spellcheck: "false", value: standing.folder });
  const inside = html("div", { class: "row" });
  async function show(folder) {
    path.value = folder;
    const answer = await get("backups/folders", { folder });
    dialog.complain(answer.message);
    if (!answer.ok) return;
    render(
      inside,
      answer.parent && button("↑ Up", () => show(answer.parent), "Up"),
      answer.inside.map((one) => button(one.name, () => show(one.folder))),
    );
  }
  const choose = (folder) =>
    dialog.whileBusy(async () => {
      const { ok, message } = await post("backups/folder", { folder });
      if (!ok) return dialog.complain(message);
      dialog.close();
      await backUpNow();
      onChosen?.();
    });
  const dialog = new Dialog("The folder for backups", {
    body: [
      labelled("Folder", path),
      html("small", {}, "Tap your way to it, or type it. The backups that you have stay where they are."),
      inside,
    ],
    foot: [primary("Use this folder"), standing.chosen && button("Use the usual one", () => choose(""))],
    submit: () => choose(path.value),
    wide: true,
  });
  show(standing.folder);
}

export const folderButton = (onChosen) => standing && button("Choose the folder", () => openFolders(onChosen));

export const whereTheyGo = () =>
  standing && paragraph(["Vitae backs up by itself, to ", html("code", {}, standing.folder)], "quiet");

export const aboutSecrets = () => paragraph(SECRETS, "quiet");

function newest() {
  if (busy) return "Backing up…";
  return standing.age === null ? "This chronicle has no backup yet." : `The newest backup was made ${ago(standing.age)}.`;
}

export const backupsPart = (...controls) => [
  standing && html("p", { role: "status" }, newest(), busy ? [] : standing.troubles.map((one) => ` ${one}`)),
  whereTheyGo(),
  aboutSecrets(),
  row(controls, folderButton()),
];

async function backUpAndQuit(ifBackedUp) {
  const waiting = new Dialog("Quitting", { body: paragraph("Backing up…") });
  const answer = await post("quit", { if_backed_up: ifBackedUp });
  waiting.close();
  if (!answer.ok || answer.quit) return answer;
  look();
  const body = answer.troubles.map((line) => paragraph(line));
  return (await ask("The backup failed", body, "Quit anyway")) && backUpAndQuit(false);
}

async function quit() {
  const body = paragraph("Vitae backs up first. Nobody can use the page until you start it again.");
  const answer = (await ask("Quit Vitae?", body, "Quit")) && (await backUpAndQuit(true));
  if (!answer) return;
  const { ok, message, troubles } = answer;
  if (!ok) return void new Dialog("Quit", { body: paragraph(message, "trouble") });
  // It says that it is quitting for as long as it answers.
  while ((await get("app")).error) await sleep(200);
  document.body.dataset.quit = "";
  tell("backups", []);
  tell("quit", ["Vitae has quit.", troubles.join(" ") || "Everything is backed up.", "You can close this tab."]);
}

export const quitButton = () => button("Quit", quit);
