// A large cast: those who matter are shown, and the rest are searched or unfolded.

import { html } from "../core/dom.js";
import { count, folded } from "../core/words.js";

export class CastList {
  #unfolded = false;

  // A cast of up to `most` is shown whole.
  constructor(search, most, redraw) {
    Object.assign(this, { search, most, redraw });
    search.oninput = redraw;
  }

  // Those who pass `always` are shown. So are those who pass `usually`, or if they are many, enough to fill the list.
  // They keep the cast's own order, so that nobody moves.
  draw(cast, { always, usually }, drawOne) {
    const sought = folded(this.search.value);
    this.search.hidden = cast.length <= this.most && !sought;
    if (sought) {
      const found = cast.filter(({ name, player }) => folded(`${name} ${player ?? ""}`).includes(sought));
      return found.length ? found.map(drawOne) : html("p", { class: "empty" }, "Nobody has that name.");
    }
    if (cast.length <= this.most) return cast.map(drawOne);
    const chosen = new Set(cast.filter(always));
    const usual = cast.filter(usually);
    for (const one of usual) if (usual.length <= this.most || chosen.size < this.most) chosen.add(one);
    const rest = cast.filter((one) => !chosen.has(one));
    if (!rest.length) return cast.map(drawOne);
    const onclick = () => {
      this.#unfolded = !this.#unfolded;
      this.redraw();
    };
    const label = `${this.#unfolded ? "Fold" : "Show"} ${count(rest.length, "other")}`;
    return [
      cast.filter((one) => chosen.has(one)).map(drawOne),
      html("button", { type: "button", class: "fold", "aria-expanded": `${this.#unfolded}`, onclick }, label),
      this.#unfolded && rest.map(drawOne),
    ];
  }
}
