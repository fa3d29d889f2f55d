// The actions for one character: the buttons on their card and on their row in a fight, and the menu behind More.
// A choice is [label, handler], as `openMenu` takes it, or is falsy if the action could not work now.

import { button, html } from "../core/dom.js";
import { capitalized } from "../core/format.js";
import { isOffered, isStoryteller, reference, state } from "../core/state.js";
import { openBlood, openBonds, openWhy } from "../parts/character-history.js";
import { openMenu } from "../parts/dialog.js";
import { isWounded } from "../parts/tracks.js";
import { openAttack } from "./attack.js";
import { openForm, waysToDefend } from "./form.js";
import { openHunt } from "./habits.js";
import { canFight, openDelay, openInitiativeTotal } from "./initiative.js";
import { actorValues, canDo, pastSceneMates, sceneOptionFor } from "./scene-casts.js";
import { formsByTask, recordNow } from "./start-action.js";

// The forms that a first evening needs, in the order in which More shows them. More folds all other forms.
const COMMON_COMMANDS = [
  "unstake",
  "awaken",
  "attack",
  "roll",
  "spend",
  "feed",
  "hunt",
  "heal",
  "buff",
  "condition",
  "set",
];

// Returns a value as a form field holds it: a number or a list as text, and a boolean or null as it is.
const asText = (value) => (value == null || typeof value === "boolean" ? value : [value].flat().join(","));

// Returns the character's present values by field name, for the `set` and `adjust` forms, which send only what the user
// changes. For any other command it returns no values.
function presentValues(command, character) {
  const { blood, track, willpower, staked } = character;
  // `character.traits` leaves out the traits that have their default value.
  const traits = state.forms[command].fields.filter(({ trait }) => trait);
  const set = { ...Object.fromEntries(traits.map((field) => [field.trait, field.default])), ...character.traits };
  const values = { set, adjust: { blood, track, willpower_left: willpower, staked } }[command] ?? {};
  return Object.fromEntries(Object.entries(values).map(([key, value]) => [key.replaceAll("_", "-"), asText(value)]));
}

// Returns the roll of `command` that the character owes, such as a frenzy roll, if there is one.
const owedRoll = (command, character) => character.owed?.find(({ roll }) => roll === command);

// Returns the text for the top of a form about a roll that the character owes, or their roll to awaken.
function formReminder(command, character) {
  if (owedRoll(command, character)) return character.reminders.join(" ");
  return command === "awaken" ? character.torpor?.roll : undefined;
}

// Opens the dialog for `command`, with `character` as the one who acts.
function openFormFor(command, character) {
  if (command === "attack") return openAttack(character);
  if (command === "hunt") return openHunt(character);
  openForm(command, {
    title: `${state.forms[command].title}: ${character.name}`,
    subject: formReminder(command, character),
    fixed: { ...actorValues(command, character), ...(command === "set" && !character.extra && { stay: false }) },
    present: presentValues(command, character),
    folded: owedRoll(command, character) && ["difficulty"],
    cast: pastSceneMates(character),
  });
}

// Returns the choice that opens the form of `command` for `character`.
const formChoice = (character, command, label = state.forms[command]?.title) =>
  canDo(character, command) && [label, () => openFormFor(command, character)];

// Returns the choice that records `command` for `character` at once, with `values`.
const oneTapChoice = (character, command, label, values = {}) =>
  canDo(character, command) && [
    label,
    () => recordNow(command, { ...actorValues(command, character), ...values }, `${label}: ${character.name}`),
  ];

const owedRollChoices = (character) =>
  (character.owed ?? []).map(({ roll }) => formChoice(character, roll, `Roll ${state.forms[roll]?.title}`));

const hasRoomForBlood = ({ blood, max_blood: most }) => blood < most;

// Returns how much blood the character could spend now. It asks whether `buff` is offered, which is just when they can
// pay blood for a power. `spend` would not do, since that is also offered for Willpower.
const spendableBlood = (character) =>
  canDo(character, "buff") ? Math.min(character.blood, character.blood_left_this_turn ?? Infinity) : 0;

// Returns the character's dots in `trait`, with the dots that their effects give.
const rating = (character, trait) =>
  character.effects.reduce((dots, { gives }) => dots + (Object.fromEntries(gives)[trait] ?? 0), character[trait]);

const inAFight = (character) => character.blood_left_this_turn !== null;

// Returns the choices that change this turn's dice pools in a fight: Celerity, Potence and ignoring pain.
function powerChoices(character) {
  const { this_turn: turn, blood, penalty, willpower } = character;
  if (!inAFight(character)) return [];
  const spend = (label, values) => oneTapChoice(character, "spend", label, { points: 1, for: label, ...values });
  return [
    canFight(character) && blood > 0 && rating(character, "celerity") > turn.celerity && spend("Celerity"),
    spendableBlood(character) > 0 && rating(character, "potence") > 0 && !turn.potence && spend("Potence"),
    penalty && willpower > 0 && !turn.ignores_wounds && spend("Ignore pain", { resource: "willpower", for: "pain" }),
  ];
}

// Returns the choices that declare a defense for the rest of the turn, or stop it, except for the one in force.
const defenseChoices = (character) =>
  [...waysToDefend().map((way) => [way, `${capitalized(way)} this turn`]), ["none", "Stop defending"]]
    .filter(([defense]) => defense !== (character.this_turn?.defense ?? "none"))
    .map(([defense, label]) => oneTapChoice(character, "defend", label, { defense }));

