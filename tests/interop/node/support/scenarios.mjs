// Plays tests/scenarios/runs.json through an adapter.

import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { agent, Bridge } from "../../../../bindings/node/dist/index.mjs";
import { listen, recordingLogger } from "../../../../bindings/node/test/support/bridge.mjs";
import { checked } from "./checked.mjs";
import { repeated, Script } from "./script.mjs";

export const SCENARIOS = JSON.parse(readFileSync(new URL("../../../scenarios/runs.json", import.meta.url)));
const FILE = Buffer.from("parcel").toString("base64");
const NOTICE = /^The agent could not finish that|^Something went wrong/;

/** @param adapter Has `onRun(script)`, and `read(input)` for what its mock model was given. */
export function testScenarios(novu, title, adapter, scenarios = SCENARIOS) {
  for (const scenario of scenarios) {
    for (const release of scenario.release ? [scenario.release] : ["later", "3.19"]) {
      test(`${title}, ${release}: ${scenario.name}`, { timeout: 120_000 }, async (t) => {
        await novu.control("PATCH", "/switches", { release });
        const { id } = await novu.control("POST", "/conversations", {
          platform: scenario.platform ?? "slack",
        });
        const [script, causes] = [new Script(scenario.model), []];
        const handlers = () => ({
          onRun: checked(adapter.onRun(script)),
          onError: (error) => void causes.push(error),
        });
        await talk(t, novu, id, scenario, script, () =>
          agent(novu.agentId, handlers(), { overlap: scenario.overlap }),
        );
        checkUser(scenario.expect, await novu.control("GET", `/conversations/${id}`), causes, release);
        checkModel(scenario.expect, script, adapter.read);
      });
    }
  }
}

async function talk(t, novu, conversationId, scenario, script, newAgent) {
  const [turns, requests] = [[], new EventEmitter()];
  const options = { ...novu.options, logger: recordingLogger(), waitUntil: (turn) => turns.push(turn) };
  let bridge = new Bridge({ ...options, agents: [newAgent()] });
  t.after(() => bridge.close({ timeoutMs: 0 }));
  const serve = (request, response) =>
    bridge.nodeHandler(request, response).then(() => requests.emit("answered"));
  await novu.connect(await listen(t, serve));
  const act = (action) => novu.control("POST", `/conversations/${conversationId}/actions`, action);

  for (const step of repeated(scenario.user)) {
    if (step.restart) {
      await bridge.close();
      bridge = new Bridge({ ...options, agents: [newAgent()] });
    } else if (step.stop) {
      await act({ type: "stop" });
      await script.cancelled.opened;
    } else {
      await Promise.all([once(requests, "answered"), act(toAction(step))]);
    }
    await (step.hangs ? script.hung.opened : Promise.all(turns));
  }
}

function toAction({ say, file, approve, deny }) {
  if (say === undefined) return { type: approve ? "approve" : "deny", approvalId: approve ?? deny };
  return { type: "say", text: say, attachments: file ? [{ name: "file", mimeType: file, data: FILE }] : [] };
}

function checkUser(expect, { messages, plan }, causes, release) {
  const own = messages.filter(({ sender }) => sender === "agent");
  const texts = own.filter(({ card }) => !card).map(({ markdown }) => markdown);
  const failures = expect.failures ?? 0;
  assert.deepEqual(
    causes.map(({ message }) => message),
    Array(failures).fill("the provider is down"),
  );
  assert.equal(texts.filter((text) => NOTICE.test(text)).length, failures);
  assert.deepEqual(texts.filter((text) => !NOTICE.test(text)).slice(expect.earlierMessages), expect.messages);
  if (expect.steps && release === "later")
    assert.deepEqual(
      plan.steps.map(({ name }) => name),
      expect.steps,
    );
  const outcomes = own.flatMap(({ card }) => (card ? card.children.at(-1).content : []));
  if (expect.cards) assert.deepEqual(outcomes, expect.cards);
}

function checkModel(expect, script, read) {
  assert.deepEqual(script.ran.toSorted(), (expect.tools ?? []).toSorted());
  assert.equal(script.cancellations, expect.cancellations ?? 0);
  assert.deepEqual(script.left, []);
  for (const { response, input } of script.asked) {
    const { text, files } = read(input);
    for (const words of response.sees ?? [])
      assert.equal(text.split(words).length - 1, 1, `${words} in ${text}`);
    for (const words of response.lacks ?? []) assert(!text.includes(words), text);
    if (response.files)
      assert.deepEqual(
        files,
        response.files.map((type) => [type, FILE]),
      );
  }
}
