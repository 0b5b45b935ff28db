//! Floods a bridge whose memory the kernel caps, while an honest user goes on writing. It needs root, for the cap.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use futures_util::future::join_all;
use futures_util::{StreamExt, stream};
use novu_agents_protocol::limits::DELIVERY_BYTES;
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::sleep;

use super::{Novu, start_worker};
use crate::deliveries;
use crate::plan::Language;

const CAP_BYTES: usize = 512_000_000;
const CONNECTIONS: usize = 200;
const FLOOD: Duration = Duration::from_secs(20);
const HONEST_CONVERSATIONS: usize = 100;

/// A control group of either version, without swap.
struct Cap(PathBuf);

impl Cap {
    fn new() -> Result<Self> {
        let first_version = Path::new("/sys/fs/cgroup/memory");
        let (parent, limit, swap) = match first_version.exists() {
            true => (first_version, "memory.limit_in_bytes", "memory.swappiness"),
            false => (Path::new("/sys/fs/cgroup"), "memory.max", "memory.swap.max"),
        };
        let cap = Self(parent.join(format!("novu-agents-flood-{}", std::process::id())));
        std::fs::create_dir(&cap.0).context("cannot make a control group; run this as root")?;
        std::fs::write(cap.0.join(limit), CAP_BYTES.to_string())?;
        // A kernel without swap lacks the file.
        let _ = std::fs::write(cap.0.join(swap), "0");
        Ok(cap)
    }
}

impl Drop for Cap {
    fn drop(&mut self) {
        let _ = std::fs::remove_dir(&self.0);
    }
}

pub async fn run(folder: &Path, language: Language) -> Result<()> {
    let (novu, cap) = (Novu::start(folder, HONEST_CONVERSATIONS).await?, Cap::new()?);
    let mut worker = start_worker(folder, language, &novu, "memory")?;
    std::fs::write(cap.0.join("cgroup.procs"), worker.id()?.to_string())?;
    let url = worker.line().await?;
    let (mut written, mut slowest) = (0, Duration::ZERO);
    let honest = async {
        loop {
            let started = Instant::now();
            let status = novu.sign(novu.message(written)).post(&novu.http, &url).await?;
            ensure!(status.is_success(), "an honest delivery got {status}");
            (written, slowest) = (written + 1, slowest.max(started.elapsed()));
            sleep(Duration::from_millis(100)).await;
        }
    };
    let floods = async {
        let text = json!([{ "role": "agent", "type": "message", "content": "x".repeat(200_000) }]);
        println!("  one conversation, text: {:?}", pile_up(&novu, &url, &text, 1).await);
        println!("  one conversation, tables: {:?}", pile_up(&novu, &url, &tables(), 1).await);
        let address = url.trim_start_matches("http://");
        let forged = novu.sign("").header;
        let _ = tokio::time::timeout(
            FLOOD,
            join_all((0..CONNECTIONS).map(|index| send_junk(address, index, &forged))),
        )
        .await;
    };
    tokio::select! {
        failed = honest => return failed,
        () = floods => {}
    }
    // The round that was broken off is finished, so that every conversation has the same number.
    let rounds = written / HONEST_CONVERSATIONS + 1;
    for number in written..rounds * HONEST_CONVERSATIONS {
        novu.sign(novu.message(number)).post(&novu.http, &url).await?;
    }
    sleep(Duration::from_secs(2)).await;
    println!(
        "  {written} honest deliveries, the slowest acknowledged in {slowest:.0?}; peak {:.0} MiB",
        worker.peak_mib()?
    );
    novu.audit(rounds, &Default::default())?;
    println!("  then 300 conversations, tables: {:?}", pile_up(&novu, &url, &tables(), 300).await);
    println!("  peak {:.0} MiB", worker.peak_mib()?);
    worker.end(nix::sys::signal::Signal::SIGKILL).await
}

/// A history of 200 kB, in many small values.
fn tables() -> Value {
    let table =
        json!({ "type": "table", "headers": ["a", "b", "c", "d"], "rows": vec![["1", "2", "3", "4"]; 220] });
    let row = json!({ "role": "agent", "type": "message", "content": "", "richContent": { "card": { "children": [table] } } });
    vec![row; 50].into()
}

/// Sends 1,307 deliveries whose turns do not end. Counts the statuses.
async fn pile_up(novu: &Novu, url: &str, history: &Value, conversations: usize) -> BTreeMap<u16, usize> {
    let ids = Vec::from_iter((0..conversations).map(|_| novu.emulator.open_conversation("slack")));
    let history = history.to_string();
    let post = async |number: usize| {
        let mut body = deliveries::message(&novu.url, &ids[number % conversations], number, "Slow");
        body["history"] = "HISTORY".into();
        let body = body.to_string().replace("\"HISTORY\"", &history);
        novu.sign(body).post(&novu.http, url).await.map_or(0, |status| status.as_u16())
    };
    let statuses = stream::iter(0..1307).map(post).buffer_unordered(8);
    statuses
        .fold(BTreeMap::new(), async |mut counts, status| {
            *counts.entry(status).or_default() += 1;
            counts
        })
        .await
}

/// One of four kinds of body, over and over: chunked with no end, unsigned, one byte short of the limit, or a
/// byte at a time. All but the unsigned have a fresh signature that does not match.
async fn send_junk(address: &str, index: usize, forged: &str) -> Infallible {
    let (chunked, stated) =
        ("Transfer-Encoding: chunked".to_owned(), format!("Content-Length: {DELIVERY_BYTES}"));
    let (block, signature) = (" ".repeat(0x10000), format!("novu-signature: {forged}"));
    let (headers, piece, count) = match index % 4 {
        0 => ([chunked, signature], format!("10000\r\n{block}\r\n"), usize::MAX),
        1 => ([stated, "Accept: */*".into()], block, DELIVERY_BYTES / 0x10000),
        2 => ([stated, signature], block[1..].into(), DELIVERY_BYTES / 0x10000),
        _ => ([chunked, signature], "1\r\n \r\n".into(), usize::MAX),
    };
    loop {
        let exchange = async {
            let mut connection = TcpStream::connect(address).await?;
            connection.set_nodelay(true)?;
            let (mut reader, mut writer) = connection.split();
            let write = async {
                writer
                    .write_all(
                        format!("POST / HTTP/1.1\r\nHost: a\r\n{}\r\n\r\n", headers.join("\r\n")).as_bytes(),
                    )
                    .await?;
                for _ in 0..count {
                    writer.write_all(piece.as_bytes()).await?;
                    sleep(Duration::from_millis(5)).await;
                }
                std::future::pending::<std::io::Result<()>>().await
            };
            tokio::select! {
                written = write => written,
                refusal = reader.read_u8() => refusal.map(drop),
            }
        };
        let _ = exchange.await;
        sleep(Duration::from_millis(100)).await;
    }
}
