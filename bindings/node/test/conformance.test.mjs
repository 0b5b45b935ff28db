import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { validateReply } from "novu-agents";
import { failure, setUp } from "./support/fixtures.mjs";

const { novu, client } = await setUp();
const text = readFileSync(new URL("../../../tests/conformance/reply.json", import.meta.url), "utf8");
const cases = JSON.parse(text, (_, value) => (value?.$repeat ? value.$repeat.repeat(value.times) : value));

for (const { name, body, clientRule, path } of cases) {
  if (clientRule === null) {
    test(`${name} is sent`, async () => {
      assert.deepEqual(validateReply(body), []);
      await client.sendReply(novu.agentId, body);
      assert.deepEqual(
        (await novu.requests()).map((request) => request.status),
        [200],
      );
    });
  } else {
    test(`${name} is refused by ${clientRule}`, async () => {
      const violations = validateReply(body);
      const isExpected = (found) => found.rule === clientRule && (path === undefined || found.path === path);
      assert(violations.some(isExpected), JSON.stringify(violations));
      const error = await failure(() => client.sendReply(novu.agentId, body));
      assert.deepEqual(
        [error.kind, error.outcome, error.violations],
        ["validation", "not_applied", violations],
      );
      assert.deepEqual(await novu.requests(), []);
    });
  }
}
