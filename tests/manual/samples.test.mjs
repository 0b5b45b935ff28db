// The Python and Node suites check their own languages' samples, since they have the frameworks.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { nodes, PAGES, read } from "./support/pages.mjs";

/** A sample in one of these languages is copied into a file that its suite compiles. */
const COPIES = {
  rust: "crates/novu-agents/tests/manual.rs",
  kotlin: "bindings/kotlin/src/test/kotlin/dev/novuagents/ManualSamples.kt",
  java: "bindings/kotlin/src/test/java/ManualSamples.java",
  swift: "bindings/swift/Tests/NovuAgentsTests/ManualSamples.swift",
};
// That page is a doctest.
const BLOCKS = PAGES.filter((page) => !page.endsWith("compile_fail.md")).flatMap((page) =>
  nodes("code", page).map((block) => ({ page, ...block })),
);

function samples(language) {
  const found = BLOCKS.filter(({ lang }) => lang === language);
  assert.notEqual(found.length, 0);
  return found;
}

function succeeds(command, args, input, where) {
  const { status, stdout, stderr } = spawnSync(command, args, { input, encoding: "utf8" });
  assert.equal(status, 0, `${where}\n${stdout}${stderr}`);
}

test("every block is in a language that something checks, or is output", () => {
  const known = [...Object.keys(COPIES), "python", "ts", "sh", "json", "toml", "text", "console"];
  const others = BLOCKS.filter(({ lang }) => !known.includes(lang));
  assert.deepEqual(
    others.map(({ page, lang }) => `${page}: ${lang}`),
    [],
  );
});

for (const [language, file] of Object.entries(COPIES)) {
  test(`every ${language} sample is compiled`, () => {
    // Formatters move spaces, and add commas and braces.
    const squeezed = (code) => code.replace(/[\s,{}]/g, "");
    for (const { page, value } of samples(language)) {
      assert(squeezed(read(file)).includes(squeezed(value)), `copy this from ${page} to ${file}:\n${value}`);
    }
  });
}

test("every shell sample parses, and the command knows its flags", () => {
  for (const { page, value } of samples("sh")) {
    succeeds("bash", ["-n"], value, page);
    for (const [line, words] of value.matchAll(/^(?:npx --no )?novu-agents ([^#>\n]*)/gm)) {
      // With this flag last, the command reads the others and does nothing.
      succeeds(process.env.NOVU_AGENTS_BIN, [...words.trim().split(/ +/), "--help"], "", `${page}: ${line}`);
    }
  }
});

test("every JSON sample is a valid reply, and every TOML sample a valid agent", () => {
  const checks = { json: ["validate", "-"], toml: ["agents", "create", "--file", "-", "--check"] };
  for (const [language, args] of Object.entries(checks)) {
    for (const { page, value } of samples(language)) succeeds(process.env.NOVU_AGENTS_BIN, args, value, page);
  }
});
