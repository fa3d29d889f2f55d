// Which scene the Fight view shows. It follows a player's characters, and a thread to its next night.
// When it moves by another's doing it says so, and until that is acknowledged no button that plays takes a tap.

import { BRIEF_MILLISECONDS, get } from "../core/api.js";
import { button, byId, html, render } from "../core/dom.js";
import { isOwn, recall, remember, state } from "../core/state.js";
import { hint } from "../core/taps.js";
import { onChange, ownEntries } from "../outbox/outbox.js";
import { scenesOf } from "../actions/stage.js";

const PLAYING = "main article :is(footer, .pressing) button, #fight-bar button";
// `chosen` is the scene on view. `places` has each side scene that an own character was last known to be in.
// `move` is what has not been acknowledged, as of the entry `head`, and `words` tell of it. A reload comes back to all this.
let known = null;

const keep = (change) => remember("following", Object.assign(known, change));

export const scenes = ({ turn, order, scenes: sides } = state.table) => [{ id: "", title: "", turn, order }, ...sides];

export const onView = () => scenes().find(({ id }) => id === known?.chosen.id) ?? scenes()[0];

export function choose({ id, title }) {
  keep({ chosen: { id, title }, move: null });
  showNews();
}

const ownPlaces = () =>
  state.table.characters
    .filter(isOwn)
    .flatMap((one) => scenesOf(one).map(({ id, title, past }) => ({ who: one.id, id, title, past })));

const without = (places, others) =>
  places.filter((one) => !others.some(({ who, id, past }) => who === one.who && id === one.id && past === one.past));

async function fetchTheWords() {
  const { move } = known;
  const { ok, refused, words } = await get("move", { move: JSON.stringify(move) }, BRIEF_MILLISECONDS);
  if (ok && move === known.move) keep({ words });
  showNews();
  return ok || refused;
}

export function followScenes() {
  const { characters, head } = state.table;
  const places = ownPlaces();
  known ??= recall("following") ?? { chosen: places.at(-1) ?? scenes()[0], places };
  const entered = without(places, known.places);
  const left = without(known.places, places);
  const open = ({ id }) => scenes().find((one) => one.id === id);
  const home = (who) => open([...places, ...entered].findLast((one) => one.who === who) ?? { id: "" });
  const moved = characters.filter((one) => isOwn(one) && [...entered, ...left].some(({ who }) => who === one.id));
  const { chosen } = known;
  const follower = entered.at(-1) ?? left.find(({ id }) => id === chosen.id);
  const next = follower ? home(follower.who) : (open(chosen) ?? scenes().find(({ title }) => title === chosen.title) ?? scenes()[0]);
  const ended = [chosen, ...left].filter((one) => !open(one) && !scenes().some(({ title }) => title === one.title));
  if (moved.length || (next.id !== chosen.id && document.body.dataset.view === "fight")) {
    const move = {
      ended: ended.map(({ title }) => title),
      moved: moved.map(({ id }) => [id, home(id).id]),
      shown: next.id,
    };
    keep({ move, words: null, head });
  }
  keep({ chosen: { id: next.id, title: next.title }, places });
  showNews();
  return !isNews() || known.words !== null || fetchTheWords();
}

// Whoever moved the scene themselves needs no telling.
const isNews = () => Boolean(known?.move) && !ownEntries().includes(known.head);

function showNews() {
  const acknowledge = () => choose(known.chosen);
  document.body.classList.toggle("moved", isNews());
  render(
    byId("moved"),
    isNews() && [
      html("span", {}, known.words ?? "The scene has changed."),
      onView().past && html("a", { class: "button", href: "#fight", onclick: acknowledge }, "Go there"),
      button("OK", acknowledge),
    ],
  );
}

function holdBack(event) {
  if (!isNews() || !event.target.closest(PLAYING)) return;
  event.stopPropagation();
  hint("The scene has changed, so that tap did nothing. Tap OK first.");
}

export function startFollowing() {
  addEventListener("click", holdBack, { capture: true });
  onChange(showNews);
}
