//! `cargo xtask test --release-check`: runs the release packages on each host that x86_64 Linux can run.

mod hosts;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::package;
use crate::suites::{self, Build, Suite, target_folder};
use hosts::Python;

const LINUX: &str = "x86_64-unknown-linux-gnu";
const AARCH64: &str = "aarch64-unknown-linux-gnu";
const MUSL: &str = "x86_64-unknown-linux-musl";
const WINDOWS: &str = "x86_64-pc-windows-gnu";

const CHECKS: [Suite; 5] = [
    Suite::of_tests("python", &["micromamba"], python),
    Suite::of_tests("node", &["micromamba"], node),
    Suite::of_tests("aarch64", &["micromamba", "qemu-aarch64-static", "node-aarch64"], aarch64),
    Suite::of_tests("musl", &[], musl),
    Suite::of_tests("windows", &["micromamba", "wine"], windows),
];

#[derive(clap::Args)]
#[group(id = "ReleaseCheck")]
pub struct Options {
    /// Instead, run the release packages on each Python and Node, and under Wine and qemu. It needs .ci/install-release-tools
    #[arg(long, num_args = 0.., value_name = "CHECK", conflicts_with = "suites", group = "of_packages")]
    #[arg(value_parser = CHECKS.map(|check| check.name))]
    pub release_check: Option<Vec<String>>,
}

pub fn run(names: &[String], is_packaged: bool) -> Result<()> {
    if !is_packaged {
        let owned = |names: &[&str]| names.iter().copied().map(String::from).collect();
        let making = |packages, targets| package::Options {
            packages: owned(packages),
            targets: owned(targets),
            require_all: true,
            ..package::Options::default()
        };
        package::run(&package::Options { free_threaded: true, ..making(&["libraries"], &[LINUX]) })?;
        package::run(&making(&["libraries"], &[AARCH64, MUSL, WINDOWS]))?;
        package::run(&package::Options { prebuilt: true, ..making(&["wheels", "npm"], &[]) })?;
    }
    let checks =
        CHECKS.iter().filter(|check| names.is_empty() || names.iter().any(|name| name == check.name));
    suites::run_each(checks, true, |check| check.test)
}

fn packages() -> PathBuf {
    package::Options::default().output()
}

fn python(shell: &Shell) -> Result<()> {
    Build::run(shell)?;
    on_each(&["3.10", "3.11", "3.12", "3.13", "3.14", "3.14t"], |version| {
        let python = Python::install(shell, version, "linux-64", "x86_64-manylinux_2_28")?;
        test_wheel(shell, None, &python)
    })
}

fn node(shell: &Shell) -> Result<()> {
    Build::run(shell)?;
    on_each(&["20", "22", "24"], |version| {
        let folder = hosts::install(shell, &format!("nodejs={version}"), "linux-64")?;
        test_addon(shell, "linux-x64", &[folder.join("bin/node")])
    })
}

fn aarch64(shell: &Shell) -> Result<()> {
    Build::run(shell)?;
    shell.set_var("QEMU_LD_PREFIX", "/usr/aarch64-linux-gnu");
    let python = Python::install(shell, "3.11", "linux-aarch64", "aarch64-manylinux_2_28")?;
    test_wheel(shell, None, &python)?;
    test_addon(shell, "linux-arm64", &["node-aarch64".into()])
}

/// Neither Debian nor conda-forge has a Python or a Node for musl.
fn musl(shell: &Shell) -> Result<()> {
    let command = package::build_command(MUSL)?;
    cmd!(shell, "{command} demo").run()?;
    let addon = packages().join("libraries").join(MUSL).join("libnovu_agents_node.so");
    Ok(cmd!(shell, "/lib/ld-musl-x86_64.so.1 --list {addon}").run()?)
}

fn windows(shell: &Shell) -> Result<()> {
    shell.set_var("WINEPREFIX", target_folder().join("hosts/wine"));
    shell.set_var("WINEDLLOVERRIDES", "mscoree,mshtml=");
    shell.set_var("WINEDEBUG", "-all");
    shell.set_var("CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER", "wine");
    shell.set_var("NOVU_AGENTS_BIN", target_folder().join(WINDOWS).join("debug/novu-agents.exe"));
    let cargo =
        |verb| cmd!(shell, "cargo {verb} --target {WINDOWS} --package novu-agents --package novu-agents-cli");
    cargo("build").arg("--example=openai_agent").run()?;
    on_each(&["command", "store", "python", "node"], |part| match part {
        "command" => Ok(cargo("test").args(["--test", "it"]).run()?),
        "store" => Ok(cargo("test").args(["--test", "bridge", "store::"]).run()?),
        "python" => test_wheel(
            shell,
            Some("wine"),
            &Python::install(shell, "3.11", "win-64", "x86_64-pc-windows-msvc")?,
        ),
        _ => {
            // The tests make their certificates with it.
            let openssl = hosts::install(shell, "openssl=3", "win-64")?.join("Library/bin");
            shell.set_var("WINEPATH", format!("Z:{}", openssl.display()).replace('/', "\\"));
            let node = hosts::install(shell, "nodejs=22", "win-64")?.join("node.exe");
            test_addon(shell, "win32-x64", &["wine".into(), node])
        }
    })
}

/// Goes on after a failure, and names each.
fn on_each(hosts: &[&str], test: impl Fn(&str) -> Result<()>) -> Result<()> {
    let failures =
        hosts.iter().filter_map(|host| test(host).err().map(|error| format!("on {host}, {error:#}")));
    let failures = Vec::from_iter(failures);
    ensure!(failures.is_empty(), "{}", failures.join("; "));
    Ok(())
}

fn test_wheel(shell: &Shell, runner: Option<&str>, python: &Python) -> Result<()> {
    python.add_wheel(shell, &packages().join("wheels"))?;
    let program = &python.program;
    Ok(cmd!(shell, "env {runner...} {program} -m pytest @tests/release/pytest-arguments.txt").run()?)
}

fn test_addon(shell: &Shell, addon: &str, node: &[PathBuf]) -> Result<()> {
    let tarballs = packages().join("npm");
    Ok(cmd!(shell, "sh tests/release/test-addon.sh {tarballs} {addon} {node...}").run()?)
}
