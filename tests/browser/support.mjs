// Starts the command, the Python agent and Chromium, all on loopback. With BROWSER=firefox, it starts Firefox.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { fileURLToPath } from "node:url";
import { chromium, firefox } from "playwright-core";

const inCheckout = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const COMMAND = process.env.NOVU_AGENTS_BIN ?? inCheckout("target/debug/novu-agents");
const PYTHON = process.env.NOVU_AGENTS_PYTHON ?? inCheckout("bindings/python/.venv/bin/python");
const onPath = (program) =>
  process.env.PATH.split(delimiter)
    .map((folder) => join(folder, program))
    .find(existsSync);

const IS_FIREFOX = process.env.BROWSER === "firefox";
const PATIENCE = Number(process.env.PATIENCE ?? 30_000);

export const KEY = "a-made-up-key-for-browser-tests";
/** The browser takes this name for 127.0.0.1, and finds no other. */
export const OTHER_NAME = "elsewhere.test";

const browser = await (IS_FIREFOX
  ? firefox.launch({
      channel: "moz-firefox",
      executablePath: onPath("firefox-esr"),
      firefoxUserPrefs: {
        "network.proxy.type": 0,
        "network.dns.disabled": true,
        "network.dns.localDomains": OTHER_NAME,
      },
    })
  : chromium.launch({
      executablePath: onPath("chromium"),
      args: [
        "--no-proxy-server",
        `--host-resolver-rules=MAP ${OTHER_NAME} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost`,
      ],
    }));
after(() => browser.close());

/** Runs a program until the test ends, and waits for the line that says it is ready. */
async function run(t, program, args, { env, stream, ready }) {
  // A server that reloads has a worker to stop too, so it leads a group.
  const detached = args.includes("--reload");
  const child = spawn(program, args, { env: { ...process.env, NO_PROXY: "127.0.0.1", ...env }, detached });
  const exited = once(child, "exit");
  const kill = () => (detached ? process.kill(-child.pid, "SIGKILL") : child.kill("SIGKILL"));
  const stop = () => (kill() ? exited : undefined);
  t.after(stop);
  const other = child[stream === "stdout" ? "stderr" : "stdout"].setEncoding("utf8");
  let log = "";
  other.on("data", (text) => {
    log += text;
  });
  const printed = async (pattern) => {
    while (!pattern.test(log)) await once(other, "data", { signal: AbortSignal.timeout(PATIENCE) });
  };
  const seen = [];
  const line = await new Promise((resolve, reject) => {
    const lines = createInterface(child[stream]);
    lines.on("line", (text) => (ready.test(text) ? resolve(text) : seen.push(text)));
    lines.on("close", () => reject(new Error(`${program} ended:\n${seen.join("\n")}`)));
  });
  return { line, stop, printed };
}

export async function startDev(t, flags = [], port = 0) {
  const args = ["dev", "--json", "--port", String(port), "--secret-key", KEY, ...flags];
  const { line, stop, printed } = await run(t, COMMAND, args, { stream: "stdout", ready: /^\{/ });
  const novu = JSON.parse(line);
  const send = (path, body, key = KEY) =>
    fetch(novu.url + path, {
      method: body ? "POST" : "GET",
      headers: { authorization: `ApiKey ${key}`, "content-type": "application/json" },
      body: JSON.stringify(body),
    });
  const reply = (members, key) => {
    const { conversationId, integrationIdentifier, agentId } = novu;
    return send(`/v1/agents/${agentId}/reply`, { conversationId, integrationIdentifier, ...members }, key);
  };
  return { ...novu, stop, printed, send, reply };
}

export async function startAgent(t, novu, port, { app = "showcase_agent:app", key = KEY, flags = [] } = {}) {
  const folders = ["examples/python", "tests/browser"].map(inCheckout);
  const env = { PYTHONPATH: folders.join(delimiter), NOVU_API_URL: novu.url, NOVU_SECRET_KEY: key };
  const args = ["-B", "-m", "uvicorn", app, "--port", String(port), ...flags];
  const { stop } = await run(t, PYTHON, args, { env, stream: "stderr", ready: /running on/ });
  return { stop, go: () => fetch(`http://127.0.0.1:${port}/go`, { method: "POST" }) };
}

export async function listen(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  return { port: server.address().port, close };
}

/** `dev`, pointed at a port on which no agent listens yet. */
export async function startDevForBridge(t, flags = []) {
  const { port, close } = await listen();
  close();
  return { port, novu: await startDev(t, ["--bridge", `http://127.0.0.1:${port}/api/novu`, ...flags]) };
}

export async function newPage(t, options = {}) {
  const context = await browser.newContext({ viewport: { width: 1400, height: 900 }, ...options });
  t.after(() => context.close());
  context.setDefaultTimeout(PATIENCE);
  return context.newPage();
}

/** The playground. `checkClean` fails if it threw, broke its policy, or asked another host for anything. */
export async function openPlayground(t, novu, options) {
  const page = await newPage(t, options);
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("dialog", (dialog) => problems.push(`a dialog: ${dialog.message()}`));
  page.on("console", (line) => /Content Security|Trusted/.test(line.text()) && problems.push(line.text()));
  page.on("request", (request) => request.url().startsWith(`${novu.url}/`) || problems.push(request.url()));
  await page.goto(novu.url);
  const heading = (text) => page.locator("#chat-title", { hasText: text }).waitFor();
  await heading("on Slack");
  const draft = page.getByRole("textbox", { name: "Message" });
  const button = (name, within = page) => within.getByRole("button", { name, exact: true });
  return {
    page,
    draft,
    button,
    checkClean: () => assert.deepEqual(problems, []),
    agents: (text) => page.locator(".message.agent", { hasText: text }),
    users: (text) => page.locator(".message.user", { hasText: text }),
    entries: (text) => page.locator(".entry", { hasText: text }),
    tab: (name) => page.getByRole("tab", { name }).click(),
    shows: (selector, text) => page.locator(selector, { hasText: text }).first().waitFor(),
    async say(text) {
      await draft.fill(text);
      await draft.press("Enter");
    },
    async openOn(channel) {
      const before = page.url();
      await page.getByLabel("Channel", { exact: true }).selectOption({ label: channel });
      await button("New conversation").click();
      await page.waitForURL((url) => url.href !== before);
      await heading(`on ${channel}`);
    },
  };
}

/** The playground, with the Python agent behind it. */
export async function openWithAgent(t) {
  const { novu, port } = await startDevForBridge(t);
  const agent = await startAgent(t, novu, port);
  const ui = await openPlayground(t, novu);
  await ui.shows("#health", "serves helpdesk");
  return { ...ui, novu, port, agent };
}

/** Firefox's driver counts each click as a first, so there the page is handed the second. */
export async function doubleClick(control) {
  if (!IS_FIREFOX) return control.dblclick({ delay: 60 });
  await control.hover();
  const { x, y, width, height } = await control.boundingBox();
  await control.click();
  await control.page().evaluate(
    (point) => {
      const second = new MouseEvent("click", { bubbles: true, cancelable: true, detail: 2 });
      document.elementFromPoint(...point).dispatchEvent(second);
    },
    [x + width / 2, y + height / 2],
  );
}

export async function savedBy(page, link) {
  const [download] = await Promise.all([page.waitForEvent("download"), link.click()]);
  return Buffer.concat(await (await download.createReadStream()).toArray()).toString();
}
