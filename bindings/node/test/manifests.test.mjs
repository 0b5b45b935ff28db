import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

const read = (path) => JSON.parse(readFileSync(new URL(path, import.meta.url), "utf8"));

test("an install by git URL gets the same manifest as the tarball", () => {
  const shipped = ({ description, keywords, scripts, devDependencies, private: _, ...rest }) => rest;
  assert.deepEqual(shipped(read("../../../package.json")), shipped(read("../package.json")));
});
