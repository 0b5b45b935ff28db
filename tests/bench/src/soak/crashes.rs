//! Four processes over one database, while they are killed, paused and restarted, and Novu and the database fail.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use nix::sys::signal::Signal;
use novu_agents::store::Admin;
use novu_agents_emulator::RandomFaults;
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep, sleep_until};

use super::{LANGUAGES, Novu, Options, start_worker};
use crate::postgres::Server;
use crate::process::Process;

const WORKERS: usize = 4;
const STAGES: usize = 10;
/// The deliveries are spread over at least this long, so that every mishap meets some.
const DURATION: Duration = Duration::from_secs(240);
const PAUSE: Duration = Duration::from_secs(20);
const OUTAGE: Duration = Duration::from_secs(60);
/// How much a worker may grow over the last fifth of the deliveries.
const GROWTH: f64 = 1.15;

struct Fleet<'a> {
    options: &'a Options,
    novu: &'a Novu,
    store: &'a str,
    /// Whoever pauses or replaces a worker holds it meanwhile.
    workers: [Mutex<Option<Process>>; WORKERS],
    urls: RefCell<[String; WORKERS]>,
    /// After the rolling restart, this many are never killed, so that their memory shows a leak.
    spared: Cell<usize>,
    kills: Cell<usize>,
    refusals: Cell<usize>,
}

pub async fn run(options: &Options, store: &str, server: Option<Server>) -> Result<()> {
    let novu = &Novu::start(&options.folder, options.conversations).await?;
    let (workers, urls, spared, kills, refusals) = Default::default();
    let fleet = Fleet { options, novu, store, workers, urls, spared, kills, refusals };
    for index in 0..WORKERS {
        fleet.replace(index, Signal::SIGKILL).await?;
    }
    novu.emulator.inject_random(RandomFaults::new(0.1, 7));
    let rounds = options.deliveries / options.conversations / STAGES;
    let (memory, _server) = tokio::select! {
        done = async { tokio::try_join!(fleet.deliver(rounds), fleet.mishaps(server)) } => done?,
        Err(error) = fleet.kill_at_random() => return Err(error),
    };
    let (admin, deadline) = (Admin::new(store)?, Instant::now() + Duration::from_secs(600));
    while admin.status().await?.unfinished > 0 {
        ensure!(Instant::now() < deadline, "deliveries are stranded in the store");
        sleep(Duration::from_secs(1)).await;
    }
    println!(
        "  {} kills; {} posts were refused or broke, and were sent again",
        fleet.kills.get(),
        fleet.refusals.get()
    );
    novu.audit(STAGES * rounds, &admin.failed().await?.into_iter().map(|failed| failed.id).collect())?;
    let grew = |index: usize| memory[STAGES - 1][index] > GROWTH * memory[STAGES - 3][index];
    ensure!(!grew(0) && !grew(1), "a worker's memory is still growing");
    Ok(())
}

impl Fleet<'_> {
    async fn replace(&self, index: usize, signal: Signal) -> Result<()> {
        let mut slot = self.workers[index].lock().await;
        if let Some(worker) = slot.take() {
            worker.end(signal).await?;
        }
        let worker =
            slot.insert(start_worker(&self.options.folder, LANGUAGES[index % 2], self.novu, self.store)?);
        let url = worker.line().await?;
        self.urls.borrow_mut()[index] = url;
        Ok(())
    }

    /// Gives the memory of a Python and a Node worker after each stage.
    async fn deliver(&self, rounds: usize) -> Result<Vec<[f64; 2]>> {
        let (started, sent, mut memory) = (Instant::now(), Cell::new(0), Vec::new());
        // Novu gives up after three tries. This goes on, so that each delivery is acknowledged in its order.
        let post = async |message: &serde_json::Value| {
            sent.set(sent.get() + 1);
            sleep_until(started + DURATION * sent.get() / self.options.deliveries as u32).await;
            loop {
                let url = self.urls.borrow()[fastrand::usize(..WORKERS)].clone();
                let posted = tokio::time::timeout(
                    Duration::from_secs(2),
                    self.novu.sign(message).post(&self.novu.http, &url),
                );
                if matches!(posted.await, Ok(Ok(status)) if status.is_success()) {
                    return Ok(());
                }
                self.refusals.set(self.refusals.get() + 1);
                sleep(Duration::from_millis(50)).await;
            }
        };
        for stage in 0..STAGES {
            self.novu.write(stage * rounds..(stage + 1) * rounds, &post).await?;
            let mut resident = [0.0; 2];
            for (worker, resident) in self.workers.iter().zip(&mut resident) {
                *resident = worker.lock().await.as_ref().context("it is gone")?.resident_mib()?;
            }
            let delivered = (stage + 1) * rounds * self.options.conversations;
            println!(
                "  {delivered} deliveries in {:.0?}: Python {:.0} MiB, Node {:.0} MiB",
                started.elapsed(),
                resident[0],
                resident[1]
            );
            memory.push(resident);
        }
        Ok(memory)
    }

    async fn kill_at_random(&self) -> Result<()> {
        loop {
            sleep(Duration::from_millis(fastrand::u64(2000..6000))).await;
            let index = fastrand::usize(self.spared.get()..WORKERS);
            if self.workers[index].try_lock().is_ok() {
                self.replace(index, Signal::SIGKILL).await?;
                self.kills.set(self.kills.get() + 1);
            }
        }
    }

    async fn mishaps(&self, server: Option<Server>) -> Result<Option<Server>> {
        let between = || sleep(Duration::from_secs(15));
        between().await;
        {
            let paused = self.workers[0].lock().await;
            let paused = paused.as_ref().context("it is gone")?;
            println!("  SIGSTOP");
            paused.signal(Signal::SIGSTOP)?;
            sleep(PAUSE).await;
            paused.signal(Signal::SIGCONT)?;
            between().await;
        }
        println!("  a rolling restart");
        self.spared.set(2);
        for index in 0..WORKERS {
            self.replace(index, Signal::SIGTERM).await?;
        }
        between().await;
        println!("  Novu is down");
        self.novu.is_up.send_replace(false);
        sleep(OUTAGE).await;
        self.novu.is_up.send_replace(true);
        let Some(mut server) = server else { return Ok(None) };
        between().await;
        println!("  PostgreSQL restarts");
        let restart = move || {
            server.restart();
            Some(server)
        };
        Ok(tokio::task::spawn_blocking(restart).await?)
    }
}
