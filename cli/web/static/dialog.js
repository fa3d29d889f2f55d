// Dialogs. No refresh redraws one, so what is being typed in it is safe.

import { byId, render } from "./dom.js";

export class Dialog {
  #busy = false;

  constructor(id) {
    this.element = byId(id);
    this.form = this.element.querySelector("form");
    this.fields = this.form.elements;
    this.form.addEventListener("submit", (event) => event.preventDefault());
    for (const closer of this.element.querySelectorAll("[data-closes]")) closer.onclick = () => this.element.close();
  }

  part(selector) {
    return this.element.querySelector(selector);
  }

  // `submit` is what the form does, as for `attempt`.
  open({ title, subject, submit } = {}) {
    this.form.reset();
    this.form.onsubmit = submit && (() => this.attempt(submit));
    if (title) render(this.part("h2"), title);
    if (subject) render(this.part(".subject"), subject);
    render(this.part(".trouble"));
    this.element.showModal();
    // The focus may start at the foot of a long preview, which is still read from the top.
    this.element.scrollTop = 0;
  }

  // Closes if `send` gives a good answer, and otherwise stays, with the refusal. A double tap counts once.
  async attempt(send) {
    if (this.#busy) return;
    this.#busy = true;
    const answer = await send();
    this.#busy = false;
    if (answer.ok) return this.element.close();
    render(this.part(".trouble"), answer.message);
    this.part(".trouble").scrollIntoView({ block: "nearest" });
  }
}
