// Serverless hosts, and the fallback. examples/node runs the real frameworks.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as tick } from "node:timers/promises";
import { agent, Bridge } from "novu-agents";
import { delivery, recordingLogger, signed } from "./support/bridge.mjs";
import { failure, setUp } from "./support/fixtures.mjs";

const { novu } = await setUp();
const logger = recordingLogger();
const agents = [agent(novu.agentId, { onMessage: (ctx) => tick(ctx.message.text) })];
const bridgeOf = (options) => new Bridge({ ...novu.options, logger, agents, ...options });
const request = (text = "Hi") => signed(novu, delivery(novu, text));

const EVENTS = {
  "API Gateway 1": (method, action, signature) => ({
    httpMethod: method,
    path: "/api/novu",
    queryStringParameters: action ? { action } : null,
    headers: signature ? { "Novu-Signature": signature } : null,
  }),
  "API Gateway 2 and a function URL": (method, action, signature) => ({
    version: "2.0",
    rawPath: "/api/novu",
    rawQueryString: action ? `action=${action}` : "",
    headers: { "novu-signature": signature },
    requestContext: { http: { method } },
  }),
};

for (const [name, eventOf] of Object.entries(EVENTS)) {
  for (const encoding of ["utf8", "base64"]) {
    test(`behind ${name}, in ${encoding}, Lambda answers after the turn and its report`, async () => {
      const outcomes = [];
      const onTurnEnd = async ({ outcome }) => outcomes.push(await tick(outcome));
      const { lambdaHandler } = bridgeOf({ onTurnEnd });
      const sent = request("Grüße 🌍");
      const event = {
        ...eventOf("POST", "agent-event", sent.headers.get("novu-signature")),
        body: Buffer.from(await sent.text()).toString(encoding),
        isBase64Encoded: encoding === "base64",
      };
      const { statusCode, body } = await lambdaHandler(event);
      assert.deepEqual([statusCode, body, outcomes], [200, '{"status":"ack"}', ["completed"]]);
      assert.deepEqual(await novu.replies(), ["Grüße 🌍"]);
      assert.match((await lambdaHandler(eventOf("GET", "discover"))).body, /"agentId"/);
      assert.equal((await lambdaHandler(eventOf("POST"))).statusCode, 401);
    });
  }
}

test("any other event of Lambda's is explained", async () => {
  assert.match((await failure(() => bridgeOf().lambdaHandler({ Records: [] }))).message, /API Gateway/);
});

test("on a serverless host, only a bridge with no way to stay awake warns, and once", async (t) => {
  process.env.AWS_LAMBDA_FUNCTION_NAME = "agent";
  t.after(() => delete process.env.AWS_LAMBDA_FUNCTION_NAME);
  async function warnings(options, ...host) {
    const lines = [];
    const bridge = bridgeOf({ ...options, logger: { error: assert.fail, warn: (line) => lines.push(line) } });
    for (const sent of [request(), request()]) await bridge.fetch(sent, ...host);
    await bridge.close();
    return lines;
  }
  const [line, ...others] = await warnings({});
  assert.match(line, /AWS Lambda may freeze.*`bridge.lambdaHandler`/);
  assert.deepEqual(others, []);
  assert.deepEqual(await warnings({ finishBeforeResponse: true }), []);
  assert.deepEqual(await warnings({ waitUntil() {} }), []);
  assert.deepEqual(await warnings({}, undefined, { waitUntil() {} }), []);
});

test("a fallback gets the other actions whole, and its failure is logged", async () => {
  const echo = async (given) => new Response(`${given.url} ${await given.text()}`, { status: 202 });
  const url = `${novu.url}/?action=execute`;
  const response = await bridgeOf({ fallback: echo }).fetch(
    new Request(url, { method: "POST", body: "step" }),
  );
  assert.deepEqual([response.status, await response.text()], [202, `${url} step`]);

  const broken = bridgeOf({ fallback: () => Promise.reject(new Error("no workflows")) });
  assert.equal((await broken.fetch(new Request(`${novu.url}/?action=discover`))).status, 500);
  await logger.logged("error", /`fallback` failed: Error: no workflows/);
});

test("with a fallback, a sync draws no warning, and a closed bridge fails its health check", async () => {
  const lines = [];
  const bridge = bridgeOf({
    fallback: () => Response.json({ workflows: [{ workflowId: "welcome" }] }),
    logger: { error: assert.fail, warn: (line) => lines.push(line) },
  });
  const response = await bridge.fetch(new Request(`${novu.url}/?action=discover&environmentType=dev`));
  assert.deepEqual(await response.json(), {
    workflows: [{ workflowId: "welcome" }],
    agents: [{ agentId: novu.agentId }],
  });
  assert.deepEqual(lines, []);
  await bridge.close();
  assert.equal((await bridge.fetch(new Request(novu.url))).status, 503);
});
