// The Replay view: a slider over the beats of a game session, a scene or the whole chronicle, with the characters as
// they were at the chosen beat. A beat is one entry, or in a long replay several.

import { get, oneAtATime } from "../core/api.js";
import { badge, button, byId, html, option, paragraph, render } from "../core/dom.js";
import { formatDate, joinWithDots, plural } from "../core/format.js";
import { recall, remember } from "../core/storage.js";
import { bloodButton, trackButton } from "../parts/character-history.js";
import { entryContent } from "../parts/entry.js";
import { openEntry } from "./entry-actions.js";
import { sessionOptions } from "./journal.js";
import { beatAt, moveCursor, plot } from "./plot.js";
import { openRecap } from "./recap.js";

const BEAT_MILLISECONDS = 1200;
const choice = byId("replay-choice");
const slider = byId("slider");
let beats = [];
let cast = [];
let playTimer = null;
let stale = true;
// What is being replayed, which survives a reload: the `session`, `as_seen`, a `scene` in the past if any, the
// `watched` beat, and the beat that was `left` on entering that scene.
const position = {};
// The query whose replay is drawn.
let loaded = null;

const isViewOpen = () => document.body.dataset.view === "replay";

// Returns a list for each character, with that character at every beat, or null while out of play. The server's frames
// hold only what changed.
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

// Returns the record for one character's row, from their list of `views`.
function castMember(views) {
  const { name, npc } = views.findLast(Boolean);
  // A player's character keeps a row throughout. Any other character has a row only while in play.
  return { name, views, keepsRow: npc === false && Boolean(views.at(-1)) };
}

// Returns a cast member's row. It is built when first needed, since a long chronicle has had many extras.
function rowOf(one) {
  if (one.row) return one.row;
  one.drawn = plot(one.name, one.views);
  one.drawn.onclick = (event) => seek(beatAt(one.drawn, event.clientX));
  one.figures = html("div");
  one.figures.addEventListener("click", (event) => explainIfHeld(one, event), { capture: true });
  return (one.row = html("li", { "aria-label": one.name }, one.figures, one.drawn));
}

const momentOf = (beat) => ({ at: `#${beat.upto}`, as_seen: loaded.as_seen === "true" });

// Renders a character's name, health and blood at `beat`. `view` is null while the character is out of play.
function figuresOf(name, view, beat) {
  if (!view) return [html("h3", { class: "quiet" }, name), html("p", { class: "empty" }, "Not shown")];
  const moment = momentOf(beat);
  const blood = view.max_blood > 0 && bloodButton(view, moment, `blood ${view.blood}/${view.max_blood}`);
  return [
    html("h3", {}, view.name, view.staked && badge("Staked")),
    view.track && html("p", { class: "health" }, trackButton(view, moment)),
    html("p", {}, view.health, view.health && blood && " · ", blood),
  ];
}

// Handles a click on a character's health or blood at a held beat, by opening the entry that last changed it. The usual
// dialogs cannot explain a held entry, which is not in the story.
function explainIfHeld(one, event) {
  const pressed = event.target.closest("button");
  if (!pressed || beats[slider.valueAsNumber].status !== "held") return;
  const box = event.target.closest(".box");
  const nth = box && [...box.parentNode.children].indexOf(box);
  const part = (view) => (box ? view?.track[nth] : pressed.closest(".health") ? view?.track : view?.blood);
  const views = one.views.slice(0, slider.valueAsNumber + 1);
  const cause = views.findLastIndex((view, beat) => beat > 0 && part(view) !== part(views[beat - 1]));
  if (cause < 0) return;
  event.stopPropagation();
  openEntry(beats[cause].entry);
}

// Moves the slider to the index `frame`, and draws that beat and the cast. `remark` is a note to show under the beat.
function showBeat(frame, remark) {
  slider.value = frame;
  const index = slider.valueAsNumber;
  const beat = beats[index];
  render(byId("position"), beat && joinWithDots(`${index + 1} of ${beats.length}`, formatDate(beat.date)));
  const several = beat?.stands_for > 1 && `This frame stands for ${plural(beat.stands_for, "entry", "entries")}.`;
  render(
    byId("beat"),
    beat && html("div", { class: "entry" }, entryContent(beat)),
    paragraph(several || remark, "remark"),
  );
  slider.setAttribute("aria-valuetext", beat ? `#${beat.entry} ${beat.headline}` : "Nothing to replay");
  const there = cast.filter((one) => one.keepsRow || one.views[index]);
  const rows = there.map(rowOf);
  const drawn = byId("plots").children;
  // The rows are replaced only if they differ, so that a row keeps the focus.
  if (rows.length !== drawn.length || rows.some((row, at) => row !== drawn[at])) byId("plots").replaceChildren(...rows);
  for (const one of there) {
    render(one.figures, figuresOf(one.name, one.views[index], beat));
    moveCursor(one.drawn, index);
  }
}

// Shows the beat at the index `frame`, and saves it as the watched beat. Only the user's own moves save it, so that
// switching between as seen and as corrected, and back, returns to the same beat.
function seek(frame) {
  showBeat(frame);
  const beat = beats[slider.valueAsNumber];
  if (beat) {
    savePosition({ watched: { entry: beat.entry, spot: beat.spot, command: beat.command, as_seen: loaded.as_seen } });
  }
}

const savePosition = (change) => remember("replay", Object.assign(position, change));

