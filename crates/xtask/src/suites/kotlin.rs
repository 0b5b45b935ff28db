use anyhow::{Result, bail};
use xshell::Shell;

use super::{Build, Suite};

pub const SUITE: Suite = Suite { name: "kotlin", tools: &["mvn"], lint: test, test };

fn test(shell: &Shell) -> Result<()> {
    bail!("no tests yet for {}", Build::run(shell)?.library("novu_agents").display())
}
