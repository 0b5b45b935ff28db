// One message of the chat.

import { drawCard } from "./card.mjs";
import { startEditing } from "./composer.mjs";
import { button, h, outwardLink } from "./dom.mjs";
import { clock, size } from "./format.mjs";
import { selectTab } from "./inspector.mjs";
import { act } from "./live.mjs";
import { markdown } from "./markdown.mjs";
import { drawReactions, pickReaction } from "./reactions.mjs";
import { showPane } from "./shell.mjs";

/** @import { Attachment, Click, Message } from "./types.mjs" */

/**
 * @param {Message} message
 * @param {() => void} onClick Runs when one of its card's controls has been used.
 */
export function drawMessage(message, onClick) {
  if (message.sender === "playground") return drawMark(message);
  const { key: messageId, card, nodes, quote, remark } = message;
  /** @type {Click} */
  const click = async (target, value) =>
    (await act({ type: "click", target, value, messageId })) && onClick();
  return h(
    "li",
    { className: `message ${message.sender}` },
    drawByline(message),
    quote && h("blockquote", { className: "quote" }, quote),
    nodes.length > 0 && markdown(nodes, "bubble"),
    card && drawCard(card, click, message.outcome),
    remark && h("p", { className: "omitted" }, remark),
    message.files.map(drawFile),
    drawReactions(message),
  );
}

/**
 * What the playground knows, and the user would not see.
 * @param {Message} mark
 */
function drawMark({ text, tone }) {
  const inspect = () => {
    showPane("inspector");
    selectTab("traffic");
  };
  return h(
    "li",
    { className: `mark ${tone}` },
    h("span", {}, text),
    tone !== "plain" && button("Inspect", inspect),
  );
}

/** @param {Message} message */
function drawByline(message) {
  const { key: messageId, createdAt, change } = message;
  const quiet = { className: "quiet" };
  return h(
    "header",
    {},
    h("b", {}, message.author),
    createdAt && clock(createdAt),
    change && h("span", {}, change),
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
