import "./theme.mjs";
import { startChat, updateChat } from "./chat.mjs";
import { startConversations, updateConversations } from "./conversations.mjs";
import { startFaults, updateFaults } from "./faults.mjs";
import { startInspector, updateInspector } from "./inspector.mjs";
import { follow } from "./live.mjs";
import { showOffline, startShell, updateHealth } from "./shell.mjs";

startShell();
startConversations();
startChat();
startInspector();
startFaults();

follow((view) => {
  updateHealth(view);
  updateFaults(view.status);
  updateConversations(view);
  if (view.conversation && view.messages) updateChat(view.conversation, view.messages);
  updateInspector(view);
}, showOffline);
