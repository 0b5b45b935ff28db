//! `cargo xtask bench` and `cargo xtask soak`: installs the release packages and the peers, and runs `tests/bench/`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::package::{self, Platform};
use crate::suites::target_folder;

type Install = fn(&Shell, &[PathBuf]) -> Result<()>;

/// Each package, and how it is installed beside its contender. The soak needs only the first two.
const PACKAGES: [(&str, Install); 4] = [("wheels", python), ("npm", node), ("jar", kotlin), ("swift", swift)];

#[derive(clap::Args)]
pub struct Options {
    /// Use what `cargo xtask package` made for this machine, and build no package
    #[arg(long)]
    packaged: bool,
    /// Passed on; `-- --help` lists them
    #[arg(last = true)]
    arguments: Vec<String>,
}

pub fn run(role: &str, Options { packaged, arguments }: &Options) -> Result<()> {
    let packages = if role == "soak" { &PACKAGES[..2] } else { &PACKAGES };
    let packaging = package::Options {
        packages: packages.iter().map(|(name, _)| name.to_string()).collect(),
        targets: vec![Platform::host()?.target.into()],
        require_all: true,
        ..package::Options::default()
    };
    if !packaged {
        package::run(&packaging)?;
    }
    let shell = Shell::new()?;
    shell.change_dir(crate::root());
    cmd!(shell, "cargo build --release --package novu-agents-bench").run()?;
    if role != "soak" {
        // In a command of its own, so that it gets none of the harness's features.
        cmd!(shell, "cargo build --release --package novu-agents-bench-client").run()?;
    }

    let folder = shell.create_dir(target_folder().join("bench"))?;
    shell.change_dir(&folder);
    for (name, install) in packages {
        install(&shell, &shell.read_dir(packaging.output().join(name))?)?;
    }
    let program = target_folder().join("release/novu-agents-bench");
    cmd!(shell, "{program} {role} {folder} {arguments...}").run()?;
    if role != "soak" {
        cmd!(shell, "{program} model-run {folder} {arguments...}").run()?;
    }
    Ok(())
}

fn source(path: &str) -> PathBuf {
    crate::root().join("tests/bench").join(path)
}

fn ending_in<'a>(files: &'a [PathBuf], end: &str) -> Result<&'a Path> {
    let found = files.iter().find(|file| file.to_string_lossy().ends_with(end));
    Ok(found.with_context(|| format!("no package ends in {end}; run `cargo xtask package`"))?)
}

fn python(shell: &Shell, wheels: &[PathBuf]) -> Result<()> {
    let wheel = ending_in(wheels, &format!("-abi3-{}.whl", Platform::host()?.wheel))?;
    shell.copy_file(source("python/client.py"), ".")?;
    shell.copy_file(source("python/worker.py"), ".")?;
    for example in ["support_agent.py", "serve_celery.py", "serve_flask.py"] {
        shell.copy_file(crate::root().join("examples/python").join(example), ".")?;
    }
    cmd!(shell, "python3 -m venv venv").run()?;
    let pip = shell.current_dir().join("venv/bin/pip");
    let install = || cmd!(shell, "{pip} install --quiet --disable-pip-version-check");
    install().arg("-r").arg(source("python/requirements.txt")).run()?;
    Ok(install().arg("--force-reinstall").arg(wheel).run()?)
}

fn node(shell: &Shell, tarballs: &[PathBuf]) -> Result<()> {
    let version = env!("CARGO_PKG_VERSION");
    let main = ending_in(tarballs, &format!("novu-agents-{version}.tgz"))?;
    let addon = ending_in(tarballs, &format!("{}-{version}.tgz", Platform::host()?.node))?;
    shell.copy_file(source("node/client.mjs"), ".")?;
    shell.copy_file(source("node/model-run.mjs"), ".")?;
    shell.copy_file(source("node/worker.mjs"), ".")?;
    shell.copy_file(source("node/package.json"), ".")?;
    let install = || cmd!(shell, "npm install --silent --no-save --no-package-lock --ignore-scripts");
    install().run()?;
    // Offline, so that npm asks no registry for the other platforms' addons.
    Ok(install().arg("--offline").args([main, addon]).run()?)
}

fn kotlin(shell: &Shell, files: &[PathBuf]) -> Result<()> {
    let (jar, pom, project) = (ending_in(files, ".jar")?, ending_in(files, ".pom")?, source("kotlin"));
    let repository = target_folder().join("maven");
    let maven = || cmd!(shell, "mvn --batch-mode --quiet -Dmaven.repo.local={repository}");
    cmd!(shell, "cp -r {project} .").run()?;
    let install = [format!("-Dfile={}", jar.display()), format!("-DpomFile={}", pom.display())];
    maven().arg("install:install-file").args(install).run()?;
    Ok(maven().args(["--file", "kotlin", "kotlin:compile", "dependency:copy-dependencies"]).run()?)
}

fn swift(shell: &Shell, archives: &[PathBuf]) -> Result<()> {
    let (archive, project) =
        (ending_in(archives, &format!("{}.tar.gz", Platform::host()?.target))?, source("swift"));
    cmd!(shell, "tar -xzf {archive}").run()?;
    cmd!(shell, "cp -r {project} .").run()?;
    Ok(cmd!(shell, "swift build --configuration release --package-path swift").run()?)
}
