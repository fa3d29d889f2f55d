// The quick dialog for an attack (a target and a weapon), and the Storyteller's menu of defenses against an attack that
// a player has requested.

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

// Builds one labelled radio button or checkbox.
const chip = (type, name, [value, label], attributes) =>
  html("label", {}, html("input", { type, name, value, ...attributes }), label);

const chipGroup = (legend, controls, kind = "") => fieldset(legend, html("div", { class: `chips ${kind}` }, controls));

const radios = (name, choices, chosen) =>
  choices.map((choice) => chip("radio", name, choice, { checked: choice[0] === chosen && "" }));

// Returns the weapons that get a key in the dialog: the recently `used`, and then the most ordinary. A weapon that
// `fits` the ticked maneuvers keeps its place. One that does not gives its place to a spare weapon that fits, if there
// is one.
function weaponsWithKeys(used, fits) {
  const { weapons, keys } = state.forms.attack;
  const latest = used.slice(0, keys);
  const isUsed = ({ name }) => latest.includes(name);
  const ranked = [...weapons.filter(isUsed), ...weapons.filter((one) => !isUsed(one) && !one.twin)];
  const spare = ranked.slice(keys).filter(fits);
  return ranked.slice(0, keys).map((one) => (fits(one) ? one : (spare.shift() ?? one)));
}

// Opens the dialog in which `attacker` attacks. Tapping a weapon submits it. The last target is chosen already and the
// last weapon is marked, so repeating an attack takes one tap.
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
  // The defense that the user tapped, as opposed to one that was ticked because the target has declared it.
  let tappedDefense;

  const picked = (name) => new FormData(dialog.form).getAll(name);
  const aimedAt = () => sceneMates(attacker).find((one) => reference(one) === picked("target")[0]);
  // Returns whether a weapon suits all the ticked maneuvers.
  const fits = ({ name }) =>
    maneuvers.every((one) => one.fits.includes(name) || !picked("maneuver").includes(one.name));

  // Returns the attack's values as ticked, without the weapon.
  function chosen() {
    const [[target], [defense], maneuver] = ["target", "defense", "maneuver"].map(picked);
    // "None" is sent only if it was tapped, so that a defense which is declared while the dialog is open still counts.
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

  // Submits the attack with this weapon.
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
    const others = weapons
      .filter((one) => !withKeys.includes(one) && fits(one))
      .map((one) => [one.label, () => strike(one)]);
    const key = (one) => {
      const className = one.name === used[0] ? "primary" : used.includes(one.name) ? "used" : "";
      return Object.assign(button(one.label, () => strike(one)), { className, disabled: !fits(one) });
    };
    const more = button("Other…", () => openMenu("Other weapons", { [prompt]: others }));
    render(keys, withKeys.map(key), Object.assign(more, { disabled: !others.length }));
  }

  // Ticks the defense that the target has declared, or else the one that the user tapped, or else "None".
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
    chipGroup(
      "Target",
      radios("target", named, targets.length === 1 ? reference(targets[0]) : habitsOf(attacker).target),
    ),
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
  // If the tap guard cancels a tap on a target, the target is cleared, since nobody knows who was meant.
  dialog.form.addEventListener("stray", ({ target }) => {
    const tapped = target.closest("label")?.control;
    const chooseNobody = () => dialog.form.querySelectorAll("[name=target]").forEach((one) => (one.checked = false));
    // The browser restores the earlier choice only once the cancelled click is over.
    if (tapped?.name === "target") setTimeout(() => tapped.checked || chooseNobody());
  });
}

// Opens the menu that approves a player's requested attack with a defense added. With `now`, the attack is recorded
// tonight, and not where it was requested.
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
  const settings = {
    title,
    subject: headline,
    fixed: { ...fixed, name, target, weapon },
    values: rest,
    approves: true,
  };
  function defenseChoice(defense, label) {
    const body = { command: "attack", values: { ...values, ...fixed, [defense]: true }, approves: true };
    return [label, () => submitTap({ body, label: title })];
  }
  openMenu(title, {
    [askedFor(request)]: [
      ...waysToDefend().map((way) => defenseChoice(way, capitalized(way))),
      defenseChoice("undefended", "No defense"),
      ["Own dice…", () => openForm("attack", { ...settings, needs: ["defense-dice"] })],
    ],
  });
}
