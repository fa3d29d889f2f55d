// Talking to the server. Addresses are relative, so each carries the page's token. Nothing here throws.

const SILENT = "The server does not answer.";
const EXPIRED = "This link has expired: each start of the page makes new ones.";

async function ask(path, options) {
  try {
    const response = await fetch(`api/${path}`, options);
    if (response.headers.get("Content-Type") === "application/json") return await response.json();
    return { ok: false, message: response.status === 404 ? EXPIRED : `${response.statusText}.` };
  } catch {
    return { ok: false, message: options ? `${SILENT} Check the journal before you try again.` : SILENT };
  }
}

export function get(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value !== "" && value != null);
  return ask(`${path}?${new URLSearchParams(given)}`);
}

let lastWrite = Promise.resolve();

// Quick taps are recorded in the order in which they were made.
export function post(path, body) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  lastWrite = lastWrite.then(() => ask(path, options));
  return lastWrite;
}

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
