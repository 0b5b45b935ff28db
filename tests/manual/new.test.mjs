// Each project that `novu-agents new` writes, from the installed command, is used as its README says.

import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { ROOT } from "../installs/support.mjs";
import { MYPY, TARBALLS, WHEEL } from "./support/packages.mjs";
import { nodes, read } from "./support/pages.mjs";
import { Reader } from "./support/reader.mjs";

const COMMANDS = {
  python: `python3 -m venv tool && tool/bin/pip install "${WHEEL}"
    tool/bin/novu-agents`,
  node: `echo {} > package.json && npm install --offline "${TARBALLS.join('" "')}"
    npx --no novu-agents`,
  // Sharing the checkout's versions and its target folder spares most of the build.
  rust: `export PATH="${dirname(process.env.NOVU_AGENTS_BIN)}:$PATH"
    mkdir refunds && cp "${join(ROOT, "Cargo.lock")}" refunds
    novu-agents`,
};
const MODELS = {
  python: ["", "pydantic-ai", "langchain", "openai-agents"],
  node: ["", "ai-sdk", "langchain"],
  rust: [""],
};

for (const [language, models] of Object.entries(MODELS)) {
  for (const model of models) {
    const flags = `--language ${language}${model && ` --model ${model}`}`;
    test(`${flags} passes its tests, and refunds after a restart`, async (t) => {
      const reader = await Reader.start(t);
      await reader.terminal.run(`${COMMANDS[language]} new refunds ${flags} && cd refunds`);
      const readme = join(reader.terminal.folder, "README.md");
      const [install, playground, serve] = nodes("code", readme);

      assert.match(await reader.terminal.run(install.value), /4 passed|pass 4/);
      if (language === "python") await reader.terminal.run(`${MYPY} server.py`);

      await reader.follow([playground, serve]);
      await reader.talk("You: Refund order 88\nAgent: [a card]");
      assert.doesNotMatch(await reader.terminal.interrupt(), /Refunding/);
      await reader.follow([serve]);
      await reader.talk("You: [Approve]\nAgent: Order 88 is refunded.");
      assert.deepEqual((await reader.terminal.interrupt()).match(/Refunding.*/g), ["Refunding order 88"]);

      if (!model) return;
      const [, name] = read(readme).match(/set `MODEL` to a name such as `(.*?)`/);
      await reader.terminal.run(
        `export MODEL=${name} OPENAI_API_KEY=made-up OPENAI_AGENTS_DISABLE_TRACING=1`,
      );
      await reader.follow([serve]);
      await reader.talk(`
        You:   Hello
        Agent: Hello! How can I help?
        You:   Refund order 89
        Agent: [a card]
        You:   [Approve]
        Agent: Order 89 is refunded.`);
    });
  }
}
