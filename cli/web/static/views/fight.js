// The fight: a compact row for each one in the scene, with Next turn always in reach.

import { openSceneMenu, recordNow, undoButton } from "../actions/actions.js";
import { CastList } from "./cast.js";
import { rowButtons } from "../actions/character-actions.js";
import { button, byId, html, paragraph, render } from "../core/dom.js";
import { bloodButton, trackButton } from "../parts/history.js";
import { isOwn, isStoryteller, recall, remember, state } from "../core/state.js";
import { dotted } from "../core/words.js";

const MOST_ROWS = 10;
const list = new CastList(byId("fight-search"), MOST_ROWS, showFight);
// The title of the side scene on view, or "" for the main one.
let scene = null;

function soak({ soak: pools }) {
  const figures = ["bashing", "lethal", "aggravated"].map((severity) => [severity, pools[severity]]);
  const spoken = `Soak dice: ${figures.map(([severity, dice]) => `${dice} ${severity}`).join(", ")}`;
  const drawn = figures.map(([severity, dice]) => html("b", { class: severity }, dice));
  return html("span", { class: "soak", role: "img", "aria-label": spoken, title: spoken }, "soak", drawn);
}

function blood(character) {
  const left = character.blood_left_this_turn;
  return bloodButton(character, null, [
    html("b", { class: "drop" }, `${character.blood}/${character.max_blood}`),
    left !== null && html("span", { class: left ? null : "spent", title: "Blood left this turn" }, `${left} left`),
  ]);
}

function combatant(character) {
  const { id, name, state: condition, staked, conditions, penalty, health } = character;
  const hurt = condition === "active" ? penalty && `${penalty}`.replace("-", "−") : health;
  const actions = rowButtons(character);
  return html(
    "article",
    { class: `combatant ${condition ?? ""}${character.secret ? " secret" : ""}`, "data-key": id, "aria-label": name },
    html("h3", {}, html("span", {}, name), html("em", {}, dotted(hurt, staked && "staked", ...(conditions ?? [])))),
    character.track && trackButton(character),
    html("div", { class: "figures" }, character.max_blood > 0 && blood(character), character.soak && soak(character)),
    actions && html("footer", {}, actions),
  );
}

function choose(title) {
  scene = title;
  remember("scene", scene);
  showFight();
}

function sceneTab({ title, turn }) {
  const attributes = { type: "button", "data-key": title, "aria-pressed": `${title === scene}`, "data-repeats": "" };
  return html(
    "button",
    { ...attributes, onclick: () => choose(title) },
    dotted(title || "Main scene", turn && `turn ${turn}`),
  );
}

export function showFight() {
  const { table } = state;
  const scenes = [{ title: "", turn: table.turn }, ...table.scenes];
  scene ??= recall("scene") ?? table.characters.find(isOwn)?.scene ?? "";
  if (!scenes.some(({ title }) => title === scene)) scene = "";
  const { turn } = scenes.find(({ title }) => title === scene);
  const cast = table.characters.filter((character) => (character.scene ?? "") === scene);
  const shown = {
    always: (one) => isOwn(one) || one.extra || scene !== "" || table.involved.includes(one.id),
    usually: ({ offstage }) => offstage === false,
    occasion: dotted(table.date, table.session, scene),
  };
  render(byId("scenes"), scenes.length > 1 && scenes.map(sceneTab));
  render(
    byId("combatants"),
    list.draw([...cast.filter(isOwn), ...cast.filter((one) => !isOwn(one))], shown, combatant),
    !cast.length && paragraph("Nobody is in this scene.", "empty"),
  );
  const nextTurn = () => recordNow("turn", scene ? { in: scene } : {}, dotted("Next turn", scene));
  render(
    byId("fight-bar"),
    html("span", {}, turn ? `Turn ${turn}` : "No fight yet"),
    isStoryteller() && [
      undoButton("undo"),
      button("Scene", () => openSceneMenu(scene), "Scene and time"),
      html("button", { type: "button", class: "primary", "data-key": "turn", onclick: nextTurn }, "Next turn"),
    ],
  );
}
