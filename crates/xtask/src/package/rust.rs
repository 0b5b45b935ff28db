//! The crates.

use anyhow::Result;
use xshell::cmd;

use super::{Job, Package, VERSION};

pub const CRATES: Package = Package { name: "crates", tools: &[], build };

const PUBLISHED: [&str; 4] =
    ["novu-agents-protocol", "novu-agents-emulator", "novu-agents", "novu-agents-cli"];

fn build(job: &Job) -> Result<()> {
    let (output, stage) = (job.output()?, job.stage("cargo")?);
    // `cargo publish` verifies them by a build, and the sdist's install compiles the same lists of files.
    cmd!(job.shell, "cargo package --quiet --no-verify --allow-dirty --target-dir {stage}")
        .args(PUBLISHED.map(|name| format!("--package={name}")))
        .run()?;
    for name in PUBLISHED {
        job.shell.copy_file(stage.join(format!("package/{name}-{VERSION}.crate")), &output)?;
    }
    Ok(())
}
