// The Storyteller's inbox: the dialog of all waiting requests and disputes, to settle one by one or together, and the
// strip at the foot of every view that shows the oldest of them.

import { fieldControl } from "../actions/fields.js";
import { openForm } from "../actions/form.js";
import { get, oneAtATime, SHORT_TIMEOUT_MILLISECONDS } from "../core/api.js";
import { button, byId, hasTouchScreen, html, loading, primaryButton, render, row } from "../core/dom.js";
import { formatDate, formatTime, joinWithDots, plural } from "../core/format.js";
import { isStoryteller, state } from "../core/state.js";
import { submitFromDialog } from "../outbox/pending-taps.js";
import { Dialog } from "../parts/dialog.js";
import { entryLink, entryQuote, paragraphs } from "../parts/entry.js";
import {
  approvalsTap,
  approveAsChanged,
  choiceButtons,
  isLate,
  quotedDisputes,
  settlingChoices,
  withAuthor,
} from "./entry-actions.js";

const FORECASTS_AT_ONCE = 5;
// The server's limit on a batch of corrections.
const MOST_RULINGS = 50;
let inbox = null;

// Builds a checkbox that has its state in data-checked, from which `Inbox.draw` sets it.
function checkbox(checked, onclick, attributes = {}) {
  return html("input", { type: "checkbox", "data-checked": checked && "", onclick, ...attributes });
}

function whenAndWhere({ entry, date, scene, recorded_at: time }) {
  const facts = joinWithDots(formatDate(date), scene, time && `sent ${formatTime(time)}`);
  return html("small", {}, entryLink(entry), " · ", facts);
}

const noteAndReason = ({ note, reason }) =>
  paragraphs([note && `Note: ${note}`, reason && `Reason: ${reason}`], "aside");

// One opening of the inbox's dialog. An item is a request, or a disputed ruling with its disputes.
class Inbox {
  // The items by entry number, in the order shown. A settled item keeps its place until the inbox is closed.
  items = new Map();
  // The numbers of the items that still wait, that are ticked, and whose forecast is unfolded.
  waiting = new Set();
  chosen = new Set();
  unfolded = new Set();
  // What approving each request would do, by number. Each forecast has the `version` that it was made for.
  forecasts = new Map();
  // The numbers of the requested attacks whose turn is over, according to their forecasts.
  ofEarlierTurns = new Set();
  // Whether late approvals are recorded tonight, and not where they were requested.
  tonight = false;
  choosing = html("div", { class: "choosing" });
  list = html("ul", { class: "told" });
  foot = html("div", { class: "row" });

  open() {
    this.dialog = new Dialog("Inbox", { body: [loading()], wide: true });
    this.dialog.form.classList.add("inbox");
    this.dialog.body.before(this.choosing);
    this.dialog.trouble.after(this.foot);
    this.dialog.body.addEventListener("scroll", this.loadForecasts);
    this.movePendingTapsIn();
    this.load();
  }

  // Moves the outbox's rows into the dialog until it closes, since the dialog would hide a refusal or a question.
  movePendingTapsIn() {
    const pending = byId("pending");
    const { nextSibling } = pending;
    this.dialog.body.after(pending);
    this.dialog.element.addEventListener("close", () => nextSibling.before(pending), { capture: true });
  }

  // A string that changes whenever the forecasts go stale.
  get version() {
    return `${state.table.seal} ${this.tonight}`;
  }

  // Fetches the waiting items, and draws them.
  load = oneAtATime(async () => {
    const { ok, message, waiting } = await get("inbox");
    if (!ok) return this.dialog.showError(message);
    if (!this.list.isConnected) this.dialog.body.replaceChildren(this.list);
    // The first load decides which buttons the foot has, since adding more later would move the others.
    this.kinds ??= new Set(waiting.map(({ pending }) => pending));
    for (const item of waiting) this.items.set(item.entry, item);
    this.waiting = new Set(waiting.map(({ entry }) => entry));
    for (const number of this.chosen) if (!this.waiting.has(number)) this.chosen.delete(number);
    this.draw();
    this.loadForecasts();
  });

