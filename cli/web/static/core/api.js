// Talking to the server. Addresses are relative, so each carries the page's token. Nothing here throws.

const SILENT = "The server does not answer.";
const ENDED =
  "This link has ended. The two that Vitae prints change at each start. Players: ask the Storyteller for a new one.";

// Sent with every request: the chronicle that this page shows, and whose eyes a Storyteller is looking through.
export const scope = { chronicle: null, eyes: new URLSearchParams(location.search).get("eyes") };

export function address(path, query = {}) {
  const given = Object.entries({ ...scope, ...query }).filter(([, value]) => value !== "" && value != null);
  return `api/${path}?${new URLSearchParams(given)}`;
}

// An answer that is `unsure` does not say whether the request had its effect.
async function ask(url, options) {
  try {
    const response = await fetch(url, options);
    const unsure = response.status > 500;
    if (response.headers.get("Content-Type") === "application/json") return { unsure, ...(await response.json()) };
    if (response.status === 404) return { ok: false, ended: true, message: ENDED };
    return { ok: false, unsure, message: unsure ? SILENT : `The server answered with error ${response.status}.` };
  } catch {
    return { ok: false, unsure: true, message: SILENT };
  }
}

export const get = (path, query) => ask(address(path, query));

export const post = (path, body, signal) =>
  ask(address(path), {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
    signal,
  });

export const upload = (path, file, query, signal) =>
  ask(address(path, query), {
    method: "POST",
    headers: { "Content-Type": "application/octet-stream" },
    body: file,
    signal,
  });

export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

// Never runs `load` twice at once: calls made meanwhile become one more run, so the last answer is the newest.
export function oneAtATime(load) {
  let running = null;
  let again = false;
  async function run() {
    try {
      while (again) {
        again = false;
        await load();
      }
    } finally {
      running = null;
    }
  }
  return () => {
    again = true;
    return (running ??= run());
  };
}
