//! The sdist and the wheels.

use anyhow::{Context, Result, ensure};
use xshell::cmd;

use super::job::MIB;
use super::{Job, Package, native};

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

/// Maturin gives only the metadata: it would compile the library and its dependencies a second time.
fn wheels(job: &Job) -> Result<()> {
    let (shell, output) = (&job.shell, job.output()?);
    let tools = job.install_tools(&TOOLS)?;
    for &platform in native::platforms(job)? {
        let stage = job.stage(platform.target)?;
        cmd!(shell, "{tools}/maturin pep517 write-dist-info --manifest-path {MANIFEST}")
            .arg("--metadata-directory")
            .arg(&stage)
            .run()?;
        let metadata = shell.read_dir(&stage)?.pop().context("maturin wrote no metadata")?;
        let is_required = |line: &str| line.starts_with("Requires-Dist:") && !line.contains("extra ==");
        let has_dependency = shell.read_file(metadata.join("METADATA"))?.lines().any(is_required);
        ensure!(!has_dependency, "the wheel must have no dependency outside its extras");
        // A debug library is only for this machine, as maturin's tag says.
        if !job.options.debug {
            let description = shell.read_file(metadata.join("WHEEL"))?;
            let (start, _) = description.split_once("-abi3-").context("the wheel's tag is not abi3")?;
            shell.write_file(metadata.join("WHEEL"), format!("{start}-abi3-{}\n", platform.wheel))?;
        }

        let package = stage.join("novu_agents");
        let modules @ [on_windows, elsewhere] = ["_native.pyd", "_native.abi3.so"];
        job.copy("bindings/python/python/novu_agents", &package, &[&modules[..], &["__pycache__"]].concat())?;
        let module = package.join(if platform.is_windows() { on_windows } else { elsewhere });
        job.copy(native::library(job, platform, native::PYTHON), &module, &[])?;
        cmd!(shell, "{tools}/wheel pack {stage} --dest-dir {output}").run()?;

        // pip compiles what it installs.
        cmd!(shell, "python3 -m compileall -q {package}").run()?;
        job.check_size(&format!("installed on {}", platform.wheel), &[&stage], INSTALLED_LIMIT)?;
    }
    Ok(())
}
