//! `cargo xtask test --installs`: makes the packages, and runs `tests/installs/` on them.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::package;
use crate::suites::target_folder;

/// Each file of tests, with the packages that it installs.
const LANGUAGES: [(&str, &[&str]); 5] = [
    ("rust", &["crates"]),
    ("python", &["sdist", "wheels"]),
    ("node", &["npm"]),
    ("swift", &["swift"]),
    ("kotlin", &["jar"]),
];

#[derive(clap::Args)]
#[group(id = "Installs")]
pub struct Options {
    /// Instead, install each package in an empty folder and send a reply. Git URLs see only what is committed
    #[arg(long, num_args = 0.., value_name = "LANGUAGE", conflicts_with = "suites", group = "of_packages")]
    #[arg(value_parser = LANGUAGES.map(|(name, _)| name))]
    pub installs: Option<Vec<String>>,
}

pub fn run(names: &[String], is_packaged: bool) -> Result<()> {
    let is_selected =
        |(language, _): &(&str, _)| names.is_empty() || names.iter().any(|name| name == language);
    let (languages, packages): (Vec<_>, Vec<_>) = LANGUAGES.into_iter().filter(is_selected).unzip();
    let packaging = package::Options {
        packages: packages.concat().into_iter().map(String::from).collect(),
        debug: !is_packaged,
        require_all: true,
        ..package::Options::default()
    };
    if !is_packaged {
        package::run(&packaging)?;
    }

    let shell = Shell::new()?;
    shell.change_dir(crate::root());
    cmd!(shell, "cargo build --workspace --exclude xtask").run()?;
    // One file at a time, since their builds share a target folder.
    Ok(cmd!(shell, "node --test --test-concurrency=1 --test-reporter=spec")
        .args(languages.iter().map(|language| format!("tests/installs/{language}.test.mjs")))
        .env("NOVU_AGENTS_BIN", target_folder().join("debug/novu-agents"))
        .env("NOVU_AGENTS_PACKAGES", packaging.output())
        .env("CARGO_TARGET_DIR", target_folder().join("installs"))
        .run()?)
}
