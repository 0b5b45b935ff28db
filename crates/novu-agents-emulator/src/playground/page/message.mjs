// One message of the chat.

import { drawCard } from "./card.mjs";
import { startEditing } from "./composer.mjs";
import { button, h, outwardLink } from "./dom.mjs";
import { clock, size } from "./format.mjs";
import { act } from "./live.mjs";
import { markdown } from "./markdown.mjs";
import { drawReactions, pickReaction } from "./reactions.mjs";

/** @import { Attachment, Message } from "./types.mjs" */

/** @param {Message} message */
export function drawMessage(message) {
  const { key, card, nodes, quote } = message;
  return h(
    "li",
    { className: `message ${message.sender}` },
    drawByline(message),
    quote && h("blockquote", { className: "quote" }, quote),
    nodes.length > 0 && markdown(nodes, "bubble"),
    card && drawCard(card, (target, value) => act({ type: "click", target, value, messageId: key })),
    message.files.map(drawFile),
    drawReactions(message),
  );
}

/** @param {Message} message */
function drawByline(message) {
  const { key: messageId, createdAt, edits } = message;
  const quiet = { className: "quiet" };
  return h(
    "header",
    {},
    h("b", {}, message.author),
    createdAt && clock(createdAt),
    edits > 0 && h("span", {}, edits === 1 ? "edited" : `edited ${edits} times`),
    h(
      "span",
      { className: "message-tools" },
      message.canReact && button("React", () => pickReaction(messageId), quiet),
      message.canEdit && button("Edit", () => startEditing(message), quiet),
      message.canDelete && button("Delete", () => act({ type: "delete", messageId }), quiet),
    ),
  );
}

/** @param {Attachment} file */
function drawFile({ name, url, size: bytes, isRemote, isPicture }) {
  const label = [h("b", {}, "File"), h("span", {}, name)];
  if (isRemote || !url) {
    return outwardLink(url, [...label, url && h("small", {}, new URL(url).host)], "attachment");
  }
  return h(
    "a",
    { className: "attachment", href: url, download: name },
    isPicture && h("img", { src: url, alt: "" }),
    label,
    h("small", {}, size(bytes ?? 0)),
  );
}
