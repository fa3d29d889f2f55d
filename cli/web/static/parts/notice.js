// The last tap that was saved, at the foot of the page, for as long as it is true.

import { byId, render } from "../core/dom.js";
import { state } from "../core/state.js";
import { noticeContent } from "./outcome.js";

const notice = byId("notice");
let lastSaved = null;

export function refreshNotice() {
  if (!lastSaved || notice.hidden) return;
  const [spoken, content = spoken] = noticeContent(lastSaved.answer, lastSaved.label, state.table);
  render(byId("notice-body"), content);
  render(byId("spoken"), spoken);
}

export function showNotice(answer, label) {
  lastSaved = { answer, label };
  notice.hidden = false;
  refreshNotice();
  byId("notice-body").scrollTop = 0;
}

byId("dismiss").onclick = () => (notice.hidden = true);

addEventListener("hashchange", () => (notice.hidden = true));

addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !document.querySelector("dialog[open]")) notice.hidden = true;
});
