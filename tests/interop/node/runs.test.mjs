// The shared scenarios of a model's run, through each adapter with its real framework.

import { setUp } from "../../../bindings/node/test/support/fixtures.mjs";
import * as aiSdk from "./support/ai-sdk.mjs";
import * as langchain from "./support/langchain.mjs";
import { SCENARIOS, testScenarios } from "./support/scenarios.mjs";

const { novu } = await setUp();

testScenarios(novu, "the AI SDK", aiSdk);
testScenarios(novu, "LangChain", langchain);

const perCall = { ...langchain, onRun: (script) => langchain.onRun(script, { interruptMode: "per_call" }) };
const withRefunds = SCENARIOS.filter(({ model }) => JSON.stringify(model).includes('"name":"refund"'));
testScenarios(novu, "LangChain with an interrupt for each call", perCall, withRefunds);
