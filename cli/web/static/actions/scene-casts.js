// Where a character is played: tonight, or in a scene that is open in the past, whose cast is read while it is on view.

import { get, SHORT_TIMEOUT_MILLISECONDS } from "../core/api.js";
import { impersonating, isOffered, reference, state } from "../core/state.js";

// By the scene's id. Each of these characters has their own `offers`, and that scene as `past`.
const pastCasts = new Map();

export async function fetchPastCast({ id }) {
  const answer = await get("scene", { id }, SHORT_TIMEOUT_MILLISECONDS);
  const placed = (one) => ({ ...one, past: id, offers: answer.offers[one.id] ?? [] });
  if (answer.ok) pastCasts.set(id, answer.characters.map(placed));
  return answer;
}

// The main scene has the title "". Undefined for one in the past that has not been read yet.
export const castOf = ({ id, title, past }) =>
  past ? pastCasts.get(id) : state.table.characters.filter((one) => (one.scene ?? "") === title);

// The scene that a request was made in, while that is open in the past.
export const pastSceneOf = (request) =>
  state.table.scenes.find(({ title, date, past }) => past && title === request.scene && date === request.date);

// For the form of a request that is approved `now`, or in a scene that is open in the past: those who are there.
export async function castSettingsFor(request, now) {
  const scene = pastSceneOf(request);
  if (now || !scene) return now && { cast: state.table.characters };
  return (await fetchPastCast(scene)).ok && { cast: castOf(scene) };
}

export const sceneMates = ({ past, scene }) => castOf({ id: past, past, title: scene ?? "" });

// The names in the order of the fight that the character is in, first to last.
export function initiativeOrderOf({ past, scene }) {
  const side = state.table.scenes.find((one) => (past ? one.id === past : !one.past && one.title === scene));
  return (side ?? state.table).order;
}

export const canDo = (character, command) =>
  character.past
    ? !impersonating && command in state.forms && character.offers.includes(command)
    : isOffered(command, character.id);

// A scene goes by its id, since by the time that a tap arrives its title can be another's.
export const sceneOption = (scene) => (scene?.id ? { in: reference(scene) } : {});

// Titles that a player may not read are all alike, and then say nothing of which is meant.
function tonightsScene({ scene }) {
  const [found, another] = state.table.scenes.filter(({ title, past }) => !past && title === scene);
  return another ? undefined : found;
}

// The side scenes that one of tonight's characters is in. Only for a player's own are those in the past known.
export function sideScenesOf(character) {
  const { scenes, own_in_the_past: casts } = state.table;
  return [tonightsScene(character) ?? [], scenes.filter(({ id }) => casts?.[id]?.includes(character.id))].flat();
}

export const sceneOptionFor = (character) => sceneOption(character.past ? { id: character.past } : tonightsScene(character));

// The values that say whom a command is about, and where. Where `in` is the action's own field, it is a destination.
export function actorValues(command, character) {
  const { fields } = state.forms[command];
  const moves = !character.past && fields.some(({ name }) => name === "in");
  return { [fields[0].name]: reference(character), ...(!moves && sceneOptionFor(character)) };
}

// For a form: those to choose a second character from, where they are not tonight's.
export const pastSceneMates = (character) => (character.past ? sceneMates(character) : undefined);
