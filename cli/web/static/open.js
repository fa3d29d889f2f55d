// The first script. It loads the others, and starts the page anew if one of them does not arrive.
// It has no import statement, since it would then fail with them.

const PAUSE_MILLISECONDS = 2000;
const SCRIPT_LOST = "Part of this page did not arrive. It will load again when the server answers.";
const TOO_OLD = "This browser is too old for Vitae. Update it, or try another.";
let reloading = false;

function warn(text) {
  const strip = Object.assign(document.createElement("p"), { className: "strip", textContent: text });
  document.getElementById("news").append(strip);
}

const serverAnswers = () =>
  fetch(location.pathname, { method: "HEAD" }).then(
    (response) => response.headers.has("Vitae"),
    () => false,
  );

// A failed import stays failed, and after an upgrade its address is gone. Taps outlive a reload, but a form would not.
async function reloadWhenServerAnswers() {
  if (reloading) return;
  reloading = true;
  warn(SCRIPT_LOST);
  do await new Promise((resolve) => setTimeout(resolve, PAUSE_MILLISECONDS));
  while (!(await serverAnswers()) || document.querySelector("dialog[open]"));
  location.reload();
}

// Resolves to the module, or never.
export const loadScript = (script) =>
  import(script).catch((error) => {
    console.error(error);
    // Each browser's words for a script that did not arrive speak of importing. Any other fault would only come again.
    if (error instanceof TypeError && /import/i.test(error.message)) reloadWhenServerAnswers();
    else warn(TOO_OLD);
    return new Promise(() => {});
  });

const isStyled = () => getComputedStyle(document.body).getPropertyValue("--gutter") !== "";

if (!("showModal" in document.createElement("dialog"))) {
  warn(TOO_OLD);
} else if (isStyled()) {
  loadScript(`./${document.querySelector("script").dataset.loads}`);
} else {
  reloadWhenServerAnswers();
}
