//! The sdist and the wheels.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use xshell::cmd;

use super::job::MIB;
use super::{Job, Package, Platform, native};

pub const SDIST: Package = Package { name: "sdist", tools: &["python3"], build: sdist };
pub const WHEELS: Package = Package { name: "wheels", tools: &["python3"], build: wheels };

const TOOLS: [&str; 2] = ["maturin==1.16.0", "wheel==0.48.0"];
const MANIFEST: &str = "bindings/python/Cargo.toml";
const INSTALLED_LIMIT: f64 = 20.0 * MIB;

fn sdist(job: &Job) -> Result<()> {
    let output = job.output()?;
    let tools = job.install_tools(&TOOLS)?;
    Ok(cmd!(job.shell, "{tools}/maturin sdist --manifest-path {MANIFEST} --out {output}").run()?)
}

/// A kind of interpreter: our library for it, the start of its wheel's tag, and its module's name outside Windows.
type Abi = (&'static str, &'static str, &'static str);
const STABLE: Abi = (native::PYTHON, "cp310-abi3", "_native.abi3.so");
const FREE_THREADED: Abi = (native::FREE_THREADED, "cp314-cp314t", "_native.so");

fn wheels(job: &Job) -> Result<()> {
    let (tools, output) = (job.install_tools(&TOOLS)?, job.output()?);
    for &platform in native::platforms(job)? {
        wheel(job, &tools, platform, STABLE, &output)?;
        if native::library(job, platform, native::FREE_THREADED).exists() {
            wheel(job, &tools, platform, FREE_THREADED, &output)?;
        }
    }
    Ok(())
}

/// Maturin gives only the metadata: it would compile the library and its dependencies a second time.
fn wheel(
    job: &Job,
    tools: &Path,
    platform: Platform,
    (library, abi, module): Abi,
    output: &Path,
) -> Result<()> {
    let (shell, stage) = (&job.shell, job.stage(platform.target)?);
    cmd!(shell, "{tools}/maturin pep517 write-dist-info --manifest-path {MANIFEST}")
        .arg("--metadata-directory")
        .arg(&stage)
        .run()?;
    let metadata = shell.read_dir(&stage)?.pop().context("maturin wrote no metadata")?;
    let is_required = |line: &str| line.starts_with("Requires-Dist:") && !line.contains("extra ==");
    let has_dependency = shell.read_file(metadata.join("METADATA"))?.lines().any(is_required);
    ensure!(!has_dependency, "the wheel must have no dependency outside its extras");
    let tag = format!("{abi}-{}", platform.wheel);
    // A debug library is only for this machine, as maturin's tag says.
    if !job.options.debug {
        let description = shell.read_file(metadata.join("WHEEL"))?;
        let (start, _) =
            description.split_once(STABLE.1).context("the wheel's tag is not for the stable ABI")?;
        shell.write_file(metadata.join("WHEEL"), format!("{start}{tag}\n"))?;
    }

    let (package, on_windows) = (stage.join("novu_agents"), "_native.pyd");
    job.copy("bindings/python/python/novu_agents", &package, &[STABLE.2, on_windows, "__pycache__"])?;
    let module = package.join(if platform.is_windows() { on_windows } else { module });
    job.copy(native::library(job, platform, library), &module, &[])?;
    cmd!(shell, "{tools}/wheel pack {stage} --dest-dir {output}").run()?;

    // pip compiles what it installs.
    cmd!(shell, "python3 -m compileall -q {package}").run()?;
    job.check_size(&format!("installed for {tag}"), &[&stage], INSTALLED_LIMIT)
}
