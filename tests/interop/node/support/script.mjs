// The model and the tools of tests/scenarios/runs.json, apart from any framework.

import assert from "node:assert/strict";
import { once } from "node:events";
import { gate } from "../../../../bindings/node/test/support/fixtures.mjs";

export const repeated = (steps) => steps.flatMap((step) => Array(step.times ?? 1).fill(step));

export class Script {
  /** Each response that was given, with the framework's own form of its input. */
  asked = [];
  /** The calls that ran. */
  ran = [];
  hung = gate();
  cancelled = gate();
  cancellations = 0;

  constructor(responses) {
    this.left = repeated(responses);
  }

  respond(input) {
    const response = this.left.shift();
    assert(response, "the model was asked once too often");
    this.asked.push({ response, input });
    return response;
  }

  /** What follows a response's text and calls. */
  async end(response, signal) {
    if (response.then === "fail") throw new Error("the provider is down");
    if (response.then === "hang") await this.#hang(signal);
  }

  async call(name, { order }, signal) {
    this.ran.push(order === undefined ? name : `${name} ${order}`);
    if (name === "broken") throw new Error("the warehouse is offline");
    if (name === "slow") await this.#hang(signal);
    return name === "lookup" ? `order ${order} has shipped` : `order ${order} is refunded`;
  }

  async #hang(signal) {
    this.hung.open();
    await once(signal, "abort");
    this.cancellations++;
    this.cancelled.open();
    throw signal.reason;
  }
}

export const TOOLS = ["lookup", "refund", "broken", "slow"];
