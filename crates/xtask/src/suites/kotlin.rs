//! The Kotlin package, and its examples in Kotlin and Java.

use anyhow::Result;
use xshell::{Cmd, Shell, cmd};

use super::{Build, Suite, target_folder, uniffi};

pub const SUITE: Suite = Suite { name: "kotlin", tools: &["mvn", "java", "python3"], lint, test };

const KTLINT_VERSION: &str = "1.8.0";
const HAND_WRITTEN: [&str; 4] =
    ["bindings/kotlin/src/main", "bindings/kotlin/src/test", "examples/kotlin/src", "tests/bench/kotlin/src"];

fn lint(shell: &Shell) -> Result<()> {
    let folder = target_folder().join("ktlint");
    let ktlint = folder.join(format!("ktlint-cli-{KTLINT_VERSION}-all.jar"));
    if !ktlint.exists() {
        maven(shell)
            .args(["--quiet", "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy"])
            .arg(format!("-Dartifact=com.pinterest.ktlint:ktlint-cli:{KTLINT_VERSION}:jar:all"))
            .arg(format!("-DoutputDirectory={}", folder.display()))
            .run()?;
    }
    Ok(cmd!(shell, "java -XX:TieredStopAtLevel=1 -jar {ktlint} --relative {HAND_WRITTEN...}").run()?)
}

fn test(shell: &Shell) -> Result<()> {
    let build = Build::run(shell)?;
    uniffi::bind(shell, &build, "kotlin", &build.library(uniffi::LIBRARY))?;
    uniffi::hide_cargo_libraries(shell)?;
    // The compiler would leave the classes of deleted sources behind.
    shell.remove_path("bindings/kotlin/target")?;
    maven(shell).args(["--file", "bindings/kotlin", "install"]).run()?;
    // The examples use the installed jar, as any project would.
    let novu = uniffi::Novu::start(shell, &build)?;
    novu.run(maven(shell).args(["--quiet", "--file", "examples/kotlin", "test", "exec:java"]))?;
    novu.check_reply()?;
    Ok(maven(shell).args(["--quiet", "--file", "examples/java", "test"]).run()?)
}

fn maven(shell: &Shell) -> Cmd<'_> {
    let repository = target_folder().join("maven");
    // A short build ends before the JVM's optimising compiler pays for itself.
    let options = shell.var("MAVEN_OPTS").unwrap_or_default() + " -XX:TieredStopAtLevel=1 -XX:+UseParallelGC";
    cmd!(shell, "mvn --batch-mode --no-transfer-progress -Dmaven.repo.local={repository}")
        .env("MAVEN_OPTS", options)
}
