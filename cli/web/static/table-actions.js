// The toolbar: turns, time, new characters and the players' link.

import { Dialog } from "./dialog.js";
import { byId } from "./dom.js";
import { aloud, flag, run, undo } from "./record.js";

const timeDialog = new Dialog("time");
const addDialog = new Dialog("add");
const shareDialog = new Dialog("share");

function time() {
  const { heading, session, advance, amount, unit, downtime } = timeDialog.fields;
  const jump = () => run(["advance", flag(downtime), "--", amount.value, unit.value]);
  session.onclick = () => timeDialog.attempt(() => run(["session", "--", heading.value]));
  advance.onclick = () => timeDialog.attempt(jump);
  // Enter would otherwise press the form's first button, and end the scene.
  amount.onkeydown =
    unit.onkeydown =
    downtime.onkeydown =
      (event) => {
        if (event.key !== "Enter") return;
        event.preventDefault();
        advance.click();
      };
  timeDialog.open({ submit: () => run(["scene", "--", heading.value]) });
}

function add() {
  const [name, ...traits] = addDialog.form.querySelectorAll("input, select");
  addDialog.open({ submit: () => run(["add", ...traits.map(flag), "--", name.value]) });
}

function share() {
  const { link } = shareDialog.fields;
  link.defaultValue = `${location.origin}/${link.dataset.token}/`;
  shareDialog.part(".local").hidden = !/^(127\.|localhost$|\[::1\]$)/.test(location.hostname);
  shareDialog.open();
  link.select();
}

export function startToolbar() {
  const dialogs = { time, add, share };
  for (const key of document.querySelectorAll("[data-opens]")) key.onclick = dialogs[key.dataset.opens];
  for (const key of document.querySelectorAll("[data-runs]")) key.onclick = () => aloud(run(key.dataset.runs));
  byId("undo-newest").onclick = () => undo();
}
