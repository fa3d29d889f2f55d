// The fight: a compact row for each one in the scene, in the order of initiative, with Next turn always in reach.

import { rowButtons } from "../actions/character-actions.js";
import { canFight, openInitiative } from "../actions/initiative.js";
import { castOf, fetchPastCast, sceneOption, sceneOptionFor } from "../actions/scene-casts.js";
import { recordNow } from "../actions/start-action.js";
import { endPastScene, openSceneMenu, recordNextNightIn, undoButton } from "../actions/table-actions.js";
import { button, byId, html, loading, paragraph, render } from "../core/dom.js";
import { formatDate, joinWithDots } from "../core/format.js";
import { isOffered, isOwn, isStoryteller, reference, state } from "../core/state.js";
import { recall, remember } from "../core/storage.js";
import { millisecondsUntilIdle, releaseAnchor } from "../core/tap-guard.js";
import { CastList } from "../parts/cast-list.js";
import { bloodButton, trackButton } from "../parts/character-history.js";
import { isWounded, SEVERITIES } from "../parts/tracks.js";
import { allScenes, chooseScene, sceneOnView } from "./scene-on-view.js";

const MOST_ROWS = 10;
const list = new CastList(byId("fight-search"), MOST_ROWS, draw);
// The order by which the rows were last sorted.
let sortedBy = [];
let drawnTurn = null;

function soakFigures({ soak: pools }) {
  const figures = SEVERITIES.map((severity) => [severity, pools[severity]]);
  const spoken = `Soak dice: ${figures.map(([severity, dice]) => `${dice} ${severity}`).join(", ")}`;
  const drawn = figures.map(([severity, dice]) => html("b", { class: severity }, dice));
  return html("span", { class: "soak", role: "img", "aria-label": spoken, title: spoken }, "soak", drawn);
}

function bloodFigures(character) {
  const left = character.blood_left_this_turn;
  return bloodButton(character, null, [
    html("b", { class: "drop" }, `${character.blood}/${character.max_blood}`),
    left !== null && html("span", { class: left ? null : "spent", title: "Blood left this turn" }, `${left} left`),
  ]);
}

function conditionText({ state: body, staked, penalty, health }) {
  if (body === "dead") return health;
  return joinWithDots(body === "active" ? penalty && `${penalty}`.replace("-", "−") : health, staked && "staked");
}

const initiativeTotal = ({ initiative }) =>
  initiative !== null && html("span", { title: "Initiative" }, "init", html("b", { class: "total" }, initiative));

// Their place in the order, which gives way to a tick once they have attacked.
function orderBadge({ name, this_turn: turn }, order) {
  const rank = order.indexOf(name) + 1;
  const spoken = joinWithDots(rank && `Number ${rank} in the order`, turn?.attacked && "has attacked");
  if (!order.length && !turn?.attacked) return null;
  const attributes = spoken ? { role: "img", "aria-label": spoken, title: spoken } : {};
  const [kind, sign] = turn?.attacked ? ["place done", "✓"] : ["place", rank || "–"];
  return html("b", { class: kind, ...attributes }, sign);
}

// It only reminds, so too many is just shown in another colour.
function actionsTaken({ actions }) {
  if (!actions) return null;
  const { taken, allowed, words } = actions;
  const kind = `actions${taken > allowed ? " over" : ""}`;
  return html("span", { class: kind, role: "img", "aria-label": words, title: words }, `${taken}/${allowed}`);
}

function combatantRow(character, order) {
  const { id, name, state: body } = character;
  const actions = rowButtons(character);
  return html(
    "article",
    { class: `combatant ${body ?? ""}${character.secret ? " secret" : ""}`, "data-key": id, "aria-label": name },
    html("h3", {}, orderBadge(character, order), html("span", {}, name), html("em", {}, conditionText(character))),
    character.track && trackButton(character),
    html("div", { class: "figures" }, character.max_blood > 0 && bloodFigures(character)),
    html("div", { class: "figures dice-pools" }, initiativeTotal(character), character.soak && soakFigures(character)),
    html("em", { class: "for-a-while" }, character.for_a_while),
    actions && html("footer", {}, actions),
    actionsTaken(character),
  );
}

