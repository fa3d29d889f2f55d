// The dialogs that upload a file of characters or of rules.

import { html, labelled, option, paragraph, primaryButton } from "../core/dom.js";
import { submitFromDialog } from "../outbox/pending-taps.js";
import { Dialog } from "../parts/dialog.js";

// The server's limit. It is checked here too, before the outbox stores a copy of the file.
const MOST_MEGABYTES = 20;
const ENCODINGS = {
  "": "UTF-8, or as the file says",
  cp1252: "Western European (Windows-1252)",
  cp1250: "Central European (Windows-1250)",
  cp1251: "Cyrillic (Windows-1251)",
  "mac-roman": "Older Macs (Mac Roman)",
};

// Opens a dialog that uploads a file to the API route `path`, and asks for its encoding if the server cannot tell.
// `about` describes the file, `more` is further controls, `settings` reads their values, and `refusal` is shown at
// once.
function openUpload(title, path, { about, accept, more, settings = () => ({}), refusal }) {
  const chooser = html("input", { type: "file", required: "", accept });
  const encoding = html(
    "select",
    {},
    Object.entries(ENCODINGS).map(([name, text]) => option(name, text)),
  );
  const encodingField = labelled("Encoding", encoding);
  encodingField.hidden = true;

  function showRefusal({ code = "", message, samples }) {
    encodingField.hidden &&= !code.endsWith("_encoding");
    if (code !== "ambiguous_encoding") return dialog.showError(message);
    encoding.value = "cp1252";
    encoding.focus();
    dialog.showError(
      `The file does not say how its letters are encoded. As Western European they read: ${samples.join("; ")}. ` +
        "If that is right, load it again. If not, choose another encoding.",
    );
  }

  function submit() {
    const [file] = chooser.files;
    const body = { name: file.name, encoding: encoding.value, ...settings() };
    if (file.size > MOST_MEGABYTES * 2 ** 20) {
      return dialog.showError(`That is too long: the limit is ${MOST_MEGABYTES} MB.`);
    }
    const tap = { path, file, body, label: `${title}: ${file.name}`, form: { upload: path }, patient: true };
    submitFromDialog(dialog, tap, showRefusal).catch(() =>
      dialog.showError("The file cannot be read. Choose it again."),
    );
  }

  // An encoding that was chosen for one file is reset for the next, unless the dialog was reopened to choose the same
  // file.
  chooser.onchange = () => refusal || (encoding.value = "");
  const body = [paragraph(about, "quiet"), labelled("File", chooser), more, encodingField];
  const dialog = new Dialog(title, { body, foot: primaryButton("Load"), submit });
  if (refusal) showRefusal(refusal);
}

export function openImport(refusal) {
  const update = html("input", { type: "checkbox" });
  openUpload("Import characters", "import", {
    about: "A CSV roster from a spreadsheet, or actors exported from Foundry VTT.",
    accept: ".csv,.tsv,.txt,.json",
    more: html("label", {}, update, "Update those who are here already"),
    settings: () => ({ update: update.checked }),
    refusal,
  });
}

export function openRulesFile(refusal) {
  const about = "A TOML file, which replaces all the rules.";
  openUpload("Load rules", "rules-file", { about, accept: ".toml,.txt", refusal });
}
