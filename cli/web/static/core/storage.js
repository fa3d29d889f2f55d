// Where the outbox is kept: in the browser, by chronicle and person, so that every tab and every link of theirs has it.
// localStorage is written at once, so a reload right after a tap loses nothing. Files are too large for it.

import { scope } from "./api.js";
import { state } from "./state.js";

function openLocalStorage() {
  try {
    return localStorage ?? {};
  } catch {
    // A browser may forbid storage. Taps then last as long as the page does.
    return {};
  }
}

const storage = openLocalStorage();

function prefix(kind) {
  const { chronicle, seat, storyteller } = state.table;
  return JSON.stringify([chronicle, seat?.name ?? storyteller, kind]);
}

// A chronicle's era until it is restored, and that of whatever an older release left in the browser.
export const FIRST_ERA = "first";

// A key for what speaks of entries by their numbers, which are used again after a restore.
export const inThisEra = (key) => (state.table.era === FIRST_ERA ? key : `${key} ${state.table.era}`);

export const byOrder = (one, other) => one.order - other.order || one.key.localeCompare(other.key);

// Each value has a slot of its own, so that a tab that writes one never undoes another.
export const collection = (kind) => ({
  get: (key) => JSON.parse(storage[prefix(kind) + key] ?? "null"),
  put: (value) => (storage[prefix(kind) + value.key] = JSON.stringify(value)),
  remove: (key) => delete storage[prefix(kind) + key],
  all() {
    const start = prefix(kind);
    return Object.keys(storage)
      .filter((name) => name.startsWith(start))
      .flatMap((name) => JSON.parse(storage[name] ?? "[]"))
      .sort(byOrder);
  },
  // Last, even if the clock has been put back.
  nextOrder() {
    return Math.max(Date.now(), (this.all().at(-1)?.order ?? 0) + 1);
  },
});

const promisify = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = request.oncomplete = () => resolve(request.result);
    request.onerror = request.onabort = () => reject(request.error);
  });

async function withFileStore(act) {
  try {
    const opening = indexedDB.open("vitae");
    opening.onupgradeneeded = () => opening.result.createObjectStore("files");
    const database = await promisify(opening);
    const transaction = database.transaction("files", "readwrite");
    const request = act(transaction.objectStore("files"));
    database.close();
    await promisify(transaction);
    return request.result;
  } catch {
    // As above.
    return undefined;
  }
}

const filesOfThisPage = new Map();

export const storedFiles = {
  get: async (key) => filesOfThisPage.get(key) ?? withFileStore((store) => store.get(key)),
  put(key, bytes) {
    filesOfThisPage.set(key, bytes);
    return withFileStore((store) => store.put(bytes, key));
  },
  remove(key) {
    filesOfThisPage.delete(key);
    return withFileStore((store) => store.delete(key));
  },
};

// What outlives a reload, in this tab and for this link and chronicle only.
const storageKey = (name) => [location.pathname, scope.chronicle, scope.era, scope.eyes, name].join(" ");

export function remember(name, value) {
  try {
    sessionStorage.setItem(storageKey(name), JSON.stringify(value));
  } catch {
    // A browser may forbid storage. The page then works as before, until it is reloaded.
  }
}

export function recall(name) {
  try {
    return JSON.parse(sessionStorage.getItem(storageKey(name)));
  } catch {
    return null;
  }
}
