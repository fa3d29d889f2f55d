// Builds the form control for each kind of field in the catalogue. Each builder returns the `control` element and
// `read`, which returns its value, or undefined while it is empty. A `grouped` control is several inputs, and `extra`
// is an element that goes beside the control.

import { button, html, labelled, option } from "../core/dom.js";
import { capitalized, formatDate, searchKey } from "../core/format.js";
import { reference, state } from "../core/state.js";
import { countMarks, SEVERITY_BY_MARK } from "../parts/tracks.js";

const MOST_CHIPS = 4;
const LONG_TEXT_FIELDS = ["text", "note"];
const SUGGESTIONS = { lasts: ["1", "2", "3", "scene", "night"] };
const MAY_BE_NEGATIVE = ["soak-bonus", "attack-bonus", "damage-bonus", "total", "gives"];
let idCount = 0;

const choiceLabel = (choice) =>
  state.forms.attack?.weapons.find(({ name }) => name === choice)?.label ?? capitalized(choice.replaceAll("-", " "));

// Builds a <select> of `choices`, each [value, label]. `blank` labels the empty option, or is null for no such option.
function selectControl(choices, value, blank) {
  const control = html(
    "select",
    {},
    blank !== null && option("", blank),
    choices.map(([key, text]) => option(key, text)),
  );
  // An earlier entry may name a weapon or a character that is no longer among the choices.
  if (value && !choices.some(([key]) => key === value)) {
    control.append(option(value, value.startsWith("id:") ? "As before" : value));
  }
  if (value !== undefined) control.value = value;
  return { control, read: () => control.value || undefined };
}

// Builds a group of radio buttons or checkboxes, by `type`, with the values in `chosen` ticked.
function chipsControl(field, type, choices, chosen) {
  const inputs = choices.map(([value]) => {
    const required = field.required && type === "radio" && "";
    return html("input", { type, name: field.name, value, checked: chosen.includes(value) && "", required });
  });
  const labels = inputs.map((input, index) => html("label", {}, input, choices[index][1]));
  const ticked = () => inputs.filter((input) => input.checked).map((input) => input.value);
  const read = () => (type === "checkbox" && ticked().length ? ticked() : ticked()[0]);
  return { control: html("div", { class: "chips" }, labels), read, grouped: true };
}

function textControl(value, attributes = {}, suggestions = []) {
  const list =
    suggestions.length > 0 &&
    html(
      "datalist",
      { id: `list-${++idCount}` },
      suggestions.map((one) => option(one)),
    );
  const control = html("input", { value: [value ?? ""].flat().join(" "), list: list && list.id, ...attributes });
  return { control, extra: list, read: () => control.value.trim() || undefined };
}

// Builds a box that wraps a long text. Enter submits the form, as it does in any other box.
function longTextControl(value) {
  const control = html("textarea", { rows: 2, enterkeyhint: "send" }, value);
  control.onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    // Safari 15 has no requestSubmit.
    control.form.querySelector('button:not([type="button"])').click();
  };
  return { control, read: () => control.value.trim() || undefined };
}

// Builds a <select> of the `cast`, or checkboxes if the field takes several characters.
function characterControl(field, value, { cast }) {
  const choices = cast.map((one) => [reference(one), one.name]);
  if (field.repeated) {
    const gone = (value ?? []).filter((one) => !choices.some(([key]) => key === one)).map((one) => [one, "As before"]);
    return chipsControl(field, "checkbox", [...choices, ...gone], value ?? []);
  }
  return selectControl(choices, value, !field.required ? "Nobody" : choices.length === 1 ? null : "Choose…");
}

// Builds a box that takes any text. A character's full name is sent as the id of whoever had it when the form opened.
function attackerControl(_, value, { cast }) {
  const shown = cast.find((one) => reference(one) === value)?.name ?? value;
  const typed = textControl(
    shown,
    {},
    cast.map(({ name }) => name),
  );
  function read() {
    const named = cast.find(({ name }) => searchKey(name) === searchKey(typed.read() ?? ""));
    return named ? reference(named) : typed.read();
  }
  return { ...typed, read };
}

function flagControl(_, value) {
  const control = html("input", { type: "checkbox", checked: value === true && "" });
  return { control, read: () => control.checked || undefined };
}

// Builds a <select> for a field that is true, false or left out.
function toggleControl(field, value, { unchanged }) {
  const choices = [
    ["true", field.label],
    ["false", field.opposite],
  ];
  const chosen = selectControl(
    choices,
    value == null ? undefined : String(value),
    unchanged ? "Unchanged" : "As usual",
  );
  return { ...chosen, read: () => ({ true: true, false: false })[chosen.read()] };
}

// Builds the control for a field with fixed choices: checkboxes if it takes several, radio buttons if it is a main
// field with few, and otherwise a <select>.
function choiceControl(field, value, { unchanged }) {
  const choices = field.choices.map((one) => [one, choiceLabel(one)]);
  if (field.repeated) {
    const gone = (value ?? []).filter((one) => !field.choices.includes(one)).map((one) => [one, choiceLabel(one)]);
    return chipsControl(field, "checkbox", [...choices, ...gone], value ?? []);
  }
  if (field.positional && choices.length <= MOST_CHIPS && (!value || field.choices.includes(value))) {
    return chipsControl(field, "radio", choices, [value ?? field.usual]);
  }
  const blank = field.required ? "Choose…" : unchanged ? "Unchanged" : "As usual";
  return selectControl(choices, value ?? (field.usual || undefined), field.usual ? null : blank);
}

