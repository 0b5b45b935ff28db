// The pages' own blocks, in order. Only the packages' path and the ports differ from what they say.

import assert from "node:assert/strict";
import { test } from "node:test";
import { MYPY, TARBALLS, TSC, WHEEL } from "./support/packages.mjs";
import { nodes } from "./support/pages.mjs";
import { Reader } from "./support/reader.mjs";

const blocks = (page, path, replacement) =>
  nodes("code", page).map(({ lang, value }) => ({ lang, value: value.replace(path, replacement) }));

test("the Python tutorial works", async (t) => {
  const reader = await Reader.start(t);
  await reader.follow(blocks("docs/tutorial/python.md", "~/novu-agents/bindings/python", `"${WHEEL}"`));
  await reader.terminal.run(`${MYPY} agent.py server.py`);
});

test("the TypeScript tutorial works", async (t) => {
  const reader = await Reader.start(t);
  await reader.terminal.run(`mkdir tarballs && cp "${TARBALLS.join('" "')}" tarballs`);
  await reader.follow(blocks("docs/tutorial/typescript.md", "~/novu-agents/bindings/node", "$PWD/tarballs"));
  await reader.terminal.run(`${TSC} *.ts`);
});

test("the README's agent refunds once its user has approved", async (t) => {
  const reader = await Reader.start(t);
  const [app, install, serve, others] = blocks("README.md", "./bindings/python", WHEEL);
  assert.match(others.value, /cargo xtask test/);
  await reader.follow([app, install, serve]);
  await reader.talk(`
    You:   Refund my order
    Agent: [a card]
    You:   [Approve]
    Agent: {"refund":"Order 0 is refunded."}`);
});
