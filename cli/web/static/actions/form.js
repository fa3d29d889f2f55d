// The form for any action, built from the catalogue's description of its fields.

import { get, oneAtATime } from "../core/api.js";
import { button, hasTouchScreen, html, paragraph, primaryButton, render } from "../core/dom.js";
import { capitalized, joinWithDots } from "../core/format.js";
import { isOffered, reference, state } from "../core/state.js";
import { gatherCorrection } from "../outbox/outbox.js";
import { submitFromDialog } from "../outbox/pending-taps.js";
import { Dialog } from "../parts/dialog.js";
import { damagePad } from "./damage-pad.js";
import { fieldControl } from "./fields.js";

// These fields start folded under "More options". For a trait's field, the server says whether to fold it.
const SELDOM_NEEDED = new Set([
  ...["soak-bonus", "soak-dice", "soak-difficulty", "soak-specialty", "exact", "heal", "also", "over-limit", "acting"],
  ...["specialty", "overrules", "count", "free"],
]);
const SELDOM_NEEDED_BY_COMMAND = {
  add: ["blood", "track", "willpower-left"],
  attack: [
    ..."successes pool difficulty defense-pool defense-dice defense damage damage-bonus soak roll-soak".split(" "),
    ...["attack-bonus", "attack-specialty", "defense-difficulty"],
  ],
  hunt: ["points", "willpower", "dice", "successes"],
};
// The options that place an action at an earlier point of the story.
const BACK_DATING_OPTIONS = ["replace", "after", "on"];
// The commands whose dice the ledger throws, unless the form gives them.
const ROLLING_COMMANDS = ["attack", "initiative", "roll", "hunt", "awaken", "frenzy", "rotschreck", "break-free"];

// Returns the defenses that a character can declare, such as "dodge".
export const waysToDefend = () =>
  state.forms.defend.fields.find(({ name }) => name === "defense").choices.filter((way) => way !== "none");

// Returns the attack's flags for how the target defends, of which at most one may be set.
export const defenseFlags = () => [...waysToDefend(), "undefended"];

// Returns whether `command` with these values changes the story's past. Opening a flashback (`with` and `on`) does not.
const isCorrection = (command, values) =>
  ["undo", "overturn"].includes(command) ||
  (BACK_DATING_OPTIONS.some((name) => name in values) && !("with" in values && "on" in values));

// Returns whether `field` is shown as the form opens, and not folded under "More options". `given` has the values that
// the form starts with.
function isUpFront(field, form, given, scenes) {
  if (form.options.includes(field)) {
    if (field.name === "reason") return form.command !== "overturn" && isCorrection(form.command, given);
    return field.name in given || (field.name === "public" && form.private_by_default && form.command === "note");
  }
  if (field.kind === "scene" && !scenes.length) return field.name in given;
  if (field.name === "keep-scenes") return field.name in given || scenes.some(({ past }) => !past);
  if (field.name === "aggravated") return field.name in given || "free" in given;
  if (form.task === "Hazards" && field.name === "roll-soak") return field.name in given;
  if (defenseFlags().includes(field.name)) return field.name in given || state.table.storyteller;
  if (field.trait) return field.name in given || !("count" in given ? field.folded_for_extras : field.folded);
  const seldom = SELDOM_NEEDED.has(field.name) || SELDOM_NEEDED_BY_COMMAND[form.command]?.includes(field.name);
  return field.required || field.name in given || !seldom;
}

// Returns whether the form, with these values, would be a request if an untrusted player sent it.
function needsApproval(form, values, cast) {
  if (form.fields.some((field) => field.needs_approval && field.name in values)) return true;
  if (form.players !== "if-owed") return form.players === "request";
  const roller = cast.find((character) => reference(character) === values.name);
  return !roller?.owed?.some(({ roll }) => roll === form.command);
}

// Returns the label of the form's main button, which says what submitting these values would do.
function submitLabel(form, values, cast) {
  const { storyteller, seat } = state.table;
  if (isCorrection(form.command, values) && storyteller) return "Preview";
  if (!storyteller && !seat.trusted && needsApproval(form, values, cast)) return "Ask the Storyteller";
  const thrown = ["dice", "successes", "force", "total"].some((name) => name in values);
  return ROLLING_COMMANDS.includes(form.command) && !thrown ? "Let the ledger roll" : "Record";
}

const isAlive = ({ state: body }) => body !== "dead";
// Who can be chosen in a field for a second character, by "command field" or by field. The default is anyone alive. A
// player is not told the `kind` of a character whose sheet is closed.
const CANDIDATE_TESTS = {
  childe: ({ kind }) => kind !== "vampire",
  "diablerize victim": (one) => isAlive(one) && one.kind === "vampire",
  regnant: (one) => isAlive(one) && one.kind === "vampire",
  "attack target": (one, actor) => isAlive(one) && (!actor || one.scene === actor.scene),
  about: () => true,
};

