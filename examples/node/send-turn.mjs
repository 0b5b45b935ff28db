// Speaks first in a conversation. It reads NOVU_SECRET_KEY and NOVU_API_URL.
//
//   node send-turn.mjs [AGENT] [CONVERSATION]
//
// The defaults are those of `novu-agents emulate`.

import { Client, OutgoingFile } from "novu-agents";

const [agentId = "helpdesk", conversationId = "6710f3a2c4b5d6e7f8091a2b"] = process.argv.slice(2);

await new Client().turn(
  { agentId, conversationId, platform: "slack" },
  async (turn) => {
    await turn.stream(["Your parcel ", "**left the depot** ", "at noon."]);
    turn.metadata.set("parcel", "shipped");
    await turn.reply("Here is its label.", {
      files: [OutgoingFile.fromBytes("label.txt", Buffer.from("4711"))],
    });
  },
  { key: "parcel-4711-shipped" },
);
console.log("Told the user. Run this again, and the key keeps it from posting twice.");
