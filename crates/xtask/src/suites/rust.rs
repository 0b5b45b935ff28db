use anyhow::Result;
use xshell::{Shell, cmd};

use super::Suite;

pub const SUITE: Suite = Suite { name: "rust", tools: &["cargo"], lint, test };

fn lint(shell: &Shell) -> Result<()> {
    cmd!(shell, "cargo fmt --all --check").run()?;
    Ok(cmd!(shell, "cargo clippy --workspace --all-targets -- -D warnings").run()?)
}

fn test(shell: &Shell) -> Result<()> {
    Ok(cmd!(shell, "cargo test --workspace --no-fail-fast").run()?)
}
