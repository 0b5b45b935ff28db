//! The interpreters of the release check, from conda-forge, under the target folder.

use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::suites::target_folder;

const UV: &str = "uv=0.12";

/// Installs a package for one of conda's platforms, unless it is there, and returns its folder.
pub fn install(shell: &Shell, package: &str, platform: &str) -> Result<PathBuf> {
    let folder = target_folder().join("hosts").join(format!("{}-{platform}", package.replace('=', "-")));
    if !folder.join("conda-meta").exists() {
        shell.remove_path(&folder)?;
        cmd!(shell, "micromamba create --quiet --yes --prefix {folder} --platform {platform}")
            .args(["--override-channels", "--channel", "conda-forge", package])
            .run()?;
    }
    Ok(folder)
}

pub struct Python {
    pub program: PathBuf,
    /// Tells uv which wheels to take, and where to put them.
    destination: Vec<String>,
}

impl Python {
    /// The two platforms are the same one, by conda's name and by uv's.
    pub fn install(shell: &Shell, version: &str, platform: &str, wheel_platform: &str) -> Result<Self> {
        let package = match version.strip_suffix('t') {
            Some(number) => format!("python-freethreading={number}"),
            None => format!("python={version}"),
        };
        let folder = install(shell, &package, platform)?;
        let (program, packages) = match platform {
            "win-64" => (folder.join("python.exe"), folder.join("Lib/site-packages")),
            _ => (folder.join("bin/python"), folder.join(format!("lib/python{version}/site-packages"))),
        };
        // uv asks an interpreter for its version, so it needs one that runs here.
        let native = install(shell, &package, "linux-64")?.join("bin/python");
        let destination = vec![
            format!("--python={}", native.display()),
            format!("--python-platform={wheel_platform}"),
            format!("--target={}", packages.display()),
        ];
        Ok(Self { program, destination })
    }

    /// Installs what the tests import, and the one of `wheels` that fits.
    pub fn add_wheel(&self, shell: &Shell, wheels: &Path) -> Result<()> {
        let (uv, destination) = (install(shell, UV, "linux-64")?.join("bin/uv"), &self.destination);
        let add =
            || cmd!(shell, "{uv} pip install --quiet --native-tls --only-binary=:all: {destination...}");
        add().arg("--requirements=tests/release/requirements.txt").run()?;
        Ok(add()
            .args(["--reinstall", "--no-cache", "--no-index", "--find-links"])
            .arg(wheels)
            .arg("novu-agents")
            .run()?)
    }
}
