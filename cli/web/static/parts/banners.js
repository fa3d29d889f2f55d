// Lines at the top of the page that need attention. Each stays until it is dismissed, or is no longer true.

import { button, byId, html, render } from "../core/dom.js";
import { impersonating } from "../core/state.js";
import { collection, recall, remember } from "../core/storage.js";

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
function showSavedBanner() {
  try {
    const lines = JSON.parse(sessionStorage.getItem(NEXT_PAGE_KEY)) ?? [];
    sessionStorage.removeItem(NEXT_PAGE_KEY);
    setDismissibleBanner(NEXT_PAGE_KEY, lines);
    return lines.length > 0;
  } catch {
    return false;
  }
}

const RESTORED = "The Storyteller has restored this chronicle from a backup. What was recorded after that backup is gone.";
const eras = collection("era");
let checkedForRestore = false;

function announceRestore(era) {
  const noteEra = () => eras.put({ key: "known", era });
  const last = eras.get("known")?.era ?? era;
  // The tab that did it has been told more.
  if (showSavedBanner() || last === era) noteEra();
  else setDismissibleBanner("restored", [RESTORED], noteEra);
}

export function refreshBanners({ era, news }) {
  if (!checkedForRestore && !impersonating) announceRestore(era);
  checkedForRestore = true;
  setDismissibleBanner("start", news && recall("news") !== news ? [news] : [], () => remember("news", news));
}
