// Starting an action: in one tap, by its form, or from a menu of all that could work.

import { Dialog } from "../parts/dialog.js";
import { button, byId, html, row } from "../core/dom.js";
import { openForm } from "./form.js";
import { isUnderWay, taps } from "../outbox/outbox.js";
import { submitTap } from "../outbox/pending.js";
import { DOUBLE_TAP_HINT, showHint } from "../core/taps.js";
import { sceneOption } from "./stage.js";
import { isOffered, reference, remember, state } from "../core/state.js";

// Nobody means two turns or two nights within a second.
const NEVER_DOUBLED = ["turn", "night", "approve"];
const NEVER_DOUBLED_MILLISECONDS = 1000;
// A second one, made before the first is answered, cannot be meant.
const ONE_AT_A_TIME = ["undo", "redo", "approve"];
// What opens the dialogs that take a file, by upload and by command. storyteller.js fills them in.
export const uploads = {};
export const fromAFile = {};
// It also gives the dialog that only a Storyteller has: `letTimePass`.
export const dialogs = {};
let lastTap = {};

export function recordNow(command, values = {}, label = state.forms[command].title) {
  const tooSoon = lastTap.label === label && performance.now() - lastTap.time < NEVER_DOUBLED_MILLISECONDS;
  if (tooSoon && NEVER_DOUBLED.includes(command)) return showHint(DOUBLE_TAP_HINT);
  if (ONE_AT_A_TIME.includes(command) && taps.all().some((tap) => tap.label === label && isUnderWay(tap))) {
    return showHint(`${label} is on its way already.`);
  }
  lastTap = { label, time: performance.now() };
  submitTap({ body: { command, values }, label });
}

// A tap's form, as it was filled.
export const reopenTapForm = ({ upload, command, settings }, refusal) =>
  upload ? uploads[upload]?.(refusal) : openForm(command, { ...settings, refusal });

export const openAction = (command, settings) => (fromAFile[command] ?? openForm)(command, settings);

// `groups` has, under each heading, choices as [label, what to do]. So has `rest`, which is folded.
export function openMenu(title, groups, rest = {}) {
  const choice = ([label, act]) =>
    button(label, () => {
      dialog.close();
      act();
    });
  const sections = (some) =>
    Object.entries(some)
      .map(([heading, choices]) => [heading, choices.filter(Boolean)])
      .filter(([, choices]) => choices.length)
      .map(([heading, choices]) => html("section", { class: "menu" }, html("h3", {}, heading), row(choices.map(choice))));
  const folded = sections(rest);
  const fold = folded.length > 0 && html("details", { class: "rest" }, html("summary", {}, "Everything else"), folded);
  const dialog = new Dialog(title, { body: [sections(groups), fold] });
}

// The forms that pass `test`, under their tasks, as `openMenu` takes them.
export function formsByTask(test, open = openAction) {
  const groups = {};
  for (const form of Object.values(state.forms).filter(test)) {
    (groups[form.task] ??= []).push([form.title, () => open(form.command)]);
  }
  return groups;
}

export function showCommandBox() {
  byId("command-box").classList.add("wanted");
  byId("command").focus();
}

export function openAllActions() {
  const { requests, disputes, seats } = state.table;
  const actsOn = { approve: requests, decline: requests, uphold: disputes, overturn: disputes, unseat: seats };
  const couldWork = ({ command, from_file }) =>
    from_file ? command !== "init" : isOffered(command) && actsOn[command]?.length !== 0;
  const handy = [
    ["Note", () => openForm("note")],
    isOffered("redo") && ["Redo", () => recordNow("redo")],
    ["Type a command", showCommandBox],
  ];
  const open = (command) => (command === "advance" ? dialogs.letTimePass() : openAction(command));
  const others = formsByTask((form) => couldWork(form) && !["note", "redo"].includes(form.command), open);
  openMenu("All actions", { Handy: handy, ...others });
}

// It keeps its place while there is nothing to undo.
export const undoButton = () => Object.assign(button("Undo", () => recordNow("undo")), { disabled: !isOffered("undo") });

const presentSideScenes = () => state.table.scenes.filter(({ past }) => !past);

// With side scenes open, its form asks whether they stay on this night.
export const startNextNight = () => (presentSideScenes().length ? openForm("night") : recordNow("night"));

export const endPastScene = (scene, discard = false) =>
  recordNow("scene", { end: reference(scene), discard }, `${discard ? "Discard" : "End"} ${scene.title}`);

export const recordNextNightIn = (scene) => recordNow("night", sceneOption(scene), `Next night: ${scene.title}`);

function openFlashback() {
  const dialog = openForm("scene", {
    title: "Flashback",
    subject: "It is played on an earlier night, and changes nothing else until you end it.",
    only: ["title", "with"],
    needs: ["title", "with", "on"],
    values: { private: false },
  });
  // The fight goes to its tab, once it is there.
  dialog.closed.then(() => remember("flashback", dialog.form.elements.title.value.trim()));
}

// `scene` is the one whose tab is on view.
export function openSceneMenu(scene = {}) {
  function form(command, label, settings) {
    const title = label ?? state.forms[command].title;
    return isOffered(command) && [title, () => openForm(command, { title, ...settings })];
  }
  const preselected = sceneOption(scene);
  const extras = form("add", "Add extras", {
    values: { count: "2", kind: "mortal", ...preselected },
    needs: ["count"],
    subject: "They share a name, and each gets a number after it.",
  });
  if (scene.past) {
    const joining = { title: "Bring someone in", fixed: sceneOption(scene), cast: state.table.characters };
    return openMenu(scene.title, {
      "In the past": [
        extras,
        [joining.title, () => openForm("join", joining)],
        form("note", null, { fixed: sceneOption(scene) }),
        ["Next night", () => recordNextNightIn(scene)],
        ["End", () => endPastScene(scene)],
        ["Discard", () => endPastScene(scene, true)],
      ],
      Elsewhere: [["Flashback", openFlashback]],
    });
  }
  const usual = {
    Scenes: [
      // From a side scene's tab it would end a scene that is not on view.
      !scene.title && form("scene", "New scene", { only: ["title"] }),
      extras,
      presentSideScenes().length > 0 && form("join", null, { values: preselected }),
      ...presentSideScenes()
        .filter(({ id }) => !scene.title || id === scene.id)
        .map((one) => form("scene", `End ${one.title}`, { fixed: { end: reference(one) }, only: [] })),
    ],
    Time: [form("night"), [state.forms.advance.title, () => dialogs.letTimePass()], form("session")],
  };
  openMenu("Scene and time", usual, {
    Elsewhere: [
      form("scene", "Side scene", {
        only: ["title", "with"],
        needs: ["title", "with"],
        values: { private: false },
        subject: "It runs beside the main scene, and ends nothing.",
      }),
      ["Flashback", openFlashback],
      ["Jump to a date", () => dialogs.letTimePass("date")],
    ],
  });
}
