// The dialog that shows the rules in force, each setting with its meaning, and changes them from now on.

import { get } from "../core/api.js";
import { button, html, labelled, option, paragraph, primaryButton, render, row } from "../core/dom.js";
import { capitalized } from "../core/format.js";
import { state } from "../core/state.js";
import { submitFromDialog } from "../outbox/pending-taps.js";
import { askToConfirm, Dialog } from "../parts/dialog.js";
import { openRulesFile } from "./uploads.js";

const isTable = (value) => typeof value === "object" && !Array.isArray(value);

const valueAsText = (value) => (Array.isArray(value) ? value.join(", ") : `${value}`);

// Returns a control's setting as "key=value", as the `rules` command takes it.
function asSetting({ name, value, dataset }) {
  const items = value.split(",").map((item) => item.trim());
  const list = items.filter(Boolean).map((item) => (/^-?\d+$/.test(item) ? Number(item) : item));
  return `${name}=${"list" in dataset ? JSON.stringify(list) : value}`;
}

const keyAsLabel = (key) => capitalized(key.replaceAll("_", " ").replaceAll(".", ": "));

// Returns each value inside a nested table, as [dotted key, value].
const leaves = (key, value) =>
  isTable(value) ? Object.entries(value).flatMap(([inner, one]) => leaves(`${key}.${inner}`, one)) : [[key, value]];

// Builds the input or <select> for one value. Its data-was holds the value in force, so that only changes are sent.
function settingControl(key, value, choices) {
  const options =
    typeof value === "boolean"
      ? [option("true", "Yes"), option("false", "No")]
      : choices?.map((one) => option(one, keyAsLabel(`${one}`)));
  const list = Array.isArray(value) && { "data-list": "", placeholder: "None. Put commas between several." };
  const made = html(options ? "select" : "input", { name: key, "data-was": valueAsText(value), ...list }, options);
  made.value = valueAsText(value);
  return made;
}

// Renders a setting with its meaning. A table becomes a fold, with a control for each of its values.
function settingField({ key, value, meaning, choices }) {
  if (!isTable(value)) {
    return html(
      "div",
      { class: "field" },
      labelled(keyAsLabel(key), settingControl(key, value, choices)),
      html("small", {}, meaning),
    );
  }
  const cells = leaves(key, value).map(([path, one]) =>
    labelled(keyAsLabel(path.slice(key.length + 1)), settingControl(path, one)),
  );
  const inside = [paragraph(meaning, "quiet"), html("div", { class: "fields" }, cells)];
  return html("details", {}, html("summary", {}, keyAsLabel(key)), inside);
}

export async function openRules() {
  const added = html("input", { placeholder: "Like fire.candle=3" });
  const reason = html("input");
  const send = (change) =>
    submitFromDialog(dialog, { path: "rules", body: { ...change, reason: reason.value }, label: "Rules" });

  function submit() {
    const changed = [...dialog.form.querySelectorAll("[data-was]")].filter((one) => one.value !== one.dataset.was);
    send({ settings: [...changed.map(asSetting), added.value.trim()].filter(Boolean) });
  }

  async function usePreset(preset) {
    if (await askToConfirm(`The ${preset} rules`, paragraph("They replace every setting, from now on."))) {
      send({ preset });
    }
  }

  function loadFile() {
    dialog.close();
    openRulesFile();
  }

  const waiting = paragraph("Reading the rules…", "empty");
  const dialog = new Dialog("Rules", { body: waiting, foot: primaryButton("Change from now on"), submit, wide: true });
  const { ok, message, presets, settings } = await get("rules");
  dialog.showError(message);
  render(
    dialog.body,
    ok && [
      row(
        presets.map((preset) => button(`Use ${preset}`, () => usePreset(preset))),
        button("Load a file", loadFile),
      ),
      settings.filter(({ key }) => key !== "extends").map(settingField),
      labelled("A new row of a table", added),
      labelled("Reason", reason),
      html("small", {}, state.forms.rules.options.find(({ name }) => name === "reason").readers),
    ],
  );
}
