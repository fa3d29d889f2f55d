// Lines at the top of the page that need attention. Each stays until it is dismissed, or is no longer true.

import { button, byId, html, render } from "../core/dom.js";

const CARRIED = "news for the next page";
const shown = new Map();

function draw() {
  const strip = ([topic, { lines, controls }]) =>
    html("div", { class: "strip", "data-key": topic }, html("span", {}, lines.join(" ")), controls);
  render(byId("news"), [...shown].map(strip));
}

// With no lines, it takes that topic's away.
export function tell(topic, lines, ...controls) {
  if (lines.length) shown.set(topic, { lines, controls });
  else shown.delete(topic);
  draw();
}

export function tellUntilDismissed(topic, lines, onDismiss) {
  const dismiss = () => {
    tell(topic, []);
    onDismiss?.();
  };
  tell(topic, lines, button("×", dismiss, "Dismiss"));
}

export function tellOnTheNextPage(lines) {
  try {
    sessionStorage.setItem(CARRIED, JSON.stringify(lines));
  } catch {
    // A browser may forbid storage.
  }
}

// Returns whether there was any.
export function tellWhatWasCarried() {
  try {
    const lines = JSON.parse(sessionStorage.getItem(CARRIED)) ?? [];
    sessionStorage.removeItem(CARRIED);
    tellUntilDismissed(CARRIED, lines);
    return lines.length > 0;
  } catch {
    return false;
  }
}
