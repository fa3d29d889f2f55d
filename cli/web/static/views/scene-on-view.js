// Which scene the Fight view shows. It follows a player's characters, and a thread to its next night.
// When it moves by another's doing it says so, and until that is acknowledged no button that plays takes a tap.

import { sideScenesOf } from "../actions/scene-casts.js";
import { get, SHORT_TIMEOUT_MILLISECONDS } from "../core/api.js";
import { button, byId, html, render } from "../core/dom.js";
import { isOwn, state } from "../core/state.js";
import { recall, remember } from "../core/storage.js";
import { showHint } from "../core/tap-guard.js";
import { onOutboxChange, ownEntries } from "../outbox/outbox.js";

const RECORDING_BUTTONS = "main article :is(footer, .pressing) button, #fight-bar button";
// `chosen` is the scene on view. `places` has each side scene that an own character was last known to be in.
// `move` is what has not been acknowledged, as of the entry `head`, and `words` tell of it. A reload comes back to all this.
let following = null;

const saveFollowing = (change) => remember("following", Object.assign(following, change));

export const allScenes = ({ turn, order, scenes: sides } = state.table) => [{ id: "", title: "", turn, order }, ...sides];

export const sceneOnView = () => allScenes().find(({ id }) => id === following?.chosen.id) ?? allScenes()[0];

export function chooseScene({ id, title }) {
  saveFollowing({ chosen: { id, title }, move: null });
  drawMoveStrip();
}

const ownPlaces = () =>
  state.table.characters
    .filter(isOwn)
    .flatMap((one) => sideScenesOf(one).map(({ id, title, past }) => ({ who: one.id, id, title, past })));

const without = (places, others) =>
  places.filter((one) => !others.some(({ who, id, past }) => who === one.who && id === one.id && past === one.past));

async function fetchMoveText() {
  const { move } = following;
  const { ok, refused, words } = await get("move", { move: JSON.stringify(move) }, SHORT_TIMEOUT_MILLISECONDS);
  if (ok && move === following.move) saveFollowing({ words });
  drawMoveStrip();
  return ok || refused;
}

export function followScenes() {
  const { characters, head } = state.table;
  const places = ownPlaces();
  following ??= recall("following") ?? { chosen: places.at(-1) ?? allScenes()[0], places };
  const entered = without(places, following.places);
  const left = without(following.places, places);
  const findOpen = ({ id }) => allScenes().find((one) => one.id === id);
  const sceneOfCharacter = (who) => findOpen([...places, ...entered].findLast((one) => one.who === who) ?? { id: "" });
  const moved = characters.filter((one) => isOwn(one) && [...entered, ...left].some(({ who }) => who === one.id));
  const { chosen } = following;
  const follower = entered.at(-1) ?? left.find(({ id }) => id === chosen.id);
  const next = follower ? sceneOfCharacter(follower.who) : (findOpen(chosen) ?? allScenes().find(({ title }) => title === chosen.title) ?? allScenes()[0]);
  const ended = [chosen, ...left].filter((one) => !findOpen(one) && !allScenes().some(({ title }) => title === one.title));
  if (moved.length || (next.id !== chosen.id && document.body.dataset.view === "fight")) {
    const move = {
      ended: ended.map(({ title }) => title),
      moved: moved.map(({ id }) => [id, sceneOfCharacter(id).id]),
      shown: next.id,
    };
    saveFollowing({ move, words: null, head });
  }
  saveFollowing({ chosen: { id: next.id, title: next.title }, places });
  drawMoveStrip();
  return !hasUnseenMove() || following.words !== null || fetchMoveText();
}

// Whoever moved the scene themselves needs no telling.
const hasUnseenMove = () => Boolean(following?.move) && !ownEntries().includes(following.head);

function drawMoveStrip() {
  const acknowledge = () => chooseScene(following.chosen);
  document.body.classList.toggle("moved", hasUnseenMove());
  render(
    byId("moved"),
    hasUnseenMove() && [
      html("span", {}, following.words ?? "The scene has changed."),
      sceneOnView().past && html("a", { class: "button", href: "#fight", onclick: acknowledge }, "Go there"),
      button("OK", acknowledge),
    ],
  );
}

function blockTapsAfterMove(event) {
  if (!hasUnseenMove() || !event.target.closest(RECORDING_BUTTONS)) return;
  event.stopPropagation();
  showHint("The scene has changed, so that tap did nothing. Tap OK first.");
}

export function startFollowingScenes() {
  addEventListener("click", blockTapsAfterMove, { capture: true });
  onOutboxChange(drawMoveStrip);
}
