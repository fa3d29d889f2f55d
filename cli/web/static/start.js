// The start page: open a chronicle, begin one, try the demo, or bring in an export.

import { get, post, upload } from "./core/api.js";
import { button, byId, option, render } from "./core/dom.js";

const main = document.querySelector("main");

async function open(send) {
  if (main.ariaBusy === "true") return;
  main.ariaBusy = "true";
  const answer = await send();
  if (answer.ok) return location.replace(`../${answer.token}/`);
  main.ariaBusy = "false";
  // With no answer it may have been done all the same, and is then among the titles.
  await showChoices();
  render(byId("trouble"), answer.message);
}

function onSubmit(id, send) {
  byId(id).onsubmit = (event) => {
    event.preventDefault();
    open(() => send(new FormData(byId(id))));
  };
}

onSubmit("begin", (fields) => post("start/begin", Object.fromEntries(fields)));
onSubmit("demo", () => post("start/demo", {}));
onSubmit("restore", (fields) => upload("start/restore", fields.get("file")));

async function showChoices() {
  const { ok, message, titles, ledger, presets } = await get("start");
  render(byId("trouble"), message);
  if (!ok) return;
  render(byId("kept"), `Chronicles are kept in ${ledger}.`);
  render(
    byId("begin").elements.rules,
    presets.map((preset) => option(preset)),
  );
  render(
    byId("titles"),
    titles.map((title) => button(title, () => open(() => post("start/open", { title })))),
  );
  byId("choose").hidden = !titles.length;
}

showChoices();
