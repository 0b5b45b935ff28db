// Where the user writes, attaches files, and edits a message.

import { showRefusal } from "./api.mjs";
import { button, byId, fill, h } from "./dom.mjs";
import { changeDraft, draftOf } from "./drafts.mjs";
import { act, openId } from "./live.mjs";

/** @import { Draft } from "./drafts.mjs" */
/** @import { Conversation, Message } from "./types.mjs" */

const FILE_BYTES = 25 * 1024 * 1024;

const form = byId("composer", HTMLFormElement);
const box = byId("draft", HTMLTextAreaElement);
const picker = byId("files", HTMLInputElement);
const extras = byId("draft-extras", HTMLElement);

/** The conversation whose draft is in the box, and to which it will go. */
let shownId = "";
/** @type {Conversation | undefined} */
let conversation;
/** Messages leave in order, however long their files take to read. */
let sending = Promise.resolve();

export function focusComposer() {
  box.focus({ preventScroll: true });
}

/** @param {Message} message */
export function startEditing(message) {
  change({ edit: { messageId: message.key, text: message.text ?? "" } });
  focusComposer();
}

/** @param {string} id */
export function showDraftOf(id) {
  if (id === shownId) return;
  // What is typed before the first conversation has loaded belongs to that one.
  const early = shownId ? "" : box.value;
  shownId = id;
  change(early ? { text: draftOf(id).text + early } : {});
}

/** @param {Conversation} next */
export function updateComposer(next) {
  conversation = next;
  showDraftOf(next.id);
  box.placeholder = next.placeholder;
}

/**
 * @param {Partial<Draft>} changes
 * @param {string} id
 */
function change(changes, id = shownId) {
  changeDraft(id, changes);
  if (id !== shownId) return;
  const { text, files, edit } = draftOf(id);
  if (box.value !== (edit?.text ?? text)) box.value = edit?.text ?? text;
  const andWrite = (/** @type {Partial<Draft>} */ next) => () => {
    change(next);
    focusComposer();
  };
  const chips = files.map((file) =>
    button(`${file.name} ×`, andWrite({ files: files.filter((other) => other !== file) }), {
      ariaLabel: `Remove ${file.name}`,
    }),
  );
  const editing = [
    h("span", { className: "muted" }, "Editing a message"),
    button("Cancel", andWrite({ edit: null })),
  ];
  fill(extras, edit ? editing : chips);
}

/** @param {FileList | null | undefined} list */
function attach(list) {
  const [added, { files, edit }] = [[...(list ?? [])], draftOf(shownId)];
  const tooLarge = added.find((file) => file.size > FILE_BYTES);
  if (tooLarge) showRefusal(`"${tooLarge.name}" is over Novu's limit of 25 MiB`);
  else if (edit && added.length > 0) showRefusal("an edit takes no files; cancel it to write a new message");
  else change({ files: [...files, ...added] });
}

/**
 * @param {File} file
 * @returns {Promise<{name: string, mimeType: string | null, data: string}>}
 */
function encode(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => {
      const url = String(reader.result);
      resolve({ name: file.name, mimeType: file.type || null, data: url.slice(url.lastIndexOf(",") + 1) });
    };
    reader.onerror = () => reject(`"${file.name}" cannot be read`);
    reader.readAsDataURL(file);
  });
}

/** @param {Draft} draft */
async function actionFor({ text, files, edit }) {
  if (edit) return { type: "edit", ...edit };
  const requestId = files.length === 0 && conversation?.id === shownId && conversation.questionId;
  if (requestId) return { type: "answer", text, requestId };
  return { type: "say", text, attachments: await Promise.all(files.map(encode)) };
}

/**
 * Puts what could not be sent before whatever has been written since.
 * @param {string} id
 * @param {Draft} unsent
 */
function giveBack(id, unsent) {
  const { text, files, edit } = draftOf(id);
  if (unsent.edit) change({ edit: edit ?? unsent.edit }, id);
  else
    change({ text: [unsent.text, text].filter(Boolean).join("\n"), files: [...unsent.files, ...files] }, id);
}

/** @param {() => void} onSend */
function send(onSend) {
  const [id, draft] = [shownId, { ...draftOf(shownId) }];
  if (!id || !(draft.edit ? draft.edit.text.trim() : draft.text.trim() || draft.files.length > 0)) return;
  change(draft.edit ? { edit: null } : { text: "", files: [] });
  if (!draft.edit) onSend();
  const reading = actionFor(draft).catch(showRefusal);
  sending = sending.then(async () => {
    const action = await reading;
    if (!(action && (await act(action, { id })))) giveBack(id, draft);
  });
}

/** @param {() => void} onSend */
export function startComposer(onSend) {
  showDraftOf(openId() ?? "");
  form.onsubmit = (event) => {
    event.preventDefault();
    send(onSend);
  };
  box.oninput = () => {
    const { edit } = draftOf(shownId);
    changeDraft(shownId, edit ? { edit: { ...edit, text: box.value } } : { text: box.value });
  };
  box.onkeydown = (event) => {
    if (event.key === "Escape" && !event.isComposing) change({ edit: null });
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
      event.preventDefault();
      form.requestSubmit();
    }
  };
  byId("attach", HTMLButtonElement).onclick = () => picker.click();
  picker.onchange = () => {
    attach(picker.files);
    picker.value = "";
    focusComposer();
  };
  box.onpaste = ({ clipboardData }) => {
    if (clipboardData?.files.length) attach(clipboardData.files);
  };
  // A browser would open a dropped file in place of the page.
  document.ondragover = (event) => event.preventDefault();
  document.ondrop = (event) => {
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    attach(event.dataTransfer.files);
  };
}
