// Renders outcomes: the preview of what a tap would do, and the notice at the foot of the page of what the last saved
// tap did. The server words the lines, and this file lays them out and folds the long runs.

import { badge, byId, html, paragraph, render } from "../core/dom.js";
import { capitalized, joinWithDots } from "../core/format.js";
import { state } from "../core/state.js";
import { entryLink, linkEntryNumbers, paragraphs, sentenceParagraphs, settledBadge } from "./entry.js";
import { healthTrack } from "./tracks.js";

// By kind of line: the label of its fold, and the most lines that are shown without one.
const FOLDS = {
  roll: ["The dice", 0],
  told: ["What the players are told", 0],
  moved: ["The entries, one by one", 3],
  pool: ["Rolls whose pool changes", 5],
};
const MOST_LISTED = 10;

// The keys of the folds that the user opened, so that they stay open through a redraw.
const openFolds = new Set();

// Renders `content` in a <details> that stays open or closed through a redraw. `key` identifies it.
function fold(label, content, key) {
  const onclick = ({ currentTarget }) =>
    void (currentTarget.parentNode.open ? openFolds.delete(key) : openFolds.add(key));
  return html(
    "details",
    { "data-key": key, open: openFolds.has(key) && "" },
    html("summary", { onclick }, label),
    content,
  );
}

// Renders a line of the kind "change": a character's name, their health track before and after, and what else changed.
function changeParagraph({ cells }) {
  const name = cells.find((cell) => cell.name)?.name;
  const tracks = cells.find((cell) => cell.tracks)?.tracks ?? [];
  return html(
    "p",
    { class: "change" },
    name && html("b", {}, name),
    html("span", { class: "shift" }, tracks.map((marks, index) => [index > 0 && "→", healthTrack(marks)])),
    html("span", {}, joinWithDots(...cells.map((cell) => cell.text))),
  );
}

const lineList = (lines) =>
  html(
    "ul",
    { class: "effects" },
    lines.map(({ text }) => html("li", {}, linkEntryNumbers(text))),
  );

// Renders `lines` as a list, and folds the end of a long one.
const longList = (lines) =>
  lines.length > MOST_LISTED + 1
    ? [lineList(lines.slice(0, MOST_LISTED)), fold("More changes", lineList(lines.slice(MOST_LISTED)), lines[0].text)]
    : lineList(lines);

// Renders a line and the lines under it. Lines of the kind "change" are left out unless `withChanges`.
function renderLine(line, withChanges) {
  const { text, kind, tone, under = [] } = line;
  if (kind === "change") return withChanges && changeParagraph(line);
  const own = paragraph(text && linkEntryNumbers(text), tone === "grave" ? "warning" : tone);
  return [own, kind === "later" ? longList(under) : under.map((one) => renderLine(one, withChanges))];
}

// Renders the lines under an outcome's headline. Consecutive lines of one kind are folded or listed together.
function renderOutcomeLines({ entry, line: { under = [] } }, withChanges) {
  const runs = [];
  for (const line of under) {
    if (line.kind && runs.at(-1)?.[0].kind === line.kind) runs.at(-1).push(line);
    else runs.push([line]);
  }
  return runs.map((run) => {
    const [{ kind }] = run;
    const [label, most] = FOLDS[kind] ?? [];
    if (kind === "disclosed") return longList(run);
    const content = kind === "pool" ? lineList(run) : run.map((line) => renderLine(line, withChanges));
    if (!label || run.length <= most) return content;
    return fold(label, kind === "roll" ? html("div", { class: "rolls" }, content) : content, `${kind} ${entry}`);
  });
}

