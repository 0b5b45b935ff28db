import assert from "node:assert/strict";
import { once } from "node:events";
import { join } from "node:path";
import { test } from "node:test";
import { Worker } from "node:worker_threads";
import { Client } from "novu-agents";
import { failure, PACKAGE, setUp, temporaryFolder } from "./support/fixtures.mjs";

const { novu, client } = await setUp();
const sayHello = (options) => new Client({ ...novu.options, ...options }).sendReply(novu.agentId, novu.hello);
delete process.env.NOVU_SECRET_KEY;
process.env.NOVU_API_URL = novu.url;

test("a worker's own environment gives the key and the URL", async () => {
  const code = `
    const { workerData, parentPort } = require("node:worker_threads");
    const client = new (require(workerData).Client)();
    parentPort.postMessage(client.apiUrl);`;
  const env = { NOVU_SECRET_KEY: "key", NOVU_API_URL: `${novu.url}/worker` };
  const [apiUrl] = await once(new Worker(code, { eval: true, env, workerData: PACKAGE }), "message");
  assert.equal(apiUrl, `${novu.url}/worker`);
});

test("a region comes before NOVU_API_URL", () => {
  assert.equal(new Client({ secretKey: "key" }).apiUrl, novu.url);
  assert.equal(new Client({ secretKey: "key", region: "eu" }).apiUrl, "https://eu.api.novu.co");
});

test("a pasted key and URL are tidied, and undefined is the default", async () => {
  await sayHello({ secretKey: ` ApiKey ${novu.secretKey}\n`, apiUrl: `${novu.url}/v1/`, region: undefined });
  assert.equal((await novu.conversation()).messages.length, 1);
});

test("timeoutMs ends an attempt, for a client and for a call", async () => {
  await novu.inject({ type: "hang" });
  await novu.inject({ type: "hang" });
  const calls = [
    () => sayHello({ timeoutMs: 250, maxRetries: 0 }),
    () => client.sendReply(novu.agentId, novu.hello, { timeoutMs: 250 }),
  ];
  for (const call of calls) {
    const { kind, message } = await failure(call);
    assert.equal(kind, "timeout");
    assert.match(message, /250 ?ms|0\.25 s/);
  }
});

test("maxRetries limits the resends", async () => {
  for (let count = 0; count < 3; count++) await novu.inject({ type: "rateLimit", retryAfter: 0 });
  assert.equal((await failure(() => sayHello({ maxRetries: 1 }))).kind, "rate_limit");
  assert.equal((await novu.requests()).length, 2);
});

test("resendWhenUnsure accepts a doubled message", async () => {
  await novu.inject({ type: "dropResponse" });
  await sayHello({ resendWhenUnsure: true });
  assert.equal((await novu.conversation()).messages.length, 2);
});

test("idempotencyKey is sent", async () => {
  await client.sendReply(novu.agentId, novu.hello, { idempotencyKey: "job-7" });
  await client.rawRequest("POST", `/v1/agents/${novu.agentId}/reply`, novu.hello, {
    idempotencyKey: "job-8",
  });
  assert.deepEqual(
    (await novu.requests()).map((request) => request.idempotencyKey),
    ["job-7", "job-8"],
  );
});

test("a wrong option of a client is a config error that names it", async () => {
  const wrong = [
    [{ secretKey: undefined }, /NOVU_SECRET_KEY/],
    [{ secretKey: "\ud83d" }, /`secretKey`.*surrogate/],
    [{ timeout: 5 }, /no option `timeout`.*timeoutMs/],
    [{ timeoutMs: "5" }, /`timeoutMs` must be a number/],
    [{ timeoutMs: Number.NaN }, /above zero/],
    [{ maxRetries: 1.5 }, /retries/],
    [{ resendWhenUnsure: "false" }, /true or false/],
    [{ region: "eu" }, /not both/],
    [{ apiUrl: undefined, region: "mars" }, /mars/],
    [{ caFile: join(temporaryFolder(), "gone.pem") }, /gone\.pem/],
  ];
  for (const [options, message] of wrong) {
    const error = await failure(() => new Client({ ...novu.options, ...options }));
    assert.deepEqual([error.kind, error.outcome], ["config", "not_applied"]);
    assert.match(error.message, message);
  }
});

test("a wrong option of a call is a config error, and nothing is sent", async () => {
  const controller = new AbortController();
  const wrong = [
    [{ abortSignal: controller.signal }, /no option `abortSignal`.*signal/],
    [{ signal: controller }, /must be an AbortSignal/],
    [controller.signal, /plain object/],
    [{ idempotencyKey: "" }, /idempotency key/],
    [{ timeoutMs: -1 }, /above zero/],
  ];
  for (const [options, message] of wrong) {
    const error = await failure(() => client.sendReply(novu.agentId, novu.hello, options));
    assert.equal(error.kind, "config");
    assert.match(error.message, message);
  }
  assert.deepEqual(await novu.requests(), []);
});
