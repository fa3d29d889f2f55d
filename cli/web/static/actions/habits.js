// What a character last attacked and hunted with.

import { get, SHORT_TIMEOUT_MILLISECONDS } from "../core/api.js";
import { recall, remember } from "../core/storage.js";
import { inputCount } from "../core/tap-guard.js";
import { openForm } from "./form.js";
import { actorValues } from "./scene-casts.js";

// What a character has lately attacked and hunted with, as this tab last knew it.
export const habitsOf = ({ id }) => ({ weapons: [], ...recall(`habits ${id}`) });

export const rememberHabits = (character, habits) => remember(`habits ${character.id}`, { ...habitsOf(character), ...habits });

// Another device may have added to them. `show` is called only if the user has touched nothing meanwhile.
export async function refreshHabits(character, dialog, show) {
  const untouched = inputCount();
  dialog.form.dataset.habits = "asked";
  const { ok, habits } = await get("habits", { who: character.id }, SHORT_TIMEOUT_MILLISECONDS);
  if (ok && dialog.isOpen) {
    // A pool stays at hand even if its request was declined.
    rememberHabits(character, habits.hunt_pool ? habits : { weapons: habits.weapons });
    if (inputCount() === untouched) show();
  }
  dialog.form.dataset.habits = "read";
}

export function openHunt(hunter) {
  function usual() {
    const { hunt_pool: pool, hunt_difficulty: difficulty } = habitsOf(hunter);
    return pool ? { pool: `${pool}`, difficulty: `${difficulty ?? ""}` } : {};
  }
  const dialog = openForm("hunt", { title: `Hunt: ${hunter.name}`, fixed: actorValues("hunt", hunter), values: usual() });
  const { elements } = dialog.form;
  dialog.form.addEventListener("submit", () =>
    rememberHabits(hunter, { hunt_pool: elements.pool.value, hunt_difficulty: elements.difficulty.value }),
  );
  refreshHabits(hunter, dialog, () => {
    for (const [name, value] of Object.entries(usual())) elements[name].value = value;
    // This puts a phone's keyboard away.
    if (usual().pool) dialog.form.querySelector(".primary").focus();
  });
}
