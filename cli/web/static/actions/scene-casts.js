// Which characters are in which scene, and the values that place an action in its character's scene. A character is
// either tonight's, from `state.table`, or from the cast of a scene that is open in the past, which is fetched apart.

import { get, SHORT_TIMEOUT_MILLISECONDS } from "../core/api.js";
import { impersonating, isOffered, reference, state } from "../core/state.js";

// The fetched casts of scenes in the past, by scene id. Each character has their own `offers`, and the id as `past`.
const pastCasts = new Map();

// Fetches and caches the cast of a scene that is open in the past. Resolves to the server's response.
export async function fetchPastCast({ id }) {
  const answer = await get("scene", { id }, SHORT_TIMEOUT_MILLISECONDS);
  const placed = (one) => ({ ...one, past: id, offers: answer.offers[one.id] ?? [] });
  if (answer.ok) pastCasts.set(id, answer.characters.map(placed));
  return answer;
}

// Returns the characters in a scene, or undefined for a scene in the past whose cast is not fetched yet. The main scene
// has the title "".
export const castOf = ({ id, title, past }) =>
  past ? pastCasts.get(id) : state.table.characters.filter((one) => (one.scene ?? "") === title);

// Returns the scene in which `request` was made, if that scene is still open in the past.
export const pastSceneOf = (request) =>
  state.table.scenes.find(({ title, date, past }) => past && title === request.scene && date === request.date);

// Resolves to {cast} for the form that approves `request`: tonight's cast with `now`, or else the cast of the request's
// open scene in the past. It is falsy if neither applies, or the fetch fails.
export async function castSettingsFor(request, now) {
  const scene = pastSceneOf(request);
  if (now || !scene) return now && { cast: state.table.characters };
  return (await fetchPastCast(scene)).ok && { cast: castOf(scene) };
}

// Returns all the characters in a character's scene, that character included.
export const sceneMates = ({ past, scene }) => castOf({ id: past, past, title: scene ?? "" });

// Returns the names in the order of initiative of a character's scene, first to last.
export function initiativeOrderOf({ past, scene }) {
  const side = state.table.scenes.find((one) => (past ? one.id === past : !one.past && one.title === scene));
  return (side ?? state.table).order;
}

// Returns whether `command` is on offer for `character`, who may be in a scene in the past.
export const canDo = (character, command) =>
  character.past
    ? !impersonating && command in state.forms && character.offers.includes(command)
    : isOffered(command, character.id);

// Returns the `in` value that places an action in `scene`, or no value for the main scene. It names the scene by id,
// since the title could be another scene's by the time that the tap arrives.
export const sceneOption = (scene) => (scene?.id ? { in: reference(scene) } : {});

// Returns the side scene that a character is in tonight. It is undefined for the main scene, and also if two scenes
// have the same title, as all titles do that a player may not read.
function tonightsScene({ scene }) {
  const [found, another] = state.table.scenes.filter(({ title, past }) => !past && title === scene);
  return another ? undefined : found;
}

// Returns the side scenes that one of tonight's characters is in. Scenes in the past are known only for a player's own.
export function sideScenesOf(character) {
  const { scenes, own_in_the_past: casts } = state.table;
  return [tonightsScene(character) ?? [], scenes.filter(({ id }) => casts?.[id]?.includes(character.id))].flat();
}

// Returns the `in` value that places an action in the scene of `character`.
export const sceneOptionFor = (character) =>
  sceneOption(character.past ? { id: character.past } : tonightsScene(character));

// Returns the values that make `character` the one who acts in `command`, in their own scene. Tonight the scene is left
// out if `in` is one of the action's own fields, since it then names a destination.
export function actorValues(command, character) {
  const { fields } = state.forms[command];
  const moves = !character.past && fields.some(({ name }) => name === "in");
  return { [fields[0].name]: reference(character), ...(!moves && sceneOptionFor(character)) };
}

// Returns the cast for a form about `character` if they are in a scene in the past, or else undefined, for tonight's
// cast.
export const pastSceneMates = (character) => (character.past ? sceneMates(character) : undefined);
