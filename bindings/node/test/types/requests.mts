// Compiled, never run. Each line below an expected error must fail, and every other line must pass.

import { type Client, type Content, cards, OutgoingFile, type ReplyRequest } from "novu-agents";

declare const client: Client;
const send = (request: ReplyRequest) => client.sendReply("helpdesk", request);

const address = { conversationId: "6710f3a2c4b5d6e7f8091a2b", integrationIdentifier: "slack-helpdesk" };
const card = cards.card([cards.text("Hello"), cards.actions([cards.button("ok", "OK")])], { title: "Hi" });
const files: OutgoingFile[] = [OutgoingFile.fromPath("report.pdf")];
const reply: Content = { markdown: "Hello", files };
const edit = { messageId: "1730000000.000100", content: { card } };

interface Order {
  id: number;
}
declare const order: Order;
const signals = [{ type: "trigger", workflowId: "shipped", payload: order }] as const;

send({ ...address, reply, signals, resolve: {}, typing: "stop", error: false });
send({ ...address, edit, typing: { status: "Reading" }, reply: undefined });
send({ ...address, error: true });
send({ ...address, toolResults: [{ toolCallId: "call-1", output: order }] });

// An edit goes with typing only.
const editAndReply = { ...address, edit, reply };
const editAndEffect = { ...address, edit, signals };
// @ts-expect-error
send({ ...address, edit, reply });
// @ts-expect-error
send(editAndReply);
// @ts-expect-error
send({ ...address, edit, resolve: {} });
// @ts-expect-error
send(editAndEffect);

// An error goes alone.
const errorAndReply = { ...address, error: true, reply } as const;
const maybeErrorAndEdit = { ...address, error: order.id > 0, edit };
// @ts-expect-error
send({ ...address, error: true, typing: "stop" });
// @ts-expect-error
send(errorAndReply);
// @ts-expect-error
send(maybeErrorAndEdit);

// Content is of one kind.
const twoKinds = { markdown: "Hello", card };
// @ts-expect-error
send({ ...address, reply: { markdown: "Hello", toolApprovalCard: {} } });
// @ts-expect-error
send({ ...address, reply: twoKinds });
// @ts-expect-error
send({ ...address, edit: { ...edit, content: twoKinds } });
// @ts-expect-error
send({ ...address, reply: { files } });

// Names and card elements are checked.
// @ts-expect-error
send({ ...address, reply, tool_results: [] });
// @ts-expect-error
cards.actions([cards.text("Hello")]);
// @ts-expect-error
client.sendReply("helpdesk", { ...address, reply }, { timeout: 5 });
