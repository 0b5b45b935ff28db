import assert from "node:assert/strict";
import { test } from "node:test";
import { PACKAGE, typeCheck } from "./support/fixtures.mjs";

for (const flags of [[], ["--exactOptionalPropertyTypes"]]) {
  test(`actions that exclude each other do not compile ${flags}`, async () => {
    assert.equal(await typeCheck(PACKAGE, [...flags, "test/types/requests.mts"]), "");
  });
}

test("each handler's context is typed, and the bridge fits its hosts", async () => {
  const files = ["test/types/handlers.mts", "test/types/hosts.mts"];
  assert.equal(await typeCheck(PACKAGE, ["--types", "node", ...files]), "");
});

test("the management methods are typed", async () => {
  assert.equal(await typeCheck(PACKAGE, ["--exactOptionalPropertyTypes", "test/types/manage.mts"]), "");
});
