// These are here because the samples and the types import frameworks and providers' SDKs.

import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, parse } from "node:path";
import { test } from "node:test";
import { PACKAGE, typeCheck } from "../../../bindings/node/test/support/fixtures.mjs";
import { PROJECT } from "./support/installed.mjs";

/** What a sample may take from the reader's program, or from a sample above it. */
const GIVEN = `
  const agent: typeof import("novu-agents").agent, Bridge: typeof import("novu-agents").Bridge;
  const Client: typeof import("novu-agents").Client, client: import("novu-agents").Client;
  const support: import("novu-agents").Agent, bridge: import("novu-agents").Bridge, ctx: import("novu-agents").Context;
  const helpdesk: typeof support;
  const kit: import("novu-agents/testing").TestKit, assert: typeof import("node:assert/strict");
  const credentials: import("novu-agents").ChatCredentials, request: Request, getToken: () => Promise<string>;
  const applicationIdentifier: string, providerKey: string, token: string, userId: string, order: number;
  const model: import("ai").LanguageModel, tools: import("ai").ToolSet;
  const refund: import("@langchain/core/tools").StructuredTool, refundIssued: import("@novu/framework").Workflow;
  const Sentry: typeof import("@sentry/node");
  const shop: {
    refunds: number[];
    refund(order: number): Promise<string>;
    owns(user: string, order: number): Promise<boolean>;
    track(text: string): Promise<string>;
    customer(user: string): Promise<object>;
    report(): AsyncIterable<string>;
  };
  const job: {
    id: string;
    conversation: import("novu-agents").ConversationRef;
    delivery: import("novu-agents").Delivery;
    isLastAttempt: boolean;
    retry(): void;
  };
  const jobs: { add(data: object): Promise<void> }, queue: { push(id: string, data: object): Promise<void> };
`;
/** A doc comment's sample has no imports. */
const IMPORTS = `
  import { createServer } from "node:http";
  import { remoteRunner } from "novu-agents";
  import { TestKit } from "novu-agents/testing";
  declare const conversationId: string;
`;
const ADAPTERS = {
  "ai-sdk": `import { streamText } from "ai"; import { runner } from "novu-agents/ai-sdk";`,
  langchain: `import { createAgent } from "langchain"; import { runner } from "novu-agents/langchain";
    const model = "openai:gpt-6.1-sol", tools = [refund];`,
};
// The frameworks' own declarations do not all pass. Ours are checked in the package's tests.
const FLAGS = ["--types", "node", "--skipLibCheck"];
symlinkSync(join(PACKAGE, "node_modules/@types"), join(PROJECT, "node_modules/@types"), "junction");

const ROOT = join(PACKAGE, "../..");
const inside = (folder, ending) =>
  readdirSync(join(ROOT, folder), { recursive: true })
    .filter((name) => ending.test(name))
    .map((name) => join(folder, name));

/** Saves each TypeScript sample as a module of its own, and gives their names. */
function saveSamples(file, before = "") {
  const text = readFileSync(join(ROOT, file), "utf8").replace(/^ *\* ?/gm, "");
  return [...text.matchAll(/```ts\n(.*?)```/gs)].map(([, sample], index) => {
    const name = `${file.replace(/\W/g, "-")}-${index}.mts`;
    writeFileSync(join(PROJECT, name), `${before}${sample}\nexport {};`);
    return name;
  });
}

test("the TypeScript samples of the manual and the doc comments compile", async () => {
  writeFileSync(join(PROJECT, "given.mts"), `export {}; declare global { ${GIVEN} }`);
  // The tutorial is run instead, in tests/manual.
  const pages = [
    "bindings/node/README.md",
    ...inside("docs/guides", /\.md$/),
    ...inside("docs/reference", /\.md$/),
  ];
  const ofPages = pages.flatMap((page) => saveSamples(page));
  const ofComments = inside("bindings/node/lib", /\.m?ts$/).flatMap((file) =>
    saveSamples(file, IMPORTS + (ADAPTERS[parse(file).name] ?? "")),
  );
  assert(ofPages.length > 0 && ofComments.length > 0);
  assert.equal(await typeCheck(PROJECT, [...FLAGS, "given.mts", ...ofPages, ...ofComments]), "");
});

for (const flags of [[], ["--exactOptionalPropertyTypes"]]) {
  test(`the SDKs' types and ours accept each other, from ESM and CommonJS ${flags}`, async () => {
    const files = ["models.mts", "models.cts"];
    for (const name of files) cpSync(new URL("types/models.mts", import.meta.url), join(PROJECT, name));
    assert.equal(await typeCheck(PROJECT, [...FLAGS, "--module", "nodenext", ...flags, ...files]), "");
  });
}

test("the bridge fits the types of its hosts and loggers", async () => {
  cpSync(new URL("types/hosts.mts", import.meta.url), join(PROJECT, "hosts.mts"));
  assert.equal(await typeCheck(PROJECT, [...FLAGS, "hosts.mts"]), "");
});
