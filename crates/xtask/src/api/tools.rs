//! What the listings and the reference share: their tools in `tests/api/tools`, and what those read.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use xshell::{Cmd, Shell, cmd};

use crate::suites::{self, target_folder};

/// Documents the library crates with the features that users have.
pub fn cargo_doc(shell: &Shell) -> Cmd<'_> {
    cmd!(shell, "cargo doc --no-deps -p novu-agents -p novu-agents-emulator -p novu-agents-protocol")
        .arg("--features=blocking,chat,schemars,testing")
}

/// An interpreter that has the tools.
pub fn python(shell: &Shell) -> Result<PathBuf> {
    let environment = target_folder().join("api/python");
    let python = environment.join("bin/python");
    if !environment.join("bin/pip").exists() {
        cmd!(shell, "python3 -m venv {environment}").run()?;
    }
    cmd!(
        shell,
        "{python} -m pip install --quiet --disable-pip-version-check -r tests/api/tools/requirements.txt"
    )
    .quiet()
    .run()?;
    Ok(python)
}

/// Installs the tools, and gives the folder of the package's `.d.ts` files.
pub fn node_declarations(shell: &Shell) -> Result<PathBuf> {
    let folder = built("node", "bindings/node/dist")?;
    suites::node::install(shell, "tests/api/tools")?;
    Ok(folder)
}

/// Runs a goal over the jar that the tests installed.
pub fn maven(shell: &Shell, goal: &str, output: &Path) -> Result<()> {
    let version = env!("CARGO_PKG_VERSION");
    let repository = target_folder().join("maven");
    built("kotlin", repository.join("dev/novuagents/novu-agents").join(version))?;
    Ok(cmd!(shell, "mvn --batch-mode --quiet -Dmaven.repo.local={repository} --file tests/api/tools {goal}")
        .args([format!("-Drevision={version}"), format!("-Doutput={}", output.display())])
        .run()?)
}

/// Writes the Swift module's symbol graphs, and gives their folder.
pub fn swift_symbols(shell: &Shell) -> Result<PathBuf> {
    let modules = built("swift", "bindings/swift/.build/debug/Modules")?;
    let toolchain: Value = serde_json::from_str(&cmd!(shell, "swift -print-target-info").read()?)?;
    let target = toolchain["target"]["triple"].as_str().context("swift names no target")?;
    let (folder, cache) = (target_folder().join("api/swift"), target_folder().join("api/swift-cache"));
    shell.remove_path(&folder)?;
    shell.create_dir(&folder)?;
    cmd!(shell, "swift symbolgraph-extract -module-name NovuAgents -target {target} -output-dir {folder}")
        .args(["-skip-synthesized-members", "-I", "bindings/swift/Sources/NovuAgentsFFI", "-I"])
        .args([modules.as_os_str(), "-module-cache-path".as_ref(), cache.as_os_str()])
        .run()?;
    Ok(folder)
}

/// Checks that a suite of the tests has left `path` behind.
pub fn built(suite: &str, path: impl AsRef<Path>) -> Result<PathBuf> {
    let path = crate::root().join(path);
    ensure!(path.exists(), "{} is missing, so run `cargo xtask test {suite}` first", path.display());
    Ok(path)
}

/// What may be a JSON string.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
