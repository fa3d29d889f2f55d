// Lines at the top of the page that need attention. Each stays until it is dismissed, or is no longer true.

import { button, byId, html, render } from "../core/dom.js";

const NEXT_PAGE_KEY = "news for the next page";
const banners = new Map();

function drawBanners() {
  const strip = ([topic, { lines, controls }]) =>
    html("div", { class: "strip", "data-key": topic }, html("span", {}, lines.join(" ")), controls);
  render(byId("news"), [...banners].map(strip));
}

// With no lines, it takes that topic's away.
export function setBanner(topic, lines, ...controls) {
  if (lines.length) banners.set(topic, { lines, controls });
  else banners.delete(topic);
  drawBanners();
}

export function setDismissibleBanner(topic, lines, onDismiss) {
  const dismiss = () => {
    setBanner(topic, []);
    onDismiss?.();
  };
  setBanner(topic, lines, button("×", dismiss, "Dismiss"));
}

export function saveBannerForNextPage(lines) {
  try {
    sessionStorage.setItem(NEXT_PAGE_KEY, JSON.stringify(lines));
  } catch {
    // A browser may forbid storage.
  }
}

// Returns whether there was any.
export function showSavedBanner() {
  try {
    const lines = JSON.parse(sessionStorage.getItem(NEXT_PAGE_KEY)) ?? [];
    sessionStorage.removeItem(NEXT_PAGE_KEY);
    setDismissibleBanner(NEXT_PAGE_KEY, lines);
    return lines.length > 0;
  } catch {
    return false;
  }
}
