// Chooses the scene that the Fight view shows. The view follows a player's characters from scene to scene, and follows
// a scene that goes on under the same title.
// When someone else's entry moves the view or the player's characters, a strip says so. Until the user acknowledges
// that, the buttons that record are blocked, since a tap may have been meant for the old scene.

import { sideScenesOf } from "../actions/scene-casts.js";
import { get, SHORT_TIMEOUT_MILLISECONDS } from "../core/api.js";
import { button, byId, html, render } from "../core/dom.js";
import { isOwn, state } from "../core/state.js";
import { recall, remember } from "../core/storage.js";
import { showHint } from "../core/tap-guard.js";
import { onOutboxChange, ownEntries } from "../outbox/outbox.js";

const RECORDING_BUTTONS = "main article :is(footer, .pressing) button, #fight-bar button";
// What this tab knows of the scenes, which survives a reload:
//   chosen: the scene on view
//   places: each side scene that one of the player's characters was last known to be in
//   move, head, words: the move that is not acknowledged yet, the newest entry at the time, and the text for it
let following = null;

const saveFollowing = (change) => remember("following", Object.assign(following, change));

// Returns the main scene, whose id and title are "", and then the side scenes.
export const allScenes = ({ turn, order, scenes: sides } = state.table) => [
  { id: "", title: "", turn, order },
  ...sides,
];

export const sceneOnView = () => allScenes().find(({ id }) => id === following?.chosen.id) ?? allScenes()[0];

// Puts a scene on view, and acknowledges any move.
export function chooseScene({ id, title }) {
  saveFollowing({ chosen: { id, title }, move: null });
  drawMoveStrip();
}

// Returns a place for each side scene of each of the player's characters. `who` is the character's id.
const ownPlaces = () =>
  state.table.characters
    .filter(isOwn)
    .flatMap((one) => sideScenesOf(one).map(({ id, title, past }) => ({ who: one.id, id, title, past })));

// Returns the `places` that are not among `others`.
const without = (places, others) =>
  places.filter((one) => !others.some(({ who, id, past }) => who === one.who && id === one.id && past === one.past));

// Fetches the words for the unacknowledged move, and shows them. Resolves to false if the server did not answer.
async function fetchMoveText() {
  const { move } = following;
  const { ok, refused, words } = await get("move", { move: JSON.stringify(move) }, SHORT_TIMEOUT_MILLISECONDS);
  if (ok && move === following.move) saveFollowing({ words });
  drawMoveStrip();
  return ok || refused;
}

// Updates the scene on view after a refresh, and notes a move for the user to acknowledge. Returns false, or a promise
// of false, if the words for the move could not be fetched.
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
  // The view goes with a character who entered a side scene, or who left the scene on view. Otherwise it stays with the
  // scene on view, or with the scene that has taken its title, or falls back to the main scene.
  const follower = entered.at(-1) ?? left.find(({ id }) => id === chosen.id);
  const next = follower
    ? sceneOfCharacter(follower.who)
    : (findOpen(chosen) ?? allScenes().find(({ title }) => title === chosen.title) ?? allScenes()[0]);
  const ended = [chosen, ...left].filter(
    (one) => !findOpen(one) && !allScenes().some(({ title }) => title === one.title),
  );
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

// Returns whether a move waits to be acknowledged. A move by the user's own entry does not.
const hasUnseenMove = () => Boolean(following?.move) && !ownEntries().includes(following.head);

// Draws the strip that announces an unacknowledged move, with its OK button.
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
