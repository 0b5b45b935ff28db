//! Real bridges over one SQLite file, in simulated time. Each process is a runtime that is stepped in its turn,
//! so a pause is a step left out, and a crash is a runtime that is dropped.

use std::collections::{BTreeMap, BTreeSet};
use std::net::TcpListener;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use fastrand::Rng;
use http::Request;
use novu_agents_protocol::signature;
use serde_json::json;
use tokio::runtime::{Builder, Runtime};
use tokio::time::{advance, sleep};

use super::{Agent, Bridge, Overlap};
use crate::Client;
use crate::clock::now_millis;
use crate::store::{Admin, Database};
use crate::sync::lock;

const KEY: &str = "0123456789abcdef0123456789abcdef";
const STEP_MILLIS: u64 = 200;
const CONVERSATIONS: u64 = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Seen {
    Start { attempt: u32 },
    Effect,
    End,
}

/// When, what, and the numbers of the turn's messages.
type Notes = Arc<Mutex<Vec<(u64, Seen, Vec<u64>)>>>;

struct World {
    folder: tempfile::TempDir,
    clock: Arc<AtomicU64>,
    /// A Novu that never answers. Only the notice of a turn that is given up on goes there.
    novu: TcpListener,
    overlap: Overlap,
    notes: Notes,
    acknowledged: Arc<Mutex<BTreeSet<u64>>>,
}

struct Process {
    bridge: Bridge,
    runtime: Runtime,
    /// The world's time as it last ran.
    time: u64,
    paused_until: u64,
    ends_at: u64,
}

impl World {
    fn new(overlap: Overlap) -> Self {
        let (folder, novu) = (tempfile::tempdir().unwrap(), TcpListener::bind("127.0.0.1:0").unwrap());
        let (clock, notes, acknowledged) = Default::default();
        Self { folder, clock, novu, overlap, notes, acknowledged }
    }

    fn now(&self) -> u64 {
        self.clock.load(Ordering::Relaxed)
    }

    fn agent(&self) -> Agent {
        let (notes, clock) = (self.notes.clone(), self.clock.clone());
        Agent::new("a").overlap(self.overlap).on_message(move |ctx| {
            let (notes, clock) = (notes.clone(), clock.clone());
            let numbers =
                Vec::from_iter(ctx.messages().iter().map(|message| message.text.parse::<u64>().unwrap()));
            let pause = Duration::from_millis(Rng::with_seed(numbers[0]).u64(300..1000));
            async move {
                let note = |seen| lock(&notes).push((clock.load(Ordering::Relaxed), seen, numbers.clone()));
                note(Seen::Start { attempt: ctx.attempt() });
                sleep(pause).await;
                let effect = async || {
                    note(Seen::Effect);
                    sleep(pause).await;
                    Ok(())
                };
                let _ = ctx.once(&numbers[0].to_string(), effect).await;
                sleep(pause).await;
                note(Seen::End);
                Ok(())
            }
        })
    }

    fn process(&self) -> Process {
        let runtime = Builder::new_current_thread().enable_all().start_paused(true).build().unwrap();
        let client =
            Client::builder().secret_key(KEY).api_url(format!("http://{}", self.novu.local_addr().unwrap()));
        let client = client.bypass_proxy().max_retries(0).timeout(Duration::from_secs(1)).build().unwrap();
        let bridge = runtime.block_on(async {
            let mut setup = Bridge::builder([self.agent()]).client(client).store("memory").setup().unwrap();
            setup.database =
                Some(Database::simulated(&self.folder.path().join("store.db"), self.clock.clone()));
            let bridge = Bridge::over(setup);
            bridge.start().await.unwrap();
            bridge
        });
        Process { bridge, runtime, time: self.now(), paused_until: 0, ends_at: u64::MAX }
    }

    fn deliver(&self, process: &Process, number: u64) {
        let body = json!({
            "event": "onMessage",
            "agentId": "a",
            "conversationId": (number % CONVERSATIONS).to_string(),
            "deliveryId": number.to_string(),
            "integrationIdentifier": "slack",
            "message": { "text": number.to_string() },
        })
        .to_string();
        let request =
            Request::post("/").header(signature::HEADER, signature::sign(KEY, now_millis(), body.as_bytes()));
        let response = process.runtime.block_on(process.bridge.handle(request.body(body).unwrap()));
        if response.status().is_success() {
            lock(&self.acknowledged).insert(number);
        }
    }

