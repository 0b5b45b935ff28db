// What the user has written and attached in each conversation. It outlasts a reload.

/**
 * @typedef {object} Draft
 * @property {string} text
 * @property {File[]} files
 * @property {{messageId: string, text: string} | null} edit While there is one, it stands in for the rest.
 */

/** @type {Map<string, Draft>} */
const drafts = new Map();

/**
 * @template Result
 * @param {IDBRequest<Result>} request
 * @returns {Promise<Result>}
 */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

// Text is in this tab's own storage, which is written at once. Files are too large for that.
const opening = indexedDB.open("drafts");
opening.onupgradeneeded = () => opening.result.createObjectStore("files");
const database = await resultOf(opening);
const fileStore = () => database.transaction("files", "readwrite").objectStore("files");
const [ids, lists] = await Promise.all([resultOf(fileStore().getAllKeys()), resultOf(fileStore().getAll())]);
const storedFiles = new Map(ids.map((id, position) => [id, lists[position]]));

/** @param {string} id */
export function draftOf(id) {
  const stored = () => JSON.parse(sessionStorage.getItem(`draft ${id}`) ?? '{"text":"","edit":null}');
  /** @type {Draft} */
  const draft = drafts.get(id) ?? { ...stored(), files: storedFiles.get(id) ?? [] };
  drafts.set(id, draft);
  return draft;
}

/**
 * @param {string} id
 * @param {Partial<Draft>} changes
 */
export function changeDraft(id, changes) {
  const { text, edit, files } = Object.assign(draftOf(id), changes);
  if (changes.files) {
    const store = fileStore();
    if (files.length > 0) store.put(files, id);
    else store.delete(id);
    store.transaction.commit();
  }
  sessionStorage.setItem(`draft ${id}`, JSON.stringify({ text, edit }));
}
