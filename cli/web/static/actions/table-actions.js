// Starting an action: in one tap, by its form, or from a menu of all that could work.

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
