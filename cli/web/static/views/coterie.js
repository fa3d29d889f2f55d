// The Coterie view: a card for each character, the torpor countdowns, and the attempts to awaken. It shows tonight, or
// an earlier date or entry.

import { cardButtons } from "../actions/character-actions.js";
import { openAction } from "../actions/start-action.js";
import { get, SHORT_TIMEOUT_MILLISECONDS } from "../core/api.js";
import { badge, button, byId, html, labelled, paragraph, primaryButton, render, row } from "../core/dom.js";
import { formatDate, joinWithDots } from "../core/format.js";
import { isStoryteller, showFailure, state } from "../core/state.js";
import { recall, remember } from "../core/storage.js";
import { CastList } from "../parts/cast-list.js";
import { bloodButton, trackButton } from "../parts/character-history.js";
import { Dialog } from "../parts/dialog.js";
import { entryLink } from "../parts/entry.js";
import { isWounded, marksLegend, pointsPool } from "../parts/tracks.js";

const MOST_CARDS = 12;
const list = new CastList(byId("coterie-search"), MOST_CARDS, draw);
// The earlier moment on view, as {at, as_seen}, and the response of api/status for it. Both are null for tonight.
// `moment` is undefined until the first refresh, which recalls it from before a reload.
let moment;
let pastStatus = null;

