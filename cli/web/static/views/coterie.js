// A card for each character: tonight, or as they were at an earlier date or entry.

import { openAction } from "../actions/actions.js";
import { BRIEF_MILLISECONDS, get } from "../core/api.js";
import { CastList } from "./cast.js";
import { cardButtons } from "../actions/character-actions.js";
import { Dialog } from "../parts/dialog.js";
import { badge, button, byId, html, labelled, paragraph, primary, render, row } from "../core/dom.js";
import { bloodButton, trackButton } from "../parts/history.js";
import { isOwn, isStoryteller, state } from "../core/state.js";
import { showTorpor } from "../parts/torpor.js";
import { legend, pool } from "../parts/tracks.js";
import { capitalized, dotted, night } from "../core/words.js";

const MOST_CARDS = 12;
const list = new CastList(byId("coterie-search"), MOST_CARDS, draw);
// The status at an earlier moment, with `at`, while one is shown.
let past = null;

function description(character) {
  if (!character.whole) return "Seen from outside";
  const vampire = character.kind === "vampire";
  return dotted(
    vampire ? `Generation ${character.generation}` : capitalized(character.kind),
    vampire && `${character.path || "Humanity"} ${character.humanity}`,
    character.player,
    character.scene && `in ${character.scene}`,
  );
}

function card(character) {
  const flags = { Staked: character.staked, Secret: character.secret, NPC: character.npc };
  const actions = !past && cardButtons(character);
  const at = past?.at;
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
    character.track && html("p", { class: "health" }, trackButton(character, at), html("strong", {}, character.health)),
    character.max_blood > 0 && bloodButton(character, at, pool("Blood", character.blood, character.max_blood)),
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
    always: ({ engaged, extra }) => engaged || extra,
    usually: ({ npc }) => npc === false,
    occasion: dotted(table.date, table.session, past?.at),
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
  const moment = past && `${night(past.date)}${/^\d+$/.test(past.at) ? `, just after #${past.at}` : ""}`;
  render(
    byId("past"),
    past && [html("span", {}, `As it stood on ${moment}`), button("Back to tonight", backToTonight)],
  );
  byId("toolbar").hidden = Boolean(past);
  showTorpor(past ? { characters, attempts: [] } : table);
}

function backToTonight() {
  past = null;
  draw();
  byId("go-to-date").focus();
}

// `at` is a date or an entry's number.
export async function showMoment(at) {
  const answer = await get("status", { at });
  if (answer.ok) {
    past = { ...answer, at: `${at}`.replace("#", "") };
    draw();
    location.hash = "coterie";
    byId("coterie-view").scrollTop = 0;
  }
  return answer;
}

function openDateForm() {
  const input = html("input", { required: "", placeholder: `Like ${state.table.date}` });
  const submit = () =>
    dialog.whileBusy(async () => {
      const answer = await showMoment(input.value.trim());
      if (answer.ok) dialog.close();
      else dialog.complain(answer.message);
    });
  const body = labelled("A night, or an entry’s number", input);
  const dialog = new Dialog("Go to a date", { body, foot: primary("Go"), submit });
}

export function startCoterie() {
  render(byId("marks"), legend());
  byId("go-to-date").onclick = openDateForm;
}

// A correction changes the past too.
export async function refreshCoterie() {
  const at = past?.at;
  const answer = at && (await get("status", { at }, BRIEF_MILLISECONDS));
  if (answer && !answer.ok && !answer.refused) return false;
  if (answer && past?.at === at) past = answer.ok ? { ...answer, at } : null;
  draw();
  return true;
}
