// Initiative and a delay, an attack in three taps, the defense against one that a player has asked for, and a hunt.

import { get } from "../core/api.js";
import { button, html, paragraph, render } from "../core/dom.js";
import { capitalized, joinWithDots } from "../core/format.js";
import { isStoryteller, reference, state } from "../core/state.js";
import { showHint } from "../core/tap-guard.js";
import { submitFromDialog, submitTap } from "../outbox/pending-taps.js";
import { Dialog, openMenu } from "../parts/dialog.js";
import { askedFor } from "../parts/entry.js";
import { defenseFlags, openForm, waysToDefend } from "./form.js";
import { habitsOf, refreshHabits, rememberHabits } from "./habits.js";
import { actorValues, pastSceneMates, sceneMates } from "./scene-casts.js";

const fieldset = (legend, content) => html("fieldset", { class: "field" }, html("legend", {}, legend), content);

const chip = (type, name, [value, label], attributes) =>
  html("label", {}, html("input", { type, name, value, ...attributes }), label);

const chipGroup = (legend, controls, kind = "") => fieldset(legend, html("div", { class: `chips ${kind}` }, controls));

const radios = (name, choices, chosen) =>
  choices.map((choice) => chip("radio", name, choice, { checked: choice[0] === chosen && "" }));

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
    if (!target) return dialog.showError("Choose the target first.");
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
  const defenses = [["undefended", "None"], ...waysToDefend().map((way) => [way, capitalized(way)])];
  const canBuy = attacker.willpower > 0 && !attacker.this_turn.bought_a_success;
  const body = [
    chipGroup("Target", radios("target", named, targets.length === 1 ? reference(targets[0]) : habitsOf(attacker).target)),
    !isRequest && chipGroup("Their defense", radios("defense", defenses)),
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
    dialog.showError();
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
  const isADefense = (name) => [...defenseFlags(), "defense", "defense-dice", "defense-pool"].includes(name);
  const values = Object.fromEntries(asked.filter(([name, value]) => value !== undefined && !isADefense(name)));
  const { name, target, weapon, ...rest } = values;
  const title = `Defend against #${entry}`;
  const settings = { title, subject: headline, fixed: { ...fixed, name, target, weapon }, values: rest, approves: true };
  const defenseChoice = (defense, label) => [
    label,
    () => submitTap({ body: { command: "attack", values: { ...values, ...fixed, [defense]: true }, approves: true }, label: title }),
  ];
  openMenu(title, {
    [askedFor(request)]: [
      ...waysToDefend().map((way) => defenseChoice(way, capitalized(way))),
      defenseChoice("undefended", "No defense"),
      ["Own dice…", () => openForm("attack", { ...settings, needs: ["defense-dice"] })],
    ],
  });
}
