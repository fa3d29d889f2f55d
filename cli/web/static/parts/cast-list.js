// A large cast: those who matter are shown, and the rest are searched or unfolded.

import { html } from "../core/dom.js";
import { plural, searchKey } from "../core/format.js";
import { millisecondsUntilIdle } from "../core/tap-guard.js";

export class CastList {
  #unfolded = false;
  // The ids above the fold, and the occasion for which they were chosen.
  #shown = [];
  #occasion = null;
  #known = new Set();
  #postponed;

  // A cast of up to `most` is shown whole.
  constructor(search, most, redraw) {
    Object.assign(this, { search, most, redraw });
    search.oninput = redraw;
  }

  // Those who pass `always`. And those who pass `usually`, or if they are many, enough to fill the list.
  #chooseProminent(cast, { always, usually }) {
    if (cast.length <= this.most) return cast;
    const chosen = new Set(cast.filter(always));
    const usual = cast.filter(usually);
    for (const one of usual) if (usual.length <= this.most || chosen.size < this.most) chosen.add(one);
    return cast.filter((one) => chosen.has(one));
  }

  // A new occasion waits until no finger is busy with the rows.
  #occasionInForce(occasion) {
    clearTimeout(this.#postponed);
    if (occasion === this.#occasion || !millisecondsUntilIdle()) return occasion;
    this.#postponed = setTimeout(this.redraw, millisecondsUntilIdle());
    return this.#occasion;
  }

  // While the occasion lasts nobody moves: whoever comes to matter goes last, or stays in the unfolded rest.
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
    // Someone who was just added is wanted, unless a whole roster came with them.
    const added = occasion === this.#occasion ? cast.filter(({ id }) => !this.#known.has(id)) : [];
    const shown = new Set([...staying, ...[...joining, ...(added.length > this.most ? [] : added)].map(({ id }) => id)]);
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