function card(character) {
  const flags = { Staked: character.staked, Secret: character.secret, NPC: character.npc };
  const actions = !pastStatus && cardButtons(character);
  return html(
    "article",
    { class: `card ${character.state ?? ""}`, "data-key": character.id, "aria-label": character.name },
    html(
      "header",
      {},
      html("h3", {}, character.name),
      Object.keys(flags)
        .filter((flag) => flags[flag])
        .map(badge),
    ),
    paragraph(character.description, "quiet"),
    character.track &&
      html("p", { class: "health" }, trackButton(character, moment), html("strong", {}, character.health)),
    character.max_blood > 0 &&
      bloodButton(character, moment, pointsPool("Blood", character.blood, character.max_blood)),
    character.whole && pointsPool("Willpower", character.willpower, character.max_willpower),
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

const countdownRow = ({ id, name, torpor: { left, slept, since, roll, outlook } }) =>
  html(
    "li",
    { "data-key": id },
    html("p", { class: "line" }, html("b", {}, name), html("strong", {}, left)),
    slept && html("progress", { value: slept.part, max: slept.whole, "aria-label": "Nights slept" }),
    paragraph(joinWithDots(since, roll), "quiet"),
    paragraph(outlook),
  );

const attemptRow = ({ entry, name, date, dice, outcome, result }) =>
  html(
    "li",
    { "data-key": entry },
    html("p", { class: "line" }, html("b", {}, name), html("strong", { class: outcome }, result)),
    html(
      "p",
      { class: "dice" },
      dice.map((face) => html("span", {}, face)),
    ),
    html("p", { class: "quiet" }, entryLink(entry), " · ", formatDate(date)),
  );

const emptyRow = (text) => text && html("li", { class: "empty" }, text);

function drawTorpor({ characters, attempts, notes }) {
  const sleepers = characters.filter((character) => character.torpor);
  byId("sleep").hidden = !sleepers.length && !attempts.length;
  render(byId("countdowns"), sleepers.map(countdownRow), emptyRow(notes.countdowns));
  render(byId("attempts"), attempts.map(attemptRow).reverse(), emptyRow(notes.attempts));
}

// Renders `note` in place of the cards, with buttons for a Storyteller to add characters.
const emptyCoterie = (note) =>
  html(
    "div",
    {},
    paragraph(note, "empty"),
    isStoryteller() &&
      !pastStatus &&
      row(
        button("Add the first character", () => openAction("add")),
        button("Import a roster", () => openAction("import")),
      ),
  );

function draw() {
  const { table } = state;
  const { characters, own: ids, notes } = pastStatus ?? table;
  const own = characters.filter(({ id }) => ids.includes(id));
  const others = characters.filter((character) => !own.includes(character));
  const shown = {
    // A player is not told who has been hit, so for a player the wounded characters with open sheets count instead.
    always: (one) => one.engaged || one.extra || (!isStoryteller() && one.kind && isWounded(one)),
    usually: ({ npc }) => npc === false,
    occasion: joinWithDots(table.date, table.session, moment?.at),
  };
  const seatedPlayer = Boolean(table.seat) && !table.storyteller;
  byId("own").hidden = !seatedPlayer;
  render(byId("own-characters"), own.map(card), paragraph(notes.own, "empty"));
  render(byId("coterie-heading"), seatedPlayer ? "The others" : "The coterie");
  render(
    byId("characters"),
    list.draw(others, shown, card),
    notes.others && emptyCoterie(notes.others),
  );
  render(byId("past"), pastStatus && pastStrip());
  byId("toolbar").hidden = Boolean(pastStatus);
  drawTorpor(pastStatus ?? table);
}

// Renders the strip that says which earlier moment is on view, with its buttons.
function pastStrip() {
  const { at, as_seen: asSeen } = moment;
  return [
    html("span", {}, pastStatus.when),
    button(asSeen ? "As corrected" : "As seen", async () => showFailure(await showMoment(at, !asSeen))),
    button("Back to tonight", backToTonight),
  ];
}

function setMoment(wanted, status) {
  [moment, pastStatus] = [wanted, status];
  remember("moment", moment);
}

function backToTonight() {
  setMoment(null, null);
  draw();
  byId("go-to-date").focus();
}

// Returns whether the open view shows the story as seen, and not as corrected.
function readsAsSeen() {
  const { view } = document.body.dataset;
  if (view === "replay") return !recall("replay")?.scene && byId("replay-choice").elements.as_seen.value === "true";
  return view !== "fight" && Boolean(moment?.as_seen);
}

// Switches to the Coterie view as it was `at` a date or an entry's number. Resolves to the server's response.
export async function showMoment(at, asSeen = readsAsSeen()) {
  const wanted = { at: `${at}`.replace(/^(?=\d+$)/, "#"), as_seen: asSeen };
  const answer = await get("status", wanted);
  if (answer.ok) {
    setMoment(wanted, answer);
    draw();
    location.hash = "coterie";
    byId("coterie-view").scrollTop = 0;
  }
  return answer;
}

function openDateForm() {
  const { date } = state.table;
  // A year of two figures would be refused, since it could be of any century.
  const input = html("input", {
    required: "",
    placeholder: `Like ${formatDate(date).replace(/\d+$/, date.slice(0, 4))}`,
  });
  const asSeen = html("input", { type: "checkbox" });
  const submit = () =>
    dialog.whileBusy(async () => {
      const answer = await showMoment(input.value.trim(), asSeen.checked);
      if (answer.ok) dialog.close();
      else dialog.showError(answer.message);
    });
  const body = [
    labelled("A night, or an entry’s number", input),
    html("label", {}, asSeen, "As seen at the time, without later corrections"),
  ];
  const dialog = new Dialog("Go to a date", { body, foot: primaryButton("Go"), submit });
}

export function startCoterie() {
  render(byId("marks"), marksLegend());
  byId("go-to-date").onclick = openDateForm;
}

// Draws the view. An earlier moment is fetched again first, since a correction may have changed it. Resolves to false
// if the server did not answer.
export async function refreshCoterie() {
  if (moment === undefined) moment = recall("moment");
  const asked = moment;
  const answer = asked && (await get("status", asked, SHORT_TIMEOUT_MILLISECONDS));
  if (answer && !answer.ok && !answer.refused) return false;
  if (answer && moment === asked) setMoment(answer.ok ? asked : null, answer.ok ? answer : null);
  draw();
  return true;
}
