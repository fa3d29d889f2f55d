// Renders health tracks and pools of points. A track is a string with one mark for each box, such as "*X/....". Each
// mark has its own shape, as on a paper sheet.

import { html, svg } from "../core/dom.js";

const PATH_BY_MARK = {
  "/": "M5 15 15 5",
  X: "M5 15 15 5M5 5l10 10",
  "*": "M5.5 14.5l9-9M5.5 5.5l9 9M10 3.5v13M3.5 10h13",
  ".": "",
};
export const SEVERITY_BY_MARK = { "/": "bashing", X: "lethal", "*": "aggravated" };
export const SEVERITIES = Object.values(SEVERITY_BY_MARK);
const MOST_PIPS = 20;

export const isWounded = ({ track }) => /[^.]/.test(track ?? "");

export const countMarks = (track, mark) => track.split(mark).length - 1;

const nameOf = (mark) => SEVERITY_BY_MARK[mark] ?? "unmarked";

function healthBox(mark) {
  const attributes = { class: `box ${nameOf(mark)}`, viewBox: "0 0 20 20", "aria-hidden": "true" };
  return svg("svg", attributes, svg("path", { d: PATH_BY_MARK[mark] }));
}

// Renders a track as a row of boxes, with the count of each kind of mark for screen readers.
export function healthTrack(track) {
  const present = [..."*X/."].filter((mark) => track.includes(mark));
  const spoken = present.map((mark) => `${countMarks(track, mark)} ${nameOf(mark)}`).join(", ");
  return html("span", { class: "track", role: "img", "aria-label": spoken }, [...track].map(healthBox));
}

export const marksLegend = () => [..."/X*"].map((mark) => html("span", {}, healthBox(mark), nameOf(mark)));

// Renders `points` out of `most` as a row of pips, or for a large pool as a bar.
export function pointsPool(label, points, most) {
  const pip = (_, index) => html("i", { class: index < points ? "full" : null });
  const drawn = most > MOST_PIPS ? html("progress", { value: points, max: most }) : Array.from({ length: most }, pip);
  return html(
    "span",
    { class: `pool ${label.toLowerCase()}` },
    html("span", { class: "label" }, label),
    html("span", { class: "pips", "aria-hidden": "true" }, drawn),
    html("span", { class: "figure" }, `${points}/${most}`),
  );
}
