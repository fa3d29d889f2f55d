// The keypad of the damage form. One key gives both the levels and their kind, and submits the form.

import { html, render } from "../core/dom.js";
import { capitalized } from "../core/format.js";
import { reference, state } from "../core/state.js";
import { SEVERITIES } from "../parts/tracks.js";
import { canDo } from "./scene-casts.js";

const LEVELS = [1, 2, 3, 4, 5, 6, 7, 8];

// Builds the keypad. `controls`, `read` and `send` are the damage form's own, and `cast` has its characters. Returns
// the pad's `node`, `update` to redraw it, `focus`, and the control for `levels`, which the form moves to its foot.
export function damagePad(controls, read, send, cast) {
  const named = (name) => controls.find(({ field }) => field.name === name);
  const node = html("div", { class: "pad" });
  named("kind").node.querySelector("label").textContent = "Weapon or kind";

  // Submits the form with these levels of this kind, if its other fields are valid.
  function strike(levels, kind) {
    const toCheck = controls.filter(({ field }) => !["levels", "kind"].includes(field.name));
    if (!toCheck.every(({ control }) => control.reportValidity?.() ?? true)) return;
    if (kind === "stake") send({ ...read(), levels }, "stake");
    else send({ ...read(), levels, kind });
  }

  // Renders the keys for one kind of damage. `soak` has the target's soak pool for each kind.
  function keyRow(kind, soak) {
    const key = (levels) =>
      html(
        "button",
        { type: "button", "aria-label": `${levels} ${kind}`, onclick: () => strike(levels, kind) },
        levels,
      );
    const tint = [...SEVERITIES, "stake"].includes(kind) ? kind : "weapon";
    return html(
      "div",
      { class: `levels ${tint}`, role: "group", "aria-label": capitalized(kind), "data-key": kind },
      html("span", {}, capitalized(kind), kind in soak && html("small", {}, `soak pool ${soak[kind]}`)),
      LEVELS.map(key),
    );
  }

  // Draws a row of keys for each severity, and for a stake if one could work. With a weapon chosen it draws only that
  // weapon's row, so that no key can mean anything else.
  function update() {
    const { kind, name, ...more } = read();
    const target = cast.find((character) => reference(character) === name);
    // A stake is offered only while every value in the form is one that the `stake` command takes too.
    const { fields = [], options = [] } = state.forms.stake ?? {};
    const takes = (given) => [...fields, ...options].some((field) => field.name === given);
    const stakes = target && canDo(target, "stake") && Object.keys(more).every(takes);
    render(
      node,
      html("p", { class: "quiet" }, "Tap the levels, before soak and halving."),
      (kind ? [kind] : [...SEVERITIES, ...(stakes ? ["stake"] : [])]).map((one) => keyRow(one, target?.soak ?? {})),
    );
  }

  return {
    node,
    update,
    levels: named("levels"),
    focus: () => node.querySelector("button").focus({ preventScroll: true }),
  };
}
