//! The project's own chores: `cargo xtask --help`.

mod api;
mod bench;
mod generate;
mod installs;
mod package;
mod reference;
mod release_check;
mod spec;
mod spec_diff;
mod suites;

use std::path::{Path, PathBuf};

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Generate each language's types and methods from openapi/agents.yaml and bindings/api.yaml
    Generate {
        /// Write nothing, and fail if a generated file is out of date
        #[arg(long)]
        check: bool,
    },
    /// List where our routes and members differ from a copy of Novu's OpenAPI document
    SpecDiff {
        /// Novu's document, as JSON or YAML
        file: PathBuf,
    },
    /// Set up what the tests need inside the checkout, and run every language's tests
    Test {
        #[command(flatten)]
        selection: suites::Selection,
        #[command(flatten)]
        installs: installs::Options,
        #[command(flatten)]
        release: release_check::Options,
        /// With --installs or --release-check: take what `cargo xtask package` made, and make no package
        #[arg(long, requires = "of_packages")]
        packaged: bool,
    },
    /// Run every language's format, lint and type checks
    Lint(suites::Selection),
    /// List each language's public API under tests/api/, from what the tests built
    Api {
        #[command(flatten)]
        languages: api::Languages,
        /// Write nothing, and fail if a listing is out of date
        #[arg(long)]
        check: bool,
    },
    /// Write each language's API reference under target/reference, from what the tests built
    Reference(api::Languages),
    /// Make the packages that this machine can, under target/dist, and check their limits
    Package(package::Options),
    /// Measure release builds beside Novu's own SDKs (Linux only)
    Bench(bench::Options),
    /// Run a Python and a Node bridge through 200,000 deliveries under faults (Linux only)
    Soak(bench::Options),
}

/// The checkout's top folder.
fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("xtask sits in crates/")
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Generate { check } => generate::run(check),
        Task::SpecDiff { file } => spec_diff::run(&file),
        Task::Api { languages, check } => api::run(&languages, check),
        Task::Reference(languages) => reference::run(&languages),
        Task::Bench(options) => bench::run("measure", &options),
        Task::Soak(options) => bench::run("soak", &options),
        Task::Package(options) => package::run(&options),
        Task::Test { installs: installs::Options { installs: Some(names) }, packaged, .. } => {
            installs::run(&names, packaged)
        }
        Task::Test { release: release_check::Options { release_check: Some(names) }, packaged, .. } => {
            release_check::run(&names, packaged)
        }
        Task::Test { selection, .. } => suites::run(&selection, |suite| suite.test),
        Task::Lint(selection) => suites::run(&selection, |suite| suite.lint),
    }
}
