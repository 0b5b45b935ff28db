//! `cargo xtask test` and `cargo xtask lint`: a suite for each language.

mod browser;
mod contract;
mod kotlin;
mod manual;
pub mod node;
mod python;
mod rust;
mod swift;
mod uniffi;

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX, EXE_SUFFIX};
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

const SUITES: [Suite; 8] = [
    rust::SUITE,
    python::SUITE,
    node::SUITE,
    browser::SUITE,
    swift::SUITE,
    kotlin::SUITE,
    manual::SUITE,
    contract::SUITE,
];

/// Starts in the checkout's top folder.
pub type Step = fn(&Shell) -> Result<()>;

pub struct Suite {
    pub name: &'static str,
    /// System tools that must answer `--version`.
    tools: &'static [&'static str],
    pub lint: Step,
    pub test: Step,
}

impl Suite {
    pub const fn of_tests(name: &'static str, tools: &'static [&'static str], test: Step) -> Self {
        Self { name, tools, lint: |_| Ok(()), test }
    }
}

#[derive(clap::Args)]
pub struct Selection {
    /// Only these suites. `contract` runs only when named, against the Novu at NOVU_API_URL if that is set
    #[arg(value_parser = SUITES.map(|suite| suite.name))]
    suites: Vec<String>,
    /// Fail if a suite is skipped for want of a system tool
    #[arg(long)]
    require_all: bool,
}

pub fn run(selection: &Selection, step: fn(&Suite) -> Step) -> Result<()> {
    let is_selected = |suite: &&Suite| match selection.suites.as_slice() {
        [] => suite.name != contract::SUITE.name,
        names => names.iter().any(|name| name == suite.name),
    };
    run_each(SUITES.iter().filter(is_selected), selection.require_all, step)
}

pub fn run_each<'a>(
    suites: impl Iterator<Item = &'a Suite>,
    require_all: bool,
    step: fn(&Suite) -> Step,
) -> Result<()> {
    let (mut summary, mut is_green) = (String::new(), true);
    for suite in suites {
        let shell = Shell::new()?;
        shell.change_dir(crate::root());
        let started = Instant::now();
        let is_missing = |tool: &&&str| shell.cmd(tool).arg("--version").quiet().output().is_err();
        let verdict = if let Some(tool) = suite.tools.iter().find(is_missing) {
            is_green &= !require_all;
            format!("SKIPPED: `{tool}` is not installed")
        } else if let Err(error) = step(suite)(&shell) {
            is_green = false;
            format!("FAILED: {error:#}")
        } else {
            format!("passed in {} s", started.elapsed().as_secs())
        };
        summary += &format!("\n{:<10}{verdict}", suite.name);
    }
    println!("{summary}");
    ensure!(is_green, "not every suite passed");
    Ok(())
}

/// Debug builds of the command and of the bindings' libraries.
pub struct Build {
    folder: PathBuf,
}

impl Build {
    /// Builds, and points `NOVU_AGENTS_BIN` at the command, which tests start as their emulator.
    ///
    /// The whole workspace is built so that every suite shares one set of compiled dependencies.
    pub fn run(shell: &Shell) -> Result<Self> {
        cmd!(shell, "cargo build --workspace --exclude xtask").run()?;
        let build = Self { folder: target_folder().join("debug") };
        shell.set_var("NOVU_AGENTS_BIN", build.executable("novu-agents"));
        Ok(build)
    }

    fn executable(&self, name: &str) -> PathBuf {
        self.folder.join(format!("{name}{EXE_SUFFIX}"))
    }

    fn library(&self, name: &str) -> PathBuf {
        self.folder.join(format!("{DLL_PREFIX}{name}{DLL_SUFFIX}"))
    }
}

pub fn target_folder() -> PathBuf {
    crate::root().join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}
