//! Runs Python and Node bridges for a long time against a failing Novu, and floods them.

mod crashes;
mod flood;
mod novu;
mod steady;

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::measure::{command, new_sqlite_store};
use crate::plan::Language;
use crate::process::Process;
use crate::stores;
use novu::Novu;

const LANGUAGES: [Language; 2] = [Language::Python, Language::Node];

#[derive(clap::Args)]
pub struct Options {
    /// Where `cargo xtask soak` installed the bridges
    folder: PathBuf,
    /// Only these parts
    #[arg(long, value_parser = ["memory", "sqlite", "postgres", "flood"])]
    only: Vec<String>,
    #[arg(long, default_value_t = 100_000)]
    deliveries: usize,
    #[arg(long, default_value_t = 5000)]
    conversations: usize,
}

pub async fn run(options: Options) -> Result<()> {
    let is_wanted = |part: &str| options.only.is_empty() || options.only.iter().any(|only| only == part);
    std::fs::write(options.folder.join("soak.log"), "")?;
    for language in LANGUAGES.into_iter().filter(|_| is_wanted("memory")) {
        println!("{language:?}, with no store");
        steady::run(&options, language).await?;
    }
    if is_wanted("sqlite") {
        println!("SQLite");
        crashes::run(&options, &new_sqlite_store(&options.folder)?, None).await?;
    }
    if is_wanted("postgres") {
        println!("PostgreSQL");
        let server = stores::postgres()?;
        crashes::run(&options, &server.url("postgres"), Some(server)).await?;
    }
    for language in LANGUAGES.into_iter().filter(|_| is_wanted("flood")) {
        println!("{language:?}, flooded");
        flood::run(&options.folder, language).await?;
    }
    Ok(())
}

/// A bridge in a process of its own. What it logs goes to `soak.log`.
fn start_worker(folder: &Path, language: Language, novu: &Novu, store: &str) -> Result<Process> {
    let mut command = match language {
        Language::Python => command(folder, folder.join("venv/bin/python"), &["worker.py"]),
        _ => command(folder, "node", &["worker.mjs"]),
    };
    command.envs([
        ("NOVU_SECRET_KEY", novu.emulator.secret_key()),
        ("NOVU_API_URL", &novu.url),
        ("NOVU_AGENTS_STORE", store),
    ]);
    command.env("SOAK_REPORTS", &novu.reports);
    command.stderr(std::fs::File::options().append(true).open(folder.join("soak.log"))?);
    Process::start(command)
}
