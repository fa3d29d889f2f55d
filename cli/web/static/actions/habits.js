// A character's habits, which are what they last attacked and hunted with, and the hunt form that starts from them. The
// habits are cached in this tab, so that a dialog can show them before the server answers.

import { get, SHORT_TIMEOUT_MILLISECONDS } from "../core/api.js";
import { recall, remember } from "../core/storage.js";
import { inputCount } from "../core/tap-guard.js";
import { openForm } from "./form.js";
import { actorValues } from "./scene-casts.js";

// Returns a character's cached habits: recent `weapons`, and perhaps `target`, `hunt_pool` and `hunt_difficulty`.
export const habitsOf = ({ id }) => ({ weapons: [], ...recall(`habits ${id}`) });

export const rememberHabits = (character, habits) =>
  remember(`habits ${character.id}`, { ...habitsOf(character), ...habits });

// Fetches a character's habits, which another device may have added to, while `dialog` is open. It then calls `show`,
// unless the user has touched something meanwhile. The form's data-habits lets tests wait for this.
export async function refreshHabits(character, dialog, show) {
  const untouched = inputCount();
  dialog.form.dataset.habits = "asked";
  const { ok, habits } = await get("habits", { who: character.id }, SHORT_TIMEOUT_MILLISECONDS);
  if (ok && dialog.isOpen) {
    // The cached pool is kept if the server has none, as when the request to hunt was declined.
    rememberHabits(character, habits.hunt_pool ? habits : { weapons: habits.weapons });
    if (inputCount() === untouched) show();
  }
  dialog.form.dataset.habits = "read";
}

// Opens the hunt form, filled in with the hunter's last pool and difficulty.
export function openHunt(hunter) {
  function usual() {
    const { hunt_pool: pool, hunt_difficulty: difficulty } = habitsOf(hunter);
    return pool ? { pool: `${pool}`, difficulty: `${difficulty ?? ""}` } : {};
  }
  const dialog = openForm("hunt", {
    title: `Hunt: ${hunter.name}`,
    fixed: actorValues("hunt", hunter),
    values: usual(),
  });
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
