// The Storyteller's view of all that is beside play: seats, backups, rules, files and the seal.

import { address, get, oneAtATime, post } from "../core/api.js";
import { Dialog } from "../parts/dialog.js";
import { button, byId, html, labelled, paragraph, primary, render, row } from "../core/dom.js";
import { leftOutLoader, leftOutPart, openImport } from "../actions/files.js";
import { openBonds } from "../parts/history.js";
import { openRules } from "../actions/rules.js";
import { backupsPart, quitButton, watchBackups } from "./keeping.js";
import { watchTheLinks } from "./links.js";
import { watchTheReach } from "./reach.js";
import { seatsPart } from "./seats.js";
import { count } from "../core/words.js";
import { state } from "../core/state.js";

let sheetsClosed;

const download = (label, path) => html("a", { class: "button", href: address(path), download: "" }, label);

const part = (heading, ...content) =>
  html("section", { "aria-label": heading }, html("div", { class: "heading" }, html("h2", {}, heading)), content);

function openVerify() {
  const earlier = html("input", { spellcheck: "false" });
  const result = html("p", { role: "status" });
  const submit = () =>
    dialog.whileBusy(async () => {
      render(result, "Checking every entry…");
      const seal = earlier.value.trim() || null;
      const answer = await post("verify", { seal });
      dialog.complain(answer.message);
      render(
        result,
        answer.ok && `All is sound: ${count(answer.entries, "entry", "entries")}.`,
        answer.ok && seal && " The earlier seal is part of this history.",
      );
    });
  const body = [labelled("An earlier seal, if you kept one", earlier), result];
  const dialog = new Dialog("Verify the chronicle", { body, foot: primary("Verify"), submit });
}

function draw() {
  const { table } = state;
  render(
    byId("chronicle-view"),
    table.storyteller && [
      part("Seats", seatsPart(table, sheetsClosed)),
      part(
        `Vitae ${table.version}`,
        table.file && paragraph(["This chronicle is kept in ", html("code", {}, table.file)], "quiet"),
        row(
          table.can_switch && html("a", { class: "button", href: "?start" }, "Another chronicle"),
          table.owner && quitButton(),
        ),
      ),
      part(
        "Backups",
        backupsPart(
          download("Back up", "backup"),
          table.owner && html("a", { class: "button", href: "?start#backups" }, "Restore a backup"),
        ),
      ),
      part(
        "Rules",
        row(button("See or change the rules", openRules), download("Download the rules", "download/rules")),
      ),
      part(
        "Characters",
        row(
          button("Import characters", () => openImport()),
          download("Download the roster", "download/roster"),
          download("Download a Foundry macro", "download/macro"),
          button("Blood bonds", () => openBonds()),
        ),
        leftOutPart(),
      ),
      part(
        "The seal",
        paragraph(
          `It stands for all ${count(table.head, "entry", "entries")}. Keep it, to prove later that none has been altered.`,
          "quiet",
        ),
        html("code", {}, table.seal),
        row(button("Verify", openVerify), download("Export the chronicle", "export")),
      ),
    ],
  );
}

const loadSheets = oneAtATime(async () => {
  sheetsClosed = (await get("sheets")).closed;
  draw();
});

const loadLeftOut = leftOutLoader(draw);

export function showChronicle() {
  draw();
  const shown = state.table.storyteller && document.body.dataset.view === "chronicle";
  if (shown) loadSheets();
  if (shown) loadLeftOut();
  if (state.table.storyteller) {
    watchTheLinks(draw, shown);
    watchTheReach();
  }
  if (state.table.owner) watchBackups(draw, shown);
}
