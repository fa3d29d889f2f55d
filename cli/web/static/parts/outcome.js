// What an entry did, or would do: the same parts as on the command line, in the same order.

import { badge, html, paragraph } from "../core/dom.js";
import { entryLink, linked, paragraphs, settledBadge } from "./entry.js";
import { boxes } from "./tracks.js";
import { count, dotted } from "../core/words.js";

const TOUCH_NOBODY = ["note", "dispute", "uphold", "decline", "reveal", "hide"];

const MOST_EFFECTS = 10;
const MOST_MOVED = 3;

const shift = (old, now) => (old === now ? `${now}` : `${old} → ${now}`);

function difference(old, now) {
  if (!now) return html("span", {}, "is no longer there");
  const tracks = [old.track && old.track !== now.track && [boxes(old.track), "→"], now.track && boxes(now.track)];
  return [
    html("span", { class: "shift" }, tracks),
    html(
      "span",
      {},
      dotted(
        shift(old.health, now.health),
        now.retired && "retired",
        now.staked ? "staked" : old.staked && "no longer staked",
        now.max_blood && `blood ${shift(old.blood, now.blood)}/${now.max_blood}`,
        old.willpower !== now.willpower && `Willpower ${shift(old.willpower, now.willpower)}/${now.max_willpower}`,
      ),
    ),
  ];
}

// Each character before the first of these outcomes that touches them, and after the last.
function changes(outcomes) {
  const [was, now] = [new Map(), new Map()];
  for (const { before, characters } of outcomes) {
    for (const view of [...before, ...characters]) if (!was.has(view.id)) was.set(view.id, view);
    for (const view of before) now.delete(view.id);
    for (const view of characters) now.set(view.id, view);
  }
  return [...was].map(([id, old]) =>
    html("p", { class: "change" }, html("b", {}, (now.get(id) ?? old).name), difference(old, now.get(id))),
  );
}

const effectList = (lines) =>
  lines.length > 0 && html("ul", { class: "effects" }, lines.map((line) => html("li", {}, linked(line))));

const fold = (summary, content) => html("details", {}, html("summary", {}, summary), content);

// The entries that leave or join the story matter least, so they come last.
const movedList = ({ moved }) =>
  moved.length > MOST_MOVED ? fold("The entries, one by one", effectList(moved)) : paragraphs(moved);

const arithmetic = (command, lines) =>
  command === "attack" && lines.length ? html("div", { class: "rolls" }, paragraphs(lines)) : paragraphs(lines);

function inWords(outcome, offerReveal) {
  const changed = outcome.revised.length + outcome.voided.length;
  const toldToOthers = paragraphs([...outcome.visibility, ...(outcome.passed_over ?? [])], "quiet");
  // Of an attack, that would give most of the rolls again.
  const repeats = outcome.command === "attack" && toldToOthers.length > 0;
  const effects = [...outcome.consequences, ...outcome.changed_pools];
  const rest = effects.length > MOST_EFFECTS + 1 ? effects.splice(MOST_EFFECTS) : [];
  return [
    arithmetic(outcome.command, outcome.details),
    paragraphs(outcome.read ?? []),
    changed > 0 && paragraph(`This changes ${count(changed, "later entry", "later entries")}:`, "warning"),
    effectList(effects),
    rest.length > 0 && fold("More changes", effectList(rest)),
    outcome.withheld
      ? paragraph(["Its text names a secret character, so it is private. ", offerReveal], "warning")
      : offerReveal && paragraph(offerReveal),
    repeats ? fold("What the players are told", toldToOthers) : toldToOthers,
  ];
}

const touching = (outcomes) => outcomes.filter(({ command, pending }) => !pending && !TOUCH_NOBODY.includes(command));

// A preview is one outcome, or has several as `outcomes`.
export function previewParts(preview, message) {
  const unasked = ({ questions = [] }) => questions.filter((question) => !message.includes(question));
  const { outcomes = [preview] } = preview;
  const several = outcomes[0] !== preview;
  return html(
    "div",
    { class: "preview" },
    paragraph(message, "question"),
    outcomes.map((outcome) => [
      several && html("h3", {}, linked(outcome.headline)),
      paragraphs(unasked(outcome), "warning"),
      inWords(outcome),
      several && movedList(outcome),
    ]),
    several && html("h3", {}, "All together"),
    changes(touching(outcomes)),
    !several && [paragraphs(preview.advice, "quiet"), movedList(preview)],
  );
}

const heading = (entry, ...badges) =>
  html("p", { class: "headline" }, entryLink(entry.entry), " ", linked(entry.headline), badges);

// An outcome tells of its own moment. What has become of the entry since is in the `table`.
function recorded(outcome, table) {
  const caughtUp = table.head >= outcome.entry;
  const request = outcome.pending && table.mine?.find(({ entry }) => entry === outcome.entry);
  if (request && !request.pending) {
    const result = request.settlement === "approved" && arithmetic(request.command, request.result);
    return [heading(request, settledBadge(request)), result, paragraphs(request.remarks, "quiet")];
  }
  if (table.fallen.includes(outcome.entry)) return heading(outcome, badge("No longer stands"));
  if (outcome.pending && caughtUp && !request) return heading(outcome);
  const offerReveal = html("button", { type: "button", class: "small", "data-reveals": outcome.entry }, "Reveal it");
  return [
    heading(outcome, outcome.pending && badge("Waiting"), outcome.private && badge("Private")),
    outcome.pending && paragraph("Nothing changes until a Storyteller approves it."),
    inWords(outcome, outcome.revealable && offerReveal),
    movedList(outcome),
  ];
}

// A tap that was saved: as it is spoken, and as it is shown.
export function announcement({ outcome, outcomes = outcome && [outcome], text, entry }, label, table) {
  if (entry) return [`On the record as #${entry}: ${label}.`];
  if (!outcomes && text === undefined) return [`On the record: ${label}.`];
  if (!outcomes) return ["The answer is at the foot of the page.", html("pre", {}, text)];
  const spoken = outcomes.flatMap((one) => [`#${one.entry} ${one.headline}`, ...one.details]).join(". ");
  const newest = table.head <= outcomes.at(-1).entry;
  return [spoken, [outcomes.map((one) => recorded(one, table)), newest && changes(touching(outcomes))]];
}
