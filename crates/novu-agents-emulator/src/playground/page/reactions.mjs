// Reactions on a message, and the dialog that adds one.

import { button, byId, fill, h } from "./dom.mjs";
import { act } from "./live.mjs";

/** @import { Message } from "./types.mjs" */

/** By Novu's name. Any other shows as its name. */
const EMOJI = new Map([
  ["thumbs_up", "👍"],
  ["thumbs_down", "👎"],
  ["heart", "❤️"],
  ["smile", "😊"],
  ["laugh", "😂"],
  ["thinking", "🤔"],
  ["sad", "😢"],
  ["wave", "👋"],
  ["pray", "🙏"],
  ["clap", "👏"],
  ["eyes", "👀"],
  ["check", "✅"],
  ["x", "❌"],
  ["warning", "⚠️"],
  ["fire", "🔥"],
  ["party", "🎉"],
  ["rocket", "🚀"],
  ["hourglass", "⏳"],
]);

const dialog = byId("reactions", HTMLDialogElement);
dialog.onclick = () => dialog.close();

/** @param {string} name */
function glyph(name) {
  return EMOJI.get(name) ?? `:${name}:`;
}

/** @param {string} messageId */
export function pickReaction(messageId) {
  const choices = [...EMOJI.keys()].map((emoji) =>
    button(glyph(emoji), () => act({ type: "react", emoji, messageId }), {
      className: "quiet",
      ariaLabel: emoji,
      title: emoji,
    }),
  );
  fill(dialog, choices).showModal();
}

/** @param {Message} message */
export function drawReactions({ key: messageId, reactions, ownReactions }) {
  const agents = reactions.map((emoji) => {
    const title = `The agent reacted with ${emoji}`;
    return h("span", { className: "reaction", role: "img", ariaLabel: title, title }, glyph(emoji));
  });
  const own = ownReactions.map((emoji) => {
    const title = `Take back ${emoji}`;
    const takeBack = () => act({ type: "react", emoji, messageId, remove: true });
    return button(glyph(emoji), takeBack, { className: "reaction", ariaLabel: title, title });
  });
  return agents.length + own.length > 0 && h("div", { className: "reaction-row" }, agents, own);
}
