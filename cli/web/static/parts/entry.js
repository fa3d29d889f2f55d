// One entry, as the journal and the replay tell it.

import { badge, html } from "../core/dom.js";
import { capitalized } from "../core/words.js";

export const entryLink = (number) => html("a", { href: `#entry-${number}`, class: "entry-link" }, `#${number}`);

// The text, with each entry number as a link.
export const linked = (text) => text.split(/#(\d{1,9})\b/).map((part, index) => (index % 2 ? entryLink(part) : part));

export const paragraphs = (lines, kind) =>
  lines.filter(Boolean).map((line) => html("p", { class: kind }, linked(line)));

export const askedFor = ({ headline, details }) => [headline.replace(/^Request: /, ""), ...details].join(", ");

export const isOpenDispute = (entry) => entry.command === "dispute" && entry.status === "stands" && !entry.settlement;

// A player who lost a dispute would read "upheld" as a win.
const SETTLED = { upheld: "The ruling stands", overturned: "The ruling is overturned" };

export const settledBadge = ({ settlement, approved }) => {
  const words = settlement === "approved" && approved ? "Approved as changed" : SETTLED[settlement];
  return settlement && html("span", { class: `badge ${settlement}` }, words ?? capitalized(settlement));
};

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

export const quoted = (entry, label) =>
  html(
    "blockquote",
    {},
    html("p", {}, `${label} `, entryLink(entry.entry), " ", linked(entry.headline)),
    paragraphs([...entry.details, entry.reason && `Reason: ${entry.reason}`], "quiet"),
    // Or it would stand under the name of whoever quotes it.
    html("small", {}, `Recorded by ${entry.author || "someone else"}`),
  );

export function told(entry) {
  const stands = ["stands", "held"].includes(entry.status);
  // The ruling is quoted in full instead.
  const remarks = entry.remarks.filter((remark) => !(entry.ruling && remark.startsWith("About #")));
  return [
    html("span", { class: "number" }, entryLink(entry.entry)),
    html(
      "div",
      { class: "told" },
      html("p", { class: "headline" }, html(stands ? "span" : "s", {}, linked(entry.headline)), settledBadge(entry), badges(entry)),
      (entry.approved ? [`Asked for: ${askedFor(entry)}`] : entry.details).map((line) => html("p", { class: "quiet" }, html(stands ? "span" : "s", {}, linked(line)))),
      paragraphs([entry.note && `Note: ${entry.note}`, entry.reason && `Reason: ${entry.reason}`], "aside"),
      paragraphs(remarks, "remark"),
      entry.ruling && quoted(entry.ruling, "The ruling:"),
      entry.settling && !remarks.length && quoted(entry.settling, "Settled in"),
    ),
  ];
}

export function entryRow(entry, actions) {
  const approver = entry.author || "a Storyteller";
  const signed = entry.requested_by ? `${entry.requested_by}, approved by ${approver}` : entry.author;
  return html(
    "li",
    { class: `entry ${entry.status}${entry.private ? " private" : ""}`, "data-key": entry.entry },
    told(entry),
    html("footer", {}, html("span", { title: entry.recorded_at }, signed), actions),
  );
}