// Returns the choices that move a character in the order of a fight. A player may only delay. A Storyteller may also
// set any total.
const initiativeChoices = (character) =>
  inAFight(character) && canFight(character)
    ? [
        character.initiative !== null && ["Delay", () => openDelay(character)],
        isStoryteller() && ["Set initiative", () => openInitiativeTotal(character, "Set initiative")],
      ]
    : [];

function leaveOrderChoice(character) {
  const leave = () => recordNow("initiative", { out: [reference(character)], ...sceneOptionFor(character) }, label);
  const label = `Leave the order: ${character.name}`;
  return isStoryteller() && character.initiative !== null && ["Leave the order", leave];
}

// Returns the choice that heals the character at no cost. It is offered for anyone wounded and not dead, whatever their
// own blood can do.
function healByPowerChoice(character) {
  const title = `Heal by a power: ${character.name}`;
  const settings = {
    title,
    subject: "Another’s power heals them, and it costs them nothing.",
    fixed: { ...actorValues("heal", character), free: true },
    only: ["levels", "aggravated"],
  };
  return character.state !== "dead" && isWounded(character) && ["Heal by a power", () => openForm("heal", settings)];
}

// Returns the choices that explain the character's wounds, blood and bonds.
const historyChoices = (character) => [
  ["Why these wounds?", () => openWhy(character)],
  character.max_blood > 0 && ["Where did the blood go?", () => openBlood(character)],
  character.whole && ["Blood bonds", () => openBonds(character, formChoice(character, "bond"))],
];

// Opens the menu of all that can be done for `character`, with the less common actions folded.
function openMore(character) {
  const quick = (...how) => oneTapChoice(character, ...how);
  const about = { about: reference(character), ...sceneOptionFor(character) };
  const note = () => openForm("note", { title: `Note: ${character.name}`, fixed: about });
  // The form of `spend` is for blood, which only a character who can act may spend. Willpower has its own button.
  const fits = (command) => command !== "spend" || canFight(character);
  const tasks = formsByTask(
    ({ command, takes_a_character: takes }) =>
      takes && canDo(character, command) && ![...COMMON_COMMANDS, "defend"].includes(command),
    (command) => openFormFor(command, character),
  );
  const { Fights: fights = [], "Blood and healing": healing = [], Hazards: hazards = [], ...others } = tasks;
  const usual = {
    "In one tap": [
      ...powerChoices(character),
      ...defenseChoices(character),
      spendOneChoice(character),
      character.willpower > 0 && quick("spend", "Spend Willpower", { points: 1, resource: "willpower" }),
      quick("heal", "Heal 1"),
      ...(character.conditions ?? []).map((text) => quick("condition", `Clear: ${text}`, { text, clear: true })),
    ],
    "With a form": [
      ...initiativeChoices(character),
      ...COMMON_COMMANDS.filter(fits).map((command) => formChoice(character, command)),
    ],
  };
  openMenu(character.name, usual, {
    "More in one tap": [
      quick("heal", "Heal all", { levels: "all" }),
      ...[2, 3].map((points) => spendableBlood(character) >= points && quick("spend", `Spend ${points}`, { points })),
      ...[2, 3, 5].map((points) => hasRoomForBlood(character) && quick("feed", `Feed ${points}`, { points })),
      character.secret ? quick("set", "Reveal", { secret: false }) : quick("set", "Make secret", { secret: true }),
      leaveOrderChoice(character),
    ],
    Fights: fights,
    "Blood and healing": [...healing, healByPowerChoice(character)],
    Hazards: hazards,
    ...others,
    "The record": [isOffered("note") && ["Note", note], ...(character.past ? [] : historyChoices(character))],
  });
}

const hasAnyOffer = (character) => Object.keys(state.forms).some((command) => canDo(character, command));

// Renders `choice` as a button labelled `sign`. A falsy choice leaves a gap, so that no other button slides under the
// finger.
const buttonOrGap = (character, choice, sign = choice?.[0]) =>
  choice ? button(sign, choice[1], `${choice[0]}: ${character.name}`) : html("span");

const spendOneChoice = (character) =>
  spendableBlood(character) > 0 && oneTapChoice(character, "spend", "Spend 1", { points: 1 });

// Returns the buttons for a character's card, or null if the viewer can do nothing for the character. The `common` ones
// keep their places. The `pressing` ones are for an owed roll, unstaking and awakening.
export function cardButtons(character) {
  if (!hasAnyOffer(character)) return null;
  const common = [
    formChoice(character, "damage"),
    spendOneChoice(character),
    hasRoomForBlood(character) && oneTapChoice(character, "feed", "Feed 1", { points: 1 }),
    oneTapChoice(character, "heal", "Heal 1"),
    formChoice(character, inAFight(character) ? "attack" : "hunt"),
    ["More", () => openMore(character)],
  ];
  const pressing = [...owedRollChoices(character), formChoice(character, "unstake"), formChoice(character, "awaken")];
  const buttons = (choices) => choices.map((choice) => buttonOrGap(character, choice));
  return { common: buttons(common), pressing: buttons(pressing.filter(Boolean)) };
}

// Returns the four buttons for a character's row in a fight: Attack, Hit, an owed roll or else spending a point of
// blood, and More. Returns null if the viewer can do nothing for the character.
export function rowButtons(character) {
  if (!hasAnyOffer(character)) return null;
  const roll = owedRollChoices(character).find(Boolean);
  const places = [
    ["Attack", formChoice(character, "attack")],
    ["Hit", formChoice(character, "damage")],
    roll ? ["Roll", roll] : ["−1", spendOneChoice(character)],
    ["⋯", ["More", () => openMore(character)]],
  ];
  return places.map(([sign, choice]) => buttonOrGap(character, choice, sign));
}
