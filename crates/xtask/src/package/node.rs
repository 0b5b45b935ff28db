//! The npm package, and a package for each platform's addon, which npm picks from.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::{Map, Value, json};
use xshell::cmd;

use super::job::MIB;
use super::platform::Platform;
use super::{Job, Package, VERSION, native};

pub const NPM: Package = Package { name: "npm", tools: &["node", "npm"], build };

const SOURCE: &str = "bindings/node";
const ADDON: &str = "novu-agents.node";
const PEERS: &str = "peerDependencies";
const INSTALLED_LIMIT: f64 = 20.0 * MIB;

fn build(job: &Job) -> Result<()> {
    let (shell, output) = (&job.shell, job.output()?);
    let mut manifest: Map<String, Value> =
        serde_json::from_str(&shell.read_file(format!("{SOURCE}/package.json"))?)?;
    ensure!(manifest["version"] == VERSION, "{SOURCE}/package.json must have the version {VERSION}");
    manifest.retain(|name, _| name != "scripts" && name != "devDependencies");
    let is_dependency = |name: &str| name.to_lowercase().ends_with("dependencies") && name != PEERS;
    ensure!(!manifest.keys().any(|name| is_dependency(name)), "the npm package must have no dependency");
    // npm installs any peer that is not marked as optional.
    for peer in manifest[PEERS].as_object().into_iter().flat_map(Map::keys) {
        ensure!(
            manifest["peerDependenciesMeta"][peer]["optional"] == true,
            "the peer {peer} must be optional"
        );
    }

    let platforms = native::platforms(job)?;
    let addons = platforms.iter().map(|platform| (addon_name(*platform), VERSION.into()));
    manifest.insert("optionalDependencies".into(), Value::Object(addons.collect()));
    let manifest = Value::Object(manifest);
    let main = job.stage("main")?;
    cmd!(shell, "node {SOURCE}/scripts/build.mjs --no-addon --out {main}/dist").run()?;
    shell.copy_file(format!("{SOURCE}/README.md"), &main)?;
    pack(job, &main, &manifest, &output)?;

    for &platform in platforms {
        let addon = stage_addon(job, platform)?;
        pack(job, &addon, &addon_manifest(platform, &manifest), &output)?;
        job.check_size(&format!("installed on {}", platform.node), &[&main, &addon], INSTALLED_LIMIT)?;
    }
    Ok(())
}

fn addon_name(platform: Platform) -> String {
    format!("novu-agents-{}", platform.node)
}

fn stage_addon(job: &Job, platform: Platform) -> Result<PathBuf> {
    let stage = job.stage(platform.node)?;
    job.copy(native::library(job, platform, native::NODE), &stage.join(ADDON), &[])?;
    Ok(stage)
}

fn addon_manifest(platform: Platform, main: &Value) -> Value {
    let parts: Vec<_> = platform.node.split('-').collect();
    let mut manifest = json!({
        "name": addon_name(platform),
        "version": VERSION,
        "description": format!("The addon that novu-agents installs on {}", platform.node),
        "license": main["license"],
        "engines": main["engines"],
        "main": ADDON,
        "os": [parts[0]],
        "cpu": [parts[1]],
        // Yarn would otherwise leave the addon in a zip file, where it cannot be loaded.
        "preferUnplugged": true,
    });
    if parts[0] == "linux" {
        manifest["libc"] = json!([if platform.has_musl() { "musl" } else { "glibc" }]);
    }
    manifest
}

fn pack(job: &Job, stage: &Path, manifest: &Value, output: &Path) -> Result<()> {
    job.copy_licences(stage)?;
    job.shell.write_file(stage.join("package.json"), format!("{manifest:#}\n"))?;
    Ok(cmd!(job.shell, "npm pack --silent {stage} --pack-destination {output}").run()?)
}
