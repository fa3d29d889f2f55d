// Talking to the server. Addresses are relative, so each carries the page's token. Nothing here throws.

export const SILENT = "The server does not answer.";
const ENDED = "This link has ended. Ask the Storyteller for a new one.";
const TOO_LARGE = "That is too large for the proxy between you and Vitae.";
const REFUSALS = [400, 403, 409, 413, 415, 422];
// The server is on another chronicle for now, which says nothing of the request.
const ELSEWHERE = ["other_chronicle", "not_open"];
// For what the page follows the chronicle by. It is a little longer than the server holds a request for news.
export const BRIEF_MILLISECONDS = 15_000;
const LONG_MILLISECONDS = 10 * 60_000;
// The digest of the files that this page was loaded from, which is their folder's name.
const FILES = new URL(import.meta.url).pathname.split("/").at(-3);

// Sent with every request: the chronicle that this page shows, its era, which a restore changes, and whose eyes a
// Storyteller is looking through.
export const scope = { chronicle: null, era: null, eyes: new URLSearchParams(location.search).get("eyes") };

export function address(path, query = {}) {
  const given = Object.entries({ ...scope, ...query }).filter(([, value]) => value !== "" && value != null);
  return `api/${path}?${new URLSearchParams(given)}`;
}

// A proxy or a tunnel knows nothing of links or taps. Only its 413 says that the request did not arrive, and never will.
const fromAProxy = ({ status }) =>
  status === 413 ? { ok: false, refused: true, error: "http", message: TOO_LARGE } : { ok: false, message: SILENT };

// A request that is `refused` had no effect. After any other failure, it may have had.
async function ask(url, options, { patience = LONG_MILLISECONDS, attempt = new AbortController() }) {
  const timer = setTimeout(() => attempt.abort("timeout"), patience);
  try {
    const response = await fetch(url, { ...options, signal: attempt.signal });
    if (!response.headers.has("Vitae")) return fromAProxy(response);
    if (response.headers.get("Content-Type") === "application/json") {
      const answer = await response.json();
      const refused = REFUSALS.includes(response.status) || answer.code === "too_fast";
      answer.upgraded = (response.headers.get("Vitae-Files") ?? FILES) !== FILES;
      return { message: answer.ok ? undefined : SILENT, ...answer, refused: refused && !ELSEWHERE.includes(answer.code) };
    }
    if (response.status === 404) return { ok: false, ended: true, message: ENDED };
    return { ok: false, message: SILENT };
  } catch {
    return { ok: false, timedOut: attempt.signal.reason === "timeout", message: SILENT };
  } finally {
    clearTimeout(timer);
  }
}

export const get = (path, query, patience) => ask(address(path, query), {}, { patience });

const send = (kind, path, body, { query, ...waiting } = {}) =>
  ask(address(path, query), { method: "POST", headers: { "Content-Type": kind }, body }, waiting);

export const post = (path, body, settings) => send("application/json", path, JSON.stringify(body), settings);

export const upload = (path, file, settings) => send("application/octet-stream", path, file, settings);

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
