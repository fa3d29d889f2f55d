// What can be done for one character: the buttons on their card or row, and the menu behind More.

import { byTask, openMenu, recordNow } from "./actions.js";
import { button, html } from "../core/dom.js";
import { canFight, openAttack, openDelay, openHunt, openTotal } from "./fighting.js";
import { openForm } from "./form.js";
import { openBlood, openBonds, openWhy } from "../parts/history.js";
import { can, othersFor, subjectOf, whereIs } from "./stage.js";
import { isStoryteller, offered, reference, state } from "../core/state.js";

// The forms that a first evening needs. More shows these, and folds the others.
const USUAL = ["unstake", "awaken", "attack", "roll", "spend", "feed", "hunt", "heal", "buff", "condition", "set"];

const asText = (value) => (value == null || typeof value === "boolean" ? value : [value].flat().join(","));

// How the character stands, for the forms that change only what is typed over.
function present(command, character) {
  const { blood, track, willpower, staked } = character;
  // `traits` leaves out what is usual.
  const traits = state.forms[command].fields.filter(({ trait }) => trait);
  const set = { ...Object.fromEntries(traits.map((field) => [field.trait, field.default])), ...character.traits };
  const values = { set, adjust: { blood, track, willpower_left: willpower, staked } }[command] ?? {};
  return Object.fromEntries(Object.entries(values).map(([key, value]) => [key.replaceAll("_", "-"), asText(value)]));
}

const owedRoll = (command, character) => character.owed?.find(({ roll }) => roll === command);

function reminder(command, character) {
  if (owedRoll(command, character)) return character.reminders.join(" ");
  return command === "awaken" ? character.torpor?.roll : undefined;
}

function openFor(command, character) {
  if (command === "attack") return openAttack(character);
  if (command === "hunt") return openHunt(character);
  openForm(command, {
    title: `${state.forms[command].title}: ${character.name}`,
    subject: reminder(command, character),
    fixed: { ...subjectOf(command, character), ...(command === "set" && !character.extra && { stay: false }) },
    present: present(command, character),
    folded: owedRoll(command, character) && ["difficulty"],
    cast: othersFor(character),
  });
}

// Each of these gives [label, what to do], or false if it could not work.
const byForm = (character, command, label = state.forms[command]?.title) =>
  can(character, command) && [label, () => openFor(command, character)];

const atOnce = (character, command, label, values = {}) =>
  can(character, command) && [
    label,
    () => recordNow(command, { ...subjectOf(command, character), ...values }, `${label}: ${character.name}`),
  ];

const owedRolls = (character) =>
  (character.owed ?? []).map(({ roll }) => byForm(character, roll, `Roll ${state.forms[roll]?.title}`));

const hasRoom = ({ blood, max_blood: most }) => blood < most;

// Spending is on offer for Willpower's sake too. A buff is on offer just when they could pay blood for a power.
const spendable = (character) =>
  can(character, "buff") ? Math.min(character.blood, character.blood_left_this_turn ?? Infinity) : 0;

const rating = (character, trait) =>
  character.effects.reduce((dots, { gives }) => dots + (Object.fromEntries(gives)[trait] ?? 0), character[trait]);

const inAFight = (character) => character.blood_left_this_turn !== null;

// What changes this turn's pools, in a fight.
function powers(character) {
  const { this_turn: turn, blood, penalty, willpower } = character;
  if (!inAFight(character)) return [];
  const spend = (label, values) => atOnce(character, "spend", label, { points: 1, for: label, ...values });
  return [
    canFight(character) && blood > 0 && rating(character, "celerity") > turn.celerity && spend("Celerity"),
    spendable(character) > 0 && rating(character, "potence") > 0 && !turn.potence && spend("Potence"),
    penalty && willpower > 0 && !turn.ignores_wounds && spend("Ignore pain", { resource: "willpower", for: "pain" }),
  ];
}

// How they meet attacks for the rest of the turn: the two ways that they have not declared.
const defenses = (character) =>
  Object.entries({ dodge: "Dodge this turn", parry: "Parry this turn", none: "Stop defending" })
    .filter(([defense]) => defense !== (character.this_turn?.defense ?? "none"))
    .map(([defense, label]) => atOnce(character, "defend", label, { defense }));

// A Storyteller can give any total, and a player only a lower one.
const placesInTheOrder = (character) =>
  inAFight(character) && canFight(character)
    ? [
        character.initiative !== null && ["Delay", () => openDelay(character)],
        isStoryteller() && ["Set initiative", () => openTotal(character, "Set initiative")],
      ]
    : [];

