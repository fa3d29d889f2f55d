// The dialogs that give out the links by which people reach the page: a link with its QR code and whether its holder
// has arrived, and the list of links to send again after Vitae's address changes.

import { get, oneAtATime, post } from "../core/api.js";
import { button, html, paragraph, primaryButton, render, svg } from "../core/dom.js";
import { plural } from "../core/format.js";
import { setBanner } from "../parts/banners.js";
import { askToConfirm, Dialog } from "../parts/dialog.js";
import { chooseReach, onReach, reach, redrawWhileOpen, refreshReach } from "./reach.js";

// The name of the players' shared link. Every other link is named after its seat.
export const SHARED_LINK = "";
// If no phone has opened a link after this time, the dialog lists what to check.
const ARRIVAL_MILLISECONDS = 30_000;
const IS_LOCAL = /^(127\.|localhost$|\[::1\]$)/;
const AWAKE =
  "Links work only while this computer is awake and Vitae is running, between games too. " +
  "Closing this tab does not stop the sharing.";
// What to check when no phone arrives, by kind of reach.
const TO_CHECK = {
  wifi: [
    "The phone is on the same Wi-Fi as this computer, and not on mobile data or a VPN.",
    "This computer’s firewall allows Vitae. On Windows, the network must be set to Private.",
    "It is not a guest or hotel network, which keeps its devices apart. A phone’s hotspot will do instead.",
    "If this computer has a VPN, it lets the local network through.",
  ],
  internet: [
    "The first time, the address can take ten minutes to become known, and a minute more to open.",
    "The whole link was sent, and the phone is online.",
  ],
  own: [
    "Your proxy is running, and passes this address on to Vitae.",
    "The whole link was sent, and the phone is online.",
  ],
};

// The valid links, as the server last listed them.
let links = [];
let redrawLinksToSend;
let redrawSeats;

const linkTitle = (name) => (name === SHARED_LINK ? "The players’ shared link" : `${name}’s link`);

// Returns whether this viewer can be shown the link again. Otherwise they can only make a new one.
export const canShowLink = (name) => links.some((link) => link.name === name && link.kept);

// Renders a QR code from `rows`, which are strings with "1" for each dark cell.
function qrCode(rows) {
  const dark = rows.flatMap((cells, y) => [...cells].map((cell, x) => (cell === "1" ? `M${x} ${y}h1v1h-1z` : "")));
  const attributes = {
    class: "qr",
    viewBox: `0 0 ${rows.length} ${rows.length}`,
    role: "img",
    "aria-label": "QR code",
  };
  return svg("svg", attributes, svg("path", { d: dark.join("") }));
}

// Selects the text of `input` and copies it to the clipboard. Resolves to whether it was copied.
async function copy(input) {
  input.select();
  try {
    await navigator.clipboard.writeText(input.value);
    return true;
  } catch {
    // Browsers have no navigator.clipboard on plain HTTP.
    return document.execCommand("copy");
  }
}

// Returns the address that links begin with. That is the page's own address if Vitae knows of none, or if the page came
// through a tunnel that Vitae does not know of.
function presentAddress() {
  const throughATunnel = reach.kind === "computer" && !IS_LOCAL.test(location.hostname);
  return throughATunnel || !reach.address ? new URL("..", location.href).href : reach.address;
}

// Returns a warning if `url` opens only on this computer, or only on the Wi-Fi when the internet was chosen.
function whyNotForEveryPhone(url) {
  if (IS_LOCAL.test(new URL(url).hostname)) {
    const start = reach.kind === "wifi" ? "This computer is on no Wi-Fi, so this" : "This";
    return `${start} link opens on this computer only.`;
  }
  return reach.known && !reach.works && "Tailscale is not sharing, so this link opens on this Wi-Fi only.";
}

// Renders whether a link has been opened. `whence` is "elsewhere" once another device has opened it. If the wait is
// `overdue`, it lists what to check.
function arrivalStatus(name, whence, overdue) {
  if (whence === "elsewhere") {
    return html("p", { class: "arrived" }, name === SHARED_LINK ? "A player has arrived." : `${name} has arrived.`);
  }
  const checks = TO_CHECK[reach.works ? reach.kind : reach.wifi && "wifi"];
  return [
    paragraph(whence && "It has been opened on this computer."),
    checks && !overdue && paragraph("Waiting for the phone…", "quiet"),
    checks &&
      overdue && [
        paragraph("No phone has arrived. Check that:"),
        html(
          "ul",
          {},
          checks.map((check) => html("li", {}, check)),
        ),
      ],
  ];
}

