//! A model's answer of 500 tokens with one tool call: how soon the user sees it, and what relaying it costs.
//!
//! Most of the CPU time is the AI SDK's, and we want the small rest. So a round's contenders run side by side,
//! at a light load, and any drift in the machine's speed hits them alike.

use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result, ensure};
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use axum::serve::ListenerExt;
use futures_util::future::try_join_all;
use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use crate::deliveries::{self, Signed};
use crate::measure::{Options, SECRET_KEY, command};
use crate::plan::OURS;
use crate::process::Process;
use crate::report;

const TITLE: &str = "A model's answer";
const BASE: &str = "ai";
const LIBRARIES: [&str; 3] = [BASE, OURS, "@novu/framework"];
/// The mock model does not pause in these.
const WARM_UP_TURNS: usize = 20;
const TURNS: usize = 24;
const TURN_GAP: Duration = Duration::from_millis(450);
/// The mock model's first word is this, and then the time in microseconds.
const FIRST_WORD: &str = "Stamp";

/// What a contender's Novu has seen.
#[derive(Default)]
struct Seen {
    requests: usize,
    finished: usize,
    /// Each turn's first word, and the milliseconds that it took to arrive.
    first_words: Vec<(u64, f64)>,
}

/// One round of one contender. Each figure is for one turn.
struct Sample {
    cpu_millis: f64,
    requests: f64,
    first_word_millis: Vec<f64>,
}

struct Contender {
    process: Process,
    /// None for the base, which takes a line for a delivery, and prints one at each turn's end.
    bridge_url: Option<String>,
    novu_url: String,
    seen: watch::Sender<Seen>,
    /// Dropping it stops the server.
    _novu: JoinSet<std::io::Result<()>>,
}

pub async fn run(Options { folder, only, rounds, baseline }: Options) -> Result<()> {
    if !TITLE.contains(&only) || baseline.is_some() {
        return Ok(());
    }
    eprintln!("{TITLE}");
    let http = reqwest::Client::builder().no_proxy().build()?;
    let mut results = Vec::new();
    for _ in 0..rounds {
        let warm = try_join_all(LIBRARIES.map(|library| Contender::warm_up(&folder, library, &http))).await?;
        let samples = warm.into_iter().zip(0..).map(async |(contender, place)| {
            sleep(TURN_GAP * place / LIBRARIES.len() as u32).await;
            contender.sample(&http).await
        });
        results.push(try_join_all(samples).await?);
    }
    print_table(&results);
    Ok(())
}

fn print_table(rounds: &[Vec<Sample>]) {
    println!(
        "\n| {TITLE} | First word, ms | Range | Requests | CPU, ms | Range | Beyond the AI SDK's, ms | Range |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    for (place, library) in LIBRARIES.into_iter().enumerate() {
        let samples = || rounds.iter().map(|round| &round[place]);
        let cpu = spread(samples().map(|sample| sample.cpu_millis));
        if library == BASE {
            println!("| The AI SDK alone | | | | {cpu} | | |");
            continue;
        }
        let first_word = spread(samples().flat_map(|sample| sample.first_word_millis.clone()));
        let requests = samples().map(|sample| sample.requests).sum::<f64>() / rounds.len() as f64;
        let beyond = spread(rounds.iter().map(|round| round[place].cpu_millis - round[0].cpu_millis));
        println!("| {library} | {first_word} | {requests:.1} | {cpu} | {beyond} |");
    }
}

/// The median and the range, as two cells.
fn spread(figures: impl Iterator<Item = f64>) -> String {
    let [least, median, most] = report::spread(figures);
    format!("{median:.1} | {least:.1} to {most:.1}")
}

impl Contender {
    async fn warm_up(folder: &Path, library: &str, http: &reqwest::Client) -> Result<Self> {
        let seen = watch::Sender::new(Seen::default());
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let novu_url = format!("http://{}", listener.local_addr()?);
        let routes = axum::Router::new().fallback(answer).with_state(seen.clone());
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        let mut novu = JoinSet::new();
        novu.spawn(axum::serve(listener, routes).into_future());

        let mut command = command(folder, "node", &["model-run.mjs", library, &WARM_UP_TURNS.to_string()]);
        command.env("NOVU_SECRET_KEY", SECRET_KEY).env("NOVU_API_URL", &novu_url);
        let mut process = Process::start(command)?;
        let bridge_url = Some(process.line().await?).filter(|_| library != BASE);
        let mut contender = Self { process, bridge_url, novu_url, seen, _novu: novu };
        contender.take_turns(http, 0..WARM_UP_TURNS, Duration::ZERO).await.context(library.to_owned())?;
        Ok(contender)
    }

    async fn sample(mut self, http: &reqwest::Client) -> Result<Sample> {
        let before = self.process.cpu_micros()?;
        let seen = self.take_turns(http, WARM_UP_TURNS..WARM_UP_TURNS + TURNS, TURN_GAP).await?;
        Ok(Sample {
            cpu_millis: (self.process.cpu_micros()? - before) / 1000.0 / TURNS as f64,
            requests: seen.requests as f64 / TURNS as f64,
            first_word_millis: seen.first_words.into_iter().map(|(_, millis)| millis).collect(),
        })
    }

    /// Each turn is in a conversation of its own. Returns when all of them are over.
    async fn take_turns(
        &mut self,
        http: &reqwest::Client,
        numbers: std::ops::Range<usize>,
        gap: Duration,
    ) -> Result<Seen> {
        let count = numbers.len();
        let start = tokio::time::Instant::now();
        for (number, place) in numbers.zip(0..) {
            tokio::time::sleep_until(start + gap * place).await;
            let Some(bridge_url) = &self.bridge_url else {
                self.process.go().await?;
                continue;
            };
            let body = deliveries::message(&self.novu_url, &format!("{number:024x}"), number, "Hello");
            let status = Signed::new(SECRET_KEY, body).post(http, bridge_url).await?;
            ensure!(status.is_success(), "the bridge answered {status}");
        }
        if self.bridge_url.is_none() {
            for _ in 0..count {
                self.process.line().await?;
            }
            return Ok(Seen::default());
        }
        let mut seen = self.seen.subscribe();
        let finished = seen.wait_for(|seen| seen.finished >= count);
        drop(timeout(Duration::from_secs(60), finished).await.context("not every run finished")??);
        let seen = self.seen.send_replace(Seen::default());
        ensure!(seen.first_words.len() == count, "not every turn showed its answer");
        Ok(seen)
    }
}

/// Takes any request as Novu's ingest route would.
async fn answer(State(seen): State<watch::Sender<Seen>>, body: String) -> impl IntoResponse {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_micros() as u64;
    let digits =
        body.split_once(FIRST_WORD).and_then(|(_, rest)| rest.split(|c: char| !c.is_ascii_digit()).next());
    let stamp = digits.and_then(|digits| digits.parse::<u64>().ok());
    seen.send_modify(|seen| {
        seen.requests += 1;
        seen.finished += usize::from(body.contains("\"run-finish\""));
        if let Some(stamp) = stamp
            && seen.first_words.iter().all(|(earlier, _)| *earlier != stamp)
        {
            seen.first_words.push((stamp, (now as f64 - stamp as f64) / 1000.0));
        }
    });
    ([(CONTENT_TYPE, "application/json")], "{}")
}
