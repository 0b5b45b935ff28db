//! The Swift package and its examples.

use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::{Shell, cmd};

use super::{Build, Suite, target_folder, uniffi};

pub const SUITE: Suite = Suite { name: "swift", tools: &["swift", "python3"], lint, test };

fn lint(shell: &Shell) -> Result<()> {
    let mut files = Vec::new();
    for folder in ["bindings/swift", "examples/swift", "tests/bench/swift"] {
        files.extend(hand_written(shell, Path::new(folder))?);
    }
    Ok(cmd!(shell, "swift-format lint --strict --parallel {files...}").quiet().run()?)
}

fn test(shell: &Shell) -> Result<()> {
    let build = Build::run(shell)?;
    // The workspace's build has the `server` feature, and the next one overwrites this library.
    cmd!(shell, "cargo build --package novu-agents-uniffi --no-default-features").run()?;
    let own = Build { folder: shell.create_dir(target_folder().join("swift"))? };
    let (folder, library) = (&own.folder, own.library(uniffi::LIBRARY));
    shell.copy_file(build.library(uniffi::LIBRARY), &library)?;
    uniffi::bind(shell, &build, "swift", &library)?;
    uniffi::hide_cargo_libraries(shell)?;
    let link = |command: &str, package: &str| {
        cmd!(
            shell,
            "swift {command} --package-path {package} -Xlinker -L{folder} -Xlinker -rpath -Xlinker {folder}"
        )
    };
    // The tests with huge values would starve those with timeouts.
    link("test", "bindings/swift").arg("--no-parallel").run()?;
    let novu = uniffi::Novu::start(shell, &build)?;
    novu.run(link("test", "examples/swift/chat"))?;
    novu.run(link("run", "examples/swift/reply"))?;
    novu.check_reply()
}

fn hand_written(shell: &Shell, folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in shell.read_dir(folder)? {
        if path.is_dir() && !path.ends_with("generated") && !path.ends_with(".build") {
            files.extend(hand_written(shell, &path)?);
        } else if path.extension().is_some_and(|extension| extension == "swift") {
            files.push(path);
        }
    }
    Ok(files)
}
