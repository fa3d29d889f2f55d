// Renders an entry, for the journal, the replay, the inbox and the entry's own dialog.

import { badge, html } from "../core/dom.js";
import { capitalized } from "../core/format.js";

export const entryLink = (number) => html("a", { href: `#entry-${number}`, class: "entry-link" }, `#${number}`);

// Splits `text` into strings and links, with a link for each entry number such as #12.
export const linkEntryNumbers = (text) =>
  text.split(/#(\d{1,9})\b/).map((part, index) => (index % 2 ? entryLink(part) : part));

// Renders each line that is not empty as a paragraph with the CSS class `kind`, and links its entry numbers.
export const paragraphs = (lines, kind) =>
  lines.filter(Boolean).map((line) => html("p", { class: kind }, linkEntryNumbers(line)));

const CLASS_BY_KIND = { headline: "quiet", roll: "dice-line", about: "remark", remark: "remark" };

// Renders an entry's sentences, each styled by its kind. Unless the entry `stands`, all but remarks are struck out.
export const sentenceParagraphs = (found, stands = true) =>
  found.map(({ kind, text }) =>
    html(
      "p",
      { class: CLASS_BY_KIND[kind] },
      stands || CLASS_BY_KIND[kind] === "remark" ? linkEntryNumbers(text) : html("s", {}, linkEntryNumbers(text)),
    ),
  );

const isRemark = ({ kind }) => CLASS_BY_KIND[kind] === "remark";

// Returns the words for what a player's request asked for.
export const askedFor = (request) => request.asked_for || request.headline;

export const isOpenDispute = (entry) => entry.command === "dispute" && entry.status === "stands" && !entry.settlement;

// Renders the badge that says how a request or a dispute was settled, if it was.
export const settledBadge = ({ settlement, settled }) =>
  settlement && html("span", { class: `badge ${settlement}` }, capitalized(settled));

// Renders the badges for an entry's status and privacy.
function badges(entry) {
  return [
    !["stands", entry.settlement].includes(entry.status) && capitalized(entry.status),
    entry.disputed && "Disputed",
    entry.pending && "Waiting",
    entry.private ? (entry.for_the_cast ? "Private scene" : "Private") : entry.withheld && "Private text",
    entry.partly && "Partly private",
  ]
    .filter(Boolean)
    .map(badge);
}

// Renders `entry` as a quotation that starts with `label`, without its remarks.
export const entryQuote = (entry, label) =>
  html(
    "blockquote",
    {},
    html("p", {}, `${label} `, entryLink(entry.entry), " ", linkEntryNumbers(entry.sentences[0].text)),
    sentenceParagraphs(entry.sentences.slice(1).filter((one) => !isRemark(one))),
    paragraphs([entry.reason && `Reason: ${entry.reason}`], "quiet"),
    // Without its author, the quotation would seem to be by the author of the entry around it.
    html("small", {}, `Recorded by ${entry.author || "someone else"}`),
  );

// Renders an entry's number, headline, badges, sentences, note and reason, and the entry that it disputes or that
// settled it.
export function entryContent(entry) {
  const stands = ["stands", "held"].includes(entry.status);
  const [lead, ...rest] = entry.sentences;
  const own = entry.approved ? [{ text: `Asked for: ${askedFor(entry)}` }] : rest.filter((one) => !isRemark(one));
  // A dispute quotes its ruling in full, so the remark about that ruling is left out.
  const remarks = rest.filter((one) => isRemark(one) && !(entry.ruling && one.kind === "about"));
  return [
    html("span", { class: "number" }, entryLink(entry.entry)),
    html(
      "div",
      { class: "told" },
      html(
        "p",
        { class: "headline" },
        html(stands ? "span" : "s", {}, linkEntryNumbers(lead.text)),
        settledBadge(entry),
        badges(entry),
      ),
      sentenceParagraphs(own, stands),
      paragraphs([entry.note && `Note: ${entry.note}`, entry.reason && `Reason: ${entry.reason}`], "aside"),
      sentenceParagraphs(remarks),
      entry.ruling && entryQuote(entry.ruling, "The ruling:"),
      entry.settling && !remarks.length && entryQuote(entry.settling, "Settled in"),
    ),
  ];
}

// Renders `entry` as a list item, with its author and the buttons `actions` at the foot.
export function entryRow(entry, actions) {
  const approver = entry.author || "a Storyteller";
  const signed = entry.requested_by ? `${entry.requested_by}, approved by ${approver}` : entry.author;
  return html(
    "li",
    { class: `entry ${entry.status}${entry.private ? " private" : ""}`, "data-key": entry.entry },
    entryContent(entry),
    html("footer", {}, html("span", { title: entry.recorded_at }, signed), actions),
  );
}
