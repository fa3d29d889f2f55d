// Shortens a long list of characters, for the Coterie and Fight views.

import { html } from "../core/dom.js";
import { plural, searchKey } from "../core/format.js";
import { millisecondsUntilIdle } from "../core/tap-guard.js";

// A list that shows the prominent characters, and leaves the rest to a search box and a "Show others" button.
export class CastList {
  #unfolded = false;
  // The ids of the characters above the fold, and the occasion for which they were chosen.
  #shown = [];
  #occasion = null;
  #known = new Set();
  #postponed;

  // `search` is the search box. A cast of up to `most` is shown whole. `redraw` draws the view again.
  constructor(search, most, redraw) {
    Object.assign(this, { search, most, redraw });
    search.oninput = redraw;
  }

  // Returns the characters to show above the fold: all who pass `always`, and those who pass `usually`. If more than
  // `most` pass `usually`, only enough of them are taken to fill the list.
  #chooseProminent(cast, { always, usually }) {
    if (cast.length <= this.most) return cast;
    const chosen = new Set(cast.filter(always));
    const usual = cast.filter(usually);
    for (const one of usual) if (usual.length <= this.most || chosen.size < this.most) chosen.add(one);
    return cast.filter((one) => chosen.has(one));
  }

  // Returns `occasion`, or the previous occasion while the user is busy tapping rows. A redraw is then scheduled.
  #occasionInForce(occasion) {
    clearTimeout(this.#postponed);
    if (occasion === this.#occasion || !millisecondsUntilIdle()) return occasion;
    this.#postponed = setTimeout(this.redraw, millisecondsUntilIdle());
    return this.#occasion;
  }

  // Returns the list's elements, with `drawOne(character)` for each character shown. `tests` has the predicates
  // `always` and `usually`, and an `occasion`, such as the night and the scene.
  // No row moves until the occasion changes: a character who becomes prominent goes last, or stays in the unfolded
  // rest.
  draw(cast, tests, drawOne) {
    const occasion = this.#occasionInForce(tests.occasion);
    const sought = searchKey(this.search.value);
    this.search.hidden = cast.length <= this.most && !sought;
    if (sought) {
      const found = cast.filter(({ name, player }) => searchKey(`${name} ${player ?? ""}`).includes(sought));
      return found.length ? found.map(drawOne) : html("p", { class: "empty" }, "No name matches.");
    }
    const present = new Map(cast.map((one) => [one.id, one]));
    const staying = occasion === this.#occasion ? this.#shown.filter((id) => present.has(id)) : [];
    const joining = occasion === this.#occasion && this.#unfolded ? [] : this.#chooseProminent(cast, tests);
    // A character who was just added is shown, unless a whole roster was imported.
    const added = occasion === this.#occasion ? cast.filter(({ id }) => !this.#known.has(id)) : [];
    const shown = new Set([
      ...staying,
      ...[...joining, ...(added.length > this.most ? [] : added)].map(({ id }) => id),
    ]);
    [this.#shown, this.#occasion, this.#known] = [[...shown], occasion, new Set(present.keys())];
    const above = this.#shown.map((id) => drawOne(present.get(id)));
    const rest = cast.filter(({ id }) => !shown.has(id));
    if (!rest.length) {
      this.#unfolded = false;
      return above;
    }
    const onclick = () => {
      this.#unfolded = !this.#unfolded;
      this.redraw();
    };
    const label = `${this.#unfolded ? "Fold" : "Show"} ${plural(rest.length, "other")}`;
    return [
      above,
      html("button", { type: "button", class: "fold", "aria-expanded": `${this.#unfolded}`, onclick }, label),
      this.#unfolded && rest.map(drawOne),
    ];
  }
}
