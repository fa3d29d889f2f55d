// The Seats section of the Chronicle view: inviting people, changing their seats, and viewing the page as one of them.

import { openForm } from "../actions/form.js";
import { recordNow } from "../actions/start-action.js";
import { post } from "../core/api.js";
import { badge, button, html, labelled, option, paragraph, primaryButton, row } from "../core/dom.js";
import { searchKey } from "../core/format.js";
import { refresh, state } from "../core/state.js";
import { submitFromDialog } from "../outbox/pending-taps.js";
import { askToConfirm, Dialog } from "../parts/dialog.js";
import { paragraphs } from "../parts/entry.js";
import { canShowLink, makeLink, replaceLink, SHARED_LINK, showLink } from "./access-links.js";
import { ensureReachChosen } from "./reach.js";

const ROLES = {
  player: "A player",
  trusted: "A trusted player, who needs no approval",
  storyteller: "A Storyteller, who sees everything",
};

// Gives `name` a seat with this `role` and shows its link, closing `dialog`. If the seat exists, it first asks whether
// to replace the link.
async function invite(dialog, name, role) {
  const values = { name, storyteller: role === "storyteller", trusted: role === "trusted" };
  const held = state.table.seats.find((seat) => searchKey(seat.name) === searchKey(name).replace(/\s+/g, " "));
  const asItIs = held && (held.role === "storyteller") === values.storyteller && held.trusted === values.trusted;
  if (asItIs && canShowLink(held.name)) {
    const words = [
      `You can show ${held.name}’s link again, or end it and make a new one.`,
      "For another person, leave it and choose another name.",
    ];
    const answer = await askToConfirm(
      `${held.name} has a seat already`,
      paragraphs(words),
      "Show their link",
      "Make a new link",
    );
    if (!answer) return;
    dialog.close();
    return answer === true ? showLink(held.name) : makeLink(held.name);
  }
  if (held) {
    const words = [
      `Their link will stop working, and whoever gets the new one reads all that ${held.name} may.`,
      !asItIs && `Their seat changes to: ${ROLES[role]}.`,
      "For another person, leave it and choose another name.",
    ];
    if (!(await askToConfirm(`${held.name} has a seat already`, paragraphs(words), "Make a new link"))) return;
  }
  const tap = { body: { command: "seat", values }, label: `Seat ${name}`, patient: true };
  if (!asItIs && !(await submitFromDialog(dialog, tap))) return;
  dialog.close();
  makeLink(held?.name ?? name);
}

// Gives the owner a Storyteller's seat, and shows its link. They need one for a phone, since the owner's own link works
// only on this computer.
async function seatTheOwner() {
  if (!(await ensureReachChosen())) return;
  const { author } = state.table;
  const submit = () => invite(dialog, author, "storyteller");
  const body = paragraph(`Your phone gets a Storyteller’s seat, as ${author}.`);
  const dialog = new Dialog("Use my phone", { body, foot: primaryButton("Make the link"), submit });
  submit();
}

async function openInvitation() {
  if (!(await ensureReachChosen())) return;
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
    foot: primaryButton("Make the link"),
    submit: () => invite(dialog, name.value.trim(), role.value),
  });
}

// Opens the dialog that replaces the two links which Vitae prints as it starts: this page's, and the players' shared
// one.
function openNewPrintedLinks() {
  const submit = () =>
    dialog.whileBusy(async () => {
      const { ok, token, message } = await post("new-links", {});
      if (ok) location.replace(`../${token}/#chronicle`);
      else dialog.showError(`${message} If this link has ended, start Vitae again: it prints the new ones.`);
    });
  const body = paragraph(
    "The link to this page and the players’ shared link will stop working, and this page moves to its new one. " +
      "Personal links go on working.",
  );
  const dialog = new Dialog("End the two printed links", { body, foot: primaryButton("Make new links"), submit });
}

// Opens the dialog that changes the name with which the owner's entries are signed.
function openSignature() {
  const name = html("input", { required: "", value: state.table.author });
  const submit = () =>
    dialog.whileBusy(async () => {
      const { ok, message } = await post("signature", { name: name.value });
      if (!ok) return dialog.showError(message);
      await refresh();
      dialog.close();
    });
  const body = [labelled("Your name", name), html("small", {}, "Players read it under what you record from now on.")];
  const dialog = new Dialog("Sign as", { body, foot: primaryButton("Change"), submit });
}

// Renders a link to this page as `whose` sees it, which is "table" or "seat:NAME".
const impersonateLink = (whose, label, spoken) =>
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
      !storyteller && impersonateLink(`seat:${name}`, "Their view", `Their view: ${name}`),
      canShowLink(name) && does("Show link", () => showLink(name)),
      does("New link", () => replaceLink(name)),
      does("Change", change),
      does("Unseat", () => recordNow("unseat", { name }, `Unseat ${name}`)),
    ),
  );
}

const listRow = (text, ...controls) => html("li", {}, html("span", {}, text), row(controls));

// Renders the section from `state.table`. `closed` is whether players' sheets are closed to each other, or undefined
// until that is fetched.
export function seatsSection({ seats, table_token: token, author, can_sign: canSign, owner }, closed) {
  const mode = closed ? "open" : "closed";
  return [
    row(
      html("button", { type: "button", class: "primary", onclick: openInvitation }, "Invite"),
      owner && button("Use my phone", seatTheOwner),
      token && button("Players’ shared link", async () => (await ensureReachChosen()) && showLink(SHARED_LINK)),
      impersonateLink("table", "The table’s view"),
      author && button("End the printed links", openNewPrintedLinks),
    ),
    html(
      "ul",
      { class: "listing" },
      author &&
        listRow(["You sign as ", html("b", {}, author), "."], canSign && button("Change your name", openSignature)),
      listRow(
        closed === undefined
          ? "Reading the chronicle…"
          : ["Players’ sheets are ", html("b", {}, closed ? "closed" : "open"), " to each other."],
        button(closed ? "Open the sheets" : "Close the sheets", () => openForm("sheets", { values: { mode } })),
      ),
      seats.map(seatRow),
    ),
  ];
}
