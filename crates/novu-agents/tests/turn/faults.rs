//! Many turns while a fifth of all requests fail, with idempotency off.

use std::collections::HashMap;

use futures_util::future::join_all;
use novu_agents::{Client, ConversationRef, NovuError, Outcome, Trigger};
use novu_agents_emulator::{Emulator, RandomFaults};
use serde_json::{Value, json};

use crate::support::{emulator_client, logs, pause_time};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
enum Kind {
    Message,
    Metadata,
    Trigger,
}

/// What became of one effect.
struct Fate {
    kind: Kind,
    arrived: bool,
    reported: bool,
}

/// Each effect is named after its position in `plan`.
async fn run_turn(novu: &Emulator, client: &Client, plan: &[Kind]) -> Vec<Fate> {
    let id = novu.open_conversation("slack");
    let mut reports = HashMap::new();
    let result = client.turn(ConversationRef::new(novu.agent_id(), &id), async |turn| {
        for (position, kind) in plan.iter().enumerate() {
            let name = position.to_string();
            match kind {
                Kind::Message => {
                    reports.extend(turn.reply(&name).await.err().map(|error| (name, error.outcome())))
                }
                Kind::Metadata => turn.metadata().set(&name, true)?,
                Kind::Trigger => turn.trigger(Trigger::new(name))?,
            }
        }
        Ok::<_, NovuError>(())
    });
    if let Err(error) = result.await {
        reports.extend(error.failed_effects().iter().map(|effect| (effect.subject.clone(), effect.outcome)));
    }

    let seen = novu.conversation(&id).unwrap();
    let mut arrivals = Vec::new();
    for activity in seen.history.iter().map(|activity| json!(activity)) {
        let name =
            ["markdown", "key", "workflowId"].map(|name| &activity[name]).into_iter().find_map(Value::as_str);
        let position: usize = name.unwrap().parse().unwrap();
        // Writing the same metadata again is harmless.
        if plan[position] != Kind::Metadata || !arrivals.contains(&position) {
            arrivals.push(position);
        }
    }
    assert!(arrivals.is_sorted_by(|earlier, later| earlier < later), "doubled or out of order: {seen:?}");
    assert_eq!(seen.messages.len(), arrivals.iter().filter(|at| plan[**at] == Kind::Message).count());

    let fate = |(position, kind): (usize, &Kind)| {
        let (arrived, report) = (arrivals.contains(&position), reports.get(&position.to_string()));
        assert!(arrived || report.is_some(), "effect {position} was lost in silence: {seen:?}");
        assert!(!arrived || report != Some(&Outcome::NotApplied), "effect {position} was applied: {seen:?}");
        Fate { kind: *kind, arrived, reported: report.is_some() }
    };
    plan.iter().enumerate().map(fate).collect()
}

/// A lane has an emulator of its own and runs one turn at a time, so its seed fixes all that happens.
async fn run_lane(seed: u64, turns: usize) -> (Vec<Fate>, usize, usize) {
    let novu = Emulator::start().await.unwrap();
    novu.inject_random(RandomFaults::new(0.2, seed));
    let client = emulator_client(&novu).build().unwrap();
    let (mut random, mut fates) = (fastrand::Rng::with_seed(!seed), Vec::new());
    for _ in 0..turns {
        let mut plan = vec![Kind::Message, Kind::Metadata, Kind::Trigger];
        plan.extend(
            (0..random.usize(0..4))
                .map(|_| [Kind::Message, Kind::Metadata, Kind::Trigger][random.usize(0..3)]),
        );
        random.shuffle(&mut plan);
        fates.extend(run_turn(&novu, &client, &plan).await);
        logs::take();
    }
    (fates, novu.request_count(), novu.requests().iter().filter(|request| request.fault.is_some()).count())
}

async fn run(lanes: u64, turns: usize) {
    let lanes = join_all((0..lanes).map(|seed| run_lane(seed, turns))).await;
    let (requests, faults) = lanes.iter().fold((0, 0), |sums, lane| (sums.0 + lane.1, sums.1 + lane.2));
    println!("{} turns, {requests} requests, {faults} faults", lanes.len() * turns);
    assert!((15..25).contains(&(100 * faults / requests)));
    for kind in [Kind::Message, Kind::Metadata, Kind::Trigger] {
        let fates: Vec<_> = lanes.iter().flat_map(|lane| &lane.0).filter(|fate| fate.kind == kind).collect();
        let arrived = fates.iter().filter(|fate| fate.arrived).count();
        let reported = fates.iter().filter(|fate| fate.reported).count();
        println!("{kind:?}: {} sent, {arrived} arrived, {reported} reported as failed", fates.len());
        assert!(kind != Kind::Message || 100 * arrived >= 99 * fates.len());
    }
}

#[tokio::test]
async fn two_hundred_turns_double_nothing_and_lose_nothing_in_silence() {
    pause_time();
    run(25, 8).await;
}

#[tokio::test]
#[ignore = "takes a minute or two"]
async fn ten_thousand_turns_double_nothing_and_lose_nothing_in_silence() {
    pause_time();
    run(100, 100).await;
}