// Shows the watched beat in a newly loaded replay, or else its counterpart, or else the nearest earlier beat. As
// corrected, a replacement is at the `spot` of the entry that it replaced. As seen, that entry is still there.
function showWatched() {
  const { watched } = position;
  if (!watched) return seek(0);
  const asSeen = loaded.as_seen === "true";
  const switched = watched.as_seen !== loaded.as_seen;
  const spotOf = (beat) => (asSeen ? beat.entry : beat.spot);
  const itself = beats.findIndex((beat) => beat.entry === watched.entry && beat.command === watched.command);
  const counterpart = beats.findIndex((beat) => spotOf(beat) === watched.spot && beat.command !== "several");
  const found = (asSeen && switched ? [counterpart, itself] : [itself, counterpart]).find((index) => index >= 0);
  const nearest = found ?? beats.findLastIndex((beat) => spotOf(beat) < watched.spot);
  const missing = found === undefined && switched && !beats.some((beat) => beat.stands_for > 1);
  showBeat(nearest, missing && `#${watched.entry} is not in the story as ${asSeen ? "seen" : "corrected"}.`);
}

// Replays the scene in the past with the id `scene`, or with null, goes back to the game session.
function goToScene(scene) {
  // `left` keeps the game session's watched beat, to return to.
  savePosition({ scene, watched: scene ? null : position.left, left: position.watched });
  load();
}

// Draws a button for each scene that was played in the past, or inside such a scene, the button that leads back.
function showScenes({ scene, scenes = [] }) {
  const way = ({ id, title, date }) => button(joinWithDots(title, formatDate(date)), () => goToScene(id));
  const inside = [button("Back to the game session", () => goToScene(null)), html("b", {}, scene)];
  const around = scenes.length > 0 && [html("span", { class: "quiet" }, "Played in the past:"), scenes.map(way)];
  render(byId("replay-scenes"), position.scene ? inside : around);
  // A scene is replayed only as it now stands.
  for (const radio of choice.elements.as_seen) radio.parentNode.hidden = Boolean(position.scene);
}

// Draws `story`, the server's response to `query`, at the watched beat.
function draw(story, query) {
  loaded = query;
  beats = story.frames.map(({ beat, stands_for, spot, upto }) => ({ ...beat, stands_for, spot, upto }));
  const shortened = beats.some((beat) => beat.stands_for > 1) && "Some frames stand for several entries.";
  render(byId("replay-note"), story.message ?? (story.next_part ? "Reading on: there is more to come…" : shortened));
  showScenes(story);
  cast = timelines(story).map(castMember);
  slider.max = Math.max(0, beats.length - 1);
  showWatched();
}

const wantedQuery = ({ session, scene, as_seen } = position) =>
  scene ? { scene, as_seen: "false" } : { session, as_seen };

const isWanted = (query) => JSON.stringify(query) === JSON.stringify(wantedQuery());

// Fetches the wanted replay, and draws it. The whole chronicle comes in parts, and each is drawn as it arrives, unless
// the same replay is on view already. That one then stays until all parts have arrived.
const load = oneAtATime(async () => {
  const query = wantedQuery();
  const onView = isWanted(loaded) && beats.length > 0;
  if (!onView) render(byId("replay-note"), "Reading the chronicle…");
  let story = null;
  stale = false;
  do {
    const part = await get("replay", { part: query.session === "" ? (story?.next_part ?? 0) : null, ...query });
    stale ||= !part.ok;
    if (!isWanted(query)) return;
    if (!part.ok) return draw({ opening: [], frames: [], message: part.message }, query);
    story = story ? { ...story, frames: [...story.frames, ...part.frames], next_part: part.next_part } : part;
    if (!onView || !story.next_part) draw(story, query);
  } while (story.next_part && isViewOpen());
  stale ||= Boolean(story.next_part);
});

function onChoiceChange({ target }) {
  savePosition({ [target.name]: target.value, ...(target.name === "session" && { scene: null, watched: null }) });
  load();
}

const atTheEnd = () => slider.valueAsNumber >= beats.length - 1;

function pause() {
  clearInterval(playTimer);
  playTimer = null;
  render(byId("play"), "Play");
}

function play() {
  if (atTheEnd()) seek(0);
  render(byId("play"), "Pause");
  playTimer = setInterval(() => {
    seek(slider.valueAsNumber + 1);
    if (atTheEnd()) pause();
  }, BEAT_MILLISECONDS);
}

export function startReplay() {
  choice.onchange = onChoiceChange;
  byId("replay-note").before(button("Recap", () => openRecap(position)));
  slider.oninput = () => seek(slider.valueAsNumber);
  byId("back").onclick = () => seek(slider.valueAsNumber - 1);
  byId("forward").onclick = () => seek(slider.valueAsNumber + 1);
  byId("play").onclick = () => (playTimer ? pause() : play());
}

// Loads a stale replay if the view is open, and pauses playing if it is not. A replay is fetched only while on view.
export function loadReplayIfOpen() {
  if (!isViewOpen()) pause();
  else if (stale && choice.elements.session.length) load();
}

// Updates the list of game sessions, and marks the replay as stale.
export function refreshReplay(table) {
  const { session, as_seen: asSeen } = choice.elements;
  const first = !session.length;
  render(session, option("", "The whole chronicle"), sessionOptions(table.session));
  if (first) {
    savePosition(recall("replay") ?? { session: `${table.session || ""}`, as_seen: "false" });
    [session.value, asSeen.value] = [position.session, position.as_seen];
  }
  stale = true;
  loadReplayIfOpen();
}
