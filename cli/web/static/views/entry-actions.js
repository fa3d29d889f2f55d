// The buttons and the dialog for one entry: settling, disputing or correcting it, and changing who sees it.
// A choice is [label, handler, the entry's number for screen readers], or is falsy if it does not apply.

import { openDefense } from "../actions/attack.js";
import { openForm } from "../actions/form.js";
import { castSettingsFor, pastSceneOf } from "../actions/scene-casts.js";
import { formsByTask, recordNow } from "../actions/start-action.js";
import { get } from "../core/api.js";
import { button, html, labelled, loading, paragraph, primaryButton, render, row } from "../core/dom.js";
import { formatDate, formatTime, joinWithDots } from "../core/format.js";
import { impersonating, isStoryteller, state } from "../core/state.js";
import { recall, remember } from "../core/storage.js";
import { showHint } from "../core/tap-guard.js";
import { submitFromDialog, submitTap } from "../outbox/pending-taps.js";
import { closeDialogs, Dialog, openMenu } from "../parts/dialog.js";
import { entryLink, entryRow, isOpenDispute, linkEntryNumbers } from "../parts/entry.js";
import { showMoment } from "./coterie.js";

const OUTSIDE_THE_STORY = ["init", "seat", "unseat", "sheets"];
const UNDOS = ["undo", "redo", "overturn"];
const OWN_UNDO_MILLISECONDS = 2 * 60 * 1000;

// Returns whether an entry belongs to play (unlike a seat, say) and is neither undone nor replaced. That only decides
// which buttons to offer: the server still checks each action.
const isInForce = ({ command, status }) =>
  !OUTSIDE_THE_STORY.includes(command) && ["stands", "void", "held"].includes(status);

// Returns whether an entry gets a Redo button. A reversed undo gets none, since the entry that it had undone has its
// own Undo button again.
const canBeRedone = ({ command, status }) => status === "undone" && !UNDOS.includes(command);

// Returns whether an entry is a player's request for approval, waiting or settled.
const isRequest = ({ command, pending, settlement }) => command !== "dispute" && Boolean(pending || settlement);

// Returns the `title` and `subject` of a form about `entry`, such as "Dispute #12".
const formHeading = (entry, verb) => ({ title: `${verb} #${entry.entry}`, subject: entry.headline });

// Renders `words` after the name of the entry's author.
export const withAuthor = ({ author }, words) => [author && html("b", {}, `${author}: `), linkEntryNumbers(words)];

export function quotedDisputes(disputes) {
  const quote = (one) => html("blockquote", {}, entryLink(one.target), " ", withAuthor(one, one.words));
  return html("div", { class: "told" }, disputes.map(quote));
}

// Returns the choice that opens the form of a review, such as `dispute` or `decline`, of `entry`. The form quotes any
// disputes of the entry.
function reviewChoice(command, entry, verb) {
  function open() {
    const { body } = openForm(command, { ...formHeading(entry, verb), fixed: { entry: entry.entry }, only: ["text"] });
    if (entry.disputes) body.firstChild.after(quotedDisputes(entry.disputes));
  }
  return [verb, open, entry.entry];
}

// Submits a redo of every undo that keeps entry `number` out of the story. That also brings back all else that those
// undos took out, as the preview shows.
async function redo(number) {
  const { ok, message, undos } = await get("undos", { entry: number });
  if (!ok || !undos.length) return showHint(message ?? "There is nothing to redo.");
  submitTap({ path: "redo", body: { undos }, label: `Redo #${number}` });
}

// Returns the choice, labelled `verb`, that opens the undo form. `fixed` says what to undo, and `only` which fields to
// show.
const undoChoice = (entry, verb, fixed = { entries: entry.entry }, only = []) => [
  verb,
  () => openForm("undo", { ...formHeading(entry, verb), fixed, only }),
  entry.entry,
];

