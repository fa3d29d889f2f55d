// What can be done with an entry: settling it, disputing it, correcting it, and changing who sees it.

import { byTask, openMenu, recordNow } from "../actions/actions.js";
import { get } from "../core/api.js";
import { showMoment } from "./coterie.js";
import { closeDialogs, Dialog } from "../parts/dialog.js";
import { button, html, labelled, paragraph, primary, render, row } from "../core/dom.js";
import { entryRow, isOpenDispute } from "../parts/entry.js";
import { openDefense } from "../actions/fighting.js";
import { openForm } from "../actions/form.js";
import { submitFrom } from "../outbox/pending.js";
import { isStoryteller, looking, recall, remember, state } from "../core/state.js";

const OUTSIDE_THE_STORY = ["init", "seat", "unseat", "sheets"];
const OWN_UNDO_MILLISECONDS = 2 * 60 * 1000;

// Whether it is worth offering a button. The ledger has the last word.
const inForce = (entry) => !OUTSIDE_THE_STORY.includes(entry.command) && ["stands", "void"].includes(entry.status);

const isRequest = (entry) => entry.pending || ["approved", "declined", "withdrawn"].includes(entry.settlement);

const about = (entry, verb) => ({ title: `${verb} #${entry.entry}`, subject: entry.headline });

const review = (command, entry, verb) => [
  verb,
  () => openForm(command, { ...about(entry, verb), fixed: { entry: entry.entry } }),
  entry.entry,
];

const undo = (entry, verb, fixed = { entries: entry.entry }) => [
  verb,
  () => openForm("undo", { ...about(entry, verb), fixed, only: [] }),
  entry.entry,
];

// The players' shared link has no seat, so it asks who is speaking.
function disputeAsTheTable(entry) {
  const text = html("textarea", { rows: 3, maxlength: 1000, required: "" });
  const name = html("input", { maxlength: 40, required: "", value: recall("name") });
  const { title, subject } = about(entry, "Dispute");
  function submit() {
    remember("name", name.value);
    submitFrom(dialog, {
      path: "dispute",
      body: { entry: entry.entry, name: name.value, text: text.value },
      label: `${title}: ${text.value}`,
    });
  }
  const body = [
    paragraph(subject, "quiet"),
    labelled("What is wrong?", text),
    labelled("Your name", name),
    html("small", {}, "The whole table reads both."),
  ];
  const dialog = new Dialog(title, { body, foot: primary("Raise the dispute"), submit });
}

// Each choice is [label, what to do, the entry that it is about], or false.
export function settlingChoices(entry) {
  const ruling = isOpenDispute(entry) ? entry.ruling : entry.disputed && entry;
  if (ruling) return [review("uphold", ruling, "Let stand"), review("overturn", ruling, "Overturn")];
  const approve = () => recordNow("approve", { entry: entry.entry }, `Approve #${entry.entry}`);
  const defend = entry.command === "attack" && ["Defend", () => openDefense(entry), entry.entry];
  return entry.pending ? [["Approve", approve, entry.entry], defend, review("decline", entry, "Decline")] : [];
}

function firstChoices(entry) {
  const { seat } = state.table;
  if (looking || !inForce(entry)) return [];
  const disputable = entry.command !== "dispute" && !isRequest(entry);
  if (isStoryteller()) {
    const settling = settlingChoices(entry);
    return settling.length || !disputable ? settling : [review("dispute", entry, "Dispute"), undo(entry, "Undo")];
  }
  if (!seat) return [disputable && ["Dispute", () => disputeAsTheTable(entry), entry.entry]];
  const fresh = entry.author === seat.name && Date.now() - Date.parse(entry.recorded_at) < OWN_UNDO_MILLISECONDS;
  return [
    disputable && review("dispute", entry, "Dispute"),
    fresh && !entry.settlement && entry.command !== "undo" && undo(entry, disputable ? "Undo" : "Withdraw"),
  ];
}

