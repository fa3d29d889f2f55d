// What can be done for one character: the buttons on their card or row, and the menu behind More.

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

// The forms that a first evening needs. More shows these, and folds the others.
const COMMON_COMMANDS = ["unstake", "awaken", "attack", "roll", "spend", "feed", "hunt", "heal", "buff", "condition", "set"];

const asText = (value) => (value == null || typeof value === "boolean" ? value : [value].flat().join(","));

// How the character stands, for the forms that change only what is typed over.
function presentValues(command, character) {
  const { blood, track, willpower, staked } = character;
  // `traits` leaves out what is usual.
  const traits = state.forms[command].fields.filter(({ trait }) => trait);
  const set = { ...Object.fromEntries(traits.map((field) => [field.trait, field.default])), ...character.traits };
  const values = { set, adjust: { blood, track, willpower_left: willpower, staked } }[command] ?? {};
  return Object.fromEntries(Object.entries(values).map(([key, value]) => [key.replaceAll("_", "-"), asText(value)]));
}

const owedRoll = (command, character) => character.owed?.find(({ roll }) => roll === command);

function formReminder(command, character) {
  if (owedRoll(command, character)) return character.reminders.join(" ");
  return command === "awaken" ? character.torpor?.roll : undefined;
}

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

// Each of these gives [label, what to do], or false if it could not work.
const formChoice = (character, command, label = state.forms[command]?.title) =>
  canDo(character, command) && [label, () => openFormFor(command, character)];

const oneTapChoice = (character, command, label, values = {}) =>
  canDo(character, command) && [
    label,
    () => recordNow(command, { ...actorValues(command, character), ...values }, `${label}: ${character.name}`),
  ];

const owedRollChoices = (character) =>
  (character.owed ?? []).map(({ roll }) => formChoice(character, roll, `Roll ${state.forms[roll]?.title}`));

const hasRoomForBlood = ({ blood, max_blood: most }) => blood < most;

// Spending is on offer for Willpower's sake too. A buff is on offer just when they could pay blood for a power.
const spendableBlood = (character) =>
  canDo(character, "buff") ? Math.min(character.blood, character.blood_left_this_turn ?? Infinity) : 0;

const rating = (character, trait) =>
  character.effects.reduce((dots, { gives }) => dots + (Object.fromEntries(gives)[trait] ?? 0), character[trait]);

const inAFight = (character) => character.blood_left_this_turn !== null;

// What changes this turn's pools, in a fight.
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

// How they meet attacks for the rest of the turn: the two ways that they have not declared.
const defenseChoices = (character) =>
  [...waysToDefend().map((way) => [way, `${capitalized(way)} this turn`]), ["none", "Stop defending"]]
    .filter(([defense]) => defense !== (character.this_turn?.defense ?? "none"))
    .map(([defense, label]) => oneTapChoice(character, "defend", label, { defense }));

// A Storyteller can give any total, and a player only a lower one.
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

// It works on anyone who is hurt, whatever their own blood can do.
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

const historyChoices = (character) => [
  ["Why these wounds?", () => openWhy(character)],
  character.max_blood > 0 && ["Where did the blood go?", () => openBlood(character)],
  character.whole && ["Blood bonds", () => openBonds(character, formChoice(character, "bond"))],
];

function openMore(character) {
  const quick = (...how) => oneTapChoice(character, ...how);
  const about = { about: reference(character), ...sceneOptionFor(character) };
  const note = () => openForm("note", { title: `Note: ${character.name}`, fixed: about });
  // Its form is for blood, and Willpower has a button of its own.
  const fits = (command) => command !== "spend" || canFight(character);
  const tasks = formsByTask(
    ({ command, takes_a_character: takes }) => takes && canDo(character, command) && ![...COMMON_COMMANDS, "defend"].includes(command),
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
    "With a form": [...initiativeChoices(character), ...COMMON_COMMANDS.filter(fits).map((command) => formChoice(character, command))],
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

const canAct = (character) => Object.keys(state.forms).some((command) => canDo(character, command));

// What is not on offer leaves its place empty, so that no other button slides under the finger.
const buttonOrGap = (character, choice, sign = choice?.[0]) =>
  choice ? button(sign, choice[1], `${choice[0]}: ${character.name}`) : html("span");

const spendOneChoice = (character) => spendableBlood(character) > 0 && oneTapChoice(character, "spend", "Spend 1", { points: 1 });

export function cardButtons(character) {
  if (!canAct(character)) return null;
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

// An attack, a blow, the roll that is owed or else a point of blood, and the rest.
export function rowButtons(character) {
  if (!canAct(character)) return null;
  const roll = owedRollChoices(character).find(Boolean);
  const places = [
    ["Attack", formChoice(character, "attack")],
    ["Hit", formChoice(character, "damage")],
    roll ? ["Roll", roll] : ["−1", spendOneChoice(character)],
    ["⋯", ["More", () => openMore(character)]],
  ];
  return places.map(([sign, choice]) => buttonOrGap(character, choice, sign));
}
