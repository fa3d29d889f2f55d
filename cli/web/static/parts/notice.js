// The last answer, at the foot of the page.

import { byId, html, render } from "../core/dom.js";

const notice = byId("notice");

export function notify(spoken, content = html("p", {}, spoken)) {
  render(byId("notice-body"), content);
  render(byId("spoken"), spoken);
  notice.hidden = false;
  byId("notice-body").scrollTop = 0;
}

export const complain = (message) => notify(message, html("p", { class: "trouble" }, message));

byId("dismiss").onclick = () => (notice.hidden = true);

addEventListener("hashchange", () => (notice.hidden = true));

addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !document.querySelector("dialog[open]")) notice.hidden = true;
});
