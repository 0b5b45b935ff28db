import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";

/** A shell that keeps its folder and its exported variables from one block of commands to the next. */
export class Terminal {
  #program;

  constructor(t, folder, env) {
    Object.assign(this, { folder, env });
    t.after(() => this.interrupt("SIGKILL"));
  }

  /** Runs commands to their end, and gives what they printed. It fails if one of them does. */
  async run(commands) {
    const { child, ended, output } = this.#spawn(`${commands}\nenv -0 >&3`);
    const [variables, [status]] = await Promise.all([text(child.stdio[3]), ended]);
    assert.equal(status, 0, `${commands}\n${output()}`);
    const pairs = variables.split("\0").filter(Boolean);
    this.env = Object.fromEntries(pairs.map((pair) => pair.match(/^(.*?)=(.*)$/s).slice(1)));
    this.folder = this.env.PWD;
    return output();
  }

  /** Leaves a command running. */
  start(command) {
    this.#program = this.#spawn(command);
  }

  /** Waits until the running command's output matches. */
  async printed(pattern) {
    const { child, ended, output } = this.#program;
    for (let hasEnded = false; !pattern.test(output()); ) {
      assert(!hasEnded, `it ended without printing ${pattern}: ${output()}`);
      hasEnded = await Promise.race([once(child.stdout, "data").then(() => false), ended.then(() => true)]);
    }
    return output().match(pattern);
  }

  /** Ctrl-C, which reaches the command's children too. Gives all that the command printed. */
  async interrupt(signal = "SIGINT") {
    if (!this.#program) return "";
    const { child, ended, output } = this.#program;
    this.#program = undefined;
    if (child.stdout.readable) process.kill(-child.pid, signal);
    await ended;
    return output();
  }

  #spawn(commands) {
    const options = {
      cwd: this.folder,
      env: this.env,
      detached: true,
      stdio: ["ignore", "pipe", "ignore", "pipe"],
    };
    const child = spawn("bash", ["-e", "-c", `exec 2>&1\n${commands}`], options);
    let printed = "";
    child.stdout.setEncoding("utf8").on("data", (more) => {
      printed += more;
    });
    return { child, ended: once(child, "close"), output: () => printed };
  }
}
