// Posts a message, edits it, and ends with a card. It reads NOVU_SECRET_KEY and NOVU_API_URL.
//
//   node send-reply.mjs [AGENT] [INTEGRATION] [CONVERSATION]
//
// The defaults are those of `novu-agents emulate`.

import { Client, cards } from "novu-agents";

const [
  agentId = "helpdesk",
  integrationIdentifier = "slack-helpdesk",
  conversationId = "6710f3a2c4b5d6e7f8091a2b",
] = process.argv.slice(2);
const conversation = { conversationId, integrationIdentifier };
const client = new Client();

const { messageId } = await client.sendReply(agentId, {
  ...conversation,
  reply: { markdown: "Looking for your parcel…" },
});
await client.sendReply(agentId, {
  ...conversation,
  edit: { messageId, content: { markdown: "Your parcel **left the depot** at noon." } },
});

const card = cards.card(
  [
    cards.fields([cards.field("Window", "9 to 12")]),
    cards.actions([cards.button("confirm", "That works", { style: "primary" })]),
  ],
  { title: "Delivery on Friday" },
);
await client.sendReply(agentId, { ...conversation, reply: { card } });
console.log(`Posted and edited ${messageId}, then posted a card.`);
