//! `cargo xtask package`: what a release holds. docs/reference/platforms.md describes each package.

mod elf;
mod job;
mod kotlin;
mod native;
mod node;
mod platform;
mod python;
mod rust;
mod swift;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use job::Job;
use platform::PLATFORMS;
pub use platform::Platform;

const VERSION: &str = env!("CARGO_PKG_VERSION");
const LICENCES: [&str; 2] = ["LICENSE-APACHE", "LICENSE-MIT"];

const PACKAGES: [Package; 9] = [
    native::LIBRARIES,
    rust::CRATES,
    python::SDIST,
    python::WHEELS,
    node::NPM,
    kotlin::JAR,
    swift::LINUX,
    swift::XCFRAMEWORK,
    kotlin::AAR,
];

struct Package {
    name: &'static str,
    /// System tools that must be on the path.
    tools: &'static [&'static str],
    build: fn(&Job) -> Result<()>,
}

#[derive(clap::Args, Default)]
pub struct Options {
    /// Only these packages
    #[arg(value_parser = PACKAGES.map(|package| package.name))]
    pub packages: Vec<String>,
    /// Build the libraries for these targets [default: on Linux, x86_64 and aarch64; else this machine]
    #[arg(long = "target", value_parser = PLATFORMS.map(|platform| platform.target))]
    pub targets: Vec<String>,
    /// Pack the libraries that earlier runs, or other machines, left in `libraries/`
    #[arg(long, conflicts_with = "targets")]
    pub prebuilt: bool,
    /// Pack this machine's debug libraries, and check no limit
    #[arg(long, conflicts_with_all = ["targets", "toolchain"])]
    pub debug: bool,
    /// Also build for free-threaded Python, which needs a wheel of its own
    #[arg(long, conflicts_with_all = ["debug", "prebuilt"])]
    pub free_threaded: bool,
    /// The `bin` folder of another Rust, for the release builds
    #[arg(long, value_name = "FOLDER")]
    pub toolchain: Option<PathBuf>,
    /// Fail if a package or a target is skipped for want of a tool
    #[arg(long)]
    pub require_all: bool,
}

impl Options {
    /// Gets a folder for each package. Debug and release builds never mix.
    pub fn output(&self) -> PathBuf {
        crate::suites::target_folder().join("dist").join(if self.debug { "debug" } else { "release" })
    }
}

pub fn run(options: &Options) -> Result<()> {
    let is_selected = |package: &&Package| {
        options.packages.is_empty() || options.packages.iter().any(|name| name == package.name)
    };
    let platforms = native::Built::default();
    let (mut summary, mut is_green) = (String::new(), true);
    for package in PACKAGES.iter().filter(is_selected) {
        let job = Job::new(options, package.name, &platforms)?;
        if let Some(tool) = package.tools.iter().find(|tool| !is_installed(tool)) {
            job.skip(format!("`{tool}` is not installed"));
        } else if let Err(error) = (package.build)(&job) {
            is_green = false;
            job.note(format!("FAILED: {error:#}"));
        }
        is_green &= !(options.require_all && job.has_skipped());
        summary += &format!("\n{}\n{}", package.name, job.report()?);
    }
    println!("{summary}\nThey are in {}", options.output().display());
    ensure!(is_green, "not every package was made");
    Ok(())
}

/// Builds the command alone, as the libraries of `target` are built, and returns its path.
pub fn build_command(target: &str) -> Result<PathBuf> {
    let (options, built) = (Options::default(), native::Built::default());
    let platform =
        PLATFORMS.into_iter().find(|platform| platform.target == target).context("no such platform")?;
    native::build_command(&Job::new(&options, "command", &built)?, platform)
}

fn is_installed(tool: &str) -> bool {
    let name = format!("{tool}{}", std::env::consts::EXE_SUFFIX);
    std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default())
        .any(|folder| folder.join(&name).is_file())
}
