import assert from "node:assert/strict";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { validateReply } from "novu-agents";
import { failure, located, setUp } from "./support/fixtures.mjs";

const { novu, client } = await setUp();
const withOutput = (output) => ({ ...novu.address, toolResults: [{ toolCallId: "call-1", output }] });
const OUTPUT = "$.toolResults[0].output";

async function arrivesAs(output) {
  await client.sendReply(novu.agentId, withOutput(output));
  return (await novu.requests()).at(-1).body.toolResults[0].output;
}

function nested(depth, wrap) {
  let value = 0;
  for (let level = 0; level < depth; level++) value = wrap(value);
  return value;
}

test("every JSON value arrives as given", async () => {
  const numbers = [0, -1, 0.1, 1e21, 5e-324, Number.MAX_SAFE_INTEGER, Number.MAX_VALUE];
  const texts = ["", 'a "quote"\\\n\0', "é 漢 👩‍👩‍👧 \u2028"];
  const shared = { twice: true };
  const containers = [[], {}, [null, [1]], { a: null, "": { "b.c": [] } }, [shared, shared]];
  const oddNames = JSON.parse('{"__proto__": {"a": 1}, "constructor": 2, "toJSON": 3}');
  for (const value of [null, true, false, ...numbers, ...texts, ...containers, oddNames]) {
    assert.deepEqual(await arrivesAs(value), value);
  }
});

test("an undefined member is absent", async () => {
  await client.sendReply(novu.agentId, { ...withOutput({ a: undefined }), edit: undefined });
  assert.deepEqual((await novu.requests())[0].body, withOutput({}));
});

test("toJSON is honoured, and gets its key", async () => {
  const output = { at: new Date(0), link: new URL("https://example.com"), own: { toJSON: (key) => [key] } };
  assert.deepEqual(await arrivesAs(output), {
    at: "1970-01-01T00:00:00.000Z",
    link: "https://example.com/",
    own: ["own"],
  });
});

test("class instances, bare objects and another realm's objects are their fields", async () => {
  class Order {
    id = 1;
  }
  const output = [
    new Order(),
    Object.assign(Object.create(null), { id: 2 }),
    runInNewContext("({ id: [3] })"),
  ];
  assert.deepEqual(await arrivesAs(output), [{ id: 1 }, { id: 2 }, { id: [3] }]);
});

test("a value is read once, when the call is made", async () => {
  const readings = [1, Number.NaN];
  const output = {
    label: "before",
    get level() {
      return readings.shift();
    },
  };
  const arrived = arrivesAs(output);
  output.label = "after";
  assert.deepEqual(await arrived, { label: "before", level: 1 });
});

test("the deepest value that the core takes is sent", async () => {
  // The request, its list and the tool result are three of the 127 levels.
  const deepest = nested(124, (inner) => [inner]);
  assert.deepEqual(validateReply(withOutput(deepest)), []);
  assert.deepEqual(located(validateReply(withOutput([deepest]))), [["json-depth", "$"]]);
  await client.sendReply(novu.agentId, withOutput(deepest));
});

const cyclic = { list: [] };
cyclic.list.push(cyclic);
const endless = { toJSON: () => ({ endless }) };

const REFUSED = [
  ["NaN", Number.NaN, "json-value", OUTPUT, /NaN/],
  ["Infinity", { "a b": [-1 / 0] }, "json-value", `${OUTPUT}["a b"][0]`, /-Infinity/],
  ["a BigInt", 1n, "json-value", OUTPUT, /BigInt/],
  ["a function", { run() {} }, "json-value", `${OUTPUT}.run`, /function/],
  ["a symbol", Symbol("s"), "json-value", OUTPUT, /symbol/],
  ["a Map", new Map([["a", 1]]), "json-value", OUTPUT, /Map/],
  ["a Set", new Set([1]), "json-value", OUTPUT, /Set/],
  ["an Error", new Error("lost"), "json-value", OUTPUT, /Error/],
  ["a RegExp", /a/, "json-value", OUTPUT, /RegExp/],
  ["a promise", Promise.resolve(1), "json-value", OUTPUT, /await/],
  ["a boxed NaN", Object(Number.NaN), "json-value", OUTPUT, /Number/],
  ["a Buffer", Buffer.from("a"), "json-value", OUTPUT, /binary.*fromBytes/],
  ["a typed array", new Float32Array(1), "json-value", OUTPUT, /binary/],
  ["an ArrayBuffer", new ArrayBuffer(1), "json-value", OUTPUT, /binary/],
  ["an invalid Date", new Date(Number.NaN), "json-value", OUTPUT, /invalid Date/],
  ["undefined in an array", [1, undefined], "json-value", `${OUTPUT}[1]`, /undefined/],
  ["a hole in an array", new Array(1), "json-value", `${OUTPUT}[0]`, /undefined/],
  ["NaN from toJSON", { toJSON: () => Number.NaN }, "json-value", OUTPUT, /NaN/],
  ["a lone surrogate", "👍".slice(0, 1), "json-value", OUTPUT, /surrogate/],
  ["a lone surrogate in a name", { "\ud83d": 1 }, "json-value", `${OUTPUT}["\ufffd"]`, /surrogate/],
  ["a cycle", cyclic, "json-value", `${OUTPUT}.list[0]`, /contains itself/],
  ["an endless toJSON", endless, "json-depth", "$", /128/],
  ["1,000 levels", nested(1000, (inner) => ({ inner })), "json-depth", "$", /128/],
  ["a 9 MB string", "a".repeat(9e6), "body-size", "$", /8 MiB/],
  ["a 100 MB string", "a".repeat(1e8), "body-size", "$", /8 MiB/],
  ["a billion holes", new Array(1e9), "body-size", "$", /8 MiB/],
  [
    "one array that appears 10^18 times",
    nested(6, (x) => new Array(1000).fill(x)),
    "body-size",
    "$",
    /8 MiB/,
  ],
];

for (const [name, output, rule, path, message] of REFUSED) {
  test(`${name} is refused`, async () => {
    const error = await failure(() => client.sendReply(novu.agentId, withOutput(output)));
    assert.deepEqual([error.kind, error.outcome], ["validation", "not_applied"]);
    assert.deepEqual(located(error.violations), [[rule, path]]);
    assert.match(error.message, message);
    assert.deepEqual(validateReply(withOutput(output)), error.violations);
    assert.deepEqual(await novu.requests(), []);
  });
}

test("a request that is no object is a violation", () => {
  assert.deepEqual(located(validateReply(undefined)), [["json-value", "$"]]);
  assert.deepEqual(located(validateReply("{}")), [["wrong-type", "$"]]);
});
