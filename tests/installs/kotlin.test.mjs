import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { emptyProject, packaged, VERSION } from "./support.mjs";

// Its own, so that the jar can come from nowhere else, but kept, so that the plug-ins download once.
const MAVEN = [
  "--batch-mode",
  "--quiet",
  `-Dmaven.repo.local=${join(process.env.CARGO_TARGET_DIR, "maven")}`,
];

test("a fresh Maven project sends a reply", async (t) => {
  const { novu, run, copy } = await emptyProject(t);
  const files = [`-Dfile=${packaged("jar", /\.jar$/)}`, `-DpomFile=${packaged("jar", /\.pom$/)}`];
  await run("mvn", [...MAVEN, "install:install-file", ...files]);
  copy("tests/installs/maven", ".");
  copy("examples/kotlin/src/main/kotlin/SendReply.kt", "src/SendReply.kt");
  await run("mvn", [...MAVEN, `-Dnovu-agents.version=${VERSION}`, "kotlin:compile", "exec:java"]);
  assert.deepEqual(await novu.replies(), ["Parcel 88"]);
});
