// The people at the table: their seats, their links, and the view through their eyes.

import { recordNow } from "../actions/actions.js";
import { post } from "../core/api.js";
import { ask, Dialog } from "../parts/dialog.js";
import { badge, button, html, labelled, option, paragraph, primary, render, row, svg } from "../core/dom.js";
import { paragraphs } from "../parts/entry.js";
import { openForm } from "../actions/form.js";
import { refresh, state } from "../core/state.js";
import { folded } from "../core/words.js";
import { submitFrom } from "../outbox/pending.js";

const ROLES = {
  player: "A player",
  trusted: "A trusted player, who needs no approval",
  storyteller: "A Storyteller, who sees everything",
};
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
  const url = `${state.table.address ?? new URL("..", location.href)}${token}/`;
  const input = html("input", { readonly: "", value: url, "aria-label": title });
  const said = html("span", { class: "quiet", role: "status" });
  const picture = html("div", { class: "qr-place" });
  const local = "It opens on this machine only. For phones, start Vitae with --host 0.0.0.0.";
  new Dialog(title, {
    body: [picture, input, paragraphs([...words, IS_LOCAL.test(new URL(url).hostname) && local], "quiet")],
    foot: [primary("Copy"), said],
    submit: async () => render(said, (await copy(input)) ? "Copied." : "It is selected: copy it yourself."),
  });
  const answer = await post("qr", { url });
  render(picture, answer.ok && qrCode(answer.rows));
}

function giveLink(name) {
  return post("link", { name }).then(({ ok, token, message }) => {
    const words = `Whoever holds it acts as ${name}. It is shown only now, and lasts until you make a new one.`;
    if (ok) showLink(`${name}’s link`, token, [words]);
    else new Dialog(`${name}’s link`, { body: paragraph(`${message} Try New link, beside their name.`, "trouble") });
  });
}

async function invite(dialog, name, role) {
  const values = { name, storyteller: role === "storyteller", trusted: role === "trusted" };
  const held = state.table.seats.find((seat) => folded(seat.name) === folded(name).replace(/\s+/g, " "));
  const asItIs = held && (held.role === "storyteller") === values.storyteller && held.trusted === values.trusted;
  if (held) {
    const words = [
      `Their link will stop working, and whoever gets the new one reads all that ${held.name} may.`,
      !asItIs && `Their seat changes to: ${ROLES[role]}.`,
      "For another person, leave it and choose another name.",
    ];
    if (!(await ask(`${held.name} has a seat already`, paragraphs(words), "Make a new link"))) return;
  }
  const tap = { body: { command: "seat", values }, label: `Seat ${name}`, patient: true };
  if (!asItIs && !(await submitFrom(dialog, tap))) return;
  dialog.close();
  giveLink(held?.name ?? name);
}

// The owner's link works on this computer alone, so their phone gets a seat.
function seatTheOwner() {
  const { author } = state.table;
  const submit = () => invite(dialog, author, "storyteller");
  const body = paragraph(`Your phone gets a Storyteller’s seat, as ${author}.`);
  const dialog = new Dialog("Use my phone", { body, foot: primary("Make the link"), submit });
  submit();
}

function openInvitation() {
  const { characters, seats } = state.table;
  const players = new Set(characters.map(({ player }) => player).filter(Boolean));
  const unseated = [...players].filter((player) => !seats.some(({ name }) => name === player));
  const name = html("input", { required: "", list: "unseated" });
  const role = html(
    "select",
    {},
    Object.entries(ROLES).map(([value, words]) => option(value, words)),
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

async function openNewLink({ name }) {
  const body = paragraph(`Any link that ${name} has now will stop working.`);
  if (await ask(`New link: ${name}`, body, "Make the link")) giveLink(name);
}

function openNewPrintedLinks() {
  const submit = () =>
    dialog.whileBusy(async () => {
      const { ok, token, message } = await post("new-links", {});
      if (ok) location.replace(`../${token}/#chronicle`);
      else dialog.complain(`${message} If this link has ended, start Vitae again: it prints the new ones.`);
    });
  const body = paragraph(
    "The link to this page and the players’ shared link will stop working, and this page moves to its new one. " +
      "Personal links go on working.",
  );
  const dialog = new Dialog("End the two printed links", { body, foot: primary("Make new links"), submit });
}

function openSignature() {
  const name = html("input", { required: "", value: state.table.author });
  const submit = () =>
    dialog.whileBusy(async () => {
      const { ok, message } = await post("signature", { name: name.value });
      if (!ok) return dialog.complain(message);
      await refresh();
      dialog.close();
    });
  const body = [labelled("Your name", name), html("small", {}, "Players read it under what you record from now on.")];
  const dialog = new Dialog("Sign as", { body, foot: primary("Change"), submit });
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

const line = (text, ...controls) => html("li", {}, html("span", {}, text), row(controls));

// `closed` says whether the sheets are, once that is known.
export function seatsPart({ seats, table_token: token, author, can_sign: canSign, owner }, closed) {
  const words = "It shows what the whole table may see, and records nothing but a dispute.";
  const mode = closed ? "open" : "closed";
  return [
    row(
      html("button", { type: "button", class: "primary", onclick: openInvitation }, "Invite"),
      owner && button("Use my phone", seatTheOwner),
      token && button("Players’ shared link", () => showLink("The players’ shared link", token, [words])),
      eyes("table", "The table’s view"),
      author && button("End the printed links", openNewPrintedLinks),
    ),
    html(
      "ul",
      { class: "listing" },
      author && line(["You sign as ", html("b", {}, author), "."], canSign && button("Change your name", openSignature)),
      line(
        closed === undefined
          ? "Reading the chronicle…"
          : ["Players’ sheets are ", html("b", {}, closed ? "closed" : "open"), " to each other."],
        button(closed ? "Open the sheets" : "Close the sheets", () => openForm("sheets", { values: { mode } })),
      ),
      seats.map(seatRow),
    ),
  ];
}
