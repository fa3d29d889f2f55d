// The people at the table: their seats, their links, and the view through their eyes.

import { recordNow } from "../actions/actions.js";
import { post } from "../core/api.js";
import { Dialog } from "../parts/dialog.js";
import { badge, button, html, labelled, option, paragraph, primary, render, row, svg } from "../core/dom.js";
import { paragraphs } from "../parts/entry.js";
import { openForm } from "../actions/form.js";
import { refresh, state } from "../core/state.js";

const IS_LOCAL = /^(127\.|localhost$|\[::1\]$)/;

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

async function showLink(title, token, words) {
  const url = `${state.table.public_url?.replace(/\/?$/, "/") ?? new URL("..", location.href)}${token}/`;
  const input = html("input", { readonly: "", value: url, "aria-label": title });
  const said = html("span", { class: "quiet", role: "status" });
  const picture = html("div", { class: "qr-place" });
  const local =
    "It opens on this machine only. For phones, start it with vitae serve --host 0.0.0.0, and open this page by the address that it prints.";
  new Dialog(title, {
    body: [picture, input, paragraphs([...words, IS_LOCAL.test(new URL(url).hostname) && local], "quiet")],
    foot: [primary("Copy"), said],
    submit: async () => render(said, (await copy(input)) ? "Copied." : "It is selected: copy it yourself."),
  });
  const answer = await post("qr", { url });
  render(picture, answer.ok && qrCode(answer.rows));
}

function invite(dialog, name, role) {
  return dialog.whileBusy(async () => {
    const answer = await post("invite", { name, role });
    if (!answer.ok) return dialog.complain(answer.message);
    dialog.close();
    refresh();
    const words = `Whoever holds it acts as ${name}. It is shown only now, and lasts until you make a new one.`;
    showLink(`${name}’s link`, answer.token, [words, ...answer.visibility]);
  });
}

function openInvitation() {
  const { characters, seats } = state.table;
  const players = new Set(characters.map(({ player }) => player).filter(Boolean));
  const unseated = [...players].filter((player) => !seats.some(({ name }) => name === player));
  const name = html("input", { required: "", list: "unseated" });
  const role = html(
    "select",
    {},
    option("player", "A player"),
    option("trusted", "A trusted player, who needs no approval"),
    option("storyteller", "A Storyteller, who sees everything"),
  );
  const dialog = new Dialog("Invite", {
    body: [
      paragraph("A player acts for the characters whose sheets name them as Player.", "quiet"),
      labelled("Name", name),
      html(
        "datalist",
        { id: "unseated" },
        unseated.map((player) => option(player)),
      ),
      labelled("Seat", role),
    ],
    foot: primary("Make the link"),
    submit: () => invite(dialog, name.value.trim(), role.value),
  });
}

function openNewLink({ name }) {
  const body = paragraph(`Any link that ${name} has now will stop working.`);
  const dialog = new Dialog(`New link: ${name}`, {
    body,
    foot: primary("Make the link"),
    submit: () => invite(dialog, name),
  });
}

const eyes = (whose, label, spoken) =>
  html("a", { class: "button", href: `?${new URLSearchParams({ eyes: whose })}`, "aria-label": spoken }, label);

function seatRow(seat) {
  const { name, role, trusted, characters } = seat;
  const storyteller = role === "storyteller";
  const does = (label, act) => button(label, act, `${label}: ${name}`);
  const change = () => openForm("seat", { title: `Seat: ${name}`, fixed: { name }, values: { storyteller, trusted } });
  return html(
    "li",
    { "data-key": name },
    html(
      "span",
      {},
      [html("b", {}, name), storyteller && badge("Storyteller"), trusted && badge("Trusted")],
      !storyteller && html("small", {}, characters.join(", ") || "No sheet names them as Player yet."),
    ),
    row(
      !storyteller && eyes(`seat:${name}`, "Their view", `Their view: ${name}`),
      does("New link", () => openNewLink(seat)),
      does("Change", change),
      does("Unseat", () => recordNow("unseat", { name }, `Unseat ${name}`)),
    ),
  );
}

export function seatsPart({ seats, table_token: token }) {
  const words =
    "It shows what the whole table may see, and records nothing but a dispute. It lasts until Vitae is stopped.";
  return [
    row(
      html("button", { type: "button", class: "primary", onclick: openInvitation }, "Invite"),
      token && button("Players’ shared link", () => showLink("The players’ shared link", token, [words])),
      eyes("table", "The table’s view"),
      button(state.forms.sheets.title, () => openForm("sheets")),
    ),
    html("ul", { class: "listing" }, seats.map(seatRow)),
  ];
}