// Opens the dispute dialog for the players' shared link. That link has no seat, so the dialog asks for a name.
function disputeAsTheTable(entry) {
  const text = html("textarea", { rows: 3, maxlength: 1000, required: "" });
  const name = html("input", { maxlength: 40, required: "", value: recall("name") });
  const { title, subject } = formHeading(entry, "Dispute");
  function raise() {
    remember("name", name.value);
    submitFromDialog(dialog, {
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
  const dialog = new Dialog(title, { body, foot: primaryButton("Raise the dispute"), submit: raise });
}

// Returns whether `request` was made on another night than tonight.
export const isLate = (request) => request.date !== state.table.date;

// Returns the tap that approves the requests `entries` together, with one preview that shows no dice. With `now`, they
// are recorded tonight, and not where they were requested.
export const approvalsTap = (entries, now) => ({
  path: "approvals",
  body: { entries, now },
  label: entries.length > 1 ? `Approve ${entries.length} requests` : `Approve #${entries[0]}`,
});

// Returns the choices that settle a waiting request (Approve, Defend, Decline) or an open dispute (Let stand,
// Overturn). With `now`, an approval is recorded tonight.
export function settlingChoices(entry, now = false) {
  const ruling = isOpenDispute(entry) ? entry.ruling : entry.disputed && entry;
  if (ruling) return [reviewChoice("uphold", ruling, "Let stand"), reviewChoice("overturn", ruling, "Overturn")];
  function approve() {
    if (now || (isLate(entry) && !pastSceneOf(entry))) submitTap(approvalsTap([entry.entry], now));
    else recordNow("approve", { entry: entry.entry }, `Approve #${entry.entry}`);
  }
  const defend = entry.command === "attack" && ["Defend", () => openDefense(entry, now), entry.entry];
  return entry.pending ? [["Approve", approve, entry.entry], defend, reviewChoice("decline", entry, "Decline")] : [];
}

// Returns the choices that this viewer gets on an entry's row.
function mainChoices(entry) {
  const { seat } = state.table;
  if (isStoryteller() && canBeRedone(entry)) return [["Redo", () => redo(entry.entry), entry.entry]];
  if (impersonating || !isInForce(entry)) return [];
  const disputable = entry.command !== "dispute" && !isRequest(entry);
  if (isStoryteller()) {
    const settling = settlingChoices(entry);
    return settling.length || !disputable
      ? settling
      : [reviewChoice("dispute", entry, "Dispute"), undoChoice(entry, "Undo")];
  }
  if (!seat) return [disputable && ["Dispute", () => disputeAsTheTable(entry), entry.entry]];
  if (entry.pending) return [entry.author === seat.name && undoChoice(entry, "Withdraw")];
  const fresh = entry.author === seat.name && Date.now() - Date.parse(entry.recorded_at) < OWN_UNDO_MILLISECONDS;
  return [
    disputable && reviewChoice("dispute", entry, "Dispute"),
    fresh && !entry.settlement && entry.command !== "undo" && undoChoice(entry, disputable ? "Undo" : "Withdraw"),
  ];
}

// Renders each choice as a button. `before` is called ahead of the choice's handler.
export const choiceButtons = (choices, before = () => {}) =>
  choices.filter(Boolean).map(([label, act, number]) => {
    function onclick() {
      before();
      act();
    }
    return button(label, onclick, number && `${label} #${number}`);
  });

// Renders the buttons for an entry's row, with More for a Storyteller.
export const entryButtons = (entry) =>
  choiceButtons([...mainChoices(entry), isStoryteller() && ["More", () => openEntry(entry.entry), entry.entry]]);

// Opens the form of `command` with the characters and scenes as they were `at` an entry or a date.
async function openBackDated(command, entry, settings, at = entry.entry) {
  const reading = new Dialog(settings.title, { body: loading() });
  const then = await get("status", { at });
  if (!reading.isOpen) return;
  if (!then.ok) {
    render(reading.body);
    return reading.showError(then.message);
  }
  reading.close();
  openForm(command, { subject: entry.headline, cast: then.characters, scenes: then.scenes, ...settings });
}

// Opens the menu of the actions that can be back-dated. `fixed` places the chosen action: it has `replace` or `after`
// an entry, or `on` a night.
function chooseAction(entry, title, fixed) {
  const open = (command) =>
    openBackDated(command, entry, { title: `${title}: ${state.forms[command].title}`, fixed }, fixed.on);
  openMenu(
    title,
    formsByTask((form) => form.back_dated && !form.from_file, open),
  );
}

// Starts inserting an action after `entry`. For a `jump`, given as [first night, last night], it first asks on which
// night, since a character who died during the jump was still there on the earlier nights.
function insertAfter(entry, jump) {
  const after = () => chooseAction(entry, `Insert after #${entry.entry}`, { after: entry.entry });
  if (!jump) return after();
  const [min, max] = jump;
  const date = html("input", { type: "date", required: "", min, max, value: max });
  function next() {
    dialog.close();
    if (date.value === max) after();
    else chooseAction(entry, `Insert on ${formatDate(date.value)}`, { on: date.value });
  }
  const body = [
    paragraph(
      `This jump runs from ${formatDate(min)} to ${formatDate(max)}. Choose an earlier night to go inside it.`,
      "quiet",
    ),
    labelled("On the night of", date),
  ];
  const dialog = new Dialog(`Insert in or after #${entry.entry}`, { body, foot: primaryButton("Next"), submit: next });
}

// Opens a request's form, filled in, so that the Storyteller can change it and approve it. The player's note and the
// request's privacy are not copied. With `now`, the approval is recorded tonight.
export async function approveAsChanged(request, now = false) {
  const { ok, message, values } = await get("entry", { entry: request.entry });
  if (!ok) return showHint(message);
  for (const name of ["note", "private", "public"]) delete values[name];
  const title = `Approve #${request.entry} as changed`;
  if (now || isLate(request)) values.now = now;
  const settings = { title, fixed: { replace: request.entry }, values, ...(await castSettingsFor(request, now)) };
  openBackDated(request.command, request, settings);
}

function otherApprovalChoices(request) {
  const number = request.entry;
  return [
    isLate(request) && ["Approve tonight instead", () => submitTap(approvalsTap([number], true)), number],
    ["Approve as changed", () => approveAsChanged(request), number],
  ];
}

// Returns a Storyteller's further choices in an entry's dialog: the corrections, or for a request the other ways to
// approve it. `values` has the entry's form values, and `jump` is as for `insertAfter`.
function correctionChoices(entry, values, jump) {
  const { entry: number, session } = entry;
  const form = state.forms[entry.command];
  if (!isStoryteller()) return [];
  if (isRequest(entry)) return entry.pending ? otherApprovalChoices(entry) : [];
  if (entry.command === "dispute") return [isOpenDispute(entry) && undoChoice(entry, "Withdraw the dispute")];
  const inTheStory = isInForce(entry) && form?.back_dated;
  const change = () =>
    openBackDated(entry.command, entry, { ...formHeading(entry, "Change"), fixed: { replace: number }, values });
  return [
    inTheStory && !form.from_file && ["Change", change, number],
    (inTheStory || entry.command === "init") && ["Insert after", () => insertAfter(entry, jump), number],
    inTheStory && ["Replace", () => chooseAction(entry, `Replace #${number}`, { replace: number }), number],
    inTheStory && ["Undo the scene", undoChoice(entry, "Undo the scene of", { scene: number })[1]],
    inTheStory &&
      session > 0 && [
        "Undo the game session",
        undoChoice(entry, "Undo the game session of", { session }, ["keep-time"])[1],
      ],
  ];
}

// Returns a Storyteller's choices to reveal or hide an entry.
function privacyChoices({ entry, private: kept, for_the_cast: forTheCast, command }, { revealable }) {
  const change = (verb) => [verb, () => recordNow(verb.toLowerCase(), { entries: entry }, `${verb} #${entry}`), entry];
  const possible = isStoryteller() && !["init", "reveal", "hide"].includes(command);
  return possible ? [revealable && change("Reveal"), (!kept || forTheCast) && change("Hide")] : [];
}

// Renders who recorded an entry and when, and if it has changed since, its first ruling and each revision.
function provenance(lines) {
  const worded = ({ text, time }) => linkEntryNumbers(joinWithDots(text, time && formatTime(time)));
  const quiet = (line) => [html("p", { class: "quiet" }, worded(line)), line.under?.map(quiet)];
  const version = (line) => html("ol", {}, html("li", {}, html("b", {}, worded(line)), line.under.map(quiet)));
  return html("div", { class: "provenance" }, lines.map((line) => (line.under ? version(line) : quiet(line))));
}

// Opens the dialog for entry `number`, with all that the viewer can do with it.
export async function openEntry(number) {
  const dialog = new Dialog(`Entry #${number}`, { body: loading() });
  const { ok, message, entry, values, record } = await get("entry", { entry: number });
  dialog.showError(message);
  if (!ok) return render(dialog.body);
  const then = ["Everyone at this moment", () => showMoment(number)];
  const rows = [
    [...mainChoices(entry), ...correctionChoices(entry, values, record.jump)],
    [...privacyChoices(entry, record), then],
  ];
  render(
    dialog.body,
    html("ul", {}, entryRow(entry)),
    rows.filter((choices) => choices.some(Boolean)).map((choices) => row(choiceButtons(choices, closeDialogs))),
    provenance(record.provenance),
  );
  dialog.body.querySelector(".row button").focus();
}

// Handles, anywhere on the page, clicks on an entry's number and on an outcome's "Reveal it" button.
export function handleEntryLinks() {
  addEventListener("click", (event) => {
    const link = event.target.closest(".entry-link");
    const revealed = event.target.dataset?.reveals;
    if (revealed) recordNow("reveal", { entries: revealed }, `Reveal #${revealed}`);
    if (!link) return;
    event.preventDefault();
    openEntry(link.hash.replace("#entry-", ""));
  });
}
