import assert from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { PACKAGE, temporaryFolder, typeCheck } from "./support/fixtures.mjs";

/** What a sample may take from the reader's program, or from a sample above it. */
const GIVEN = `
  declare const Client: typeof import("novu-agents").Client;
  declare const NovuError: typeof import("novu-agents").NovuError;
  declare const client: import("novu-agents").Client;
  declare const helpdesk: import("novu-agents").Agent;
  declare const request: import("novu-agents").ReplyRequest;
  declare const test: typeof import("node:test").test;
  declare const assert: typeof import("node:assert/strict");
  declare const conversationId: string, integrationIdentifier: string, jobId: string, providerKey: string;
  declare const tokens: AsyncIterable<string>, signal: AbortSignal;
  declare const ctx: import("novu-agents").Context, payments: { refund(order: string): Promise<string> }, order: string;
`;

test("the manual's TypeScript samples compile", async () => {
  const root = join(PACKAGE, "../..");
  const docs = readdirSync(join(root, "docs")).filter((name) => name.endsWith(".md"));
  const pages = ["README.md", "bindings/node/README.md", ...docs.map((name) => `docs/${name}`)];
  const project = temporaryFolder();
  mkdirSync(join(project, "node_modules"));
  symlinkSync(PACKAGE, join(project, "node_modules/novu-agents"), "junction");
  symlinkSync(join(PACKAGE, "node_modules/@types"), join(project, "node_modules/@types"), "junction");
  writeFileSync(join(project, "given.d.ts"), GIVEN);

  const files = [];
  for (const page of pages) {
    for (const [, sample] of readFileSync(join(root, page), "utf8").matchAll(/```ts\r?\n(.*?)```/gs)) {
      files.push(`${page.replaceAll("/", "-")}-${files.length}.mts`);
      writeFileSync(join(project, files.at(-1)), sample);
    }
  }
  assert.notEqual(files.length, 0);
  assert.equal(await typeCheck(project, ["--types", "node", "given.d.ts", ...files]), "");
});
