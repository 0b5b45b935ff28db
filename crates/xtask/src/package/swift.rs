//! The Swift package, with UniFFI's half and the library: for this Linux machine, or for Apple's platforms.

use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::cmd;

use super::native::{self, Api};
use super::platform::{MACOS, Platform};
use super::{Job, Package, VERSION, elf};

pub const LINUX: Package = Package { name: "swift", tools: &["tar"], build: for_linux };
pub const XCFRAMEWORK: Package =
    Package { name: "xcframework", tools: &["xcodebuild", "lipo", "tar"], build: for_apple };

/// Phones, simulators and Macs. An XCFramework has one library for each.
const APPLE_SLICES: [&[&str]; 3] = [
    &["aarch64-apple-ios"],
    &["aarch64-apple-ios-sim", "x86_64-apple-ios"],
    &["aarch64-apple-darwin", "x86_64-apple-darwin"],
];
const OLDEST_IOS: &str = "16.0";

fn for_linux(job: &Job) -> Result<()> {
    let (output, host) = (job.output()?, Platform::host()?);
    if !host.has_glibc() {
        job.skip("it is built on Linux with glibc".into());
        return Ok(());
    }
    if !job.options.debug && !native::has_tools(job, host)? {
        return Ok(());
    }
    let file = host.library_file(native::UNIFFI);
    let mut library = native::bind(job, "swift", Api::Mobile)?;
    if !job.options.debug {
        library = native::build_mobile(native::portable_build(job, host)?, host.target)?.join(&file);
        elf::check(&job.shell, &library)?;
    }
    let package = stage_sources(job)?;
    job.copy(&library, &package.join("lib").join(file), &[])?;
    archive(job, &package, &output, host.target)?;
    native::check_mobile_size(job, host.target, &library)
}

fn for_apple(job: &Job) -> Result<()> {
    let (shell, output) = (&job.shell, job.output()?);
    native::bind(job, "swift", Api::Mobile)?;
    let (package, file) = (stage_sources(job)?, format!("lib{}.a", native::UNIFFI));
    let framework = package.join("NovuAgentsNative.xcframework");
    let mut create = cmd!(shell, "xcodebuild -create-xcframework -output {framework}");
    for targets in APPLE_SLICES {
        let slice = job.stage(targets[0])?.join(&file);
        let mut join = cmd!(shell, "lipo -create -output {slice}");
        for target in targets {
            let build = native::release_tool(job, "cargo")?
                .args(["rustc", "--locked", "--crate-type", "staticlib", "--target", target])
                .envs([("MACOSX_DEPLOYMENT_TARGET", MACOS), ("IPHONEOS_DEPLOYMENT_TARGET", OLDEST_IOS)]);
            join = join.arg(native::build_mobile(build, target)?.join(&file));
        }
        join.run()?;
        create = create.arg("-library").arg(slice);
    }
    create.run()?;
    archive(job, &package, &output, "apple")
}

fn stage_sources(job: &Job) -> Result<PathBuf> {
    let package = job.stage("NovuAgents")?;
    for name in ["Package.swift", "README.md", "Sources"] {
        job.copy(Path::new("bindings/swift").join(name), &package.join(name), &[])?;
    }
    job.copy_licences(&package)?;
    Ok(package)
}

fn archive(job: &Job, package: &Path, output: &Path, platform: &str) -> Result<()> {
    let archive = output.join(format!("NovuAgents-{VERSION}-{platform}.tar.gz"));
    Ok(cmd!(job.shell, "tar -czf {archive} -C {package}/.. NovuAgents").run()?)
}
