// The reach, which is who can connect to Vitae: this computer, the Wi-Fi, the internet, or an address of the owner's.
// This file polls it, draws the button in the masthead that names it, and has the dialog in which the owner chooses it.

import { get, NO_ANSWER, oneAtATime, post, SHORT_TIMEOUT_MILLISECONDS, sleep } from "../core/api.js";
import { byId, html, labelled, option, paragraph, primaryButton, render } from "../core/dom.js";
import { setDismissibleBanner } from "../parts/banners.js";
import { Dialog } from "../parts/dialog.js";

const POLL_MILLISECONDS = 3000;
const DIALOG_POLL_MILLISECONDS = 700;
const FIREWALL = "Your computer may ask whether Vitae may take connections. Allow it, or no phone gets through.";
// Each kind of reach, as [name, description].
const KINDS = {
  computer: ["This computer", "No other device can connect."],
  wifi: ["This Wi-Fi", `For phones in the same room, on a network that you trust. ${FIREWALL}`],
  internet: [
    "The internet (experimental)",
    "For players anywhere. It needs the free program Tailscale on this computer alone. " +
      `Links from the Wi-Fi go on working. ${FIREWALL}`,
  ],
  own: ["An address of your own", "For a proxy or a tunnel that you run yourself."],
};
const NOT_SHARED = "Vitae is not on the internet.";
const NETWORKS = { real: "", vpn: ", a VPN", virtual: ", for virtual machines" };

// The last response of api/reach. `known` is false while the server does not answer, and `withheld` is true if the
// viewer is no Storyteller.
export const reach = { known: false };
const listeners = new Set();

// Has `listener` called after every fetch of the reach. Returns a function that unsubscribes it.
export function onReach(listener) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

function reachLabel() {
  if (!reach.known) return "…";
  if (reach.kind === "internet") return reach.works ? "Shared on the internet" : "Internet: not shared";
  return reach.works ? { ...KINDS, own: ["Own address"] }[reach.kind][0] : "No Wi-Fi";
}

function drawReachButton() {
  const attributes = {
    type: "button",
    class: reach.known && !reach.works ? "small failing" : "small",
    "aria-label": `Who can reach Vitae: ${reachLabel()}`,
    onclick: () => chooseReach(),
  };
  render(byId("reach"), !reach.withheld && html("button", attributes, reachLabel()));
}

export const refreshReach = oneAtATime(async () => {
  const answer = await get("reach", {}, SHORT_TIMEOUT_MILLISECONDS);
  Object.assign(reach, answer.ok && answer, { known: answer.ok, withheld: answer.refused });
  for (const listener of [...listeners]) listener();
});

// Starts polling the reach, and drawing its button. A second call does nothing.
export function watchReach() {
  if (listeners.has(drawReachButton)) return;
  onReach(drawReachButton);
  drawReachButton();
  setInterval(refreshReach, POLL_MILLISECONDS);
  refreshReach();
}

// Calls `draw` now, and after every fetch of the reach until `dialog` closes. It polls faster meanwhile.
export async function redrawWhileOpen(dialog, draw) {
  dialog.closed.then(onReach(draw));
  draw();
  while (dialog.isOpen) {
    await refreshReach();
    await sleep(DIALOG_POLL_MILLISECONDS);
  }
}

// Renders why Tailscale is not sharing yet, and what the owner must do.
function tailscaleStatus({ state, words, link }) {
  if (state === "starting") return paragraph("Asking Tailscale…");
  const installed = state !== "not installed";
  return [
    paragraph(installed ? `${NOT_SHARED} Tailscale needs you:` : `${NOT_SHARED} Install Tailscale, and log in to it.`),
    installed && html("blockquote", {}, words),
    link &&
      html(
        "a",
        { class: "button", href: link, target: "_blank", rel: "noreferrer" },
        installed ? "Open its link" : "Get Tailscale",
      ),
    paragraph("Vitae keeps trying, and shares as soon as it can.", "quiet"),
  ];
}

