// What a page is told as it opens: what the start page did, that the chronicle was restored, or that links have changed.

import { impersonating, recall, remember } from "../core/state.js";
import { collection } from "../outbox/store.js";
import { setDismissibleBanner, showSavedBanner } from "../parts/news.js";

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
