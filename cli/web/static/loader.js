// The loader, which is the first script of every page. It imports the script that the template names in `data-loads`,
// and reloads the page if a script or the style sheet fails to arrive.
// It has no import statement, since a lost import would then stop the loader too.

const PAUSE_MILLISECONDS = 2000;
const SCRIPT_LOST = "Part of this page did not arrive. It will load again when the server answers.";
const TOO_OLD = "This browser is too old for Vitae. Update it, or try another.";
let reloading = false;

// Shows `text` as a banner at the top of the page.
function warn(text) {
  const strip = Object.assign(document.createElement("p"), { className: "strip", textContent: text });
  document.getElementById("news").append(strip);
}

// Resolves to whether Vitae itself answers, and not just a proxy in front of it.
const serverAnswers = () =>
  fetch(location.pathname, { method: "HEAD" }).then(
    (response) => response.headers.has("Vitae"),
    () => false,
  );

// Warns that a file was lost, and reloads once the server answers and no dialog is open.
// Importing again would not do: the browser caches a failed import, and an upgrade changes the file's address. The
// outbox survives a reload, but what is typed in a dialog would be lost.
async function reloadWhenServerAnswers() {
  if (reloading) return;
  reloading = true;
  warn(SCRIPT_LOST);
  do await new Promise((resolve) => setTimeout(resolve, PAUSE_MILLISECONDS));
  while (!(await serverAnswers()) || document.querySelector("dialog[open]"));
  location.reload();
}

// Imports `script` and resolves to its module. If the import fails, it warns the user and never resolves.
export const loadScript = (script) =>
  import(script).catch((error) => {
    console.error(error);
    // Every browser's message for a lost script has the word "import". Any other error would recur after a reload.
    if (error instanceof TypeError && /import/i.test(error.message)) reloadWhenServerAnswers();
    else warn(TOO_OLD);
    return new Promise(() => {});
  });

// Returns whether the style sheet has loaded.
const isStyled = () => getComputedStyle(document.body).getPropertyValue("--gutter") !== "";

if (!("showModal" in document.createElement("dialog"))) {
  warn(TOO_OLD);
} else if (isStyled()) {
  loadScript(`./${document.querySelector("script").dataset.loads}`);
} else {
  reloadWhenServerAnswers();
}