// Opens the dialog that shows a link, with its QR code and a Copy button. It keeps the address and the arrival up to
// date.
function openLink(name, token) {
  const input = html("input", { readonly: "", "aria-label": linkTitle(name) });
  const copyStatus = html("span", { class: "quiet", role: "status" });
  const picture = html("div", { class: "qr-place" });
  const arrival = html("div", { class: "standing", role: "status" });
  const powers =
    name === SHARED_LINK
      ? "It shows what the whole table may see, and records nothing but a dispute."
      : `Whoever holds it acts as ${name}, until you make a new one.`;
  const dialog = new Dialog(linkTitle(name), {
    body: [picture, input, arrival, paragraph(`${powers} ${AWAKE}`, "quiet")],
    foot: [primaryButton("Copy"), copyStatus],
    async submit() {
      if (input.hidden) return;
      render(copyStatus, (await copy(input)) ? "Copied." : "It is selected: copy it yourself.");
      markAsSent();
    },
  });
  let shownSince;
  let whence;
  let urlInTheCode;
  // True if the address changed while the dialog was open. The link then counts as sent only once it is copied or
  // opened.
  let unsent = false;
  async function markAsSent() {
    if (!unsent) return;
    unsent = false;
    await post("link/show", { name });
    refreshLinks();
  }
  const draw = oneAtATime(async () => {
    const url = `${presentAddress()}${token}/`;
    if (input.value !== url) {
      unsent = input.value !== "";
      [input.value, shownSince, whence, urlInTheCode] = [url, performance.now(), null, null];
      render(picture);
      render(copyStatus);
    }
    const asked = [
      urlInTheCode !== url && post("qr", { url }),
      post("link/arrival", { token }),
      post("link/holds", { token }),
    ];
    const [code, arrived, { ok, message, holds }] = await Promise.all(asked);
    if (code.ok) {
      urlInTheCode = url;
      render(picture, qrCode(code.rows));
    }
    if (!ok) return render(arrival, paragraph(message, "trouble"));
    picture.hidden = input.hidden = !holds;
    if (!holds) return render(arrival, paragraph("This link has ended.", "trouble"));
    if (whence !== "elsewhere") whence = arrived.whence ?? whence;
    if (whence === "elsewhere") markAsSent();
    const why = whyNotForEveryPhone(url);
    const another = reach.kind === "wifi" && reach.networks?.length > 1 && whence !== "elsewhere";
    const label = why ? "Choose who can reach it" : another && "Use another address";
    const change = reach.can_change && label && button(label, () => chooseReach());
    const overdue = performance.now() - shownSince > ARRIVAL_MILLISECONDS;
    render(arrival, paragraph(why), arrivalStatus(name, whence, overdue), change);
  });
  redrawWhileOpen(dialog, draw);
  refreshLinks();
}

// Posts to the API route `path` for a link's token, and opens the link's dialog. A failure is shown with `advice`.
async function fetchAndOpen(path, name, advice) {
  const [{ ok, token, message }] = await Promise.all([post(path, { name }), refreshReach()]);
  if (ok) openLink(name, token);
  else new Dialog(linkTitle(name), { body: paragraph(`${message} ${advice}`, "trouble") });
}

// Makes a new link for the seat `name`, which ends its old one, and shows it.
export const makeLink = (name) => fetchAndOpen("link", name, "Try New link, beside their name.");

// Shows the existing link of the seat `name`.
export const showLink = (name) => fetchAndOpen("link/show", name, "");

// Like `makeLink`, but asks the user to confirm first.
export async function replaceLink(name) {
  const body = paragraph(`Any link that ${name} has now will stop working.`);
  if (await askToConfirm(`New link: ${name}`, body, "Make the link")) makeLink(name);
}

// Renders a link that must be sent again, with a button that shows it, or makes a new one if it cannot be shown.
function rowToSend({ name, kept, moved }) {
  const label = kept ? "Show link" : "New link";
  const note = moved ? !kept && "It cannot be shown here." : "Shown at the new address.";
  return html(
    "li",
    { "data-key": name },
    html("span", {}, linkTitle(name), note && html("small", {}, note)),
    button(label, () => (kept ? showLink(name) : replaceLink(name)), `${label}: ${name || "shared"}`),
  );
}

// Opens the list of the links that were given out under an earlier address.
function openLinksToSend() {
  // A link stays on the list once it is shown, so that no row moves.
  const names = new Set();
  const list = html("ul", { class: "listing" });
  const submit = () =>
    dialog.whileBusy(async () => {
      const { ok, message } = await post("links/sent", {});
      if (!ok) return dialog.showError(message);
      await refreshLinks();
      dialog.close();
    });
  const words =
    "These links carry an address that Vitae no longer has. Send each again. Nobody’s seat or characters change.";
  const dialog = new Dialog("Send the links again", {
    body: [paragraph(words), list],
    foot: primaryButton("All are sent"),
    submit,
  });
  redrawLinksToSend = () => {
    for (const link of links) if (link.moved) names.add(link.name);
    render(list, links.filter((link) => names.has(link.name)).map(rowToSend));
  };
  redrawLinksToSend();
}

// Fetches the list of links, and shows a banner if any must be sent again.
const refreshLinks = oneAtATime(async () => {
  const answer = await get("links");
  if (!answer.ok && !answer.refused) return;
  links = answer.links ?? [];
  const moved = links.filter((link) => link.moved).length;
  const news = `Vitae’s address has changed, so ${plural(moved, "link")} must be sent again.`;
  setBanner("moved links", moved ? [news] : [], button("Send them", openLinksToSend));
  redrawLinksToSend?.();
  redrawSeats();
});

// Fetches the links whenever the reach changes, and now too if `atOnce`. `redraw` is called after each fetch.
export function watchLinks(redraw, atOnce) {
  if (!redrawSeats) {
    let known;
    onReach(() => {
      const now = [reach.known, reach.kind, reach.address, reach.wifi].join();
      if (now !== known) refreshLinks();
      known = now;
    });
  }
  redrawSeats = redraw;
  if (atOnce) refreshLinks();
}
