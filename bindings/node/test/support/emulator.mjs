import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

/** Starts the emulator on a free loopback port. Call `stop` when done. */
export async function startEmulator() {
  const command = process.env.NOVU_AGENTS_BIN;
  assert(command, "set NOVU_AGENTS_BIN to the novu-agents command, or run `cargo xtask test node`");
  const child = spawn(command, ["emulate", "--json", "--port", "0"], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  const stop = () => child.kill();
  process.once("exit", stop);
  const [line] = await Promise.race([
    once(createInterface({ input: child.stdout }), "line"),
    once(child, "exit").then(([code]) => assert.fail(`the emulator ended with status ${code}`)),
  ]);
  const { url, secretKey, agentId, conversationId, integrationIdentifier } = JSON.parse(line);

  async function control(method, path, body) {
    const response = await fetch(`${url}/_emulator${path}`, {
      method,
      headers: { authorization: `ApiKey ${secretKey}`, "content-type": "application/json" },
      body: JSON.stringify(body),
    });
    const json = await response.json();
    assert(response.ok, json.message);
    return json;
  }

  const act = (action) => control("POST", `/conversations/${conversationId}/actions`, action);

  return {
    url,
    secretKey,
    agentId,
    stop,
    control,
    options: { apiUrl: url, secretKey },
    env: { ...process.env, NOVU_API_URL: url, NOVU_SECRET_KEY: secretKey },
    address: { conversationId, integrationIdentifier },
    hello: { conversationId, integrationIdentifier, reply: { markdown: "Hello" } },
    reset: () => control("POST", "/reset"),
    inject: (fault) => control("POST", "/faults", fault),
    conversation: () => control("GET", `/conversations/${conversationId}`),
    ref: { agentId, conversationId, platform: "slack" },
    connect: (bridgeUrl) => control("PUT", `/agents/${agentId}/bridge`, { url: bridgeUrl }),
    act,
    say: (text) => act({ type: "say", text }),
    finished: (delivery) => control("GET", `/deliveries/${delivery.id}/wait`),
    /** The text or card title of each message of the agent's. */
    async replies(id = conversationId) {
      const { messages } = await control("GET", `/conversations/${id}`);
      return messages
        .filter(({ sender }) => sender === "agent")
        .map(({ markdown, card }) => markdown ?? card.title);
    },
    /** The recorded requests, once at least `count` have arrived. */
    requests: async (count = 0) => (await control("GET", `/requests?waitFor=${count}`)).requests,
  };
}
