// Initiative and a delay, an attack in three taps, the defense against one that a player has asked for, and a hunt.

import { openMenu, recordNow } from "./actions.js";
import { SHORT_TIMEOUT_MILLISECONDS, get } from "../core/api.js";
import { Dialog } from "../parts/dialog.js";
import { button, html, paragraph, render } from "../core/dom.js";
import { askedFor } from "../parts/entry.js";
import { openForm } from "./form.js";
import { submitTap, submitFromDialog } from "../outbox/pending.js";
import { castOf, sceneOption, initiativeOrderOf, pastSceneMates, sceneMates, actorValues, sceneOptionFor } from "./stage.js";
import { isStoryteller, recall, reference, remember, state } from "../core/state.js";
import { inputCount, showHint } from "../core/taps.js";
import { joinWithDots } from "../core/words.js";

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

// What a character has lately attacked and hunted with, as this tab last knew it.
const habitsOf = ({ id }) => ({ weapons: [], ...recall(`habits ${id}`) });

const rememberHabits = (character, habits) => remember(`habits ${character.id}`, { ...habitsOf(character), ...habits });

// Another device may have added to them. `show` is called only if the user has touched nothing meanwhile.
async function refreshHabits(character, dialog, show) {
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

const fieldset = (legend, content) => html("fieldset", { class: "field" }, html("legend", {}, legend), content);

const chip = (type, name, [value, label], attributes) =>
  html("label", {}, html("input", { type, name, value, ...attributes }), label);

const chipGroup = (legend, controls, kind = "") => fieldset(legend, html("div", { class: `chips ${kind}` }, controls));

const radios = (name, choices, chosen) =>
  choices.map((choice) => chip("radio", name, choice, { checked: choice[0] === chosen && "" }));

// By the attack's field for each.
const DEFENSES = { undefended: "None", dodge: "Dodge", parry: "Parry" };

// The weapons that have a key: those `used`, and then the rest. One that `fits` keeps its place whatever is ticked,
// and the places of the others go to such of the remaining weapons as fit.
function weaponsWithKeys(used, fits) {
  const { weapons, keys } = state.forms.attack;
  const latest = used.slice(0, keys);
  const isUsed = ({ name }) => latest.includes(name);
  const ranked = [...weapons.filter(isUsed), ...weapons.filter((one) => !isUsed(one) && !one.twin)];
  const spare = ranked.slice(keys).filter(fits);
  return ranked.slice(0, keys).map((one) => (fits(one) ? one : (spare.shift() ?? one)));
}

// The attacker's last target is chosen already, and their last weapon marked, so the same again is one tap here.
export function openAttack(attacker) {
  const title = `Attack: ${attacker.name}`;
  const { weapons, maneuvers } = state.forms.attack;
  const targets = sceneMates(attacker).filter((one) => one.id !== attacker.id && one.state !== "dead");
  if (!targets.length) return void new Dialog(title, { body: paragraph("There is nobody else to show.", "empty") });
  const fixed = actorValues("attack", attacker);
  const settings = { title, fixed, cast: pastSceneMates(attacker) };
  const isRequest = !isStoryteller();
  const keys = html("div", { class: "weapons" });
  let used = habitsOf(attacker).weapons;
  // The defense that was tapped, and not just ticked for the target.
  let tappedDefense;

  const picked = (name) => new FormData(dialog.form).getAll(name);
  const aimedAt = () => sceneMates(attacker).find((one) => reference(one) === picked("target")[0]);
  const fits = ({ name }) => maneuvers.every((one) => one.fits.includes(name) || !picked("maneuver").includes(one.name));

  function chosen() {
    const [[target], [defense], maneuver] = ["target", "defense", "maneuver"].map(picked);
    // A None that nobody tapped gives way to a defense that is declared while this is open.
    const defends = defense && (defense !== "undefended" || tappedDefense);
    return {
      target,
      ...(maneuver.length > 0 && { maneuver }),
      ...(defends && { [defense]: true }),
      ...(picked("willpower").length > 0 && { willpower: true }),
    };
  }

  function openFullForm() {
    const values = { ...chosen(), weapon: used.find((name) => fits({ name })) };
    dialog.close();
    openForm("attack", { ...settings, values });
  }

  function strike({ name: weapon, label }) {
    const [values, target] = [{ ...chosen(), weapon }, aimedAt()];
    if (!target) return dialog.complain("Choose the target first.");
    rememberHabits(attacker, { target: values.target, weapons: [...new Set([weapon, ...habitsOf(attacker).weapons])] });
    submitFromDialog(dialog, {
      body: { command: "attack", values: { ...fixed, ...values } },
      label: joinWithDots(title, target.name, label),
      form: { command: "attack", settings: { ...settings, values } },
    });
  }

  function drawWeaponKeys() {
    const withKeys = weaponsWithKeys(used, fits);
    const others = weapons.filter((one) => !withKeys.includes(one) && fits(one)).map((one) => [one.label, () => strike(one)]);
    const key = (one) => {
      const className = one.name === used[0] ? "primary" : used.includes(one.name) ? "used" : "";
      return Object.assign(button(one.label, () => strike(one)), { className, disabled: !fits(one) });
    };
    const more = button("Other…", () => openMenu("Other weapons", { [prompt]: others }));
    render(keys, withKeys.map(key), Object.assign(more, { disabled: !others.length }));
  }

  function tickTheDefense() {
    const declared = aimedAt()?.this_turn?.defense;
    if (declared) tappedDefense = undefined;
    if (!isRequest) dialog.form.elements.defense.value = declared ?? tappedDefense ?? "undefended";
  }

  const prompt = isRequest ? "Tap a weapon to ask the Storyteller" : "Tap a weapon to roll";
  const named = targets.map((one) => [reference(one), one.name]);
  const maneuverChips = maneuvers.map(({ name, label }) => chip("checkbox", "maneuver", [name, label]));
  const canBuy = attacker.willpower > 0 && !attacker.this_turn.bought_a_success;
  const body = [
    chipGroup("Target", radios("target", named, targets.length === 1 ? reference(targets[0]) : habitsOf(attacker).target)),
    !isRequest && chipGroup("Their defense", radios("defense", Object.entries(DEFENSES))),
    maneuvers.length > 0 && chipGroup("Maneuvers", maneuverChips, "switches"),
    fieldset(prompt, keys),
  ];
  const dialog = new Dialog(title, {
    body: html("div", { class: "attack" }, body),
    foot: [
      button("Own dice and more options", openFullForm),
      canBuy && html("div", { class: "chips switches" }, chip("checkbox", "willpower", ["on", "Willpower"])),
    ],
  });
  drawWeaponKeys();
  tickTheDefense();
  refreshHabits(attacker, dialog, () => {
    used = habitsOf(attacker).weapons;
    drawWeaponKeys();
  });
  dialog.form.addEventListener("click", ({ target }) => target.name === "defense" && (tappedDefense = target.value));
  dialog.form.oninput = ({ target }) => {
    dialog.complain();
    if (target.name === "target") tickTheDefense();
    if (target.name === "maneuver") drawWeaponKeys();
  };
  // If a tap on a target did not count, nobody knows who was meant.
  dialog.form.addEventListener("stray", ({ target }) => {
    const tapped = target.closest("label")?.control;
    const chooseNobody = () => dialog.form.querySelectorAll("[name=target]").forEach((one) => (one.checked = false));
    // The browser puts the earlier choice back only once the click is over.
    if (tapped?.name === "target") setTimeout(() => tapped.checked || chooseNobody());
  });
}

// It approves the request, with the defense added. `now` records it tonight.
export async function openDefense(request, now) {
  const { entry, headline } = request;
  const answer = await get("entry", { entry });
  if (!answer.ok) return showHint(answer.message);
  const asked = state.forms.attack.fields.map(({ name }) => [name, answer.values[name]]);
  const fixed = { replace: entry, "same-dice": true, ...(now && { now }) };
  const isADefense = (name) => name in DEFENSES || ["defense", "defense-dice", "defense-pool"].includes(name);
  const values = Object.fromEntries(asked.filter(([name, value]) => value !== undefined && !isADefense(name)));
  const { name, target, weapon, ...rest } = values;
  const title = `Defend against #${entry}`;
  const settings = { title, subject: headline, fixed: { ...fixed, name, target, weapon }, values: rest, approves: true };
  const defenseChoice = (defense, label = DEFENSES[defense]) => [
    label,
    () => submitTap({ body: { command: "attack", values: { ...values, ...fixed, [defense]: true }, approves: true }, label: title }),
  ];
  openMenu(title, {
    [askedFor(request)]: [
      defenseChoice("dodge"),
      defenseChoice("parry"),
      defenseChoice("undefended", "No defense"),
      ["Own dice…", () => openForm("attack", { ...settings, needs: ["defense-dice"] })],
    ],
  });
}
