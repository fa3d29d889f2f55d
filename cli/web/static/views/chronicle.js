// The Chronicle view, where a Storyteller manages what is not play: seats, backups, rules, files and the seal.

import { openRules } from "../actions/rules.js";
import { openImport } from "../actions/uploads.js";
import { apiUrl, get, oneAtATime, post } from "../core/api.js";
import { button, byId, html, labelled, paragraph, primaryButton, render, row } from "../core/dom.js";
import { plural } from "../core/format.js";
import { state } from "../core/state.js";
import { openBonds } from "../parts/character-history.js";
import { Dialog } from "../parts/dialog.js";
import { watchLinks } from "./access-links.js";
import { backupsSection, quitButton, watchBackups } from "./backups.js";
import { watchReach } from "./reach.js";
import { seatsSection } from "./seats.js";

let sheetsClosed;
// The response that lists what a downloaded roster cannot carry.
let leftOut = {};
let leftOutIsOpen = false;

const downloadLink = (label, path) => html("a", { class: "button", href: apiUrl(path), download: "" }, label);

const section = (heading, ...content) =>
  html("section", { "aria-label": heading }, html("div", { class: "heading" }, html("h2", {}, heading)), content);

// Opens the dialog that verifies every entry, and that an earlier seal is part of this history.
function openVerify() {
  const earlier = html("input", { spellcheck: "false" });
  const result = html("p", { role: "status" });
  const submit = () =>
    dialog.whileBusy(async () => {
      render(result, "Checking every entry…");
      const seal = earlier.value.trim() || null;
      const answer = await post("verify", { seal });
      dialog.showError(answer.message);
      render(
        result,
        answer.ok && `All is sound: ${plural(answer.entries, "entry", "entries")}.`,
        answer.ok && seal && " The earlier seal is part of this history.",
      );
    });
  const body = [labelled("An earlier seal, if you kept one", earlier), result];
  const dialog = new Dialog("Verify the chronicle", { body, foot: primaryButton("Verify"), submit });
}

// Renders the fold that lists what a downloaded roster leaves out, or null if there is nothing to say.
function leftOutFold() {
  if (!leftOut.note) return null;
  // The open state is kept here, since a redraw would otherwise close the fold.
  const onclick = ({ currentTarget }) => void (leftOutIsOpen = !currentTarget.parentNode.open);
  const lines = leftOut.left_out.map(({ text }) => html("li", {}, text));
  return html(
    "details",
    { open: leftOutIsOpen && "" },
    html("summary", { onclick }, leftOut.note),
    html("ul", {}, lines),
  );
}

function draw() {
  const { table } = state;
  render(
    byId("chronicle-view"),
    table.storyteller && [
      section("Seats", seatsSection(table, sheetsClosed)),
      section(
        `Vitae ${table.version}`,
        table.file && paragraph(["This chronicle is kept in ", html("code", {}, table.file)], "quiet"),
        row(
          table.can_switch && html("a", { class: "button", href: "?start" }, "Another chronicle"),
          table.owner && quitButton(),
        ),
      ),
      section(
        "Backups",
        backupsSection(
          downloadLink("Back up", "backup"),
          table.owner && html("a", { class: "button", href: "?start#backups" }, "Restore a backup"),
        ),
      ),
      section(
        "Rules",
        row(button("See or change the rules", openRules), downloadLink("Download the rules", "download/rules")),
      ),
      section(
        "Characters",
        row(
          button("Import characters", () => openImport()),
          downloadLink("Download the roster", "download/roster"),
          downloadLink("Download a Foundry macro", "download/macro"),
          button("Blood bonds", () => openBonds()),
        ),
        leftOutFold(),
      ),
      section(
        "The seal",
        paragraph(
          `It stands for all ${plural(table.head, "entry", "entries")}. ` +
            "Keep it, to prove later that none has been altered.",
          "quiet",
        ),
        html("code", {}, table.seal),
        row(button("Verify", openVerify), downloadLink("Export the chronicle", "export")),
      ),
    ],
  );
}

const loadSheets = oneAtATime(async () => {
  sheetsClosed = (await get("sheets")).closed;
  draw();
});

const loadLeftOut = oneAtATime(async () => {
  leftOut = await get("left-out");
  draw();
});

// Draws the view, and starts watching the links, the reach and the backups. While the view is open, it also fetches
// what `state.table` lacks.
export function refreshChronicle() {
  draw();
  const shown = state.table.storyteller && document.body.dataset.view === "chronicle";
  if (shown) {
    loadSheets();
    loadLeftOut();
  }
  if (state.table.storyteller) {
    watchLinks(draw, shown);
    watchReach();
  }
  if (state.table.owner) watchBackups(draw, shown);
}
