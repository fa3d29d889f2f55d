// The dialogs for initiative: rolling it, setting a character's total, and delaying.

import { joinWithDots } from "../core/format.js";
import { reference } from "../core/state.js";
import { openMenu } from "../parts/dialog.js";
import { openForm } from "./form.js";
import { castOf, initiativeOrderOf, sceneMates, sceneOption, sceneOptionFor } from "./scene-casts.js";
import { recordNow } from "./start-action.js";

// Returns whether a character can act in a fight: active, and not staked.
export const canFight = ({ state: body, staked }) => body === "active" && !staked;

// Opens the form that rolls initiative in `scene`, with those ticked who are likely to fight and have not rolled.
export function openInitiative(scene) {
  const cast = (castOf(scene) ?? []).filter(canFight);
  const likely = (one) => one.initiative === null && (scene.title || one.extra || one.engaged || !one.offstage);
  openForm("initiative", {
    subject: "Tick those who roll. The ledger throws the dice, unless you give one face for each.",
    fixed: sceneOption(scene),
    values: { names: cast.filter(likely).map(reference) },
    only: ["names", "dice"],
    needs: ["names"],
    cast,
  });
}

// Opens the form that sets a character's initiative to a number.
export function openInitiativeTotal(character, title) {
  openForm("initiative", {
    title: `${title}: ${character.name}`,
    subject: "",
    fixed: { names: [reference(character)], ...sceneOptionFor(character) },
    values: { total: `${character.initiative ?? ""}` },
    only: ["total"],
    needs: ["total"],
  });
}

// Opens the menu that moves a character later in the order. A player is not told the total of a character whose sheet
// is closed, so can go after that character only by going last.
export function openDelay(character) {
  const title = `Delay: ${character.name}`;
  const [order, cast] = [initiativeOrderOf(character), sceneMates(character)];
  const later = order.slice(order.indexOf(character.name) + 1).map((name) => cast.find((one) => one.name === name));
  const known = later.filter((one) => one?.initiative != null);
  const values = { names: [reference(character)], ...sceneOptionFor(character) };
  const to = (label, total) => [label, () => recordNow("initiative", { ...values, total }, joinWithDots(title, label))];
  const lowest = Math.min(1, ...[character, ...known].map((one) => one.initiative));
  openMenu(title, {
    "When to act": [
      ...known.map((one) => to(`After ${one.name}`, one.initiative - 1)),
      later.length > 0 && !known.includes(later.at(-1)) && to("Last of all", lowest - 1),
      ["At a number…", () => openInitiativeTotal(character, "Delay")],
    ],
  });
}
