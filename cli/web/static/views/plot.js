// The SVG chart of one character's health, blood and torpor across a replay. Each beat is one unit wide.

import { svg } from "../core/dom.js";
import { countMarks } from "../parts/tracks.js";

const HEIGHT = 100;
const MARGIN = 6;

// Returns the runs of equal values, each as [first index, index past the last, value]. Runs of null are left out.
function runs(values) {
  const found = [];
  values.forEach((value, beat) => {
    if (found.length && found.at(-1)[2] === value) found.at(-1)[1] = beat + 1;
    else found.push([beat, beat + 1, value]);
  });
  return found.filter(([, , value]) => value !== null);
}

// Returns the y coordinate for a `share` from 0 to 1. `lowered` moves the top of the scale down.
const yFor = (share, lowered = 0) => (MARGIN + lowered + (1 - share) * (HEIGHT - 2 * MARGIN - lowered)).toFixed(1);

// Returns the SVG path of the area under `shares`, which has a share or null for each beat.
const areaPath = (shares) =>
  runs(shares)
    .map(([from, to, share]) => `M${from} ${HEIGHT}V${yFor(share)}H${to}V${HEIGHT}z`)
    .join("");

// Returns the SVG path of the stepped line through `shares`, with a gap wherever a share is null.
function stepPath(shares, lowered) {
  const segment = ([from, to, share], index, all) =>
    `${all[index - 1]?.[1] === from ? "L" : "M"}${from} ${yFor(share, lowered)}H${to}`;
  return runs(shares).map(segment).join("");
}

// Builds the chart for the character called `name`. `views` has the character at each beat, or null while out of play.
export function plot(name, views) {
  const health = views.map((view) => (view?.track ? countMarks(view.track, ".") / view.track.length : null));
  const blood = views.map((view) => (view?.max_blood ? view.blood / view.max_blood : null));
  const asleep = runs(views.map((view) => (view?.state === "torpor" ? true : null)));
  return svg(
    "svg",
    {
      class: "plot",
      viewBox: `0 0 ${views.length} ${HEIGHT}`,
      preserveAspectRatio: "none",
      role: "img",
      "aria-label": `Health and blood of ${name} over time`,
    },
    asleep.map(([from, to]) => svg("rect", { class: "torpor", x: from, width: to - from, height: HEIGHT })),
    svg("path", { class: "ground", d: areaPath(health) }),
    svg("path", { class: "health", d: stepPath(health, 0) }),
    // Blood is drawn a little lower, or the two lines would hide each other whenever both are full.
    svg("path", { class: "blood", d: stepPath(blood, MARGIN) }),
    svg("path", { class: "cursor" }),
  );
}

export function moveCursor(drawn, beat) {
  drawn.querySelector(".cursor").setAttribute("d", `M${beat + 0.5} 0V${HEIGHT}`);
}

// Returns the index of the beat at the screen position `clientX` in the chart `drawn`.
export function beatAt(drawn, clientX) {
  const { left, width } = drawn.getBoundingClientRect();
  return Math.floor(((clientX - left) / width) * drawn.viewBox.baseVal.width);
}
