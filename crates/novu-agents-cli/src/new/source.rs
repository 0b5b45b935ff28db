//! Where a new project gets novu-agents. It is never a bare name, which on a registry could be a stranger's.

use std::env::consts::{ARCH, OS};
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use reqwest::Url;

use super::Language;

const VERSION: &str = env!("CARGO_PKG_VERSION");

pub enum Source {
    /// A wheel, an sdist or the main npm tarball, which is copied into the project.
    File(PathBuf),
    /// The same, on the web.
    Download(Url),
    Checkout(PathBuf),
    Git {
        url: Url,
        commit: Option<String>,
    },
}

impl Source {
    /// Takes a path, or a URL in npm's form: `[git+]URL[#COMMIT]`.
    pub fn parse(text: &str, language: Language) -> anyhow::Result<Self> {
        let source = if text.contains("://") { Self::at_url(text)? } else { Self::at_path(text.as_ref())? };
        if let Self::File(_) | Self::Download(_) = source {
            ensure!(package_language(text) == Some(language), "--from takes {}", choices(language));
        }
        Ok(source)
    }

    pub fn of_this_command(installed_from: Option<&str>, language: Language) -> anyhow::Result<Self> {
        if let Some(source) = installed_from.and_then(|text| Self::parse(text, language).ok()) {
            return Ok(source);
        }
        let built_in = checkout_around(env!("CARGO_MANIFEST_DIR").as_ref());
        built_in.map(Self::Checkout).with_context(|| {
            format!("novu-agents is on no registry yet, so add --from with {}", choices(language))
        })
    }

    fn at_url(text: &str) -> anyhow::Result<Self> {
        let git = text.strip_prefix("git+");
        let mut url = Url::parse(git.unwrap_or(text)).context("--from is not a valid URL")?;
        // Over HTTPS, a token also goes where a user's name would.
        let has_secret = url.password().is_some() || (url.scheme() != "ssh" && !url.username().is_empty());
        ensure!(!has_secret, "--from has a password or a token, which would be written down; take it out");
        if git.is_none() && url.scheme() == "file" {
            return Self::at_path(&url.to_file_path().ok().context("--from names no file on this machine")?);
        }
        if git.is_none() && package_language(text).is_some() {
            return Ok(Self::Download(url));
        }
        let commit = url.fragment().map(String::from);
        url.set_fragment(None);
        Ok(Self::Git { url, commit })
    }

    fn at_path(path: &Path) -> anyhow::Result<Self> {
        let path = std::path::absolute(path).context("--from names no file or folder")?;
        if path.is_file() {
            return Ok(Self::File(path));
        }
        ensure!(path.exists(), "there is no {}; give --from a path, or a URL with `://`", path.display());
        match checkout_around(&path) {
            Some(checkout) => Ok(Self::Checkout(checkout)),
            None => {
                bail!("{} is no checkout of novu-agents; to use a package, name its file", path.display())
            }
        }
    }

    /// The files to copy, with their paths in the project.
    pub fn vendored_files(&self) -> anyhow::Result<Vec<(String, Vec<u8>)>> {
        let Self::File(package) = self else { return Ok(Vec::new()) };
        let read = |path: PathBuf| {
            let bytes = std::fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
            Ok((vendored(&path), bytes))
        };
        [package.clone()].into_iter().chain(addon_beside(package)).map(read).collect()
    }

    /// For the project's README.
    pub fn explanation(&self, manifest: &str) -> String {
        let rest = match self {
            Self::File(_) => {
                "its files in `vendor/`. They suit this kind of machine, and another needs its own."
            }
            Self::Download(_) => {
                "its files on the web. They suit this kind of machine, and another needs its own."
            }
            Self::Checkout(_) | Self::Git { .. } => {
                "its source. The first build needs Rust, and takes some minutes."
            }
        };
        format!("novu-agents is on no registry yet, so `{manifest}` names {rest}")
    }
}

impl fmt::Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(package) => write!(formatter, "a copy of {}", package.display()),
            Self::Checkout(folder) => write!(formatter, "the source in {}", folder.display()),
            Self::Download(url) | Self::Git { url, .. } => write!(formatter, "{url}"),
        }
    }
}

/// Where the project keeps its copy of a package.
pub fn vendored(package: &Path) -> String {
    format!("vendor/{}", package.file_name().unwrap_or_default().to_string_lossy())
}

pub fn file_url(folder: &Path) -> anyhow::Result<Url> {
    Url::from_file_path(folder).ok().with_context(|| format!("{} has no URL", folder.display()))
}

/// The npm package with this machine's addon.
pub fn addon_name() -> String {
    let system = match OS {
        "macos" => "darwin",
        "windows" => "win32",
        other => other,
    };
    let processor = if ARCH == "aarch64" { "arm64" } else { "x64" };
    format!("novu-agents-{system}-{processor}{}", if cfg!(target_env = "musl") { "-musl" } else { "" })
}

pub fn addon_tarball() -> String {
    format!("{}-{VERSION}.tgz", addon_name())
}

/// A tarball that was packed from source has none, since it holds its addon.
pub fn addon_beside(package: &Path) -> Option<PathBuf> {
    let tarball = package.with_file_name(addon_tarball());
    (package.extension() == Some("tgz".as_ref()) && tarball.is_file()).then_some(tarball)
}

fn checkout_around(path: &Path) -> Option<PathBuf> {
    path.ancestors().find(|folder| folder.join("crates/novu-agents/Cargo.toml").is_file()).map(PathBuf::from)
}

fn package_language(path_or_url: &str) -> Option<Language> {
    let name = path_or_url.rsplit(['/', '\\']).next()?;
    if name.starts_with("novu_agents-") && (name.ends_with(".whl") || name.ends_with(".tar.gz")) {
        return Some(Language::Python);
    }
    (name == format!("novu-agents-{VERSION}.tgz")).then_some(Language::Node)
}

fn choices(language: Language) -> String {
    let package = match language {
        Language::Python => format!("a wheel (novu_agents-{VERSION}-….whl), "),
        Language::Node => format!("the tarball novu-agents-{VERSION}.tgz, "),
        Language::Rust => String::new(),
    };
    format!("{package}a checkout of novu-agents or its git URL")
}
