// What can be done for one character: the buttons on their card or row, and the menu behind More.

import { byTask, openMenu, recordNow } from "./actions.js";
import { button, html } from "../core/dom.js";
import { openForm } from "./form.js";
import { openBlood, openBonds, openWhy } from "../parts/history.js";
import { offered, reference, state } from "../core/state.js";
import { awakeningRoll } from "../parts/torpor.js";
import { count } from "../core/words.js";

const SHOWN_AS_GIVEN =
  "kind generation humanity stamina fortitude strength courage self_control armor npc secret".split(" ");

const subjectOf = (command, character) => ({ [state.forms[command].fields[0].name]: reference(character) });

const asText = (value) => (value == null || typeof value === "boolean" ? value : [value].flat().join(","));

// How the character stands, for the forms that change only what is typed over.
function present(command, character) {
  const { blood, track, willpower, staked } = character;
  // `traits` leaves out what is usual.
  const shown = Object.fromEntries(SHOWN_AS_GIVEN.map((trait) => [trait, character[trait]]));
  const set = { ...shown, willpower: character.max_willpower, ...character.traits };
  const values = { set, adjust: { blood, track, willpower_left: willpower, staked } }[command] ?? {};
  return Object.fromEntries(Object.entries(values).map(([key, value]) => [key.replaceAll("_", "-"), asText(value)]));
}

const owedRoll = (command, character) => character.owed?.find(({ roll }) => roll === command);

function reminder(command, character) {
  const owed = owedRoll(command, character);
  if (owed)
    return `Owed at difficulty ${owed.difficulty}, with ${count(owed.successes, "success", "successes")} so far.`;
  return command === "awaken" && character.torpor ? awakeningRoll(character.torpor) : undefined;
}

export const openFor = (command, character) =>
  openForm(command, {
    title: `${state.forms[command].title}: ${character.name}`,
    subject: reminder(command, character),
    fixed: { ...subjectOf(command, character), ...(command === "set" && !character.extra && { stay: false }) },
    present: present(command, character),
    folded: owedRoll(command, character) && ["difficulty"],
  });

// Each of these gives [label, what to do], or false if it could not work.
const byForm = (character, command, label = state.forms[command]?.title) =>
  offered(command, character.id) && [label, () => openFor(command, character)];

const atOnce = (character, command, label, values = {}) =>
  offered(command, character.id) && [
    label,
    () => recordNow(command, { ...subjectOf(command, character), ...values }, `${label}: ${character.name}`),
  ];

const owedRolls = (character) =>
  (character.owed ?? []).map(({ roll }) => byForm(character, roll, `Roll ${state.forms[roll]?.title}`));

const hasRoom = ({ blood, max_blood: most }) => blood < most;

const spendable = ({ blood, blood_left_this_turn: left }) => Math.min(blood, left ?? blood);

function openMore(character) {
  const quick = (...how) => atOnce(character, ...how);
  const note = () => openForm("note", { title: `Note: ${character.name}`, fixed: { about: reference(character) } });
  openMenu(character.name, {
    "In one tap": [
      quick("heal", "Heal 1"),
      quick("heal", "Heal all", { levels: "all" }),
      ...[1, 2, 3].map((points) => spendable(character) >= points && quick("spend", `Spend ${points}`, { points })),
      ...[2, 3, 5].map((points) => hasRoom(character) && quick("feed", `Feed ${points}`, { points })),
      character.willpower > 0 && quick("spend", "Spend Willpower", { points: 1, resource: "willpower" }),
      ...(character.conditions ?? []).map((text) => quick("condition", `Clear: ${text}`, { text, clear: true })),
      character.secret ? quick("set", "Reveal", { secret: false }) : quick("set", "Make secret", { secret: true }),
    ],
    // These two come first, as they are the most wanted.
    "Blood and healing": [],
    Hazards: [],
    ...byTask(
      (form) => form.takes_a_character && offered(form.command, character.id),
      (command) => openFor(command, character),
    ),
    "The record": [
      offered("note") && ["Note", note],
      ["Why these wounds?", () => openWhy(character)],
      character.max_blood > 0 && ["Where did the blood go?", () => openBlood(character)],
      character.max_blood > 0 && ["Blood bonds", () => openBonds(character)],
    ],
  });
}

const canAct = (character) => state.table.offers[character.id]?.some((command) => offered(command, character.id));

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
    ["More", () => openMore(character)],
  ];
  const pressing = [...owedRolls(character), byForm(character, "unstake"), byForm(character, "awaken")];
  const buttons = (choices) => choices.map((choice) => inPlace(character, choice));
  return { common: buttons(common), pressing: buttons(pressing.filter(Boolean)) };
}

// A blow, the roll that is owed or else a point of blood, and the rest.
export function rowButtons(character) {
  if (!canAct(character)) return null;
  const roll = owedRolls(character).find(Boolean);
  const places = [
    ["Hit", byForm(character, "damage")],
    roll ? ["Roll", roll] : ["−1", spendOne(character)],
    ["⋯", ["More", () => openMore(character)]],
  ];
  return places.map(([sign, choice]) => inPlace(character, choice, sign));
}