function leaveTheOrder(character) {
  const leave = () => recordNow("initiative", { out: [reference(character)], ...whereIs(character) }, label);
  const label = `Leave the order: ${character.name}`;
  return isStoryteller() && character.initiative !== null && ["Leave the order", leave];
}

// It works on anyone who is hurt, whatever their own blood can do.
function healByAPower(character) {
  const title = `Heal by a power: ${character.name}`;
  const settings = {
    title,
    subject: "Another’s power heals them, and it costs them nothing.",
    fixed: { ...subjectOf("heal", character), free: true },
    only: ["levels", "aggravated"],
  };
  return character.state !== "dead" && /[^.]/.test(character.track) && ["Heal by a power", () => openForm("heal", settings)];
}

const readings = (character) => [
  ["Why these wounds?", () => openWhy(character)],
  character.max_blood > 0 && ["Where did the blood go?", () => openBlood(character)],
  character.whole && ["Blood bonds", () => openBonds(character, byForm(character, "bond"))],
];

function openMore(character) {
  const quick = (...how) => atOnce(character, ...how);
  const about = { about: reference(character), ...whereIs(character) };
  const note = () => openForm("note", { title: `Note: ${character.name}`, fixed: about });
  // Its form is for blood, and Willpower has a button of its own.
  const fits = (command) => command !== "spend" || canFight(character);
  const tasks = byTask(
    ({ command, takes_a_character: takes }) => takes && can(character, command) && ![...USUAL, "defend"].includes(command),
    (command) => openFor(command, character),
  );
  const { Fights: fights = [], "Blood and healing": healing = [], Hazards: hazards = [], ...others } = tasks;
  const usual = {
    "In one tap": [
      ...powers(character),
      ...defenses(character),
      spendOne(character),
      character.willpower > 0 && quick("spend", "Spend Willpower", { points: 1, resource: "willpower" }),
      quick("heal", "Heal 1"),
      ...(character.conditions ?? []).map((text) => quick("condition", `Clear: ${text}`, { text, clear: true })),
    ],
    "With a form": [...placesInTheOrder(character), ...USUAL.filter(fits).map((command) => byForm(character, command))],
  };
  openMenu(character.name, usual, {
    "More in one tap": [
      quick("heal", "Heal all", { levels: "all" }),
      ...[2, 3].map((points) => spendable(character) >= points && quick("spend", `Spend ${points}`, { points })),
      ...[2, 3, 5].map((points) => hasRoom(character) && quick("feed", `Feed ${points}`, { points })),
      character.secret ? quick("set", "Reveal", { secret: false }) : quick("set", "Make secret", { secret: true }),
      leaveTheOrder(character),
    ],
    Fights: fights,
    "Blood and healing": [...healing, healByAPower(character)],
    Hazards: hazards,
    ...others,
    "The record": [offered("note") && ["Note", note], ...(character.past ? [] : readings(character))],
  });
}

const canAct = (character) => Object.keys(state.forms).some((command) => can(character, command));

// What is not on offer leaves its place empty, so that no other button slides under the finger.
const inPlace = (character, choice, sign = choice?.[0]) =>
  choice ? button(sign, choice[1], `${choice[0]}: ${character.name}`) : html("span");

const spendOne = (character) => spendable(character) > 0 && atOnce(character, "spend", "Spend 1", { points: 1 });

export function cardButtons(character) {
  if (!canAct(character)) return null;
  const common = [
    byForm(character, "damage"),
    spendOne(character),
    hasRoom(character) && atOnce(character, "feed", "Feed 1", { points: 1 }),
    atOnce(character, "heal", "Heal 1"),
    byForm(character, inAFight(character) ? "attack" : "hunt"),
    ["More", () => openMore(character)],
  ];
  const pressing = [...owedRolls(character), byForm(character, "unstake"), byForm(character, "awaken")];
  const buttons = (choices) => choices.map((choice) => inPlace(character, choice));
  return { common: buttons(common), pressing: buttons(pressing.filter(Boolean)) };
}

// An attack, a blow, the roll that is owed or else a point of blood, and the rest.
export function rowButtons(character) {
  if (!canAct(character)) return null;
  const roll = owedRolls(character).find(Boolean);
  const places = [
    ["Attack", byForm(character, "attack")],
    ["Hit", byForm(character, "damage")],
    roll ? ["Roll", roll] : ["−1", spendOne(character)],
    ["⋯", ["More", () => openMore(character)]],
  ];
  return places.map(([sign, choice]) => inPlace(character, choice, sign));
}
