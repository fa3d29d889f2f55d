// A card for each character: tonight, or as they were at an earlier date or entry.

import { openAction } from "../actions/actions.js";
import { BRIEF_MILLISECONDS, get } from "../core/api.js";
import { CastList, wounded } from "./cast.js";
import { cardButtons } from "../actions/character-actions.js";
import { Dialog } from "../parts/dialog.js";
import { badge, button, byId, html, labelled, paragraph, primary, render, row } from "../core/dom.js";
import { bloodButton, trackButton } from "../parts/history.js";
import { isOwn, isStoryteller, recall, remember, state, warnOf } from "../core/state.js";
import { scenesOf } from "../actions/stage.js";
import { showTorpor } from "../parts/torpor.js";
import { legend, pool } from "../parts/tracks.js";
import { capitalized, dotted, night } from "../core/words.js";

const MOST_CARDS = 12;
const list = new CastList(byId("coterie-search"), MOST_CARDS, draw);
// The earlier moment that is shown, if any, as `at` and `as_seen`, and the status then. A reload comes back to it.
let moment;
let past = null;

function description(character) {
  if (!character.whole) return "Seen from outside";
  const vampire = character.kind === "vampire";
  return dotted(
    vampire ? `Generation ${character.generation}` : capitalized(character.kind),
    vampire && `${character.path || "Humanity"} ${character.humanity}`,
    character.player,
    character.scene && `in ${character.scene}`,
    ...(past ? [] : scenesOf(character)).map((scene) => scene.past && `also in ${scene.title}, on ${night(scene.date)}`),
  );
}

function card(character) {
  const flags = { Staked: character.staked, Secret: character.secret, NPC: character.npc };
  const actions = !past && cardButtons(character);
  return html(
    "article",
    { class: `card ${character.state ?? "unseen-state"}`, "data-key": character.id, "aria-label": character.name },
    html(
      "header",
      {},
      html("h3", {}, character.name),
      Object.keys(flags)
        .filter((flag) => flags[flag])
        .map(badge),
    ),
    paragraph(description(character), "quiet"),
    character.track && html("p", { class: "health" }, trackButton(character, moment), html("strong", {}, character.health)),
    character.max_blood > 0 && bloodButton(character, moment, pool("Blood", character.blood, character.max_blood)),
    character.whole && pool("Willpower", character.willpower, character.max_willpower),
    actions && html("footer", {}, actions.common),
    actions?.pressing?.length > 0 && html("div", { class: "pressing" }, actions.pressing),
    // Last, so that the buttons stay under the finger as reminders come and go.
    html(
      "ul",
      { class: "reminders" },
      character.reminders.map((text) => html("li", {}, text)),
    ),
  );
}

const nobodyYet = () =>
  html(
    "div",
    {},
    paragraph("Nobody is here yet.", "empty"),
    isStoryteller() &&
      !past &&
      row(
        button("Add the first character", () => openAction("add")),
        button("Import a roster", () => openAction("import")),
      ),
  );

function draw() {
  const { table } = state;
  const { characters } = past ?? table;
  const own = characters.filter(isOwn);
  const others = characters.filter((character) => !own.includes(character));
  const shown = {
    // A player is not told who has been hit, so the wounds of those whom they see whole stand in for that.
    always: (one) => one.engaged || one.extra || (!isStoryteller() && one.kind && wounded(one)),
    usually: ({ npc }) => npc === false,
    occasion: dotted(table.date, table.session, moment?.at),
  };
  const seatedPlayer = Boolean(table.seat) && !table.storyteller;
  byId("own").hidden = !seatedPlayer;
  render(byId("own-characters"), own.length ? own.map(card) : paragraph("No character is yours yet.", "empty"));
  render(byId("coterie-heading"), seatedPlayer ? "The others" : "The coterie");
  render(
    byId("characters"),
    list.draw(others, shown, card),
    !others.length && nobodyYet(),
  );
  render(byId("past"), past && pastStrip());
  byId("toolbar").hidden = Boolean(past);
  showTorpor(past ? { characters, attempts: [] } : table);
}

function pastStrip() {
  const { at, as_seen: asSeen } = moment;
  const when = `${night(past.date)}${at.startsWith("#") ? `, just after ${at}` : ""}`;
  return [
    html("span", {}, `As ${asSeen ? "the table saw it" : "it stood"} on ${when}`),
    button(asSeen ? "As corrected" : "As seen", async () => warnOf(await showMoment(at, !asSeen))),
    button("Back to tonight", backToTonight),
  ];
}

function moveTo(wanted, status) {
  [moment, past] = [wanted, status];
  remember("moment", moment);
}

function backToTonight() {
  moveTo(null, null);
  draw();
  byId("go-to-date").focus();
}

// Whether the view that is open reads the story as seen.
function readsAsSeen() {
  const { view } = document.body.dataset;
  if (view === "replay") return !recall("replay")?.scene && byId("replay-choice").elements.as_seen.value === "true";
  return view !== "fight" && Boolean(moment?.as_seen);
}

// `at` is a date or an entry's number.
export async function showMoment(at, asSeen = readsAsSeen()) {
  const wanted = { at: `${at}`.replace(/^(?=\d+$)/, "#"), as_seen: asSeen };
  const answer = await get("status", wanted);
  if (answer.ok) {
    moveTo(wanted, answer);
    draw();
    location.hash = "coterie";
    byId("coterie-view").scrollTop = 0;
  }
  return answer;
}

function openDateForm() {
  const input = html("input", { required: "", placeholder: `Like ${state.table.date}` });
  const asSeen = html("input", { type: "checkbox" });
  const submit = () =>
    dialog.whileBusy(async () => {
      const answer = await showMoment(input.value.trim(), asSeen.checked);
      if (answer.ok) dialog.close();
      else dialog.complain(answer.message);
    });
  const body = [
    labelled("A night, or an entry’s number", input),
    html("label", {}, asSeen, "As seen at the time, without later corrections"),
  ];
  const dialog = new Dialog("Go to a date", { body, foot: primary("Go"), submit });
}

export function startCoterie() {
  render(byId("marks"), legend());
  byId("go-to-date").onclick = openDateForm;
}

// A correction changes the past too.
export async function refreshCoterie() {
  if (moment === undefined) moment = recall("moment");
  const asked = moment;
  const answer = asked && (await get("status", asked, BRIEF_MILLISECONDS));
  if (answer && !answer.ok && !answer.refused) return false;
  if (answer && moment === asked) moveTo(answer.ok ? asked : null, answer.ok ? answer : null);
  draw();
  return true;
}