// Renders a preview under its question, or under `message` if it has none. A preview is one outcome, or has several
// `outcomes` and their net `changes`.
export function renderPreview(preview, message) {
  const { outcomes, changes, line, headline } = preview;
  const asked = ({ questions }) => paragraphs(questions, "warning");
  const ofSeveral = (one) => [
    html("h3", {}, linkEntryNumbers(one.line.text)),
    asked(one),
    renderOutcomeLines(one, false),
  ];
  const parts = outcomes
    ? [changes.length > 0 && html("h3", {}, "All together"), changes.map(changeParagraph), outcomes.map(ofSeveral)]
    : [
        asked(preview),
        // The dialog's title is the headline.
        line.text !== headline && paragraph(linkEntryNumbers(line.text), "headline"),
        renderOutcomeLines(
          { ...preview, line: { under: line.under?.filter(({ kind }) => kind !== "headline") } },
          true,
        ),
      ];
  return html("div", { class: "preview" }, paragraph(preview.question ?? message, "question"), parts);
}

const heading = (number, text, ...badges) =>
  html("p", { class: "headline" }, number > 0 && [entryLink(number), " "], linkEntryNumbers(text), badges);

// Renders the outcome of a saved tap. If `table` shows that the entry has since been settled or undone, it says that
// instead.
function renderRecorded(outcome, table, withChanges) {
  const { entry, entries, line, headline, pending, revealable } = outcome;
  const request = pending && table.mine?.find((one) => one.entry === entry);
  if (request && !request.pending) {
    const remarks = request.sentences.filter(({ kind }) => kind === "remark");
    const [lead = { text: request.headline }, ...rest] = request.result;
    return [heading(entry, lead.text, settledBadge(request)), sentenceParagraphs([...rest, ...remarks])];
  }
  if (table.fallen.includes(entry)) return heading(entry, headline, badge("No longer stands"));
  if (pending && table.head >= entry && !request) return heading(entry, headline);
  const reveals = entries.length ? entries.join() : entry;
  return [
    heading(line.number, line.text, pending && badge("Waiting"), line.marks?.map(capitalized).map(badge)),
    renderOutcomeLines(outcome, withChanges),
    revealable && paragraph(html("button", { type: "button", class: "small", "data-reveals": reveals }, "Reveal it")),
  ];
}

const SPOKEN_KINDS = ["headline", "result", "wound", "step", "request", "placed", "effect"];

// Returns the lines of an outcome that a screen reader announces.
const spokenLines = ({ entry, line: { text, under = [] } }) => [
  `#${entry} ${text}`,
  ...under.filter(({ kind }) => SPOKEN_KINDS.includes(kind)).map((line) => line.text),
];

// Returns the notice for a saved tap's response, as [text for screen readers, content to show]. The content is left out
// where it is the same as the text.
function noticeContent({ outcome, outcomes = outcome && [outcome], changes, text, entry }, label, table) {
  if (entry) return [`On the record as #${entry}: ${label}.`];
  if (!outcomes && text === undefined) return [`On the record: ${label}.`];
  if (!outcomes) return ["The answer is at the foot of the page.", html("pre", {}, text)];
  const newest = table.head <= outcomes.at(-1).entry;
  const each = outcomes.map((one) => renderRecorded(one, table, newest && !changes));
  return [outcomes.flatMap(spokenLines).join(". "), [each, newest && changes?.map(changeParagraph)]];
}

const notice = byId("notice");
let lastSaved = null;

// Redraws the notice, so that it stays true as later entries settle or undo its entry.
export function refreshNotice() {
  if (!lastSaved || notice.hidden) return;
  const [spoken, content = spoken] = noticeContent(lastSaved.answer, lastSaved.label, state.table);
  render(byId("notice-body"), content);
  render(byId("spoken"), spoken);
}

// Shows the notice for a tap that was just saved. `answer` is the server's response, and `label` names the tap.
export function showNotice(answer, label) {
  lastSaved = { answer, label };
  notice.hidden = false;
  refreshNotice();
  byId("notice-body").scrollTop = 0;
}

byId("dismiss").onclick = () => (notice.hidden = true);

addEventListener("hashchange", () => (notice.hidden = true));

addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !document.querySelector("dialog[open]")) notice.hidden = true;
});
