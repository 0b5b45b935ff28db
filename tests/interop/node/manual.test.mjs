// These are here because the samples and the types import frameworks and providers' SDKs.

import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { PACKAGE, typeCheck } from "../../../bindings/node/test/support/fixtures.mjs";
import { PROJECT } from "./support/installed.mjs";

/** What a sample may take from the reader's program, or from a sample above it. */
const GIVEN = `
  declare const Client: typeof import("novu-agents").Client;
  declare const NovuError: typeof import("novu-agents").NovuError;
  declare const agent: typeof import("novu-agents").agent;
  declare const Bridge: typeof import("novu-agents").Bridge, bridge: import("novu-agents").Bridge;
  declare const Sentry: typeof import("@sentry/node");
  declare const client: import("novu-agents").Client;
  declare const helpdesk: import("novu-agents").Agent;
  declare const request: import("novu-agents").ReplyRequest;
  declare const test: typeof import("node:test").test;
  declare const assert: typeof import("node:assert/strict");
  declare const conversationId: string, integrationIdentifier: string, jobId: string, providerKey: string;
  declare const tokens: AsyncIterable<string>, signal: AbortSignal;
  declare const ctx: import("novu-agents").Context, payments: { refund(order: string): Promise<string> }, order: string;
  declare const model: import("ai").LanguageModel, tools: import("ai").ToolSet;
  declare const streamText: typeof import("ai").streamText;
  declare const stopWhen: ReturnType<typeof import("ai").isStepCount>;
  declare const agents: import("novu-agents").Agent[];
  declare const refundIssued: import("@novu/framework").Workflow;
  declare const database: { transaction<T>(work: (db: unknown) => Promise<T>): Promise<T> };
  declare const refund: import("@langchain/core/tools").StructuredTool;
`;
// The frameworks' own declarations do not all pass. Ours are checked in the package's tests.
const FLAGS = ["--types", "node", "--skipLibCheck"];
symlinkSync(join(PACKAGE, "node_modules/@types"), join(PROJECT, "node_modules/@types"), "junction");

test("the manual's TypeScript samples compile", async () => {
  const root = join(PACKAGE, "../..");
  const docs = readdirSync(join(root, "docs")).filter((name) => name.endsWith(".md"));
  const pages = ["README.md", "bindings/node/README.md", ...docs.map((name) => `docs/${name}`)];
  writeFileSync(
    join(PROJECT, "given.mts"),
    `export {}; declare global { ${GIVEN.replaceAll("declare ", "")} }`,
  );

  const files = [];
  for (const page of pages) {
    for (const [, sample] of readFileSync(join(root, page), "utf8").matchAll(/```ts\r?\n(.*?)```/gs)) {
      files.push(`${page.replaceAll("/", "-")}-${files.length}.mts`);
      writeFileSync(join(PROJECT, files.at(-1)), sample);
    }
  }
  assert.notEqual(files.length, 0);
  assert.equal(await typeCheck(PROJECT, [...FLAGS, "given.mts", ...files]), "");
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
