//! The platforms that get a wheel, an addon and a library in the jar, by each ecosystem's name for them.

use std::env::consts::{ARCH, OS};

use anyhow::{Context, Result};

/// The oldest systems, which the wheels' tags state too.
pub const GLIBC: [u32; 2] = [2, 28];
pub const MACOS: &str = "11.0";

#[derive(Clone, Copy)]
pub struct Platform {
    pub target: &'static str,
    pub wheel: &'static str,
    /// `process.platform`, `process.arch` and, if it is musl, the C library. lib/addon-file.ts lists them too.
    pub node: &'static str,
    /// The folder of a jar in which JNA looks. It has none for musl.
    pub jna: Option<&'static str>,
}

pub const PLATFORMS: [Platform; 8] = [
    row("x86_64-unknown-linux-gnu", "manylinux_2_28_x86_64", "linux-x64", Some("linux-x86-64")),
    row("aarch64-unknown-linux-gnu", "manylinux_2_28_aarch64", "linux-arm64", Some("linux-aarch64")),
    row("x86_64-unknown-linux-musl", "musllinux_1_2_x86_64", "linux-x64-musl", None),
    row("aarch64-unknown-linux-musl", "musllinux_1_2_aarch64", "linux-arm64-musl", None),
    row("x86_64-apple-darwin", "macosx_11_0_x86_64", "darwin-x64", Some("darwin-x86-64")),
    row("aarch64-apple-darwin", "macosx_11_0_arm64", "darwin-arm64", Some("darwin-aarch64")),
    row("x86_64-pc-windows-msvc", "win_amd64", "win32-x64", Some("win32-x86-64")),
    // What Linux can build, for the release check. A release has the one above.
    row("x86_64-pc-windows-gnu", "win_amd64", "win32-x64", Some("win32-x86-64")),
];

const fn row(
    target: &'static str,
    wheel: &'static str,
    node: &'static str,
    jna: Option<&'static str>,
) -> Platform {
    Platform { target, wheel, node, jna }
}

impl Platform {
    pub fn host() -> Result<Self> {
        let system = if OS == "macos" { "darwin" } else { OS };
        let is_host = |platform: &Self| {
            platform.target.starts_with(ARCH)
                && platform.target.contains(system)
                && platform.has_musl() == cfg!(target_env = "musl")
        };
        PLATFORMS.into_iter().find(is_host).context("no package is made for this machine's platform")
    }

    pub fn has_glibc(self) -> bool {
        self.target.ends_with("-linux-gnu")
    }

    pub fn has_musl(self) -> bool {
        self.target.ends_with("-linux-musl")
    }

    pub fn has_mingw(self) -> bool {
        self.target.ends_with("-windows-gnu")
    }

    pub fn is_windows(self) -> bool {
        self.target.contains("-windows-")
    }

    pub fn library_file(self, name: &str) -> String {
        if self.is_windows() {
            format!("{name}.dll")
        } else if self.target.contains("-apple-") {
            format!("lib{name}.dylib")
        } else {
            format!("lib{name}.so")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_node_loader_knows_every_platform() {
        let loader = include_str!("../../../../bindings/node/lib/addon-file.ts");
        for Platform { node, .. } in PLATFORMS {
            assert!(loader.contains(&format!(r#""{node}": () => require.resolve("novu-agents-{node}")"#)));
        }
    }
}
