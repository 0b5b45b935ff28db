//! The jar for the JVM, and the AAR for Android.

use std::path::Path;

use anyhow::{Result, ensure};
use xshell::cmd;

use super::native::{self, Api};
use super::{Job, Package, VERSION};
use crate::suites::target_folder;

pub const JAR: Package = Package { name: "jar", tools: &["mvn", "java"], build: jar };
pub const AAR: Package = Package { name: "aar", tools: &["cargo-ndk", "gradle"], build: aar };

const SOURCE: &str = "bindings/kotlin";
const ANDROID_TARGETS: [(&str, &str); 3] = [
    ("arm64-v8a", "aarch64-linux-android"),
    ("armeabi-v7a", "armv7-linux-androideabi"),
    ("x86_64", "x86_64-linux-android"),
];
/// What needs the `server` feature: the bridge, management, and their types.
const SERVER_SOURCES: [&str; 3] = ["server", "Deliveries.kt", "Management.kt"];
const OLDEST_ANDROID: &str = "24";

fn jar(job: &Job) -> Result<()> {
    let (shell, output, stage) = (&job.shell, job.output()?, job.stage("maven")?);
    let resources = stage.join("uniffi/generated/resources");
    for &platform in native::platforms(job)? {
        if let Some(folder) = platform.jna {
            let file = resources.join(folder).join(platform.library_file(native::UNIFFI));
            job.copy(native::library(job, platform, native::UNIFFI), &file, &[])?;
        }
    }
    job.copy_licences(&resources.join("META-INF"))?;
    native::bind(job, "kotlin", Api::Server)?;
    copy_sources(job, &stage, &[])?;
    shell.copy_file(format!("{SOURCE}/pom.xml"), &stage)?;
    let repository = target_folder().join("maven");
    cmd!(shell, "mvn --batch-mode --quiet -Dmaven.repo.local={repository} --file {stage}")
        .args(["-Dmaven.test.skip", "package"])
        .run()?;

    let jar = stage.join(format!("target/novu-agents-{VERSION}.jar"));
    ensure!(jar.exists(), "{SOURCE}/pom.xml must have the version {VERSION}");
    shell.copy_file(jar, &output)?;
    Ok(shell.copy_file(stage.join("pom.xml"), output.join(format!("novu-agents-{VERSION}.pom")))?)
}

fn aar(job: &Job) -> Result<()> {
    let (output, stage) = (job.output()?, job.stage("gradle")?);
    let file = format!("lib{}.so", native::UNIFFI);
    for (abi, target) in ANDROID_TARGETS {
        let build = native::release_tool(job, "cargo")?.args([
            "ndk",
            "--target",
            abi,
            "--platform",
            OLDEST_ANDROID,
            "build",
            "--locked",
        ]);
        let library = native::build_mobile(build, target)?.join(&file);
        native::check_mobile_size(job, target, &library)?;
        job.copy(library, &stage.join("src/main/jniLibs").join(abi).join(&file), &[])?;
    }
    native::bind(job, "kotlin", Api::Mobile)?;
    copy_sources(job, &stage, &SERVER_SOURCES)?;
    job.copy("bindings/android", &stage, &[])?;
    job.copy_licences(&stage.join("src/main/resources/META-INF/novu-agents"))?;
    cmd!(job.shell, "gradle --no-daemon --project-dir {stage} -Pversion={VERSION} -PminSdk={OLDEST_ANDROID}")
        .args(["assembleRelease", "generatePomFileForReleasePublication"])
        .run()?;
    for (built, extension) in [
        ("outputs/aar/novu-agents-android-release.aar", "aar"),
        ("publications/release/pom-default.xml", "pom"),
    ] {
        let name = format!("novu-agents-android-{VERSION}.{extension}");
        job.shell.copy_file(stage.join("build").join(built), output.join(name))?;
    }
    Ok(())
}

fn copy_sources(job: &Job, stage: &Path, except: &[&str]) -> Result<()> {
    ["src/main", "src/generated", "uniffi/generated/kotlin"]
        .iter()
        .try_for_each(|folder| job.copy(Path::new(SOURCE).join(folder), &stage.join(folder), except))
}
