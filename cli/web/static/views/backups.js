// The app's backups as their owner meets them, on the start page and under Chronicle, and Quit.

import { get, oneAtATime, post, sleep } from "../core/api.js";
import { button, html, labelled, paragraph, primaryButton, render, row } from "../core/dom.js";
import { plural } from "../core/format.js";
import { setBanner } from "../parts/banners.js";
import { askToConfirm, Dialog } from "../parts/dialog.js";

const POLL_MILLISECONDS = 15_000;
const SECRETS =
  "A backup holds every secret, so keep it from your players. Keep a copy away from this computer too, " +
  "on a USB stick or in a cloud folder.";
// How the automatic backups stand, once the server has said. Only the owner's page asks.
let backupStatus;
let redrawOwner;
let backingUp = false;

function ago(seconds) {
  const units = Object.entries({ day: 86_400, hour: 3600, minute: 60 });
  const [unit, length] = units.find(([, length]) => seconds >= length) ?? [];
  return unit ? `${plural(Math.floor(seconds / length), unit)} ago` : "less than a minute ago";
}

function acceptStatus(answer) {
  if (!answer.ok) return answer;
  backupStatus = answer;
  setBanner("backups", answer.troubles, button("Try again", backUpNow));
  redrawOwner();
  return answer;
}

const refreshStatus = oneAtATime(async () => acceptStatus(await get("backups")));

async function backUpNow() {
  backingUp = true;
  redrawOwner();
  const answer = await post("backups", {});
  backingUp = false;
  return acceptStatus(answer.ok ? answer : { ...backupStatus, ok: Boolean(backupStatus), troubles: [answer.message] });
}

// `redraw` is called whenever there is news of them.
export function watchBackups(redraw, atOnce = true) {
  const first = !redrawOwner;
  redrawOwner = redraw;
  if (first) setInterval(refreshStatus, POLL_MILLISECONDS);
  if (first || atOnce) refreshStatus();
}

function openFolderChooser(onChosen) {
  const path = html("input", { required: "", spellcheck: "false", value: backupStatus.folder });
  const inside = html("div", { class: "row" });
  async function show(folder) {
    path.value = folder;
    const answer = await get("backups/folders", { folder });
    dialog.showError(answer.message);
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
      if (!ok) return dialog.showError(message);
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
    foot: [primaryButton("Use this folder"), backupStatus.chosen && button("Use the usual one", () => choose(""))],
    submit: () => choose(path.value),
    wide: true,
  });
  show(backupStatus.folder);
}

export const folderButton = (onChosen) => backupStatus && button("Choose the folder", () => openFolderChooser(onChosen));

export const backupFolderNote = () =>
  backupStatus && paragraph(["Vitae backs up by itself, to ", html("code", {}, backupStatus.folder)], "quiet");

export const backupSecretsNote = () => paragraph(SECRETS, "quiet");

function newestBackupText() {
  if (backingUp) return "Backing up…";
  return backupStatus.age === null ? "This chronicle has no backup yet." : `The newest backup was made ${ago(backupStatus.age)}.`;
}

export const backupsSection = (...controls) => [
  backupStatus && html("p", { role: "status" }, newestBackupText(), backingUp ? [] : backupStatus.troubles.map((one) => ` ${one}`)),
  backupFolderNote(),
  backupSecretsNote(),
  row(controls, folderButton()),
];

async function backUpAndQuit(ifBackedUp) {
  const waiting = new Dialog("Quitting", { body: paragraph("Backing up…") });
  const answer = await post("quit", { if_backed_up: ifBackedUp });
  waiting.close();
  if (!answer.ok || answer.quit) return answer;
  refreshStatus();
  const body = answer.troubles.map((line) => paragraph(line));
  return (await askToConfirm("The backup failed", body, "Quit anyway")) && backUpAndQuit(false);
}

async function quit() {
  const body = paragraph("Vitae backs up first. Nobody can use the page until you start it again.");
  const answer = (await askToConfirm("Quit Vitae?", body, "Quit")) && (await backUpAndQuit(true));
  if (!answer) return;
  const { ok, message, troubles } = answer;
  if (!ok) return void new Dialog("Quit", { body: paragraph(message, "trouble") });
  // It says that it is quitting for as long as it answers.
  while ((await get("app")).error) await sleep(200);
  document.body.dataset.quit = "";
  setBanner("backups", []);
  setBanner("quit", ["Vitae has quit.", troubles.join(" ") || "Everything is backed up.", "You can close this tab."]);
}

export const quitButton = () => button("Quit", quit);
