//! Runs each comparison's contenders in turn, round after round, so that a busy spell hits them all.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use futures_util::{StreamExt, TryStreamExt, stream};
use tokio::process::Command;

use crate::plan::{Comparison, Contender, Language, OURS, OURS_ON_SQLITE, Work, comparisons};
use crate::process::Process;
use crate::{deliveries, report, stores};

pub const SECRET_KEY: &str = "0123456789abcdef0123456789abcdef";
const SYSTEM_ROOTS: &str = "/etc/ssl/certs/ca-certificates.crt";
const DELIVERIES_IN_FLIGHT: usize = 16;

#[derive(clap::Args)]
pub struct Options {
    /// Where `cargo xtask bench` installed the contenders
    pub folder: PathBuf,
    /// Only the comparisons whose title contains this
    #[arg(long, default_value = "")]
    pub only: String,
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u8).range(1..))]
    pub rounds: u8,
    /// Measure against another checkout, in place of the peers: the absolute path of its `target/bench`
    #[arg(long, value_name = "FOLDER")]
    pub baseline: Option<PathBuf>,
}

/// One round of one contender.
pub struct Sample {
    pub cpu_micros: f64,
    /// The peak, or for a file its rise.
    pub memory_mib: f64,
}

/// A command with nothing in its environment that could redirect it.
pub fn command(folder: &Path, program: impl AsRef<OsStr>, arguments: &[&str]) -> Command {
    let mut command = Command::new(program);
    command.args(arguments).current_dir(folder);
    command.env_clear().env("PATH", std::env::var_os("PATH").unwrap_or_default());
    command
}

/// The URL of an SQLite store that is empty.
pub fn new_sqlite_store(folder: &Path) -> Result<String> {
    let _ = std::fs::remove_dir_all(folder.join("store"));
    std::fs::create_dir(folder.join("store"))?;
    Ok(format!("sqlite:{}", folder.join("store/agent.db").display()))
}

fn program(folder: &Path, language: Language) -> Command {
    let (program, arguments): (_, &[&str]) = match language {
        Language::Rust => (folder.join("../release/novu-agents-bench-client"), &[]),
        Language::Python => (folder.join("venv/bin/python"), &["client.py"]),
        Language::Node => ("node".into(), &["client.mjs"]),
        Language::Kotlin => (
            "java".into(),
            &["-Xmx128m", "-cp", "kotlin/target/classes:kotlin/target/dependency/*", "ClientKt"],
        ),
        Language::Swift => (
            "swift".into(),
            &["run", "--skip-build", "--configuration=release", "--package-path=swift", "client"],
        ),
    };
    command(folder, program, arguments)
}

pub struct Stage {
    pub folder: PathBuf,
    pub plain_url: String,
    secure_url: String,
    pub http: reqwest::Client,
}

pub async fn run(Options { folder, only, rounds, baseline }: Options) -> Result<()> {
    let mut command = Command::new(std::env::current_exe()?);
    command.arg("sink").arg(folder.join("authority.pem"));
    let mut sink = Process::start(command)?;
    let urls = sink.line().await?;
    let (plain_url, secure_url) = urls.split_once(' ').context("the sink printed no URLs")?;
    // A contender loads every root that it would in production, and the sink's as well.
    let roots = [std::fs::read(SYSTEM_ROOTS)?, std::fs::read(folder.join("authority.pem"))?].concat();
    std::fs::write(folder.join("roots.pem"), roots)?;
    let http = reqwest::Client::builder().no_proxy().build()?;
    let stage = Stage { folder, plain_url: plain_url.into(), secure_url: secure_url.into(), http };

    let comparisons = comparisons().into_iter().filter(|comparison| comparison.title.contains(&only));
    if let Some(baseline) = baseline {
        return stage.compare_with(&baseline, comparisons, rounds).await;
    }
    let mut results = Vec::new();
    for comparison in comparisons {
        eprintln!("{}", comparison.title);
        let mut samples: Vec<Vec<Sample>> = comparison.contenders.iter().map(|_| Vec::new()).collect();
        for _ in 0..rounds {
            for (contender, samples) in comparison.contenders.iter().zip(&mut samples) {
                let sample = stage.sample(&stage.folder, contender, comparison.work).await;
                samples.push(sample.context(contender.library)?);
            }
        }
        results.push((comparison, samples));
    }
    println!("{}", report::table(&results));
    std::fs::write(stage.folder.join("performance.svg"), report::chart(&results))?;
    if "Stores".contains(&only) { stores::run(&stage, rounds).await } else { Ok(()) }
}

