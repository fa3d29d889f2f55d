// A card for each character.

import { byId, html, render } from "./dom.js";
import { boxes, legend, pool } from "./tracks.js";
import { capitalized, dotted } from "./words.js";

function description(character) {
  const vampire = character.kind === "vampire";
  return dotted(
    vampire ? `Generation ${character.generation}` : capitalized(character.kind),
    vampire && `${character.path || "Humanity"} ${character.humanity}`,
    character.player,
  );
}

export const badge = (text) => html("span", { class: `badge ${text.toLowerCase()}` }, text);

function card(character, actions) {
  const flags = { Staked: character.staked, Secret: character.secret, NPC: character.npc };
  return html(
    "article",
    { class: `card ${character.state}`, "data-key": character.id, "aria-label": character.name },
    html(
      "header",
      {},
      html("h3", {}, character.name),
      Object.keys(flags)
        .filter((flag) => flags[flag])
        .map(badge),
    ),
    html("p", { class: "quiet" }, description(character)),
    html("p", { class: "health" }, boxes(character.track), html("strong", {}, character.health)),
    character.max_blood > 0 && pool("Blood", character.blood, character.max_blood),
    pool("Willpower", character.willpower, character.max_willpower),
    actions && html("footer", {}, actions(character)),
    // Last, so that the buttons stay under the finger as reminders come and go.
    html(
      "ul",
      { class: "reminders" },
      character.reminders.map((text) => html("li", {}, text)),
    ),
  );
}

export function showCoterie(characters, actions) {
  render(byId("marks"), legend());
  render(
    byId("characters"),
    characters.map((character) => card(character, actions)),
    !characters.length && html("p", { class: "empty" }, "Nobody is here yet."),
  );
}
