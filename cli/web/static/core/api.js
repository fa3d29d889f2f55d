// Talking to the server. Addresses are relative, so each carries the page's token. Nothing here throws.

export const NO_ANSWER = "The server does not answer.";
const LINK_ENDED = "This link has ended. Ask the Storyteller for a new one.";
const TOO_LARGE = "That is too large for the proxy between you and Vitae.";
const REFUSAL_STATUSES = [400, 403, 409, 413, 415, 422];
// The server is on another chronicle for now, which says nothing of the request.
const WRONG_CHRONICLE_CODES = ["other_chronicle", "not_open"];
// For what the page follows the chronicle by. It is a little longer than the server holds a request for news.
export const SHORT_TIMEOUT_MILLISECONDS = 15_000;
const LONG_TIMEOUT_MILLISECONDS = 10 * 60_000;
// The digest of the files that this page was loaded from, which is their folder's name.
const FILES_DIGEST = new URL(import.meta.url).pathname.split("/").at(-3);

// Sent with every request: the chronicle that this page shows, its era, which a restore changes, and whose eyes a
// Storyteller is looking through.
export const scope = { chronicle: null, era: null, eyes: new URLSearchParams(location.search).get("eyes") };

export function apiUrl(path, query = {}) {
  const given = Object.entries({ ...scope, ...query }).filter(([, value]) => value !== "" && value != null);
  return `api/${path}?${new URLSearchParams(given)}`;
}

// A proxy or a tunnel knows nothing of links or taps. Only its 413 says that the request did not arrive, and never will.
const proxyFailure = ({ status }) =>
  status === 413 ? { ok: false, refused: true, error: "http", message: TOO_LARGE } : { ok: false, message: NO_ANSWER };

// A request that is `refused` had no effect. After any other failure, it may have had.
async function request(url, options, { timeout = LONG_TIMEOUT_MILLISECONDS, controller = new AbortController() }) {
  const timer = setTimeout(() => controller.abort("timeout"), timeout);
  try {
    const response = await fetch(url, { ...options, signal: controller.signal });
    if (!response.headers.has("Vitae")) return proxyFailure(response);
    if (response.headers.get("Content-Type") === "application/json") {
      const answer = await response.json();
      const refused = REFUSAL_STATUSES.includes(response.status) || answer.code === "too_fast";
      answer.upgraded = (response.headers.get("Vitae-Files") ?? FILES_DIGEST) !== FILES_DIGEST;
      return { message: answer.ok ? undefined : NO_ANSWER, ...answer, refused: refused && !WRONG_CHRONICLE_CODES.includes(answer.code) };
    }
    if (response.status === 404) return { ok: false, ended: true, message: LINK_ENDED };
    return { ok: false, message: NO_ANSWER };
  } catch {
    return { ok: false, timedOut: controller.signal.reason === "timeout", message: NO_ANSWER };
  } finally {
    clearTimeout(timer);
  }
}

export const get = (path, query, timeout) => request(apiUrl(path, query), {}, { timeout });

const send = (contentType, path, body, { query, ...settings } = {}) =>
  request(apiUrl(path, query), { method: "POST", headers: { "Content-Type": contentType }, body }, settings);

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
