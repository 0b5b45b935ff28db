import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT } from "../installs/support.mjs";
import { nodes, PAGES } from "./support/pages.mjs";

test("every link to a file or a heading leads there", () => {
  const cwd = join(ROOT, "tests/manual");
  const plugins = ["--use", "remark-gfm", "--use", "remark-validate-links=repository:false"];
  const args = [...plugins, "--frail", "--quiet", "--no-stdout", ...PAGES.map((page) => join(ROOT, page))];
  const { status, stderr } = spawnSync("node_modules/.bin/remark", args, { cwd, encoding: "utf8" });
  assert.equal(status, 0, stderr);
});

test("the README links to every page of the manual", () => {
  const linked = nodes("link", "README.md").map(({ url }) => url);
  const manual = PAGES.filter((page) => page.startsWith("docs/"));
  assert.notEqual(manual.length, 0);
  assert.deepEqual(
    manual.filter((page) => !linked.includes(page)),
    [],
  );
});

test("every page that a comment or a message names exists", () => {
  const args = ["grep", "--only-matching", "-h", "-E", "docs/[a-z/-]+\\.md", "--", ":!*.md", ":!*.json"];
  const named = spawnSync("git", args, { cwd: ROOT, encoding: "utf8" }).stdout.trim().split("\n");
  assert(named.length > 1);
  assert.deepEqual(
    named.filter((page) => !existsSync(join(ROOT, page))),
    [],
  );
});