// Builds a <select> of the side scenes. A form that is `placed` at an earlier point of the story lists the scenes of
// that time, which the server knows only by their titles.
function sceneControl(_, value, { scenes, placed }) {
  const titles = scenes.map((one) => [placed ? one.title : reference(one), one.title]);
  return selectControl(titles, value, "The main scene");
}

function numberControl(field, value) {
  // A phone's keypad has no minus sign.
  const inputmode = MAY_BE_NEGATIVE.includes(field.name) ? null : "numeric";
  return textControl(value, { inputmode, pattern: " *[\\-+#]?[0-9]+ *", title: "A whole number" });
}

// Builds a box for a date. An ISO date, as an earlier entry has it, is shown in words.
const dateControl = (_, value) =>
  textControl(/^[1-9]\d{3}-\d\d-\d\d$/.test(value) && Date.parse(value) ? formatDate(value) : value, {
    placeholder: `Like ${formatDate(state.table.date)}`,
  });

// Builds a number box for each severity. Their value is a health track, such as "//X".
function woundsControl(_, value) {
  const counts = Object.entries(SEVERITY_BY_MARK).map(([mark, name]) => {
    const levels = countMarks(value ?? "", mark) || "";
    return { mark, name, box: html("input", { type: "number", min: 0, max: 99, placeholder: "0", value: levels }) };
  });
  function read() {
    const levels = ({ box }) => (box.checkValidity() ? Number(box.value) : 0);
    if (counts.every((one) => levels(one) === countMarks(value ?? "", one.mark))) return value || undefined;
    return counts.map((one) => one.mark.repeat(levels(one))).join("") || ".";
  }
  const boxes = counts.map(({ name, box }) => labelled(capitalized(name), box));
  return { control: html("div", { class: "fields ratings" }, boxes), read, grouped: true };
}

// Builds any number of pairs of a rating and its dots. Their value is a list, such as ["stamina=3"].
function ratingBonusesControl(field, value) {
  const pairs = [];
  const another = button("Another rating", () => add());
  const control = html("div", { class: "gifts" }, another);
  function add(gift = "") {
    const [name, dots = "1"] = gift.replaceAll("_", "-").split("=");
    const pair = { rating: selectControl(field.ratings, name, "No rating"), dots: numberControl(field, dots) };
    pairs.push(pair);
    another.before(labelled("Rating", pair.rating.control), labelled("Dots", pair.dots.control));
  }
  (value?.length ? value : [""]).forEach((gift) => add(gift));
  function read() {
    const given = pairs
      .filter(({ rating }) => rating.read())
      .map(({ rating, dots }) => `${rating.read()}=${dots.read() ?? 1}`);
    return given.length ? given : undefined;
  }
  return { control, read, grouped: true };
}

const BOND_STEPS = Object.entries(["No bond", "1", "2", "3, a full bond"]);
const bondStepControl = (field, value) => chipsControl(field, "radio", BOND_STEPS, [value]);

// These fields have a notation of their own on the command line, so their kind's control would not do.
const CONTROL_BY_NAME = { track: woundsControl, gives: ratingBonusesControl, step: bondStepControl };

const CONTROL_BY_KIND = {
  attacker: attackerControl,
  character: characterControl,
  choice: choiceControl,
  date: dateControl,
  flag: flagControl,
  number: numberControl,
  scene: sceneControl,
  toggle: toggleControl,
  entry: numberControl,
  dice: (_, value) => textControl(value, { placeholder: "Like 3 8 10" }),
  seat: (_, value) =>
    textControl(
      value,
      {},
      (state.table.seats ?? []).map(({ name }) => name),
    ),
  text: (field, value) =>
    LONG_TEXT_FIELDS.includes(field.name) ? longTextControl(value) : textControl(value, {}, SUGGESTIONS[field.name]),
};

// Builds a field's labelled control, starting at `value`. Returns the `field`, its whole `node`, the `control` itself,
// `read`, and `mark(wrong)`, which highlights the field after a refusal.
// `context` has the `cast` and the `scenes` to choose from, and three flags: `unchanged` (an empty choice keeps the
// present value), `placed` (the form is for an earlier point of the story) and `terse` (help is left out).
export function fieldControl(field, value, context) {
  const { control, extra, read, grouped } = (CONTROL_BY_NAME[field.name] ?? CONTROL_BY_KIND[field.kind])(
    field,
    value,
    context,
  );
  const id = `field-${++idCount}`;
  const helps = field.help && field.label !== "Character" && !(context.terse && field.kind !== "dice");
  const helpText = [helps && field.help, field.readers].filter(Boolean).join(" ");
  const help = helpText && html("small", { id: `${id}-help` }, helpText);
  const size = grouped || (field.kind === "text" && !field.shown_as) ? " whole" : "";
  const attributes = { class: `field ${field.kind}${size}`, "data-field": field.name };
  control.id = id;
  if (help) control.setAttribute("aria-describedby", help.id);
  if (field.usual && field.kind !== "choice") control.placeholder = field.usual;
  if (!grouped) Object.assign(control, { name: field.name, required: field.required });
  const node = grouped
    ? html("fieldset", attributes, html("legend", {}, field.label), control)
    : html("div", attributes, html("label", { for: id }, field.label), control, extra, help);
  function mark(wrong) {
    node.classList.toggle("wrong", wrong);
    control.setAttribute("aria-invalid", wrong);
    if (wrong) node.closest("details")?.setAttribute("open", "");
  }
  return { field, node, control, read, mark };
}
