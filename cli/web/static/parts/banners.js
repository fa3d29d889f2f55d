// The banners at the top of the page, one for each topic. A banner stays until it is dismissed or is no longer true.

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

// Shows `lines` and `controls` as the banner for `topic`. With no lines, it removes that banner.
export function setBanner(topic, lines, ...controls) {
  if (lines.length) banners.set(topic, { lines, controls });
  else banners.delete(topic);
  drawBanners();
}

// Like `setBanner`, with a button that removes the banner and calls `onDismiss`.
export function setDismissibleBanner(topic, lines, onDismiss) {
  const dismiss = () => {
    setBanner(topic, []);
    onDismiss?.();
  };
  setBanner(topic, lines, button("×", dismiss, "Dismiss"));
}

// Stores `lines` to be shown as a banner by the next chronicle's page that this tab opens.
export function saveBannerForNextPage(lines) {
  try {
    sessionStorage.setItem(NEXT_PAGE_KEY, JSON.stringify(lines));
  } catch {
    // A browser may forbid storage.
  }
}

// Shows the banner that `saveBannerForNextPage` stored. Returns whether there was one.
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

const RESTORED =
  "The Storyteller has restored this chronicle from a backup. What was recorded after that backup is gone.";
const eras = collection("era");
let checkedForRestore = false;

// Shows the banner that the start page saved. Without one, it says that the chronicle was restored, if `era` is not the
// era that this browser last knew.
function announceRestore(era) {
  const noteEra = () => eras.put({ key: "known", era });
  const last = eras.get("known")?.era ?? era;
  // The tab that made the restore has a saved banner, which says more.
  if (showSavedBanner() || last === era) noteEra();
  else setDismissibleBanner("restored", [RESTORED], noteEra);
}

// Shows the banners of a chronicle's page: once, what the start page did or that there was a restore, and then the
// server's `news` until that is dismissed.
export function refreshBanners({ era, news }) {
  if (!checkedForRestore && !impersonating) announceRestore(era);
  checkedForRestore = true;
  setDismissibleBanner("start", news && recall("news") !== news ? [news] : [], () => remember("news", news));
}