// Returns the value to send for a field whose present value the user has erased. For `set`, null restores the default.
const clearedValue = (command, field) => (command === "set" ? null : field.kind === "text" ? "" : undefined);

// Arranges a form's controls in grids: `upFront` in view, then the damage `pad` if there is one, and `rest` folded.
function layOutControls(upFront, rest, pad) {
  const nodesOf = (controls) => controls.map(({ node }) => node);
  const grid = (controls, kind = "") =>
    controls.length > 0 && html("div", { class: `fields ${kind}` }, nodesOf(controls));
  // A sheet's ratings have a grid of their own, in the order of the paper sheet, and its switches go below that.
  const ratings = upFront.filter(({ field }) => field.grid).sort((one, other) => one.field.grid - other.field.grid);
  const switches = upFront.filter(({ field }) => field.trait && field.kind === "toggle");
  return [
    grid(upFront.filter((one) => ![pad.levels, ...ratings, ...switches].includes(one))),
    grid(ratings, "ratings"),
    grid(switches),
    pad.node,
    rest.length > 0 && html("details", {}, html("summary", {}, "More options"), grid(rest)),
  ];
}

// Opens the form for `command`, and returns its Dialog. All `settings` are optional:
//   title, subject: the dialog's title and its first line, in place of the catalogue's
//   fixed: values that are sent, but not shown
//   values: values that the fields start with
//   present: the present values, for a form that sends only what the user changes
//   only: the action's own fields to show, if not all
//   needs: optional fields that must be filled, for the form to do what its title says
//   folded: more fields to fold under "More options"
//   approves: true if the form approves a request, with no preview
//   cast, scenes: the characters and scenes to choose from, if not tonight's
//   refusal: a refusal to show at once
export function openForm(command, settings = {}) {
  const form = state.forms[command];
  const { title = form.title, subject, fixed = {}, values = {}, present = {}, only, needs = [], refusal } = settings;
  const { folded = [], approves = false } = settings;
  let cast = settings.cast ?? state.table.characters;
  let anyoneCanAct = Boolean(settings.cast);
  const scenes = settings.scenes ?? state.table.scenes;
  const given = { ...fixed, ...values };
  const placed = BACK_DATING_OPTIONS.some((name) => name in fixed);

  // Returns the character who acts, if the command has one and the fixed or the `chosen` values name them.
  const actorOf = (chosen) =>
    form.takes_a_character
      ? cast.find((one) => reference(one) === { ...fixed, ...chosen }[form.fields[0].name])
      : undefined;

  // Builds the control for `field`, starting at its value in `chosen`.
  function control(field, chosen = values) {
    const acts = form.takes_a_character && field === form.fields[0];
    const actor = actorOf(command === "attack" ? chosen : {});
    const canBe = CANDIDATE_TESTS[`${command} ${field.name}`] ?? CANDIDATE_TESTS[field.name] ?? isAlive;
    const second = (one) => one !== actor && (field.kind === "attacker" || canBe(one, actor));
    const choosable = (one) => (acts ? anyoneCanAct || isOffered(command, one.id) : second(one));
    const usual = field.name === "points" && field.required ? "1" : undefined;
    const value = (field.name in chosen ? chosen[field.name] : present[field.name]) ?? usual;
    // In a `set` form that was not given the present values, an empty field leaves its trait unchanged.
    const leftAlone = command === "set" && Object.keys(present).length === 0;
    return fieldControl(leftAlone ? { ...field, usual: "" } : field, value, {
      unchanged: command === "adjust" || (leftAlone && values[field.name] !== null),
      cast: cast.filter(choosable),
      scenes,
      placed,
      terse: command === "damage" && !SELDOM_NEEDED.has(field.name),
    });
  }
  // Willpower buys one success a turn.
  const boughtASuccess = !placed && !values.willpower && actorOf({})?.this_turn?.bought_a_success;
  const controls = [...form.fields.filter(({ name }) => only?.includes(name) ?? true), ...form.options]
    .filter(({ name }) => !(name in fixed) && !(placed && BACK_DATING_OPTIONS.includes(name)))
    // The option `now` is only for a request from an earlier night, whose form gives it a starting value.
    .filter((field) => field.name !== "now" || field.name in values || !form.options.includes(field))
    .filter(({ name, kind }) => !(name === "willpower" && kind === "flag" && boughtASuccess))
    .map((field) => control(field));

  // Replaces the control `one` with a new one, built from the present cast and the `chosen` values.
  function redraw(one, chosen) {
    const fresh = control(one.field, chosen);
    one.node.replaceWith(fresh.node);
    Object.assign(one, fresh);
  }

  // Returns the values to send: the fixed ones, and each field's that differs from its present value.
  function read() {
    const chosen = { ...fixed };
    for (const { field, read } of controls) {
      const was = present[field.name] ?? undefined;
      const hadOne = (was !== undefined && was !== "") || values[field.name] === null;
      const value = read() ?? (hadOne ? clearedValue(command, field) : undefined);
      if (value !== undefined && value !== was) chosen[field.name] = value;
    }
    return chosen;
  }

  function showRefusal({ message, fields = [] }) {
    dialog.showError(capitalized(message));
    for (const { field, mark } of controls) mark(fields.includes(field.name));
    dialog.form.querySelector(".wrong :is(input, select, textarea)")?.focus();
  }

  // Returns the title with the main values, to tell this tap from others while it is pending or gathered.
  function tapLabel(chosen) {
    const isMain = ({ field }) => field.positional && field.kind !== "character" && field.name in chosen;
    const mainValues = controls.filter(isMain).map(({ field }) => chosen[field.name]);
    return joinWithDots(title, mainValues.join(" ").slice(0, 60));
  }

  // Submits `chosen` as the command `sentAs`, unless a needed field is empty or nothing was changed.
  function send(chosen = read(), sentAs = command) {
    const isBlank = ({ field, read }) => field.kind === "number" && present[field.name] && read() === undefined;
    const lacks = (one) => (needs.includes(one.field.name) || isBlank(one)) && !(one.field.name in chosen);
    const missing = controls.find(lacks)?.field;
    if (missing) return showRefusal({ message: `“${missing.label}” is missing.`, fields: [missing.name] });
    const untouched = Object.keys(present).length > 0 && Object.keys(chosen).every((name) => name in fixed);
    if (untouched) return showRefusal({ message: "Nothing is changed yet. Type over what should change." });
    const tap = {
      body: { command: sentAs, values: chosen, ...(approves && { approves }) },
      label: tapLabel(chosen),
      form: { command: sentAs, settings: { ...settings, values: chosen } },
      patient: isCorrection(command, chosen),
    };
    return submitFromDialog(dialog, tap, showRefusal);
  }

  // Redraws the character fields with the cast of the night or the entry that the form is back-dated to.
  const refreshCastForPlace = oneAtATime(async () => {
    const at = BACK_DATING_OPTIONS.map((name) => read()[name]).find(Boolean);
    const then = at ? await get("status", { at }) : { ok: true, characters: settings.cast };
    if (!then.ok) return;
    cast = then.characters ?? state.table.characters;
    anyoneCanAct = Boolean(then.characters);
    for (const one of controls.filter(({ field }) => ["character", "attacker"].includes(field.kind))) {
      redraw(one, read());
    }
  });

  // Keeps an attack's fields consistent after an input: one defense at most, and a target in the attacker's scene.
  function keepTheAttackPossible({ target: box }) {
    const others = defenseFlags().includes(box.name) ? defenseFlags().filter((name) => name !== box.name) : [];
    for (const one of controls.filter(({ field }) => others.includes(field.name))) one.control.checked = false;
    const targets = box.name === "name" && controls.find(({ field }) => field.name === "target");
    if (!targets) return;
    const { target, ...chosen } = read();
    const [actor, aimedAt] = [actorOf(chosen), cast.find((one) => reference(one) === target)];
    const stays = !aimedAt || (aimedAt !== actor && CANDIDATE_TESTS["attack target"](aimedAt, actor));
    redraw(targets, { ...chosen, target: stays ? target : undefined });
  }

  function gatherIntoBatch() {
    if (!dialog.form.reportValidity()) return;
    gatherCorrection({ command, values: read() }, tapLabel(read()));
    dialog.close();
  }

  const upFront = controls.filter(
    ({ field }) =>
      needs.includes(field.name) || (!folded.includes(field.name) && isUpFront(field, form, given, scenes)),
  );
  const rest = controls.filter((one) => !upFront.includes(one));
  const submitButton = primaryButton("");
  const gatherButton = button("Gather with others", gatherIntoBatch);
  const pad = command === "damage" && !placed && damagePad(controls, read, send, cast);
  const dialog = new Dialog(title, {
    body: [paragraph(subject ?? (!pad && form.summary), "quiet"), layOutControls(upFront, rest, pad)],
    foot: [pad.levels?.node, submitButton, gatherButton],
    submit: () => send(),
  });
  dialog.form.oninput = () => {
    const chosen = read();
    render(submitButton, approves ? "Approve" : submitLabel(form, chosen, cast));
    gatherButton.hidden = approves || !(state.table.storyteller && isCorrection(command, chosen));
    if (pad) pad.update();
  };
  dialog.form.oninput();
  dialog.form.addEventListener(
    "input",
    ({ target }) => BACK_DATING_OPTIONS.includes(target.name) && refreshCastForPlace(),
  );
  if (command === "attack") dialog.form.addEventListener("input", keepTheAttackPossible);
  // A phone's keyboard would cover the form, which can often be sent as it is.
  if (pad) pad.focus();
  else if (hasTouchScreen() && dialog.form.checkValidity()) submitButton.focus();
  if (refusal) showRefusal(refusal);
  return dialog;
}
