// Compiles the agents in models/, and runs them against the emulator and a stand-in for Anthropic's API.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { node, PACKAGE, setUp, start } from "../../../bindings/node/test/support/fixtures.mjs";
import { serveAnthropic, text, toolUse } from "../../../tests/interop/node/support/anthropic.mjs";

const MODELS = fileURLToPath(new URL("../models", import.meta.url));
const PICTURE = Buffer.from("89504e470d0a1a0a", "hex").toString("base64");
await node([join(PACKAGE, "node_modules/typescript/bin/tsc"), "--project", MODELS]).catch((error) =>
  assert.fail(error.stdout),
);
const { novu } = await setUp();

for (const name of ["ai-sdk", "langchain", "anthropic"]) {
  test(`${name}.ts sees a picture, calls a tool, and refunds only what the user approves`, async (t) => {
    const claude = await serveAnthropic(t, [
      [text("Let me look."), toolUse("toolu_1", "lookup", { order: 88 })],
      [toolUse("toolu_2", "refund", { order: 88 }), toolUse("toolu_3", "refund", { order: 89 })],
      [toolUse("toolu_4", "lookup", { order: 89 })],
      [text("Order 88 is done.")],
    ]);
    // Nothing is inherited, so no variable turns tracing on or names another server.
    const { NOVU_API_URL, NOVU_SECRET_KEY } = novu.env;
    const ANTHROPIC_BASE_URL = name === "ai-sdk" ? `${claude.url}/v1` : claude.url;
    const env = {
      NOVU_API_URL,
      NOVU_SECRET_KEY,
      ANTHROPIC_BASE_URL,
      ANTHROPIC_API_KEY: "test",
      HOST: "127.0.0.1",
      PORT: "0",
    };
    const [, port] = await start(t, process.execPath, [join(MODELS, `dist/${name}.js`)], { env }).printed(
      /port (\d+)/,
    );
    await novu.connect(`http://127.0.0.1:${port}`);

    const attachments = [{ name: "parcel.png", mimeType: "image/png", data: PICTURE }];
    await novu.finished(await novu.act({ type: "say", text: "It came broken", attachments }));
    await novu.finished(await novu.act({ type: "deny", approvalId: "toolu_3" }));
    assert.equal(claude.requests.length, 2);
    await novu.finished(await novu.act({ type: "approve", approvalId: "toolu_2" }));

    const { messages } = await novu.conversation();
    const said = messages
      .filter(({ sender, card }) => sender === "agent" && !card)
      .map(({ markdown }) => markdown);
    assert.deepEqual(said, ["Let me look.", "Order 88 is done."]);
    const blocks = claude.requests.at(-1).messages.flatMap(({ content }) => content);
    const pictures = blocks.filter(({ type }) => type === "image").map(({ source }) => source);
    assert.deepEqual(pictures, [{ type: "base64", media_type: "image/png", data: PICTURE }]);
    const results = blocks.filter(({ type }) => type === "tool_result");
    const { toolu_3, ...others } = Object.fromEntries(results.map((one) => [one.tool_use_id, one.content]));
    assert.match(toolu_3, /denied/);
    assert.deepEqual(others, {
      toolu_1: "Order 88 has shipped.",
      toolu_2: "Order 88 is refunded.",
      toolu_4: "Order 89 has shipped.",
    });
  });
}
