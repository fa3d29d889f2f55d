// The dialog for letting time pass. It asks how long, and previews side by side what each kind of time would do.

import { get, oneAtATime } from "../core/api.js";
import { button, hasTouchScreen, html, labelled, loading, option, paragraph, render } from "../core/dom.js";
import { state } from "../core/state.js";
import { submitFromDialog } from "../outbox/pending-taps.js";
import { Dialog } from "../parts/dialog.js";
import { openForm } from "./form.js";

// Each kind's flag of `advance`, and the label of its button. They are listed here so that the buttons show before the
// server has answered.
const KINDS = [
  ["", "Record ordinary time"],
  ["steady", "Record steady time"],
  ["downtime", "Record downtime"],
];
const UNITS = {
  days: "Nights",
  weeks: "Weeks",
  months: "Months",
  years: "Years",
  hours: "Hours",
  date: "Until a date",
};
const USUAL_NIGHTS = 7;
let current = null;

// One opening of the dialog, with its inputs and its latest preview.
class PassTimeDialog {
  amount = html("input", { inputmode: "numeric", enterkeyhint: "done", value: USUAL_NIGHTS });
  date = html("input", { type: "date", min: state.table.date });
  unit = html("select", {}, Object.entries(UNITS).map(([unit, label]) => option(unit, label)));
  keep = html("input", { type: "checkbox" });
  whichever = html("p", { class: "whichever", role: "status" });
  kinds = html("div", { class: "kinds" });
  // The keys of the effects whose lists of names the user has tapped open.
  unfolded = new Set();
  // The server's last response. Its `asked` is the length that it previews, as JSON.
  shown = null;

  open(unit) {
    const { title, fields } = state.forms.advance;
    const keeping = fields.find(({ name }) => name === "keep-scenes").label;
    const hasSideScenes = state.table.scenes.some(({ past }) => !past);
    const length = html(
      "div",
      { class: "length" },
      labelled("How long", this.amount),
      labelled("The night to stop on", this.date),
      labelled("Counted in", this.unit),
      hasSideScenes && html("label", {}, this.keep, keeping),
    );
    const foot = KINDS.map(([flag, label], index) => button(label, () => this.record(flag, index)));
    const more = html("button", { type: "button", class: "small", onclick: () => this.openFullForm() }, "More options");
    const body = [this.whichever, this.kinds, more];
    // No kind is the default, so Enter only puts a phone's keyboard away.
    this.dialog = new Dialog(title, { body, foot, submit: () => this.amount.blur(), wide: true });
    this.dialog.form.classList.add("passing");
    this.dialog.body.before(length);
    this.dialog.form.oninput = () => this.onInput();
    this.amount.onfocus = () => this.amount.select();
    this.unit.value = unit;
    this.onInput();
    // A phone's keyboard would cover what each kind does.
    if (!hasTouchScreen()) this.box.focus();
  }

  // The input that the chosen unit uses: the date or the amount.
  get box() {
    return this.unit.value === "date" ? this.date : this.amount;
  }

  // The typed length of time, as values for `advance`. Null while the input is empty.
  get length() {
    const typed = this.box.value.trim();
    const far = this.box === this.date ? { to: typed } : { amount: typed, unit: this.unit.value };
    return typed ? { ...far, ...(this.keep.checked && { "keep-scenes": true }) } : null;
  }

  // Whether the preview on view is for the length that is typed now.
  get isShownCurrent() {
    return this.shown?.asked === JSON.stringify(this.length);
  }

  onInput() {
    for (const box of [this.amount, this.date]) box.parentNode.hidden = box !== this.box;
    this.draw();
    this.load();
  }

  // Fetches the preview for the typed length, and draws it.
  load = oneAtATime(async () => {
    const { length } = this;
    if (!this.dialog.isOpen) return;
    const answer = length ? await get("passing", length) : {};
    this.shown = { ...answer, asked: JSON.stringify(length) };
    this.draw();
  });

  effectRow(kind, { text, tone, under = [] }, index) {
    const key = `${kind} ${index}`;
    const unfold = () => {
      if (!this.unfolded.delete(key)) this.unfolded.add(key);
      this.draw();
    };
    const names = under.map((line) => line.text).join("\n");
    const folding = { class: this.unfolded.has(key) && "unfolded", onclick: unfold };
    return html("li", { class: tone }, text, names && html("small", folding, names));
  }

  draw() {
    const { whichever = [], kinds = [], message } = this.shown ?? {};
    const column = ({ name, means, effects }) =>
      html(
        "section",
        { "aria-label": name, "data-key": name },
        html("h3", {}, name),
        paragraph(means, "quiet"),
        html("ul", {}, effects.map((line, index) => this.effectRow(name, line, index))),
      );
    render(this.whichever, whichever.map(({ text, tone }) => [html("span", { class: tone }, text), " "]));
    render(this.kinds, this.shown ? kinds.map(column) : loading());
    this.dialog.body.setAttribute("aria-busy", !this.isShownCurrent);
    this.dialog.showError(this.isShownCurrent && message);
  }

  // Submits `advance` with the `flag` of the kind at `index`. If the preview is current, its token goes along, and the
  // server records just what was shown or else asks. Without a token, the server asks only if the time does harm.
  record(flag, index) {
    if (!this.length) return this.box.focus();
    const values = { ...this.length, ...(flag && { [flag]: true }) };
    return submitFromDialog(this.dialog, {
      body: { command: "advance", values },
      label: state.forms.advance.title,
      form: { command: "advance", settings: { values } },
      confirmed: this.isShownCurrent ? this.shown.kinds?.[index].token : undefined,
    });
  }

  openFullForm() {
    this.dialog.close();
    openForm("advance", { values: this.length ?? {} });
  }
}

export function openPassTime(unit = "days") {
  current = new PassTimeDialog();
  current.open(unit);
}

// Fetches the preview again, if the dialog is open.
export function refreshPassTime() {
  if (current?.dialog.isOpen) current.load();
}