  // Fetches the missing or stale forecasts, a few at a time, for the rows on the screen and just below it.
  loadForecasts = oneAtATime(async () => {
    if (!this.dialog.isOpen) return;
    const { version } = this;
    const { top, height } = this.dialog.body.getBoundingClientRect();
    const isNear = (box) => box.bottom > top && box.top < top + 2 * height;
    const entries = [...this.list.children]
      .filter((node) => isNear(node.getBoundingClientRect()))
      .map((node) => Number(node.dataset.key))
      .filter((one) => this.waiting.has(one) && this.items.get(one).pending)
      .filter((one) => this.forecasts.get(one)?.version !== version)
      .slice(0, FORECASTS_AT_ONCE);
    if (!entries.length) return;
    const { ok, message, forecasts } = await get("forecasts", { entries, now: this.tonight });
    if (!ok) return this.dialog.showError(message);
    for (const number of entries) this.forecasts.set(number, { ...forecasts[number], version });
    for (const number of entries) if (forecasts[number].in_an_earlier_turn) this.ofEarlierTurns.add(number);
    this.draw(entries);
    this.loadForecasts();
  });

  // Adds `number` to `set` or removes it, and redraws its row.
  toggle(set, number) {
    if (!set.delete(number)) set.add(number);
    this.draw([number]);
  }

  toggleAll() {
    this.chosen = new Set(this.chosen.size === this.waiting.size ? [] : this.waiting);
    this.draw();
  }

  toggleTonight() {
    this.tonight = !this.tonight;
    this.forecasts.clear();
    this.draw();
    this.loadForecasts();
  }

  forecastParagraph({ entry }) {
    // A settled request shows no forecast, since that need not be what happened.
    const forecast = this.waiting.has(entry) ? this.forecasts.get(entry) : { lead: "" };
    const { lead = "Working out what it would do…", lines = [], grave } = forecast ?? {};
    const kind = ["forecast", grave && "grave", this.unfolded.has(entry) && "unfolded"].filter(Boolean).join(" ");
    const words = lines.map((line) => line.replace(/\.$/, "")).join("; ");
    return html("p", { class: kind, onclick: () => this.toggle(this.unfolded, entry) }, lead, " ", words);
  }

  choicesFor(item) {
    const now = this.tonight && (isLate(item) || this.ofEarlierTurns.has(item.entry));
    return [...settlingChoices(item, now), item.pending && ["Change", () => approveAsChanged(item, now), item.entry]];
  }

  // Renders the content of an item's row.
  contentOf(item) {
    const { entry: number, disputes } = item;
    const waits = this.waiting.has(number);
    const choose = () => this.toggle(this.chosen, number);
    const box = checkbox(this.chosen.has(number), choose, {
      "aria-label": `Select #${number}`,
      disabled: !waits && "",
    });
    const title = (...words) => html("label", {}, box, html("span", {}, words));
    const objection = (one) => [
      html("p", {}, withAuthor(one, one.words)),
      noteAndReason(one),
      whenAndWhere(one),
    ];
    return [
      disputes
        ? [title(html("b", {}, `Dispute of #${number}`)), disputes.map(objection), entryQuote(item, "The ruling:")]
        : [
            title(withAuthor(item, item.asked_for)),
            noteAndReason(item),
            whenAndWhere(item),
            this.forecastParagraph(item),
          ],
      row(waits ? choiceButtons(this.choicesFor(item)) : "It waits no longer."),
    ];
  }

  approve(numbers) {
    submitFromDialog(this.dialog, { ...approvalsTap(numbers, this.tonight), patient: true });
  }

  decline(numbers) {
    const title = `Decline ${plural(numbers.length, "request")}`;
    const subject = numbers.map((number) => `#${number}`).join(", ");
    const entry = numbers.map((number) => `${number}-${number}`).join(",");
    openForm("decline", { title, subject, fixed: { entry }, only: ["text"] });
  }

  // Opens the dialog that upholds or overturns (`command`) the rulings `numbers`, with one reason for them all.
  settleDisputes(command, numbers, label) {
    const field = state.forms[command].fields.find(({ name }) => name === "text");
    const answer = fieldControl({ ...field, label: "Reason" }, undefined, {});
    const disputes = numbers.flatMap((number) => this.items.get(number).disputes);
    const submit = async () => {
      const steps = numbers.map((entry) => ({ command, values: { entry, text: answer.read() } }));
      const saved = await submitFromDialog(form, { path: "corrections", body: { steps }, label, patient: true });
      if (saved) this.dialog.close();
    };
    const form = new Dialog(label, {
      body: [answer.node, quotedDisputes(disputes)],
      foot: primaryButton("Preview"),
      submit,
    });
    // A phone's keyboard would cover the disputes, and the reason is optional.
    if (hasTouchScreen()) form.form.querySelector(".primary").focus();
  }

