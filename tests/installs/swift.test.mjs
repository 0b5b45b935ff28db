import assert from "node:assert/strict";
import { test } from "node:test";
import { ARCH, emptyProject, packaged } from "./support.mjs";

test("a fresh SwiftPM project sends a reply, with no linker flags of its own", async (t) => {
  const { novu, run, copy } = await emptyProject(t);
  await run("tar", ["-xzf", packaged("swift", new RegExp(`-${ARCH}-`))]);
  copy("tests/installs/swift", "App");
  copy("examples/swift/reply/Sources", "App/Sources");
  await run("swift", ["run", "--package-path", "App"]);
  assert.deepEqual(await novu.replies(), ["Parcel 88"]);
});
