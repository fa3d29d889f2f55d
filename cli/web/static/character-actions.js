// The buttons on a character's card, and the dialogs behind them. Each one only spells out a command.

import { Dialog } from "./dialog.js";
import { button, html, option, render } from "./dom.js";
import { aloud, flag, run } from "./record.js";
import { awakeningRoll } from "./torpor.js";

const damageDialog = new Dialog("damage");
const awakenDialog = new Dialog("awaken");
const moreDialog = new Dialog("more");

// After "--", a name that looks like an option is still a name.
const runOn = (character, command, values = [], options = []) =>
  run([command, ...options, "--", character.name, ...values]);

function damage(character) {
  const { soak, from, weapon, levels } = damageDialog.fields;
  function blow(amount, kind) {
    const options = [soak.value || false, flag(from)];
    return kind === "stake"
      ? runOn(character, "stake", [amount], options)
      : runOn(character, "damage", [amount, kind], options);
  }
  for (const key of damageDialog.form.querySelectorAll("[data-kind]")) {
    key.onclick = () => damageDialog.attempt(() => blow(key.value, key.dataset.kind));
  }
  damageDialog.open({ title: `${character.name} is hit`, submit: () => blow(levels.value, weapon.value) });
}

function awaken(character) {
  const { roll, force, dice } = awakenDialog.fields;
  const attempt = (...options) => runOn(character, "awaken", [], options);
  roll.onclick = () => awakenDialog.attempt(attempt);
  force.onclick = () => awakenDialog.attempt(() => attempt("--force"));
  awakenDialog.open({
    title: `${character.name} stirs`,
    subject: awakeningRoll(character.torpor),
    submit: () => attempt(flag(dice)),
  });
}

// Headings, each with its choices as [label, command, values, options].
function choices({ kind, secret, conditions }) {
  return {
    Healing: [
      ["Heal all", "heal", ["all"]],
      ...(kind === "vampire"
        ? [
            ["Rest", "rest"],
            ["Mend", "mend"],
          ]
        : [
            ["First aid", "treat"],
            ["Medical", "treat", ["medical"]],
            ["Hospital", "treat", ["hospital"]],
          ]),
    ],
    Blood: [
      ...[2, 3, 5].map((points) => [`Feed ${points}`, "feed", [points]]),
      ...[2, 3].map((points) => [`Spend ${points}`, "spend", [points]]),
    ],
    Willpower: [
      ["Spend Willpower", "spend", [1, "willpower"]],
      ["Regain Willpower", "regain", [1]],
    ],
    Story: [
      ...(kind === "vampire"
        ? [
            ["Enter torpor", "torpor"],
            ["Rötschreck", "rotschreck"],
          ]
        : []),
      secret ? ["Reveal", "set", [], ["--public"]] : ["Make secret", "set", [], ["--secret"]],
      ["Retire", "retire"],
      ["Why these wounds?", "why"],
      ...conditions.map((condition) => [`Clear: ${condition}`, "condition", [condition], ["--clear"]]),
    ],
  };
}

function more(character) {
  const choice = ([label, ...words]) => button(label, () => moreDialog.attempt(() => runOn(character, ...words)));
  render(
    moreDialog.part(".choices"),
    Object.entries(choices(character)).map(([heading, offered]) => [
      html("h3", {}, heading),
      html("div", { class: "row" }, offered.map(choice)),
    ]),
  );
  moreDialog.open({
    title: character.name,
    submit: () => runOn(character, "condition", [moreDialog.fields.condition.value]),
  });
}

export function characterActions(character) {
  const opens = (label, open) => button(label, () => open(character), `${label}: ${character.name}`);
  const runs = (label, ...words) => opens(label, () => aloud(runOn(character, ...words)));
  if (character.state === "dead") return opens("More", more);
  return [
    opens("Damage", damage),
    character.max_blood > 0 && [runs("Heal 1", "heal"), runs("Spend 1", "spend", [1]), runs("Feed 1", "feed", [1])],
    opens("More", more),
    character.staked && runs("Unstake", "unstake"),
    character.torpor && opens("Awaken", awaken),
  ];
}

export function offerWeapons(weapons) {
  const kinds = [...new Set([...weapons, "bashing", "lethal", "aggravated"])];
  render(
    damageDialog.fields.weapon,
    kinds.map((kind) => option(kind)),
  );
}
