// One entry, as the journal and the replay tell it.

import { badge } from "./coterie.js";
import { html } from "./dom.js";
import { capitalized } from "./words.js";

export const paragraphs = (lines, kind) => lines.filter(Boolean).map((line) => html("p", { class: kind }, line));

export function told(entry) {
  const stands = entry.status === "stands";
  return [
    html("span", { class: "number" }, `#${entry.entry}`),
    html(
      "div",
      { class: "told" },
      html(
        "p",
        { class: "headline" },
        html(stands ? "span" : "s", {}, entry.headline),
        !stands && badge(capitalized(entry.status)),
        entry.disputed && badge("Disputed"),
      ),
      entry.details.map((line) => html("p", { class: "quiet" }, stands ? line : html("s", {}, line))),
      paragraphs([entry.note && `Note: ${entry.note}`, entry.reason && `Reason: ${entry.reason}`], "aside"),
      paragraphs(entry.remarks, "remark"),
    ),
  ];
}

// Whether it is worth offering a button. The ledger has the last word.
export const inForce = (entry) => entry.command !== "init" && ["stands", "void"].includes(entry.status);
