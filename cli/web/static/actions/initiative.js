// The dialogs for initiative.

import { joinWithDots } from "../core/format.js";
import { reference } from "../core/state.js";
import { openMenu } from "../parts/dialog.js";
import { openForm } from "./form.js";
import { castOf, initiativeOrderOf, sceneMates, sceneOption, sceneOptionFor } from "./scene-casts.js";
import { recordNow } from "./start-action.js";

export const canFight = ({ state: body, staked }) => body === "active" && !staked;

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

// A player is not told the total of someone whose sheet is closed, so can go after them only by going last.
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
