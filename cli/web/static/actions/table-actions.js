// The Storyteller's buttons and menus for what concerns no one character: All actions, Undo, scenes and time.

import { button, byId } from "../core/dom.js";
import { isOffered, reference, state } from "../core/state.js";
import { remember } from "../core/storage.js";
import { openMenu } from "../parts/dialog.js";
import { openForm } from "./form.js";
import { sceneOption } from "./scene-casts.js";
import { formsByTask, openAction, recordNow, storytellerDialogs } from "./start-action.js";

export function showCommandBox() {
  byId("command-box").classList.add("wanted");
  byId("command").focus();
}

// Opens the menu of every action that could work now.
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
  const open = (command) => (command === "advance" ? storytellerDialogs.openPassTime() : openAction(command));
  const others = formsByTask((form) => couldWork(form) && !["note", "redo"].includes(form.command), open);
  openMenu("All actions", { Handy: handy, ...others });
}

// Returns the Undo button. It is disabled, not hidden, while there is nothing to undo, so that no other button moves.
export const undoButton = () =>
  Object.assign(
    button("Undo", () => recordNow("undo")),
    { disabled: !isOffered("undo") },
  );

const tonightsSideScenes = () => state.table.scenes.filter(({ past }) => !past);

// Records the next night. If side scenes are open, it opens the form instead, which asks whether they stay behind.
export const startNextNight = () => (tonightsSideScenes().length ? openForm("night") : recordNow("night"));

// Ends a scene that is open in the past, which puts its entries into the story, or with `discard` throws it away.
export const endPastScene = (scene, discard = false) =>
  recordNow("scene", { end: reference(scene), discard }, `${discard ? "Discard" : "End"} ${scene.title}`);

export const recordNextNightIn = (scene) => recordNow("night", sceneOption(scene), `Next night: ${scene.title}`);

// Opens the form that starts a scene on an earlier night.
function openFlashback() {
  const dialog = openForm("scene", {
    title: "Flashback",
    subject: "It is played on an earlier night, and changes nothing else until you end it.",
    only: ["title", "with"],
    needs: ["title", "with", "on"],
    values: { private: false },
  });
  // The Fight view switches to the scene with this title, once the scene exists.
  dialog.closed.then(() => remember("flashback", dialog.form.elements.title.value.trim()));
}

// Opens the menu for scenes and time. `scene` is the scene on view, if the menu is opened from the Fight view.
export function openSceneMenu(scene = {}) {
  // Returns the choice that opens the form for `command`, or false if the command is not on offer.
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
      // A new scene ends the main scene, so it is not offered while a side scene is on view.
      !scene.title && form("scene", "New scene", { only: ["title"] }),
      extras,
      tonightsSideScenes().length > 0 && form("join", null, { values: preselected }),
      ...tonightsSideScenes()
        .filter(({ id }) => !scene.title || id === scene.id)
        .map((one) => form("scene", `End ${one.title}`, { fixed: { end: reference(one) }, only: [] })),
    ],
    Time: [form("night"), [state.forms.advance.title, () => storytellerDialogs.openPassTime()], form("session")],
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
      ["Jump to a date", () => storytellerDialogs.openPassTime("date")],
    ],
  });
}
