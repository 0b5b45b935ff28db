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
    /** The recorded requests, once at least `count` have arrived. */
    requests: async (count = 0) => (await control("GET", `/requests?waitFor=${count}`)).requests,
  };
}
