//! A key that outlasts a restart, so that the agent's terminal needs it exported only once.
//!
//! It is random, not a constant: bridges take calls from any web page, so whoever knows it can run the agent.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Context;

use crate::variable;

pub fn load() -> anyhow::Result<String> {
    let path =
        state_folder().context("there is no home folder to keep a key in")?.join("novu-agents/dev-key");
    let saved = fs::read_to_string(&path).unwrap_or_default();
    if !saved.trim().is_empty() && saved.trim().bytes().all(|byte| byte.is_ascii_graphic()) {
        return Ok(saved.trim().to_owned());
    }
    let key = format!("dev-{}", uuid::Uuid::new_v4().simple());
    save(&path, &key).with_context(|| format!("cannot keep a key in {}", path.display()))?;
    Ok(key)
}

fn state_folder() -> Option<PathBuf> {
    let named = variable("XDG_STATE_HOME").or_else(|| variable("LOCALAPPDATA")).map(PathBuf::from);
    named.or_else(|| Some(std::env::home_dir()?.join(".local/state")))
}

fn save(path: &Path, key: &str) -> std::io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    writeln!(options.write(true).create(true).truncate(true).open(path)?, "{key}")
}
