// The replay: a slider over the beats, and everyone as they were at the chosen one.

import { get, oneAtATime } from "../core/api.js";
import { badge, byId, html, option, paragraph, render } from "../core/dom.js";
import { told } from "../parts/entry.js";
import { sessionOptions } from "./journal.js";
import { beatAt, moveCursor, plot } from "./plot.js";
import { recall, remember } from "../core/state.js";
import { boxes } from "../parts/tracks.js";
import { count, dotted, night } from "../core/words.js";

const BEAT_MILLISECONDS = 1200;
const choice = byId("replay-choice");
const slider = byId("slider");
let beats = [];
let cast = [];
let player = null;
let stale = true;
// The stretch and the entry on view. A reload comes back to them.
let place = {};

const isOpen = () => document.body.dataset.view === "replay";

// Frames hold only what changed. This gives each character's view at every beat, null while out of play.
function timelines({ opening, frames }) {
  const present = new Map(opening.map((view) => [view.id, view]));
  const found = new Map();
  frames.forEach(({ characters, left }, beat) => {
    for (const view of characters) present.set(view.id, view);
    for (const id of left) present.delete(id);
    for (const [id, view] of present) {
      if (!found.has(id)) found.set(id, Array(frames.length).fill(null));
      found.get(id)[beat] = view;
    }
  });
  return [...found.values()];
}

function member(views) {
  const { name, npc } = views.findLast(Boolean);
  // A player's character keeps a row throughout. Anyone else has one only while they are there.
  return { name, views, keepsRow: npc === false && Boolean(views.at(-1)) };
}

// Made when first needed, since a long chronicle has had many extras.
function rowOf(one) {
  if (one.row) return one.row;
  one.drawn = plot(one.name, one.views);
  one.drawn.onclick = (event) => seek(beatAt(one.drawn, event.clientX));
  one.figures = html("div");
  return (one.row = html("li", { "aria-label": one.name }, one.figures, one.drawn));
}

function figuresOf(name, view) {
  if (!view) return [html("h3", { class: "quiet" }, name), html("p", { class: "empty" }, "Not in play")];
  return [
    html("h3", {}, view.name, view.staked && badge("Staked")),
    view.track && html("p", { class: "health" }, boxes(view.track)),
    html("p", {}, dotted(view.health, view.max_blood && `blood ${view.blood}/${view.max_blood}`)),
  ];
}

function seek(wanted) {
  slider.value = wanted;
  const index = slider.valueAsNumber;
  const beat = beats[index];
  render(byId("position"), beat && dotted(`${index + 1} of ${beats.length}`, night(beat.date)));
  const several = beat?.stands_for > 1 && `This frame stands for ${count(beat.stands_for, "entry", "entries")}.`;
  render(byId("beat"), beat && html("div", { class: "entry" }, told(beat)), paragraph(several, "remark"));
  slider.setAttribute("aria-valuetext", beat ? `#${beat.entry} ${beat.headline}` : "Nothing to replay");
  if (beat) remember("replay", Object.assign(place, { entry: beat.entry }));
  const there = cast.filter((one) => one.keepsRow || one.views[index]);
  byId("plots").replaceChildren(...there.map(rowOf));
  for (const one of there) {
    if (one.shown !== one.views[index]) render(one.figures, figuresOf(one.name, one.views[index]));
    one.shown = one.views[index];
    moveCursor(one.drawn, index);
  }
}

// The same entry if it is still in the story, or else the nearest before it.
function placeOf(entry) {
  const same = beats.findIndex((beat) => beat.entry === entry);
  return same >= 0 ? same : beats.findLastIndex((beat) => beat.entry < entry);
}

const load = oneAtATime(async () => {
  const query = Object.fromEntries(new FormData(choice));
  stale = false;
  const same = beats.length > 0 && query.session === place.session && query.as_seen === place.as_seen;
  if (!same) render(byId("replay-note"), "Reading the chronicle…");
  const answer = await get("replay", query);
  stale ||= !answer.ok;
  const story = answer.ok ? answer : { opening: [], frames: [] };
  const watched = query.session === place.session ? place.entry : 0;
  place = { ...query, entry: watched };
  beats = story.frames.map(({ beat, stands_for }) => ({ ...beat, stands_for }));
  const shortened = beats.some((beat) => beat.stands_for > 1);
  render(byId("replay-note"), answer.message, shortened && "A long stretch: some frames stand for several entries.");
  cast = timelines(story).map(member);
  slider.max = Math.max(0, beats.length - 1);
  seek(placeOf(watched));
});

const atTheEnd = () => slider.valueAsNumber >= beats.length - 1;

function pause() {
  clearInterval(player);
  player = null;
  render(byId("play"), "Play");
}

function play() {
  if (atTheEnd()) seek(0);
  render(byId("play"), "Pause");
  player = setInterval(() => {
    seek(slider.valueAsNumber + 1);
    if (atTheEnd()) pause();
  }, BEAT_MILLISECONDS);
}

export function startReplay() {
  choice.onchange = load;
  slider.oninput = () => seek(slider.valueAsNumber);
  byId("back").onclick = () => seek(slider.valueAsNumber - 1);
  byId("forward").onclick = () => seek(slider.valueAsNumber + 1);
  byId("play").onclick = () => (player ? pause() : play());
}

// A replay is read only while someone is looking at it.
export function wakeReplay() {
  if (!isOpen()) pause();
  else if (stale && choice.elements.session.length) load();
}

export function refreshReplay(table) {
  const { session, as_seen: asSeen } = choice.elements;
  const first = !session.length;
  render(session, option("", "The whole chronicle"), sessionOptions(table.session));
  if (first) {
    place = recall("replay") ?? { session: `${table.session || ""}`, as_seen: "false" };
    [session.value, asSeen.value] = [place.session, place.as_seen];
  }
  stale = true;
  wakeReplay();
}
