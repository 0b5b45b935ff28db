// Where the user writes, attaches files, and edits a message.

import { showRefusal } from "./api.mjs";
import { button, byId, fill, h } from "./dom.mjs";
import { act, openId } from "./live.mjs";

/** @import { Conversation, Message } from "./types.mjs" */

const FILE_BYTES = 25 * 1024 * 1024;

const form = byId("composer", HTMLFormElement);
const draft = byId("draft", HTMLTextAreaElement);
const picker = byId("files", HTMLInputElement);
const extras = byId("draft-extras", HTMLElement);

/** @type {Conversation | undefined} */
let conversation;
/** @type {File[]} */
let files = [];
/** @type {string | null} The id of the message that is being edited. */
let editing = null;
/** Messages leave in order, however long their files take to read. */
let sending = Promise.resolve();

export function focusComposer() {
  draft.focus();
}

/** @param {Message} message */
export function startEditing(message) {
  setDraft(message.text ?? "", [], message.key);
  draft.focus();
}

/** @param {Conversation} next */
export function updateComposer(next) {
  if (editing && next.id !== conversation?.id) setDraft("", [], null);
  conversation = next;
  if (next.question) draft.placeholder = `Answer: ${next.question.title}`;
  else if (next.status === "resolved") draft.placeholder = "Write to reopen it";
  else draft.placeholder = `Message ${next.agentId}`;
}

/**
 * @param {string} text
 * @param {File[]} attached
 * @param {string | null} messageId
 */
function setDraft(text, attached, messageId) {
  [draft.value, files, editing] = [text, attached, messageId];
  const chips = files.map((file) => {
    const remove = () =>
      setDraft(
        draft.value,
        files.filter((other) => other !== file),
        editing,
      );
    return button(`${file.name} ×`, remove, { ariaLabel: `Remove ${file.name}` });
  });
  fill(extras, chips, editing && h("span", { className: "muted" }, "Editing a message. Escape cancels."));
}

/** @param {FileList | null | undefined} list */
function attach(list) {
  const added = [...(list ?? [])];
  const tooLarge = added.find((file) => file.size > FILE_BYTES);
  if (tooLarge) showRefusal(`"${tooLarge.name}" is over Novu's limit of 25 MiB`);
  else if (editing && added.length > 0)
    showRefusal("an edit takes no files; press Escape to write a new message");
  else setDraft(draft.value, [...files, ...added], editing);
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

/**
 * @param {string} text
 * @param {File[]} attached
 * @param {string | null} messageId
 */
async function actionFor(text, attached, messageId) {
  if (messageId) return { type: "edit", text, messageId };
  const question = attached.length === 0 && conversation?.question;
  if (question) return { type: "answer", text, requestId: question.requestId };
  return { type: "say", text, attachments: await Promise.all(attached.map(encode)) };
}

/** @param {() => void} onSend */
export function startComposer(onSend) {
  form.onsubmit = (event) => {
    event.preventDefault();
    const [text, attached, messageId] = [draft.value, files, editing];
    if (!text.trim() && attached.length === 0) return;
    setDraft("", [], null);
    if (!messageId) onSend();
    const [id, reading] = [openId(), actionFor(text, attached, messageId).catch(showRefusal)];
    sending = sending.then(async () => {
      const action = await reading;
      const isSent = action && (await act(action, { id }));
      if (!isSent && !draft.value) setDraft(text, attached, messageId);
    });
  };
  draft.onkeydown = (event) => {
    if (event.key === "Escape" && editing) setDraft("", [], null);
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
      event.preventDefault();
      form.requestSubmit();
    }
  };
  byId("attach", HTMLButtonElement).onclick = () => picker.click();
  picker.onchange = () => {
    attach(picker.files);
    picker.value = "";
    draft.focus();
  };
  draft.onpaste = ({ clipboardData }) => {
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
