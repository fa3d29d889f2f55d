// The owner's controls for the app's automatic backups, on the start page and in the Chronicle view, and the Quit
// button, which backs up first.

import { get, oneAtATime, post, sleep } from "../core/api.js";
import { button, html, labelled, paragraph, primaryButton, render, row } from "../core/dom.js";
import { plural } from "../core/format.js";
import { setBanner } from "../parts/banners.js";
import { askToConfirm, Dialog } from "../parts/dialog.js";

const POLL_MILLISECONDS = 15_000;
const SECRETS =
  "A backup holds every secret, so keep it from your players. Keep a copy away from this computer too, " +
  "on a USB stick or in a cloud folder.";
// The last response of api/backups: the folder, the newest backup's age, and any troubles. Only the owner's page asks.
let backupStatus;
let redrawOwner;
let backingUp = false;

// Returns an age in words, such as "3 hours ago".
function ago(seconds) {
  const units = Object.entries({ day: 86_400, hour: 3600, minute: 60 });
  const [unit, length] = units.find(([, length]) => seconds >= length) ?? [];
  return unit ? `${plural(Math.floor(seconds / length), unit)} ago` : "less than a minute ago";
}

// Stores a successful response as the backups' status, shows its troubles as a banner, and redraws. Returns `answer`.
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

// Starts polling the backups' status, and has `redraw` called on each response. A later call replaces `redraw`, and
// fetches the status again if `atOnce`.
export function watchBackups(redraw, atOnce = true) {
  const first = !redrawOwner;
  redrawOwner = redraw;
  if (first) setInterval(refreshStatus, POLL_MILLISECONDS);
  if (first || atOnce) refreshStatus();
}

// Opens the dialog that browses the server's folders for one to back up to. A choice makes a backup there, and then
// calls `onChosen`.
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

export const folderButton = (onChosen) =>
  backupStatus && button("Choose the folder", () => openFolderChooser(onChosen));

export const backupFolderNote = () =>
  backupStatus && paragraph(["Vitae backs up by itself, to ", html("code", {}, backupStatus.folder)], "quiet");

export const backupSecretsNote = () => paragraph(SECRETS, "quiet");

function newestBackupText() {
  if (backingUp) return "Backing up…";
  return backupStatus.age === null
    ? "This chronicle has no backup yet."
    : `The newest backup was made ${ago(backupStatus.age)}.`;
}

// Renders the Backups section of the Chronicle view, with `controls` in its row of buttons.
export const backupsSection = (...controls) => [
  backupStatus &&
    html("p", { role: "status" }, newestBackupText(), backingUp ? [] : backupStatus.troubles.map((one) => ` ${one}`)),
  backupFolderNote(),
  backupSecretsNote(),
  row(controls, folderButton()),
];

// Asks the server to back up and quit. If the backup fails and `ifBackedUp` is set, it asks the user whether to quit
// anyway. Resolves to the server's response, or to false if the user chose to stay.
async function backUpAndQuit(ifBackedUp) {
  const waiting = new Dialog("Quitting", { body: paragraph("Backing up…") });
  const answer = await post("quit", { if_backed_up: ifBackedUp });
  waiting.close();
  if (!answer.ok || answer.quit) return answer;
  refreshStatus();
  const body = answer.troubles.map((line) => paragraph(line));
  return (await askToConfirm("The backup failed", body, "Quit anyway")) && backUpAndQuit(false);
}

// Asks the user to confirm, quits Vitae, and says so once the server has stopped.
async function quit() {
  const body = paragraph("Vitae backs up first. Nobody can use the page until you start it again.");
  const answer = (await askToConfirm("Quit Vitae?", body, "Quit")) && (await backUpAndQuit(true));
  if (!answer) return;
  const { ok, message, troubles } = answer;
  if (!ok) return void new Dialog("Quit", { body: paragraph(message, "trouble") });
  // The server answers with an error for as long as it is quitting.
  while ((await get("app")).error) await sleep(200);
  document.body.dataset.quit = "";
  setBanner("backups", []);
  setBanner("quit", ["Vitae has quit.", troubles.join(" ") || "Everything is backed up.", "You can close this tab."]);
}

export const quitButton = () => button("Quit", quit);
