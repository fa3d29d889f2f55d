// What the page stores in the browser:
//   collection: localStorage, by chronicle and person, so that all of a person's tabs and links share it. It is written
//     synchronously, so a reload right after a tap loses nothing.
//   storedFiles: IndexedDB, for the outbox's uploads, which are too large for localStorage.
//   remember and recall: sessionStorage, for one tab's place in a view.

import { scope } from "./api.js";
import { state } from "./state.js";

function openLocalStorage() {
  try {
    return localStorage ?? {};
  } catch {
    // A browser may forbid storage. Values then last until the page is closed or reloaded.
    return {};
  }
}

const storage = openLocalStorage();

// Returns the start of the localStorage keys of one collection, for this chronicle and person.
function prefix(kind) {
  const { chronicle, seat, storyteller } = state.table;
  return JSON.stringify([chronicle, seat?.name ?? storyteller, kind]);
}

// A chronicle's era before any restore. It is also the era of stored values that name none, as an older page's do.
export const FIRST_ERA = "first";

// Returns `key` made specific to the chronicle's era. It is for values that hold entry numbers, which a restore reuses.
export const inThisEra = (key) => (state.table.era === FIRST_ERA ? key : `${key} ${state.table.era}`);

export const byOrder = (one, other) => one.order - other.order || one.key.localeCompare(other.key);

// Returns the localStorage collection called `kind`. Its values are objects with a `key`, and `all` sorts them by their
// `order`. Each value is a separate item, so that two tabs never overwrite each other's values.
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
  // Returns an `order` that sorts last, even if the clock has been put back.
  nextOrder() {
    return Math.max(Date.now(), (this.all().at(-1)?.order ?? 0) + 1);
  },
});

// Turns an IndexedDB request or transaction into a promise.
const promisify = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = request.oncomplete = () => resolve(request.result);
    request.onerror = request.onabort = () => reject(request.error);
  });

// Runs `act` on the object store of files, in a transaction. Resolves to the result of the request that `act` returns,
// or to undefined if IndexedDB fails.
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
    // A browser may forbid storage.
    return undefined;
  }
}

const filesOfThisPage = new Map();

// The bytes of the outbox's uploads, by their tap's key. They are also cached in memory, in case IndexedDB fails.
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

const storageKey = (name) => [location.pathname, scope.chronicle, scope.era, scope.eyes, name].join(" ");

// Stores `value` under `name` so that it survives a reload, for this tab, link, chronicle and era only.
export function remember(name, value) {
  try {
    sessionStorage.setItem(storageKey(name), JSON.stringify(value));
  } catch {
    // A browser may forbid storage. Nothing is then remembered.
  }
}

// Returns the value that `remember` stored under `name`, or null.
export function recall(name) {
  try {
    return JSON.parse(sessionStorage.getItem(storageKey(name)));
  } catch {
    return null;
  }
}
