//! Runs a Python and a Node bridge for a long time against a failing Novu, then floods them.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use futures_util::{StreamExt, TryStreamExt, stream};
use novu_agents_emulator::{Emulator, Fault, RandomFaults};
use novu_agents_protocol::limits::DELIVERY_BYTES;
use reqwest::StatusCode;

use crate::deliveries::{self, Signed};
use crate::measure::program;
use crate::plan::{Language, OURS};
use crate::process::Process;

const STAGES: usize = 10;
const SENDERS: usize = 32;
const OVERSIZED_BODIES: usize = 64;
/// One past the bridge's longest pause between retries.
const QUIET: Duration = Duration::from_secs(9);
/// 512 MB.
const MEMORY_CAP_MIB: f64 = 488.0;

#[derive(clap::Args)]
pub struct Options {
    /// Where `cargo xtask soak` installed the bridges
    folder: PathBuf,
    #[arg(long, default_value_t = 200_000)]
    deliveries: usize,
    #[arg(long, default_value_t = 5000)]
    conversations: usize,
}

struct Soak {
    novu: Emulator,
    bridge: Process,
    bridge_url: String,
    http: reqwest::Client,
    /// The bridge's error handler appends the text of each message that it could not answer.
    reports: PathBuf,
}

pub async fn run(options: Options) -> Result<()> {
    for (name, language) in [("Python", Language::Python), ("Node", Language::Node)] {
        println!("{name}");
        let soak = Soak::start(&options.folder, language).await?;
        let conversations: Vec<_> =
            (0..options.conversations).map(|_| soak.novu.open_conversation("slack")).collect();
        let each_stage = options.deliveries / options.conversations / STAGES;
        soak.novu.inject_random(RandomFaults::new(0.1, 7));
        for stage in 0..STAGES {
            soak.deliver(&conversations, stage * each_stage..(stage + 1) * each_stage).await?;
            soak.settle().await;
            let (delivered, memory) =
                ((stage + 1) * each_stage * conversations.len(), soak.bridge.resident_mib()?);
            println!("  {delivered} deliveries: {memory:.0} MiB, {} descriptors", soak.bridge.descriptors()?);
        }
        soak.audit(&conversations, STAGES * each_stage)?;
        soak.flood(&conversations[0]).await?;
    }
    Ok(())
}

/// The number of a conversation's message among all messages.
fn number(conversations: &[String], conversation: usize, position: usize) -> usize {
    position * conversations.len() + conversation
}

impl Soak {
    async fn start(folder: &Path, language: Language) -> Result<Self> {
        let (novu, reports) = (Emulator::start().await?, folder.join("reports.txt"));
        std::fs::write(&reports, "")?;
        let mut command = program(folder, language)?;
        command
            .args([OURS, "bridge", "0", "1"])
            .env("NOVU_SECRET_KEY", novu.secret_key())
            .env("NOVU_API_URL", novu.url());
        command.env("BENCH_REPORTS", &reports).stderr(std::fs::File::create(folder.join("soak.log"))?);
        let mut bridge = Process::start(command)?;
        let bridge_url = bridge.line().await?;
        Ok(Self { novu, bridge, bridge_url, http: reqwest::Client::builder().no_proxy().build()?, reports })
    }

    fn message(&self, conversation: &str, number: usize) -> Signed {
        Signed::new(self.novu.secret_key(), deliveries::message(self.novu.url(), conversation, number))
    }

    async fn post(&self, delivery: Signed) -> Result<StatusCode> {
        delivery.post(&self.http, &self.bridge_url).await
    }

    /// Each conversation gets its messages in one burst, and one in twenty comes twice at once.
    async fn deliver(&self, conversations: &[String], positions: std::ops::Range<usize>) -> Result<()> {
        let burst = async |(index, id): (usize, &String)| {
            for number in positions.clone().map(|position| number(conversations, index, position)) {
                let body = self.message(id, number);
                let copies = if fastrand::Rng::with_seed(number as u64).u8(..20) == 0 { 2 } else { 1 };
                let statuses =
                    futures_util::future::try_join_all((0..copies).map(|_| self.post(body.clone()))).await?;
                ensure!(statuses.iter().all(StatusCode::is_success), "the bridge answered {statuses:?}");
            }
            Ok(())
        };
        stream::iter(conversations.iter().enumerate())
            .map(burst)
            .buffer_unordered(SENDERS)
            .try_collect()
            .await
    }

    /// A run's end may itself be lost to the faults, so only silence shows that all is over.
    async fn settle(&self) {
        while tokio::time::timeout(QUIET, self.next_request()).await.is_ok() {}
    }

    async fn next_request(&self) {
        let seen = self.novu.request_count();
        while self.novu.request_count() == seen {
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    }

    fn audit(&self, conversations: &[String], each: usize) -> Result<()> {
        let parse = |text: &str| text.rsplit(' ').next()?.parse::<usize>().ok();
        let reported: HashSet<_> =
            std::fs::read_to_string(&self.reports)?.lines().filter_map(parse).collect();
        let mut lost = 0;
        for (index, id) in conversations.iter().enumerate() {
            let messages = self.novu.conversation(id)?.messages;
            let answered: Vec<_> =
                messages.iter().filter_map(|message| parse(message.markdown.as_ref()?)).collect();
            ensure!(answered.is_sorted_by(|a, b| a < b), "doubled or out of order: {answered:?}");
            for missing in (0..each)
                .map(|position| number(conversations, index, position))
                .filter(|n| !answered.contains(n))
            {
                ensure!(reported.contains(&missing), "message {missing} was lost without a report");
                lost += 1;
            }
        }
        println!(
            "  none doubled or out of order; {lost} lost, each reported; {} reports in all",
            reported.len()
        );
        Ok(())
    }

    /// With Novu hanging, turns pile up until the bridge refuses more.
    async fn flood(&self, conversation: &str) -> Result<()> {
        self.novu.inject_random(RandomFaults::new(1.0, 7).among([Fault::Hang]));
        let waiting = (0..12_000).map(|number| self.message(conversation, 10_000_000 + number));
        // Signed once and beforehand, or the signing would count as the bridge's time.
        let oversized = Signed::new(self.novu.secret_key(), " ".repeat(DELIVERY_BYTES + 1));
        let oversized = std::iter::repeat_n(oversized, OVERSIZED_BODIES);
        let timed = async |body| {
            let started = Instant::now();
            // A server may close the connection on a body that it will not read.
            (
                self.post(body).await.map_or("closed".into(), |status| status.as_u16().to_string()),
                started.elapsed(),
            )
        };
        let mut answers = stream::iter(waiting.chain(oversized)).map(timed).buffer_unordered(SENDERS);
        let (mut counts, mut slowest) = (BTreeMap::new(), Duration::ZERO);
        while let Some((status, took)) = answers.next().await {
            *counts.entry(status).or_insert(0) += 1;
            slowest = slowest.max(took);
        }
        let peak = self.bridge.peak_mib()?;
        println!("  flood: {counts:?}, the slowest in {slowest:.0?}; peak {peak:.0} MiB");
        ensure!(counts.contains_key("413") && counts.contains_key("503"), "a limit did not hold");
        let is_expected = |status: &String| ["200", "413", "503", "closed"].contains(&status.as_str());
        ensure!(
            counts.keys().all(is_expected),
            "the bridge neither took a delivery nor refused it for a limit"
        );
        ensure!(peak < MEMORY_CAP_MIB, "the bridge passed {MEMORY_CAP_MIB} MiB");
        Ok(())
    }
}
