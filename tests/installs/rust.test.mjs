import assert from "node:assert/strict";
import { test } from "node:test";
import { emptyProject, forgetOurCrates, GIT_URL, packaged, VERSION } from "./support.mjs";

test("the crate installs by git URL, and sends a reply", async (t) => {
  const { novu, run, copy } = await emptyProject(t);
  forgetOurCrates();
  await run("cargo", ["init", "--name", "app", "--vcs", "none"]);
  await run("cargo", ["add", "novu-agents", "--git", GIT_URL]);
  await run("cargo", ["add", "tokio", "--features", "macros,rt-multi-thread"]);
  copy("examples/rust/reply.rs", "src/main.rs");
  const { integrationIdentifier, conversationId } = novu.address;
  await run("cargo", ["run", "--", novu.agentId, integrationIdentifier, conversationId], {
    CARGO_PROFILE_DEV_DEBUG: "false",
  });
  assert.deepEqual(await novu.replies(), ["Parcel 88 was **delivered**."]);
});

test("each crate's archive holds its licences and its readme", async (t) => {
  const { run } = await emptyProject(t);
  for (const suffix of ["", "-cli", "-emulator", "-protocol"]) {
    const name = `novu-agents${suffix}-${VERSION}`;
    const archive = packaged("crates", new RegExp(`^${name}.crate$`));
    const read = (file) => run("tar", ["-xzOf", archive, `${name}/${file}`]);
    assert.match(await read("LICENSE-MIT"), /Permission is hereby granted/);
    assert.match(await read("LICENSE-APACHE"), /Apache License/);
    assert.match(await read("Cargo.toml"), /^readme = "README.md"$/m);
  }
});
