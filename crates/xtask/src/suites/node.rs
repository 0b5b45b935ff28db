//! The Node package, its packed form, its examples, and Novu's own SDK beside it.

use std::path::Path;

use anyhow::Result;
use xshell::{Shell, cmd};

use super::{Build, Suite};

pub const SUITE: Suite = Suite { name: "node", tools: &["node", NPM], lint, test };

const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };
const PACKAGE: &str = "bindings/node";
const EXAMPLES: &str = "examples/node";
const INTEROP: &str = "tests/interop/node";

fn lint(shell: &Shell) -> Result<()> {
    install(shell, PACKAGE)?;
    cmd!(shell, "{NPM} --prefix {PACKAGE} run lint").run()?;
    Ok(())
}

fn test(shell: &Shell) -> Result<()> {
    // With this set, building and packing take the debug library and run no cargo of their own.
    shell.set_var("NOVU_AGENTS_ADDON", Build::run(shell)?.library("novu_agents_node"));
    install(shell, PACKAGE)?;
    install(shell, INTEROP)?;
    cmd!(shell, "{NPM} --prefix {PACKAGE} run build").run()?;
    install(shell, EXAMPLES)?;
    for folder in [PACKAGE, EXAMPLES, INTEROP] {
        cmd!(shell, "{NPM} --prefix {folder} test").run()?;
    }
    Ok(())
}

/// Installs the locked packages, unless this very lockfile is already installed.
pub fn install(shell: &Shell, folder: &str) -> Result<()> {
    let locked = shell.read_file(Path::new(folder).join("package-lock.json"))?;
    let record = Path::new(folder).join("node_modules/.installed-lock.json");
    if !shell.read_file(&record).is_ok_and(|installed| installed == locked) {
        cmd!(shell, "{NPM} --prefix {folder} ci --include=dev --ignore-scripts --no-audit --no-fund")
            .run()?;
        shell.write_file(record, locked)?;
    }
    Ok(())
}