  // Renders the buttons that act on all the ticked requests, and on all the ticked rulings.
  batchButtons() {
    const chosen = [...this.items.values()].filter(({ entry }) => this.chosen.has(entry));
    const numbers = (pending) => chosen.filter((item) => item.pending === pending).map(({ entry }) => entry);
    const [requests, rulings] = [numbers(true), numbers(false).slice(0, MOST_RULINGS)];
    function verb(words, some, act) {
      const label = words.replace(" N", some.length ? ` ${some.length}` : "");
      return Object.assign(button(label, () => act(some, label)), { disabled: !some.length });
    }
    const approve = verb("Approve N", requests, (some) => this.approve(some));
    approve.className = "primary";
    return [
      (this.kinds.has(true) || requests.length > 0) && [approve, verb("Decline N", requests, this.decline)],
      (this.kinds.has(false) || rulings.length > 0) && [
        verb("Let N stand", rulings, (...what) => this.settleDisputes("uphold", ...what)),
        verb("Overturn N", rulings, (...what) => this.settleDisputes("overturn", ...what)),
      ],
    ];
  }

  // Draws the rows, or `only` those with these numbers, and the controls above and below them.
  draw(only) {
    const line = (item) =>
      html("li", { "data-key": item.entry, class: !this.waiting.has(item.entry) && "settled" }, this.contentOf(item));
    if (!only) render(this.list, [...this.items.values()].map(line));
    for (const number of only ?? []) {
      render(this.list.querySelector(`li[data-key="${number}"]`), this.contentOf(this.items.get(number)));
    }
    const { size } = this.waiting;
    const all = checkbox(size > 0 && this.chosen.size === size, () => this.toggleAll());
    const tonight = checkbox(this.tonight, () => this.toggleTonight());
    const why = "A late approval goes where it was asked for, unless this is ticked.";
    const ofEarlierNights = [...this.items.values()].some((item) => item.pending && isLate(item));
    render(
      this.choosing,
      html("label", {}, all, size ? `Select all ${size}` : "Nothing waits"),
      (ofEarlierNights || this.ofEarlierTurns.size > 0) &&
        html("label", { title: why }, tonight, ofEarlierNights ? "Approve tonight instead" : "In this turn instead"),
    );
    render(this.foot, this.batchButtons());
    // A checkbox that has been tapped no longer follows its `checked` attribute, so its property is set.
    for (const box of this.dialog.form.querySelectorAll("[type=checkbox]")) box.checked = "checked" in box.dataset;
  }
}

function openInbox() {
  inbox = new Inbox();
  inbox.open();
}

function refreshInbox() {
  if (inbox?.dialog.isOpen) inbox.load();
}

// Returns the item for the strip: the first request, or else the first disputed ruling. Later requests do not displace
// it, unless one is an attack from higher in the order.
const oldestWaiting = ({ requests, disputes }) => isStoryteller() && (requests[0] ?? disputes[0]);

// The last disputed ruling that was fetched with its disputes, which `state.table` lacks.
let disputedRuling = null;
let disputesLoaded = true;

// Renders a waiting item with its buttons, and the Inbox button with the count `all`.
function waitingStrip(entry, all) {
  const [dispute] = entry.disputes ?? [];
  const who = dispute ? dispute.author : [entry.author, entry.scene].filter(Boolean).join(", in ");
  const words = dispute ? [dispute.words, " ", html("small", {}, entry.headline)] : entry.asked_for;
  const inbox = { type: "button", "data-key": "inbox", "aria-label": "Inbox", onclick: openInbox };
  return html(
    "div",
    { "data-key": entry.entry },
    html("span", {}, entryLink(entry.entry), " ", who && html("b", {}, `${who}:`), " ", words),
    html("button", inbox, html("b", {}, all), "Inbox"),
    choiceButtons(settlingChoices(entry)),
  );
}

// Draws the strip. A disputed ruling is left out until the words of its disputes have been fetched.
function drawWaitingStrip() {
  const { waiting, disputes } = state.table;
  const first = oldestWaiting(state.table);
  const shown = first && (first.pending ? first : disputedRuling?.entry === first.entry && disputedRuling);
  render(byId("waiting"), shown && waitingStrip(shown, waiting + disputes.length));
}

// Fetches the disputes of the strip's item, if that is a disputed ruling, and draws the strip.
const loadDisputes = oneAtATime(async () => {
  const first = oldestWaiting(state.table);
  disputesLoaded = true;
  if (!first || first.pending) return;
  const { ok, entry } = await get("entry", { entry: first.entry }, SHORT_TIMEOUT_MILLISECONDS);
  disputesLoaded = ok;
  if (ok) disputedRuling = entry.disputes && entry;
  drawWaitingStrip();
});

// Updates the strip, and the inbox if it is open. Resolves to false if the disputes could not be fetched.
export async function refreshWaiting() {
  drawWaitingStrip();
  refreshInbox();
  await loadDisputes();
  return disputesLoaded;
}
