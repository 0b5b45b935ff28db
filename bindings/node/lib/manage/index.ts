// What a client loads on first use.

export { mintCredentials } from "../chat.js";
export { Agents } from "./agents.js";
export { Conversations } from "./conversations.js";
export { Skills } from "./skills.js";
