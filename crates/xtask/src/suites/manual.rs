//! The manual's links and samples, and its tutorials and `novu-agents new` on installed packages.

use anyhow::Result;
use xshell::{Shell, cmd};

use super::{Build, Suite, node, python, target_folder};
use crate::package;

pub const SUITE: Suite = Suite::of_tests("manual", &["bash", "git", "node", "python3"], test);

const TESTS: &str = "tests/manual";

fn test(shell: &Shell) -> Result<()> {
    Build::run(shell)?;
    // These have the type checkers.
    python::set_up(shell)?;
    node::install(shell, "bindings/node")?;
    node::install(shell, TESTS)?;

    let packages = vec!["wheels".into(), "npm".into()];
    let packaging = package::Options { packages, debug: true, require_all: true, ..Default::default() };
    package::run(&packaging)?;
    shell.change_dir(TESTS);
    Ok(cmd!(shell, "node --test --test-reporter=spec --test-concurrency=2")
        .env("NOVU_AGENTS_PACKAGES", packaging.output())
        // The Rust project then reuses what the checkout has compiled.
        .env("CARGO_TARGET_DIR", target_folder())
        .env("CARGO_PROFILE_DEV_DEBUG", "false")
        .run()?)
}
