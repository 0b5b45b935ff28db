import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { OutgoingFile } from "novu-agents";
import { failure, setUp, temporaryFolder } from "./support/fixtures.mjs";

const { novu, client } = await setUp();
const folder = temporaryFolder();
const CODE = { filename: "code.txt", mimeType: "text/plain", data: "NDcxMQ==" };

test("fromBytes takes just the bytes of any view", () => {
  const { buffer } = new TextEncoder().encode("--4711--");
  const views = [Buffer.from("4711"), new DataView(buffer, 2, 4), new Uint16Array(buffer, 2, 2)];
  for (const bytes of [...views, buffer.slice(2, 6)]) {
    assert.deepEqual(OutgoingFile.fromBytes("code.txt", bytes), CODE);
  }
});

test("files from a path, a file URL and a public URL are sent", async () => {
  const path = join(folder, "code.txt");
  writeFileSync(path, "4711");
  const files = [
    OutgoingFile.fromPath(path),
    OutgoingFile.fromPath(pathToFileURL(path)),
    OutgoingFile.fromUrl("a.pdf", new URL("https://example.com/a.pdf")),
  ];
  await client.sendReply(novu.agentId, { ...novu.address, reply: { markdown: "Attached.", files } });
  const linked = { filename: "a.pdf", url: "https://example.com/a.pdf" };
  assert.deepEqual((await novu.requests())[0].body.reply.files, [CODE, CODE, linked]);
});

test("long strings arrive whole, and in their places", async () => {
  const bytes = Buffer.alloc(200_000, "parcel");
  const payload = { "a/~0": ["é\n".repeat(40_000)], "": "x".repeat(70_000) };
  const signals = [{ type: "trigger", workflowId: "report", payload }];
  const reply = { markdown: "Attached.", files: [OutgoingFile.fromBytes("a.txt", bytes)] };
  await client.sendReply(novu.agentId, { ...novu.address, reply, signals });
  const [{ body }] = await novu.requests();
  assert.equal(body.reply.files[0].data, bytes.toString("base64"));
  assert.deepEqual(body.signals, signals);
});

const REFUSED = [
  ["a missing file", () => OutgoingFile.fromPath(join(folder, "gone.pdf")), "file-unreadable", /gone\.pdf/],
  ["a folder", () => OutgoingFile.fromPath(folder), "file-unreadable", /cannot read/],
  [
    "a web URL as a path",
    () => OutgoingFile.fromPath(new URL("https://example.com")),
    "file-unreadable",
    /fromUrl/,
  ],
  ["no bytes", () => OutgoingFile.fromBytes("a.txt", new Uint8Array()), "file-one-source", /empty/],
  ["over 5 MiB", () => OutgoingFile.fromBytes("a", Buffer.alloc(5 * 2 ** 20 + 1)), "file-inline-size", /URL/],
  ["text as bytes", () => OutgoingFile.fromBytes("a.txt", "4711"), "wrong-type", /Buffer\.from/],
  ["a broken name", () => OutgoingFile.fromUrl("\ud83d", "https://example.com"), "json-value", /surrogate/],
];

for (const [name, make, rule, message] of REFUSED) {
  test(`${name} is refused`, async () => {
    const error = await failure(make);
    assert.deepEqual([error.kind, error.violations[0].rule], ["validation", rule]);
    assert.match(error.message, message);
  });
}
