// Dialogs. Each is made when it opens and dropped when it closes, and no refresh redraws one, so typing in it is safe.

import { button, html, render, row } from "../core/dom.js";

let dialogCount = 0;

const openDialogs = () => [...document.querySelectorAll("dialog[open]")];
const currentHistoryStep = () => ({ address: location.href, dialogs: history.state?.dialogs ?? 0 });
let step = currentHistoryStep();

// Each open dialog has a step in the browser's history, so that Back closes it. One that is closed otherwise leaves
// its step for the next, since taking it back would race with whatever the page does then.
function addHistoryStep() {
  const { dialogs } = currentHistoryStep();
  if (dialogs < openDialogs().length) history.pushState({ dialogs: dialogs + 1 }, "");
  step = currentHistoryStep();
}

addEventListener("popstate", () => {
  const left = step;
  step = currentHistoryStep();
  if (step.address !== left.address || step.dialogs >= left.dialogs) return;
  if (openDialogs().length > step.dialogs) closeDialogsPast(step.dialogs);
  else history.back();
});

function closeDialogsPast(kept) {
  for (const open of openDialogs().slice(kept).reverse()) open.close();
}

export const closeDialogs = () => closeDialogsPast(0);

export class Dialog {
  // `foot` stays in view below a long `body`. `submit` is what Enter and the main button do.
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
    // A body that scrolls would take the focus from its first box.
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

  showError(message) {
    render(this.trouble, message);
  }

  // Runs `work` unless it is running already, and shows that the dialog is waiting for it.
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

// Resolves to whether the user went ahead, or to the label `instead` if they chose that.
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