impl Stage {
    /// Prints a row for each of our contenders, as its two builds take turns.
    async fn compare_with(
        &self,
        baseline: &Path,
        comparisons: impl Iterator<Item = Comparison>,
        rounds: u8,
    ) -> Result<()> {
        println!("{}", report::CHANGE_HEADER);
        for Comparison { title, work, contenders } in comparisons {
            for contender in contenders.iter().filter(|contender| contender.library == OURS) {
                let (mut before, mut after) = (Vec::new(), Vec::new());
                for _ in 0..rounds {
                    before.push(self.sample(baseline, contender, work).await.context("the baseline")?);
                    after.push(self.sample(&self.folder, contender, work).await?);
                }
                println!("{}", report::change_row(&title, contender, &before, &after));
            }
        }
        Ok(())
    }

    /// A contender warms up and prints a line, waits for one, does its work and prints another.
    async fn sample(&self, folder: &Path, contender: &Contender, work: Work) -> Result<Sample> {
        let (name, in_flight) = work.arguments();
        let mut command = program(folder, contender.language);
        command
            .args([contender.library, name, &contender.count.to_string(), &in_flight.to_string()])
            .env("NOVU_SECRET_KEY", SECRET_KEY)
            .env("NOVU_API_URL", if work.has_tls() { &self.secure_url } else { &self.plain_url })
            .env("NOVU_BENCH_REQUEST", work.request().to_string());
        if contender.library == OURS_ON_SQLITE {
            command.env("NOVU_AGENTS_STORE", new_sqlite_store(folder)?);
        }
        if work.has_tls() {
            command.env("SSL_CERT_FILE", self.folder.join("roots.pem"));
            // Only Node's own TLS needs this, and it makes Node load its roots at start.
            command.envs(
                (contender.language == Language::Node && contender.library != OURS)
                    .then(|| ("NODE_EXTRA_CA_CERTS", self.folder.join("authority.pem"))),
            );
        }
        let mut process = Process::start(command)?;
        let ready = process.line().await?;
        if work == Work::Start {
            return Ok(Sample { cpu_micros: process.cpu_micros()?, memory_mib: process.peak_mib()? });
        }
        if work == Work::EchoTurns {
            self.deliver(&ready, 0..contender.count).await?;
        }
        let (cpu_before, memory_before) = (process.cpu_micros()?, process.resident_mib()?);
        if work == Work::EchoTurns {
            self.deliver(&ready, contender.count..2 * contender.count).await?;
        } else {
            process.go().await?;
            process.line().await?;
        }
        Ok(Sample {
            cpu_micros: (process.cpu_micros()? - cpu_before) / contender.count as f64,
            memory_mib: process.peak_mib()? - if work == Work::File { memory_before } else { 0.0 },
        })
    }

    /// Each delivery is for a conversation of its own. Returns when all their runs have finished.
    pub async fn deliver(&self, bridge_url: &str, numbers: std::ops::Range<usize>) -> Result<()> {
        let count = numbers.len();
        let deliver = async |number: usize| {
            let body = deliveries::message(&self.plain_url, &format!("{number:024x}"), number, "Hello");
            let status = deliveries::Signed::new(SECRET_KEY, body).post(&self.http, bridge_url).await?;
            ensure!(status.is_success(), "the bridge answered {status}");
            Ok(())
        };
        stream::iter(numbers).map(deliver).buffer_unordered(DELIVERIES_IN_FLIGHT).try_collect::<()>().await?;
        let finished = self.http.get(format!("{}/finished/{count}", self.plain_url));
        finished
            .timeout(std::time::Duration::from_secs(120))
            .send()
            .await
            .context("not every run finished")?;
        Ok(())
    }
}
