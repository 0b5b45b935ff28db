// Does what a page tells its reader to do, in an empty folder.

import assert from "node:assert/strict";
import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { freePort } from "../../../bindings/node/test/support/port.mjs";
import { startProvider } from "./provider.mjs";
import { Terminal } from "./terminal.mjs";

const PLAYGROUND = "novu-agents dev";
const SERVER = /^(uvicorn |node --import tsx server|cargo run)/;
const SERVER_IS_READY = /Application startup complete|Ready|Listening on/;
/** Nothing of the developer's own accounts, nor of this test runner, may reach the reader's programs. */
const HIDDEN = /^(NOVU_|OPENAI_|LANG(SMITH|CHAIN)_|MODEL$|HOST$|NODE_TEST_|PYTHONDONTWRITEBYTECODE)/;

export class Reader {
  #t;
  #env;
  #playground;
  #conversation;

  static async start(t) {
    const folder = mkdtempSync(join(tmpdir(), "novu-agents-manual-"));
    const env = {
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !HIDDEN.test(name))),
      PORT: await freePort(),
      OPENAI_BASE_URL: await startProvider(t),
      NO_PROXY: ["127.0.0.1", process.env.NO_PROXY].filter(Boolean).join(),
      XDG_STATE_HOME: folder,
      PIP_NO_COMPILE: "false", // pip reads this one backwards
    };
    t.after(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
    return new Reader(t, folder, env);
  }

  constructor(t, folder, env) {
    [this.#t, this.#env] = [t, env];
    this.terminal = new Terminal(t, folder, env);
  }

  /** A block is commands, a conversation, or a file that its first line names. */
  async follow(blocks) {
    for (const { lang, value } of blocks) {
      const text = value.replaceAll("4000", this.#env.PORT);
      if (lang === "sh") await this.#type(text);
      else if (lang === "text") await this.talk(text);
      else this.#save(text);
    }
  }

  #save(code) {
    const [, isAddition, name] =
      code.match(/^(?:#|\/\/) (Add to )?(\S+)\n/) ?? assert.fail(`no file name: ${code}`);
    (isAddition ? appendFileSync : writeFileSync)(join(this.terminal.folder, name), `${code}\n`);
  }

  async #type(commands) {
    await this.terminal.interrupt();
    const lines = commands.split("\n");
    const last = lines.at(-1);
    if (!last.includes(PLAYGROUND) && !SERVER.test(last)) return await this.terminal.run(commands);

    await this.terminal.run(lines.slice(0, -1).join("\n"));
    this.terminal.start(last.replace(PLAYGROUND, `${PLAYGROUND} --port 0`));
    if (SERVER.test(last)) return await this.terminal.printed(SERVER_IS_READY);

    // The reader goes on in a new terminal, which has nothing of the first but its folder.
    this.#playground = this.terminal;
    const [exports] = await this.#playground.printed(/export NOVU_API_URL=.*\n.*\n/);
    this.terminal = new Terminal(this.#t, this.#playground.folder, this.#env);
    await this.terminal.run(exports);
  }

  /** Plays the `You:` lines, and checks the `Agent:` lines. Square brackets mean a card, or a click on it. */
  async talk(transcript) {
    for (const line of transcript.trim().split("\n")) {
      const [, speaker, words] = line.match(/(You|Agent): +(.*)/);
      if (speaker === "You") {
        await this.#act(words === "[Approve]" ? { type: "approve" } : { type: "say", text: words });
        continue;
      }
      const { messages } = await this.#control("GET", `/conversations/${this.#conversation}`);
      const { markdown, card } = messages.at(-1);
      const seen = markdown ?? JSON.stringify(card);
      const isRight = words.startsWith("[") ? /refund.*tool-approval:approve/.test(seen) : seen === words;
      if (!isRight) assert.fail(`${line}\nis not: ${seen}\n${await this.terminal.interrupt()}`);
    }
  }

  /** Acts as the user, and waits for the turn's end. */
  async #act(action) {
    const [, agentId] = await this.#playground.printed(/ serves (\S+)\./);
    this.#conversation ??= (await this.#control("POST", "/conversations", { agentId, platform: "slack" })).id;
    const { id } = await this.#control("POST", `/conversations/${this.#conversation}/actions`, action);
    await this.#control("GET", `/deliveries/${id}/wait`);
  }

  async #control(method, path, body) {
    const { NOVU_API_URL, NOVU_SECRET_KEY } = this.terminal.env;
    const headers = { authorization: `ApiKey ${NOVU_SECRET_KEY}`, "content-type": "application/json" };
    const response = await fetch(`${NOVU_API_URL}/_emulator${path}`, {
      method,
      headers,
      body: JSON.stringify(body),
    });
    const answer = await response.json();
    if (!response.ok) assert.fail(`${answer.message}\n${await this.terminal.interrupt()}`);
    return answer;
  }
}
