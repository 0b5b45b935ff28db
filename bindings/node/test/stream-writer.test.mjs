import assert from "node:assert/strict";
import { test } from "node:test";
import { Client } from "novu-agents";
import { recordingLogger } from "./support/bridge.mjs";
import { failure, setUp } from "./support/fixtures.mjs";

const { novu } = await setUp();
const client = new Client({ ...novu.options, maxRetries: 0, logger: recordingLogger() });

test("a writer shows what is pushed, and gives its message", async () => {
  await client.turn(novu.ref, async (turn) => {
    const writer = turn.streamWriter();
    assert.deepEqual([writer.push("One "), writer.push("two")], [true, true]);
    assert.equal((await failure(() => writer.push(7))).kind, "validation");
    const message = await writer.finish();
    assert.equal(writer.push("three"), false);
    assert.deepEqual(await novu.replies(), ["One two"]);
    await message.edit("Edited");
    assert.equal(await turn.streamWriter().finish(), undefined);
  });
  assert.deepEqual(await novu.replies(), ["Edited"]);
});

test("a character may be split between two pushes", async () => {
  await client.turn(novu.ref, async (turn) => {
    const writer = turn.streamWriter();
    for (const unit of "Hi 👋".split("")) writer.push(unit);
    await writer.finish();
  });
  assert.deepEqual(await novu.replies(), ["Hi 👋"]);
});

test("one that is not finished ends with the turn's code, and a late push does not throw", async () => {
  const writer = await client.turn(novu.ref, (turn) => {
    const unfinished = turn.streamWriter();
    unfinished.push("So far");
    return unfinished;
  });
  assert.deepEqual([writer.push("Late"), await novu.replies()], [false, ["So far"]]);
});

test("a failure comes from finish, or else from the turn", async () => {
  const write = (turn) => {
    const writer = turn.streamWriter();
    writer.push("Lost");
    return writer.finish();
  };
  await novu.control("POST", "/faults/random", {
    rate: 1,
    seed: 1,
    faults: [{ type: "rateLimit", retryAfter: 0 }],
  });
  const seen = await client.turn(novu.ref, (turn) => failure(() => write(turn)));
  const unseen = await failure(() => client.turn(novu.ref, (turn) => void write(turn)));
  assert.deepEqual([seen.kind, unseen.kind], ["rate_limit", "rate_limit"]);
});
