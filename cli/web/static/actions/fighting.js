// Initiative, an attack in three taps, and the defense against one that a player has asked for.

import { openMenu } from "./actions.js";
import { get } from "../core/api.js";
import { Dialog } from "../parts/dialog.js";
import { button, html, paragraph } from "../core/dom.js";
import { askedFor } from "../parts/entry.js";
import { openForm } from "./form.js";
import { submit, submitFrom } from "../outbox/pending.js";
import { castOf, inScene, othersFor, sceneMates, subjectOf } from "./stage.js";
import { isStoryteller, recall, reference, remember, state } from "../core/state.js";
import { hint } from "../core/taps.js";
import { capitalized, dotted } from "../core/words.js";

export const canFight = ({ state: body, staked }) => body === "active" && !staked;

export function openInitiative(scene) {
  const cast = (castOf(scene) ?? []).filter(canFight);
  const likely = (one) => one.initiative === null && (scene.title || one.extra || one.engaged || !one.offstage);
  openForm("initiative", {
    subject: "Tick those who roll. The ledger throws the dice, unless you give one face for each.",
    fixed: inScene(scene),
    values: { names: cast.filter(likely).map(reference) },
    only: ["names", "dice"],
    needs: ["names"],
    cast,
  });
}

const group = (legend, kind, controls) =>
  html("fieldset", { class: "field" }, html("legend", {}, legend), html("div", { class: kind }, controls));

function radios(legend, name, choices, chosen) {
  const radio = ([value, label]) =>
    html("label", {}, html("input", { type: "radio", name, value, checked: value === chosen && "" }), label);
  return group(legend, "chips", choices.map(radio));
}

const DEFENSES = [
  ["none", "None"],
  ["dodge", "Dodge"],
  ["parry", "Parry…"],
];

// The attacker's last target is chosen already, and their last weapon marked, so the same again is one tap here.
export function openAttack(attacker) {
  const title = `Attack: ${attacker.name}`;
  const last = recall(`attack ${attacker.id}`) ?? {};
  const targets = sceneMates(attacker).filter((one) => one.id !== attacker.id && one.state !== "dead");
  const fixed = subjectOf("attack", attacker);
  const settings = { title, fixed, cast: othersFor(attacker) };
  const picked = (name) => new FormData(dialog.form).get(name) ?? undefined;
  const chosen = () => ({ target: picked("target"), dodge: picked("defense") === "dodge" || undefined });

  function inFull(values, needs) {
    dialog.close();
    openForm("attack", { ...settings, values, needs });
  }

  function strike(weapon) {
    const values = { ...chosen(), weapon };
    const target = targets.find((one) => reference(one) === values.target);
    if (!target) return dialog.complain("Choose the target first.");
    remember(`attack ${attacker.id}`, { target: values.target, weapon });
    if (picked("defense") === "parry") return inFull(values, ["defense-pool"]);
    submitFrom(dialog, {
      body: { command: "attack", values: { ...fixed, ...values } },
      label: dotted(title, target.name, capitalized(weapon)),
      form: { command: "attack", settings: { ...settings, values } },
    });
  }

  function weaponKey(weapon) {
    const key = button(capitalized(weapon), () => strike(weapon));
    key.classList.toggle("primary", weapon === last.weapon);
    return key;
  }

  const weapons = state.forms.attack.fields.find(({ name }) => name === "weapon").choices;
  const named = targets.map((one) => [reference(one), one.name]);
  const asks = !isStoryteller();
  const body = [
    radios("Target", "target", named, targets.length === 1 ? reference(targets[0]) : last.target),
    !asks && radios("Defend", "defense", DEFENSES, "none"),
    group(asks ? "Tap a weapon to ask the Storyteller" : "Tap a weapon to roll", "weapons", weapons.map(weaponKey)),
  ];
  const dialog = new Dialog(title, {
    body: targets.length ? html("div", { class: "attack" }, body) : paragraph("There is nobody else to show.", "empty"),
    foot: button("Own dice and more options", () => inFull({ ...chosen(), weapon: last.weapon })),
  });
  dialog.form.oninput = () => dialog.complain();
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
  if (!answer.ok) return hint(answer.message);
  const asked = state.forms.attack.fields.map(({ name }) => [name, answer.values[name]]);
  const fixed = { replace: entry, "same-dice": true, ...(now && { now }) };
  const values = Object.fromEntries(asked.filter(([, value]) => value !== undefined));
  const { name, target, weapon, ...rest } = values;
  const title = `Defend against #${entry}`;
  const settings = { title, subject: headline, fixed: { ...fixed, name, target, weapon }, values: rest, approves: true };
  const dodged = { command: "attack", values: { ...values, ...fixed, dodge: true }, approves: true };
  openMenu(title, {
    [askedFor(request)]: [
      ["Dodge", () => submit({ body: dodged, label: title })],
      ["Parry…", () => openForm("attack", { ...settings, needs: ["defense-pool"] })],
      ["Own dice…", () => openForm("attack", { ...settings, needs: ["defense-dice"] })],
    ],
  });
}
