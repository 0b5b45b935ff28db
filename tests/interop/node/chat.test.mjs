// Novu's own browser client is the judge of the emulator's web chat.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Novu } from "@novu/js";
import WebSocket from "ws";
import { agent, Bridge } from "../../../bindings/node/dist/index.mjs";
import { listen } from "../../../bindings/node/test/support/bridge.mjs";
import { gate, setUp } from "../../../bindings/node/test/support/fixtures.mjs";

const { novu, client } = await setUp();
const SOCKETS = {
  "a plain WebSocket": {
    socketUrl: novu.url.replace("http", "ws"),
    socketOptions: { socketType: "cloud", WebSocket },
  },
  "Socket.IO": { socketUrl: novu.url },
};
const OFFER = {
  type: "card",
  title: "Order 88",
  children: [{ type: "actions", children: [{ type: "button", id: "refund", label: "Refund it" }] }],
};

/** Streams an answer whose end waits for `goOn`, offers a button, and asks before it refunds. */
async function serveRefunds(t, goOn) {
  async function* answer() {
    yield "Let me look. ";
    await goOn;
    yield "Found it.";
  }
  const refunds = agent(novu.agentId, {
    async onMessage(ctx) {
      await ctx.stream(answer());
      return OFFER;
    },
    onAction: (ctx) => ctx.requestToolApproval({ id: "call-1", name: "refund" }),
    onToolApproval: (ctx) => `Approved: ${ctx.decision.approved}`,
  });
  await novu.connect(await listen(t, new Bridge({ ...novu.options, agents: [refunds] }).nodeHandler));
}

/** Their client, signed in with the hashes that ours mints. */
async function signIn(t, socket, subscriber, conversationId) {
  const context = { tenant: { id: "acme" }, app: "web" };
  const { subscriberHash, contextHash, agentHash } = client.chatCredentials(novu.agentId, subscriber, {
    context,
  });
  const theirs = new Novu({
    applicationIdentifier: "emulator-app",
    apiUrl: novu.url,
    ...{ subscriber, subscriberHash, context, contextHash, ...socket },
  });
  const webChat = await theirs.loadWebChat();
  const chat = webChat.conversation({ agentId: novu.agentId, agentHash, conversationId });
  t.after(() => {
    chat.dispose();
    return theirs.socket.disconnect();
  });
  return { webChat, chat };
}

function until(chat, holds) {
  return new Promise((resolve) => {
    const check = (snapshot) => holds(snapshot) && resolve(snapshot);
    chat.subscribe(check);
    check(chat.getSnapshot());
  });
}

async function succeeds(call) {
  const { data, error } = await call;
  assert.ifError(error);
  return data;
}

const shown = ({ messages }) =>
  messages.flatMap(({ parts }) => parts).map((part) => part.text ?? part.card?.title ?? part.state);

for (const [name, socket] of Object.entries(SOCKETS)) {
  test(`their client holds a conversation over ${name}`, { timeout: 60_000 }, async (t) => {
    const goOn = gate();
    await novu.control("PATCH", "/switches", { subscriberHmac: true, agentHmac: true });
    await serveRefunds(t, goOn.opened);
    const { webChat, chat } = await signIn(t, socket, "ana");
    const { conversationId } = await succeeds(chat.sendMessage("Refund?"));
    await novu.control("GET", "/chat/sockets?atLeast=1");
    await until(chat, (now) => shown(now)[1]?.startsWith("Let me look.") && !now.isRecovering);

    // It reads history only after a post or a connection, so the rest comes over the socket.
    goOn.open();
    const { messages } = await until(chat, (now) => shown(now).includes("Order 88"));
    await succeeds(chat.sendAction({ actionId: "refund", sourceMessageId: messages.at(-1).id }));
    const { pendingActions } = await until(chat, (now) => now.pendingActions.length === 1);
    await succeeds(chat.respondToAction({ approvalId: pendingActions[0].approvalId, decision: "approved" }));
    const expected = ["Refund?", "Let me look. Found it.", "Order 88", "approved", "Approved: true"];
    assert.deepEqual(shown(await until(chat, (now) => shown(now).includes("Approved: true"))), expected);

    const { conversations } = await succeeds(webChat.listConversations());
    assert.deepEqual(
      conversations.map(({ identifier, title }) => [identifier, title]),
      [[conversationId, "Refund?"]],
    );
    const otherDevice = await signIn(t, socket, "ana", conversationId);
    assert.deepEqual(shown(await succeeds(otherDevice.chat.load())), expected);
    const stranger = await signIn(t, socket, "ben", conversationId);
    assert((await stranger.chat.load()).error);
    assert((await novu.requests()).some(({ status }) => status === 404));
  });
}
