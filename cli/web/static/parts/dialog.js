// Modal dialogs: the Dialog class, and the two common kinds, a confirmation and a menu. A dialog is built when it opens
// and removed when it closes. A refresh of the page never rebuilds one, so what is typed in it is safe.

import { button, html, render, row } from "../core/dom.js";

let dialogCount = 0;

const openDialogs = () => [...document.querySelectorAll("dialog[open]")];
const currentHistoryStep = () => ({ address: location.href, dialogs: history.state?.dialogs ?? 0 });
let step = currentHistoryStep();

// Gives the newest open dialog a step in the browser's history, so that Back closes it. A dialog that is closed in
// another way leaves its step for the next dialog, since going back would race with whatever the page does next.
function addHistoryStep() {
  const { dialogs } = currentHistoryStep();
  if (dialogs < openDialogs().length) history.pushState({ dialogs: dialogs + 1 }, "");
  step = currentHistoryStep();
}

// Back closes the top dialog, or skips the step that a closed dialog has left.
addEventListener("popstate", () => {
  const left = step;
  step = currentHistoryStep();
  if (step.address !== left.address || step.dialogs >= left.dialogs) return;
  if (openDialogs().length > step.dialogs) closeDialogsPast(step.dialogs);
  else history.back();
});

// Closes all open dialogs but the first `kept`.
function closeDialogsPast(kept) {
  for (const open of openDialogs().slice(kept).reverse()) open.close();
}

export const closeDialogs = () => closeDialogsPast(0);

// A modal dialog around a form, which opens as it is constructed. `closed` is a promise of its closing.
export class Dialog {
  // `foot` stays in view below a long `body`. `submit` is called for Enter and for the main button.
  constructor(title, { body, foot, submit, wide = false }) {
    const id = `dialog-${++dialogCount}`;
    const close = () => this.close();
    this.body = html("div", { class: "body" }, body);
    this.trouble = html("p", { class: "trouble", role: "alert" });
    this.form = html(
      "form",
      { autocomplete: "off" },
      html("h2", { id }, title),
      this.body,
      html("footer", {}, this.trouble, foot && html("div", { class: "row" }, foot)),
      html("button", { type: "button", class: "close small", "aria-label": "Close", onclick: close }, "×"),
    );
    this.form.onsubmit = (event) => {
      event.preventDefault();
      submit?.();
    };
    this.element = html("dialog", { "aria-labelledby": id, class: wide && "wide" }, this.form);
    this.closed = new Promise((resolve) => this.element.addEventListener("close", resolve));
    this.closed.then(() => this.element.remove());
    document.body.append(this.element);
    this.element.showModal();
    addHistoryStep();
    // Browsers focus a body that scrolls, in place of its first field.
    if (document.activeElement === this.body) this.body.querySelector("input, select, textarea, button")?.focus();
    // The focus may start at the foot of a long preview, which is still read from the top.
    this.body.scrollTop = 0;
  }

  get isOpen() {
    return this.element.open;
  }

  close() {
    this.element.close();
  }

  // Shows `message` above the dialog's buttons. With no message, it clears the last one.
  showError(message) {
    render(this.trouble, message);
  }

  // Runs the async function `work` while the dialog shows as busy, and resolves to its result. It does nothing if the
  // dialog is busy already.
  async whileBusy(work) {
    if (this.form.getAttribute("aria-busy") === "true") return;
    this.form.setAttribute("aria-busy", true);
    this.showError();
    try {
      return await work();
    } finally {
      this.form.setAttribute("aria-busy", false);
    }
  }
}

// Opens a confirmation whose main button is labelled `yes`, and resolves to whether the user pressed that. `instead`
// labels a third button, which makes it resolve to that label.
export async function askToConfirm(title, body, yes = "Go ahead", instead = null) {
  let answer = false;
  const giving = (given) => () => {
    answer = given;
    dialog.close();
  };
  const leave = html("button", { type: "button", autofocus: "", onclick: giving(false) }, "Leave it");
  const other = instead && html("button", { type: "button", class: "instead", onclick: giving(instead) }, instead);
  const foot = [other, html("button", { class: "primary" }, yes), leave];
  const dialog = new Dialog(title, { body, foot, submit: giving(true), wide: true });
  dialog.form.classList.add("asks");
  await dialog.closed;
  return answer;
}

// Opens a dialog of buttons, each of which closes the dialog and runs its handler. `groups` maps each heading to its
// choices. A choice is [label, handler], or is falsy and left out. `rest` has more groups, which start folded.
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
      .map(([heading, choices]) =>
        html("section", { class: "menu" }, html("h3", {}, heading), row(choices.map(choice))),
      );
  const folded = sections(rest);
  const fold = folded.length > 0 && html("details", { class: "rest" }, html("summary", {}, "Everything else"), folded);
  const dialog = new Dialog(title, { body: [sections(groups), fold] });
}
