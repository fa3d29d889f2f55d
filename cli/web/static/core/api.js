// The client for the server's api/. URLs are relative, so each carries the token of the page's link.
// No request throws. Each resolves to the response's JSON, which has `ok`. A failure has a `message`, and may be:
//   refused: the request had no effect. After any other failure, it may have had one.
//   ended: the page's link is no longer valid.
//   timedOut: no response came in time.
// Any response is `upgraded` if the server has other scripts than this page was loaded with.

export const NO_ANSWER = "The server does not answer.";
const LINK_ENDED = "This link has ended. Ask the Storyteller for a new one.";
const TOO_LARGE = "That is too large for the proxy between you and Vitae.";
const REFUSAL_STATUSES = [400, 403, 409, 413, 415, 422];
// These mean that the server has another chronicle open, or none. The same request may succeed later.
const WRONG_CHRONICLE_CODES = ["other_chronicle", "not_open"];
// For the requests that keep the page up to date. It is a little longer than the server holds a long poll.
export const SHORT_TIMEOUT_MILLISECONDS = 15_000;
const LONG_TIMEOUT_MILLISECONDS = 10 * 60_000;
// The digest of the static files that this page was loaded from, which is the name of their folder.
const FILES_DIGEST = new URL(import.meta.url).pathname.split("/").at(-3);

// The query parameters of every request: the page's `chronicle`, its `era`, and in `eyes` the seat or the table that a
// Storyteller is impersonating.
export const scope = { chronicle: null, era: null, eyes: new URLSearchParams(location.search).get("eyes") };

// Returns the URL of an API route, with `scope` and `query` as its parameters. Empty values are left out.
export function apiUrl(path, query = {}) {
  const given = Object.entries({ ...scope, ...query }).filter(([, value]) => value !== "" && value != null);
  return `api/${path}?${new URLSearchParams(given)}`;
}

// Returns the failure for a response that came from a proxy or a tunnel, and not from Vitae. Only a 413 counts as a
// refusal, since no other status proves that the request did not reach Vitae and never will.
const proxyFailure = ({ status }) =>
  status === 413 ? { ok: false, refused: true, error: "http", message: TOO_LARGE } : { ok: false, message: NO_ANSWER };

// Fetches `url`, and resolves to a result as described at the top of this file. `controller` lets the caller abort.
async function request(url, options, { timeout = LONG_TIMEOUT_MILLISECONDS, controller = new AbortController() }) {
  const timer = setTimeout(() => controller.abort("timeout"), timeout);
  try {
    const response = await fetch(url, { ...options, signal: controller.signal });
    if (!response.headers.has("Vitae")) return proxyFailure(response);
    if (response.headers.get("Content-Type") === "application/json") {
      const answer = await response.json();
      const refused = REFUSAL_STATUSES.includes(response.status) || answer.code === "too_fast";
      answer.upgraded = (response.headers.get("Vitae-Files") ?? FILES_DIGEST) !== FILES_DIGEST;
      return {
        message: answer.ok ? undefined : NO_ANSWER,
        ...answer,
        refused: refused && !WRONG_CHRONICLE_CODES.includes(answer.code),
      };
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

// Posts `body` as JSON. `settings` may have a `query`, a `timeout` and an abort `controller`.
export const post = (path, body, settings) => send("application/json", path, JSON.stringify(body), settings);

// Posts the bytes of `file`. `settings` is as for `post`.
export const upload = (path, file, settings) => send("application/octet-stream", path, file, settings);

export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

// Wraps the async function `load` so that two runs never overlap. Calls made during a run are merged into one more run
// after it, so the newest response is always handled last.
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
