//! The playground in Chromium, talking to the Python example agent.

use anyhow::Result;
use xshell::{Shell, cmd};

use super::{Build, Suite, node, python};

pub const SUITE: Suite = Suite { name: "browser", tools: &["node", "python3", "chromium"], lint, test };

const TESTS: &str = "tests/browser";
/// It has the type checker. Its own lint runs Biome over the page and these tests too.
const NODE_PACKAGE: &str = "bindings/node";

fn lint(shell: &Shell) -> Result<()> {
    node::install(shell, NODE_PACKAGE)?;
    let checker = format!("{NODE_PACKAGE}/node_modules/typescript/bin/tsc");
    Ok(cmd!(shell, "node {checker} --project {TESTS}/page.tsconfig.json").run()?)
}

fn test(shell: &Shell) -> Result<()> {
    shell.set_var("NOVU_AGENTS_PYTHON", python::set_up(shell)?);
    python::place_native_module(shell, &Build::run(shell)?)?;
    node::install(shell, TESTS)?;
    shell.change_dir(TESTS);
    Ok(cmd!(shell, "node --test --test-concurrency=1").run()?)
}
