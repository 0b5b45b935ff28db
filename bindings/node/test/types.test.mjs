import assert from "node:assert/strict";
import { test } from "node:test";
import { PACKAGE, typeCheck } from "./support/fixtures.mjs";

for (const flags of [[], ["--exactOptionalPropertyTypes"]]) {
  test(`actions that exclude each other do not compile ${flags}`, async () => {
    assert.equal(await typeCheck(PACKAGE, [...flags, "test/types/requests.mts"]), "");
  });
}
