// What an entry did, or would do: the same parts as on the command line, in the same order.

import { html } from "./dom.js";
import { paragraphs } from "./entry.js";
import { boxes } from "./tracks.js";
import { count, dotted } from "./words.js";

const TOUCH_NOBODY = ["note", "dispute", "uphold"];

const shift = (old, now) => (old === now ? `${now}` : `${old} → ${now}`);

function difference(old, now) {
  if (!now || now.retired) return html("span", {}, now ? "retires" : "is no longer there");
  return [
    html("span", { class: "shift" }, old.track !== now.track && [boxes(old.track), "→"], boxes(now.track)),
    html(
      "span",
      {},
      dotted(
        shift(old.health, now.health),
        now.staked ? "staked" : old.staked && "no longer staked",
        now.max_blood && `blood ${shift(old.blood, now.blood)}/${now.max_blood}`,
        old.willpower !== now.willpower && `Willpower ${shift(old.willpower, now.willpower)}/${now.max_willpower}`,
      ),
    ),
  ];
}

function changes({ before, characters }) {
  const [was, now] = [before, characters].map((views) => new Map(views.map((view) => [view.id, view])));
  return [...new Map([...was, ...now])].map(([id, view]) =>
    html("p", { class: "change" }, html("b", {}, view.name), difference(was.get(id) ?? view, now.get(id))),
  );
}

export function outcomeParts(outcome) {
  const changed = outcome.revised.length + outcome.voided.length;
  const effects = [...outcome.consequences, ...outcome.changed_pools];
  return [
    paragraphs([...outcome.details, ...outcome.moved]),
    changed > 0 && html("p", { class: "warning" }, `This changes ${count(changed, "later entry", "later entries")}:`),
    effects.length > 0 &&
      html(
        "ul",
        { class: "effects" },
        effects.map((line) => html("li", {}, line)),
      ),
    !TOUCH_NOBODY.includes(outcome.command) && changes(outcome),
  ];
}
