// Checks that each named reply example in a copy of Novu's OpenAPI document goes out unchanged.
//
//   NOVU_AGENTS_BIN=target/debug/novu-agents node .ci/upstream-examples.mjs FILE
//
// Run `cargo xtask test node` first, which builds the package.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { Client } from "../bindings/node/dist/index.mjs";
import { startEmulator } from "../bindings/node/test/support/emulator.mjs";

const EXPECTED_COUNT = 14;

const [file] = process.argv.slice(2);
assert(file, "name a copy of Novu's OpenAPI document, as JSON");
const { requestBody } = JSON.parse(readFileSync(file, "utf8")).paths["/v1/agents/{agentId}/reply"].post;
const examples = Object.entries(requestBody.content["application/json"].examples);
assert.equal(examples.length, EXPECTED_COUNT);

const novu = await startEmulator();
try {
  const client = new Client(novu.options);
  for (const [name, { value }] of examples) {
    await novu.reset();
    // The emulator does not have the examples' conversation, but records the request all the same.
    await client.sendReply(novu.agentId, structuredClone(value)).catch((error) => {
      if (error.kind !== "not_found") throw new Error(`${name} failed`, { cause: error });
    });
    const sent = (await novu.requests()).map((request) => request.body);
    assert.deepEqual({ [name]: sent }, { [name]: [value] });
  }
} finally {
  novu.stop();
}
console.log(`Node: ${examples.length} examples went out unchanged.`);