export const choiceButtons = (choices, before = () => {}) =>
  choices.filter(Boolean).map(([label, act, number]) => {
    function onclick() {
      before();
      act();
    }
    return button(label, onclick, number && `${label} #${number}`);
  });

export const entryButtons = (entry) =>
  choiceButtons([...firstChoices(entry), isStoryteller() && ["More", () => openEntry(entry.entry), entry.entry]]);

// A form for that moment of the story, with those who were in play then.
async function openBackDated(command, entry, settings) {
  const reading = new Dialog(settings.title, { body: paragraph("Reading the chronicle…", "empty") });
  const then = await get("status", { at: entry.entry });
  if (!reading.isOpen) return;
  if (!then.ok) {
    render(reading.body);
    return reading.complain(then.message);
  }
  reading.close();
  openForm(command, { subject: entry.headline, cast: then.characters, scenes: then.scenes, ...settings });
}

function chooseAction(entry, verb, placing) {
  const title = `${verb} #${entry.entry}`;
  const fixed = { [placing]: entry.entry };
  const open = (command) => openBackDated(command, entry, { title: `${title}: ${state.forms[command].title}`, fixed });
  openMenu(
    title,
    byTask((form) => form.back_dated && !form.from_file, open),
  );
}

function corrections(entry, values) {
  const { entry: number, session } = entry;
  const form = state.forms[entry.command];
  if (!isStoryteller() || isRequest(entry)) return [];
  if (entry.command === "dispute") return [isOpenDispute(entry) && undo(entry, "Withdraw the dispute")];
  const inTheStory = inForce(entry) && form?.back_dated;
  const change = () =>
    openBackDated(entry.command, entry, { ...about(entry, "Change"), fixed: { replace: number }, values });
  return [
    inTheStory && !form.from_file && ["Change", change, number],
    (inTheStory || entry.command === "init") && [
      "Insert after",
      () => chooseAction(entry, "Insert after", "after"),
      number,
    ],
    inTheStory && ["Replace", () => chooseAction(entry, "Replace", "replace"), number],
    inTheStory && ["Undo the scene", undo(entry, "Undo the scene of", { scene: number })[1]],
    inTheStory && session > 0 && ["Undo the game session", undo(entry, "Undo the game session of", { session })[1]],
  ];
}

function disclosures({ entry, private: hidden, withheld, command }) {
  const change = (verb) => [verb, () => recordNow(verb.toLowerCase(), { entries: entry }, `${verb} #${entry}`), entry];
  const possible = isStoryteller() && !["init", "reveal", "hide"].includes(command);
  return possible ? [(hidden || withheld) && change("Reveal"), !hidden && change("Hide")] : [];
}

export async function openEntry(number) {
  const dialog = new Dialog(`Entry #${number}`, { body: paragraph("Reading the chronicle…", "empty") });
  const { ok, message, entry, values } = await get("entry", { entry: number });
  dialog.complain(message);
  if (!ok) return render(dialog.body);
  const then = ["Everyone at this moment", () => showMoment(number)];
  const rows = [
    [...firstChoices(entry), ...corrections(entry, values)],
    [...disclosures(entry), then],
  ];
  render(
    dialog.body,
    html("ul", {}, entryRow(entry)),
    rows.filter((choices) => choices.some(Boolean)).map((choices) => row(choiceButtons(choices, closeDialogs))),
  );
  dialog.body.querySelector(".row button").focus();
}

// Entry numbers are links wherever they are written, and an answer whose text was withheld offers to reveal it.
export function followEntryLinks() {
  addEventListener("click", (event) => {
    const link = event.target.closest(".entry-link");
    const revealed = event.target.dataset?.reveals;
    if (revealed) recordNow("reveal", { entries: revealed }, `Reveal #${revealed}`);
    if (!link) return;
    event.preventDefault();
    openEntry(link.hash.replace("#entry-", ""));
  });
}
