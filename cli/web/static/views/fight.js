// The Fight view: a compact row for each character in the scene, in order of initiative, and the bar with Next turn.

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
// The names in the order of initiative, as of the last time that the rows were sorted.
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

// Returns the words beside a character's name: the wound penalty, or their health if they cannot act, and "staked".
function conditionText({ state: body, staked, penalty, health }) {
  if (body === "dead") return health;
  return joinWithDots(body === "active" ? penalty && `${penalty}`.replace("-", "−") : health, staked && "staked");
}

const initiativeTotal = ({ initiative }) =>
  initiative !== null && html("span", { title: "Initiative" }, "init", html("b", { class: "total" }, initiative));

// Renders a character's place in `order`, or a tick once they have attacked this turn.
function orderBadge({ name, this_turn: turn }, order) {
  const rank = order.indexOf(name) + 1;
  const spoken = joinWithDots(rank && `Number ${rank} in the order`, turn?.attacked && "has attacked");
  if (!order.length && !turn?.attacked) return null;
  const attributes = spoken ? { role: "img", "aria-label": spoken, title: spoken } : {};
  const [kind, sign] = turn?.attacked ? ["place done", "✓"] : ["place", rank || "–"];
  return html("b", { class: kind, ...attributes }, sign);
}

// Renders the actions that a character has taken this turn, out of those allowed. It is only a reminder: too many is
// just shown in another colour.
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
  const attributes = {
    type: "button",
    "data-key": id,
    "aria-pressed": `${id === sceneOnView().id}`,
    "data-repeats": "",
  };
  function onclick() {
    chooseScene({ id, title });
    refreshFight();
  }
  const when = past ? formatDate(date) : turn && `turn ${turn}`;
  return html("button", { ...attributes, onclick }, joinWithDots(title || "Main scene", when));
}

// Returns `cast` sorted by the scene's order, then the viewer's own characters, then the rest. It also updates
// `sortedBy`, but only when someone joins the order or overtakes another, so that a character who falls keeps their
// row.
function inInitiativeOrder(cast, { order }) {
  if (`${sortedBy.filter((name) => order.includes(name))}` !== `${order}`) sortedBy = order;
  const rank = (one) => (order.includes(one.name) ? order.indexOf(one.name) : order.length + (isOwn(one) ? 0 : 1));
  return [...cast].sort((one, other) => rank(one) - rank(other));
}

// Renders the strip that marks a scene as in the past, with the Storyteller's buttons for it.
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

// Renders the rows of the characters in `scene`, with the less prominent ones folded.
function combatantRows(scene) {
  const cast = castOf(scene);
  if (!cast) return loading();
  const inOrder = inInitiativeOrder(cast, scene);
  // A player is not told who has been hit, since a blow can be private, but does see wounds.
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

// Renders a "Join the fight" button for each of the player's characters who has not rolled initiative in a fight.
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
  // A new turn scrolls to whoever acts first, unless the user is busy tapping rows.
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

// Draws the view, switching first to a flashback that this tab has just opened. For a scene in the past, it fetches the
// cast and draws again. Resolves to false if the server did not answer.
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