function sceneTab({ id, title, turn, past, date }) {
  const attributes = { type: "button", "data-key": id, "aria-pressed": `${id === sceneOnView().id}`, "data-repeats": "" };
  function onclick() {
    chooseScene({ id, title });
    refreshFight();
  }
  const when = past ? formatDate(date) : turn && `turn ${turn}`;
  return html("button", { ...attributes, onclick }, joinWithDots(title || "Main scene", when));
}

// Whoever falls keeps their row, so the rows are sorted again only when someone joins the order or overtakes another.
function inInitiativeOrder(cast, { order }) {
  if (`${sortedBy.filter((name) => order.includes(name))}` !== `${order}`) sortedBy = order;
  const rank = (one) => (order.includes(one.name) ? order.indexOf(one.name) : order.length + (isOwn(one) ? 0 : 1));
  return [...cast].sort((one, other) => rank(one) - rank(other));
}

const pastStrip = (scene) =>
  html(
    "div",
    { class: "strip past" },
    html("span", {}, "In the past. It changes nothing else until it ends."),
    isStoryteller() && [
      button("Next night", () => recordNextNightIn(scene), `Next night: ${scene.title}`),
      button("End", () => endPastScene(scene), `End ${scene.title}`),
      button("Discard", () => endPastScene(scene, true), `Discard ${scene.title}`),
    ],
  );

function combatantRows(scene) {
  const cast = castOf(scene);
  if (!cast) return loading();
  const inOrder = inInitiativeOrder(cast, scene);
  // A player is not told who has been struck, since a blow can be private, but sees the wounds.
  const fights = (one) => scene.order.includes(one.name) || (isStoryteller() ? one.engaged : isWounded(one));
  const shown = {
    always: (one) => isOwn(one) || one.extra || scene.id !== "" || fights(one),
    usually: ({ offstage }) => offstage === false,
    occasion: joinWithDots(state.table.date, state.table.session, scene.id, scene.turn > 0, ...sortedBy),
  };
  const drawn = list.draw(inOrder, shown, (one) => combatantRow(one, scene.order));
  return [drawn, !cast.length && paragraph("There is nobody to show.", "empty")];
}

function storytellersBar(scene) {
  const { title, turn } = scene;
  const nextTurn = button("Next turn", () => recordNow("turn", sceneOption(scene), joinWithDots("Next turn", title)));
  const initiative = button("Initiative", () => openInitiative(scene));
  (turn ? nextTurn : initiative).className = "primary";
  return [undoButton(), button("Scene", () => openSceneMenu(scene), "Scene and time"), initiative, nextTurn];
}

function playersBar(scene) {
  const outside = (castOf(scene) ?? []).filter((one) => isOwn(one) && canFight(one) && one.initiative === null);
  const join = (one) => () =>
    recordNow("initiative", { names: [reference(one)], ...sceneOptionFor(one) }, `Initiative: ${one.name}`);
  const label = ({ name }) => (outside.length > 1 ? `Join: ${name}` : "Join the fight");
  return scene.turn > 0 && isOffered("initiative") && outside.map((one) => button(label(one), join(one)));
}

function draw() {
  const scene = sceneOnView();
  const turn = `${scene.id} ${scene.turn}`;
  render(byId("scenes"), allScenes().length > 1 && allScenes().map(sceneTab));
  render(byId("combatants"), scene.past && pastStrip(scene), combatantRows(scene));
  // A new turn begins with whoever acts first, unless a finger is busy further down.
  if (turn !== drawnTurn && scene.order.length && !millisecondsUntilIdle()) {
    releaseAnchor();
    byId("fight-view").scrollTop = 0;
  }
  drawnTurn = turn;
  render(
    byId("fight-bar"),
    html("span", {}, scene.turn ? [`Turn ${scene.turn}`, html("small", {}, "✓ attacked")] : "No fight"),
    isStoryteller() ? storytellersBar(scene) : playersBar(scene),
  );
}

export async function refreshFight() {
  const opened = allScenes().find(({ title, past }) => past && title === recall("flashback"));
  if (opened) {
    remember("flashback", null);
    chooseScene(opened);
    location.hash = "fight";
  }
  draw();
  if (!sceneOnView().past) return true;
  const { ok, refused } = await fetchPastCast(sceneOnView());
  draw();
  return ok || refused;
}