    fn step(&self, processes: &mut [Process]) {
        let now = self.clock.fetch_add(STEP_MILLIS, Ordering::Relaxed) + STEP_MILLIS;
        for process in processes {
            if process.ends_at <= now {
                *process = self.process();
            } else if process.paused_until <= now {
                let lag = Duration::from_millis(now - std::mem::replace(&mut process.time, now) - 1);
                process.runtime.block_on(async {
                    advance(lag).await;
                    sleep(Duration::from_millis(1)).await;
                });
            }
        }
    }

    /// How many deliveries are unfinished, and how many were given up on.
    fn counts(&self) -> (u64, u64) {
        let admin = Admin::new(&format!("sqlite:{}", self.folder.path().join("store.db").display())).unwrap();
        let status = Builder::new_current_thread().build().unwrap().block_on(admin.status()).unwrap();
        (status.unfinished, status.failed)
    }
}

/// Gives how many turns ran again.
fn simulate(seed: u64) -> usize {
    let overlap = [Overlap::Queue, Overlap::Merge, Overlap::Interrupt][seed as usize % 3];
    let (world, mut random) = (World::new(overlap), Rng::with_seed(seed));
    let (mut processes, mut sent) = (Vec::from_iter((0..3).map(|_| world.process())), 0);
    for _ in 0..300 {
        let (now, process) = (world.now(), &mut processes[random.usize(..3)]);
        match random.u8(..100) {
            _ if process.paused_until > now => {}
            0..15 => {
                sent += 1;
                world.deliver(process, sent);
            }
            15..20 => {
                let repeat = random.choice(lock(&world.acknowledged).clone());
                repeat.into_iter().for_each(|number| world.deliver(process, number));
            }
            20..23 => process.ends_at = now,
            23 => process.paused_until = now + random.u64(1000..20_000),
            24 => {
                process.runtime.spawn(process.bridge.close(Some(Duration::ZERO)));
                process.ends_at = now + 3000;
            }
            _ => {}
        }
        world.step(&mut processes);
    }
    while world.counts().0 > 0 {
        assert!(world.now() < 600_000, "seed {seed}: deliveries are stranded");
        (0..25).for_each(|_| world.step(&mut processes));
    }

    let notes = lock(&world.notes).clone();
    let (mut newest, mut attempts) = (BTreeMap::new(), BTreeMap::new());
    let (mut effects, mut answered) = (BTreeSet::new(), BTreeSet::new());
    for (_, seen, numbers) in &notes {
        let last = numbers[numbers.len() - 1];
        assert!(numbers.is_sorted(), "seed {seed}: {numbers:?} are out of order");
        let before = newest.insert(last % CONVERSATIONS, last);
        assert!(before <= Some(last), "seed {seed}: {last} went on after {before:?} had started");
        match seen {
            Seen::Start { attempt } => {
                assert!(attempts.insert(last, attempt) < Some(attempt), "seed {seed}: {last} ran twice")
            }
            Seen::Effect => {
                assert!(effects.insert(numbers[0]), "seed {seed}: the effect of {numbers:?} was doubled")
            }
            Seen::End => answered.extend(numbers.iter().copied()),
        }
    }
    // A turn that is given up on keeps its last delivery, and may have had others.
    let unanswered = Vec::from_iter(lock(&world.acknowledged).difference(&answered).copied());
    let lost_turns = unanswered
        .iter()
        .filter(|number| overlap == Overlap::Queue || !unanswered.contains(&(*number + CONVERSATIONS)));
    assert!(lost_turns.count() as u64 <= world.counts().1, "seed {seed}: {unanswered:?} were lost");
    attempts.values().filter(|attempt| ***attempt > 1).count()
}

#[test]
fn crashes_pauses_and_restarts_lose_nothing_double_nothing_and_keep_the_order() {
    let reruns: usize = (0..24).map(simulate).sum();
    assert!(reruns > 50, "only {reruns} turns ran again, so the faults are too rare to show much");
}

#[test]
fn a_paused_process_loses_its_turn_within_fifteen_seconds_and_does_no_more_of_it() {
    let world = World::new(Overlap::Queue);
    let mut processes = [world.process(), world.process()];
    world.deliver(&processes[0], 1);
    world.step(&mut processes);
    let paused_at = world.now();
    processes[0].paused_until = paused_at + 30_000;
    (0..200).for_each(|_| world.step(&mut processes));

    let notes = lock(&world.notes).clone();
    let seen = Vec::from_iter(notes.iter().map(|(_, seen, _)| *seen));
    assert_eq!(seen, [Seen::Start { attempt: 1 }, Seen::Start { attempt: 2 }, Seen::Effect, Seen::End]);
    assert!((12_000..=15_000).contains(&(notes[1].0 - paused_at)), "{notes:?}");
}
