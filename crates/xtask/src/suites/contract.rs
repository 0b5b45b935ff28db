use anyhow::Result;
use xshell::{Shell, cmd};

use super::{Build, Suite, target_folder};

/// Runs only when it is named, since it may reach a real server. The `rust` suite lints it, and runs
/// it against the emulator.
pub const SUITE: Suite = Suite { name: "contract", tools: &["cargo"], lint: super::rust::SUITE.lint, test };

fn test(shell: &Shell) -> Result<()> {
    if shell.var("NOVU_API_URL").unwrap_or_default().trim().is_empty() {
        println!("NOVU_API_URL is not set, so the contract runs against the emulator.");
        return Ok(cmd!(shell, "cargo test --workspace --test contract").run()?);
    }
    cmd!(shell, "cargo build --workspace --exclude xtask --bin novu-agents-contract").run()?;
    let program = Build { folder: target_folder().join("debug") }.executable("novu-agents-contract");
    Ok(shell.cmd(program).run()?)
}
