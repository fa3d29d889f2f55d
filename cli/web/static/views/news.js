// What a page is told as it opens: what the start page did, that the chronicle was restored, or that links have changed.

import { looking, recall, remember } from "../core/state.js";
import { slots } from "../outbox/store.js";
import { tellUntilDismissed, tellWhatWasCarried } from "../parts/news.js";

const RESTORED = "The Storyteller has restored this chronicle from a backup. What was recorded after that backup is gone.";
const eras = slots("era");
let opened = false;

function tellOfARestore(era) {
  const known = () => eras.put({ key: "known", era });
  const last = eras.get("known")?.era ?? era;
  // The tab that did it has been told more.
  if (tellWhatWasCarried() || last === era) known();
  else tellUntilDismissed("restored", [RESTORED], known);
}

export function refreshNews({ era, news }) {
  if (!opened && !looking) tellOfARestore(era);
  opened = true;
  tellUntilDismissed("start", news && recall("news") !== news ? [news] : [], () => remember("news", news));
}
