// Where a character is played: tonight, or in a scene that is open in the past, whose cast is read while it is on view.

import { BRIEF_MILLISECONDS, get } from "../core/api.js";
import { looking, offered, reference, state } from "../core/state.js";

// By the scene's id. Each of these characters has their own `offers`, and that scene as `past`.
const pastCasts = new Map();

export async function readPastScene({ id }) {
  const answer = await get("scene", { id }, BRIEF_MILLISECONDS);
  const placed = (one) => ({ ...one, past: id, offers: answer.offers[one.id] ?? [] });
  if (answer.ok) pastCasts.set(id, answer.characters.map(placed));
  return answer;
}

// The main scene has the title "". Undefined for one in the past that has not been read yet.
export const castOf = ({ id, title, past }) =>
  past ? pastCasts.get(id) : state.table.characters.filter((one) => (one.scene ?? "") === title);

export const sceneMates = ({ past, scene }) => castOf({ id: past, past, title: scene ?? "" });

export const can = (character, command) =>
  character.past
    ? !looking && command in state.forms && character.offers.includes(command)
    : offered(command, character.id);

// Once a scene has ended, its title could be taken for a word of another's. Tonight's still go by their titles, since
// their entries are told with what was sent.
export const sceneReference = (scene) => (scene.past ? reference(scene) : scene.title);

export const inScene = (scene) => (scene.title ? { in: sceneReference(scene) } : {});

export const whereIs = ({ past }) => (past ? { in: `id:${past}` } : {});

// The values that say whom a command is about, and where.
export const subjectOf = (command, character) => ({
  [state.forms[command].fields[0].name]: reference(character),
  ...whereIs(character),
});

// For a form: those to choose a second character from, where they are not tonight's.
export const othersFor = (character) => (character.past ? sceneMates(character) : undefined);