// Renders the address that links begin with, or why the chosen reach does not work.
function reachStatus() {
  const { known, kind, works, address, funnel, local } = reach;
  if (!known) return paragraph(NO_ANSWER);
  if (works && kind === "computer") {
    const caveat = "A proxy or a tunnel that you run on it may still pass visitors on, until you stop it.";
    return [
      paragraph("Only this computer can connect to Vitae."),
      paragraph((reach.url || reach.set_by !== "owner") && caveat, "quiet"),
    ];
  }
  if (works) {
    return [
      paragraph(["Links begin with ", html("code", {}, address)]),
      kind === "own" && local && paragraph(["Your proxy must pass them on to ", html("code", {}, reach.wifi || local)]),
    ];
  }
  if (kind === "wifi") return paragraph("This computer is not on the Wi-Fi, so no phone can connect.");
  return funnel ? tailscaleStatus(funnel) : paragraph("Tailscale is not sharing just now.");
}

// Opens a dialog that only shows the reach, for a user who cannot change it. Resolves, on closing, to whether it works.
function showReach() {
  const statusBox = html("div", { class: "standing", role: "status" });
  const why =
    reach.set_by === "options"
      ? "The options that Vitae was started with fix this. Start it without them to choose here."
      : "Only the owner, on the computer that runs Vitae, can change this.";
  const dialog = new Dialog("Who can reach Vitae", { body: [statusBox, paragraph(why, "quiet")] });
  redrawWhileOpen(dialog, () => render(statusBox, reachStatus()));
  return dialog.closed.then(() => reach.works);
}

// Opens the dialog in which the owner chooses the reach, with the kind `suggested` ticked. Resolves to whether they
// made a choice that works. A user who cannot change the reach gets `showReach` instead.
export async function chooseReach(suggested) {
  if (!reach.known) await refreshReach();
  if (!reach.known || !reach.can_change) return showReach();
  let chosen = false;
  const statusBox = html("div", { class: "standing", role: "status" });
  const ip = html("select");
  const url = html("input", {
    inputmode: "url",
    spellcheck: "false",
    placeholder: "https://example.org/vitae/",
    value: reach.url,
  });
  const elsewhere = html("input", { type: "checkbox", checked: reach.kind === "own" && reach.from_the_network && "" });
  const networks = labelled("The network that the phones are on", ip);
  const own = html("div", {}, labelled("Address", url), html("label", {}, elsewhere, "Let this Wi-Fi reach Vitae too"));
  const choices = Object.entries(KINDS).map(([value, [name, purpose]]) => {
    const checked = value === (suggested ?? reach.kind) && "";
    const radio = html("input", { type: "radio", name: "kind", value, checked, "aria-label": name });
    return html("label", { class: "choice" }, radio, html("span", {}, name, html("small", {}, purpose)));
  });
  const ticked = () => dialog.form.elements.kind.value;

  function draw() {
    if (chosen && reach.known && reach.works && reach.kind !== "own") return dialog.close();
    const offered = reach.networks.map((one) => option(one.ip, `${one.ip} (${one.adapter}${NETWORKS[one.kind]})`));
    const first = !ip.options.length;
    render(ip, option("", "Let Vitae find it"), offered);
    if (first) ip.value = reach.picked ?? "";
    networks.hidden = !offered.length || !["wifi", "internet"].includes(ticked());
    own.hidden = ticked() !== "own";
    render(statusBox, (reach.set_by === "owner" || !suggested) && reachStatus());
    render(dialog.form.querySelector(".primary"), chosen && reach.works ? "Done" : "Use this");
  }

  function submit() {
    if (chosen && reach.works) return dialog.close();
    return dialog.whileBusy(async () => {
      const wanted = {
        kind: ticked(),
        ip: networks.hidden ? null : ip.value,
        url: url.value,
        from_the_network: elsewhere.checked,
      };
      const { ok, message, warning } = await post("reach", wanted);
      dialog.showError(message);
      if (ok) setDismissibleBanner("reach", warning ? [warning] : []);
      await refreshReach();
      chosen = ok;
      draw();
      statusBox.scrollIntoView({ block: "nearest" });
    });
  }

  const dialog = new Dialog("Who can reach Vitae?", {
    body: [choices, networks, own, statusBox],
    foot: primaryButton("Use this"),
    submit,
  });
  dialog.form.oninput = () => {
    chosen = false;
    draw();
  };
  redrawWhileOpen(dialog, draw);
  await dialog.closed;
  return chosen && reach.works;
}

// Has the owner choose the reach if it is still the default, before a link is given out. Resolves to whether to go on.
export async function ensureReachChosen() {
  if (!reach.known) await refreshReach();
  return reach.known && reach.can_change && reach.set_by === "default" ? chooseReach("wifi") : true;
}
