//! What an operator learns of each turn: reports, cancel reasons, stats and spans.

use std::time::Duration;

use novu_agents::{
    Agent, BoxError, BridgeBuilder, CancelReason, Context, Message, Overlap, TurnOutcome, TurnReport,
};
use novu_agents_emulator::Fault;
use tracing::Instrument;

use crate::rig::{AGENT, Notes, Rig, agent, echo, eventually, gated, message, with};
use crate::support::{CONVERSATION, KEY, assert_mentions, logs, pause_time};

async fn reporting(agent: Agent, options: fn(BridgeBuilder) -> BridgeBuilder) -> (Rig, Notes<TurnReport>) {
    let reports = Notes::new();
    let noted = reports.clone();
    let rig = Rig::with(agent, |bridge| options(bridge).on_turn_end(move |report| noted.add(report.clone())));
    (rig.await, reports)
}

/// Keeps each turn's context, and hangs in all but one for "last".
fn hanging(contexts: &Notes<Context<Message>>) -> Agent {
    agent().on_message(with!(contexts => |ctx| {
        contexts.add(ctx.clone());
        if ctx.message().text != "last" {
            std::future::pending::<()>().await;
        }
        Ok(())
    }))
}

#[tokio::test]
async fn a_report_names_its_turn_and_counts_its_retries() {
    pause_time();
    let slow = agent().on_message(|ctx| async move {
        tokio::time::sleep(Duration::from_secs(5)).await;
        Ok(format!("{} {}", ctx.event(), ctx.delivery_id()))
    });
    let (rig, reports) = reporting(slow, |bridge| bridge).await;
    rig.novu.inject(Fault::RateLimit { retry_after: 0 });
    rig.deliver(message("hi")).await;
    let delivery_id = format!("{CONVERSATION}:hi");
    assert_eq!(rig.drain().await, [format!("onMessage {delivery_id}")]);
    let [report] = &reports.all()[..] else { panic!("{:?}", reports.all()) };
    assert_eq!(
        [&report.agent_id, &report.conversation_id, &report.delivery_id, &report.event],
        [AGENT, CONVERSATION, &delivery_id, "onMessage"]
    );
    assert_eq!((report.outcome, report.attempt, report.requests), (TurnOutcome::Completed, 1, 2));
    assert!(report.error.is_none() && report.duration >= Duration::from_secs(5), "{report:?}");
}

#[tokio::test]
async fn a_turn_that_on_error_answers_has_still_failed() {
    let failing = agent()
        .on_message(|_| async { Err::<(), BoxError>("the ledger is locked".into()) })
        .on_error(|_, _| async { Ok("Sorry") });
    let (rig, reports) = reporting(failing, |bridge| bridge).await;
    rig.deliver(message("hi")).await;
    assert_eq!(rig.drain().await, ["Sorry"]);
    let [report] = &reports.all()[..] else { panic!("{:?}", reports.all()) };
    assert_eq!(report.outcome, TurnOutcome::Failed);
    assert_eq!(report.error.as_ref().unwrap().to_string(), "the ledger is locked");
}

#[tokio::test]
async fn the_context_and_the_report_give_each_reason_for_a_cut() {
    use CancelReason::{Closed, Deadline, Interrupted, Stopped};
    pause_time();
    for reason in [Stopped, Interrupted, Deadline, Closed] {
        let contexts = Notes::new();
        let agent = hanging(&contexts).overlap(Overlap::Interrupt);
        let (rig, reports) = reporting(agent, |bridge| bridge.turn_deadline(Duration::from_secs(30))).await;
        rig.deliver(message("first")).await;
        let ctx = contexts.reach(1).await.remove(0);
        assert_eq!(ctx.cancel_reason(), None);
        match reason {
            Stopped => {
                ctx.typing(None).await.unwrap();
                assert!(rig.novu.stop_turn(ctx.delivery_id()));
                ctx.reply("Too late").await.unwrap_err();
            }
            Interrupted => rig.deliver(message("last")).await,
            Closed => assert_eq!(rig.bridge.close(Some(Duration::ZERO)).await.len(), 1),
            _ => {}
        }
        eventually(ctx.cancelled()).await;
        assert_eq!(ctx.cancel_reason(), Some(reason));
        rig.drain().await;
        let outcomes = Vec::from_iter(reports.all().iter().map(|report| report.outcome));
        let after = (reason == Interrupted).then_some(TurnOutcome::Completed);
        assert_eq!(outcomes, Vec::from_iter([TurnOutcome::Cancelled(reason)].into_iter().chain(after)));
    }
}

#[tokio::test]
async fn a_hook_that_panics_is_logged_and_harms_no_turn() {
    let rig = Rig::with(echo(), |bridge| bridge.on_turn_end(|_| panic!("no metrics today"))).await;
    rig.deliver(message("one")).await;
    rig.deliver(message("two")).await;
    assert_eq!(rig.drain().await, ["You said one", "You said two"]);
    assert_mentions(logs::take(), "the hook `on_turn_end` failed: no metrics today");
}

#[tokio::test]
async fn stats_count_what_runs_and_waits() {
    let (started, gate) = (Notes::new(), Notes::new());
    let rig = Rig::start(gated(&started, &gate)).await;
    let stats = || {
        let stats = rig.bridge.stats();
        (stats.running, stats.waiting, stats.ready)
    };
    assert_eq!(stats(), (0, 0, true));
    for text in ["one", "two", "three"] {
        rig.deliver(message(text)).await;
    }
    started.reach(1).await;
    assert_eq!(stats(), (1, 2, true));
    gate.add("open");
    rig.drain().await;
    assert_eq!(stats(), (0, 0, false));
}

#[tokio::test]
async fn each_attempt_is_traced_under_its_turn_and_request_without_the_key_or_any_text() {
    pause_time();
    let rig = Rig::start(echo()).await;
    rig.novu.inject(Fault::RateLimit { retry_after: 0 });
    let private = crate::rig::changed(message("my diagnosis"), serde_json::json!({ "deliveryId": "d1" }));
    rig.deliver(private).instrument(tracing::info_span!("incoming")).await;
    rig.drain().await;
    let log = logs::take();
    let attempts = Vec::from_iter(log.lines().filter(|line| line.contains("/v1/agents/events/ingest ended")));
    let [refused, resent] = attempts[..] else { panic!("{log}") };
    assert_mentions(refused, "http.response.status_code=429 error.type=\"429\"");
    assert_mentions(resent, "http.request.resend_count=1 http.response.status_code=200");
    assert!(attempts.iter().all(|line| line.contains("incoming:novu.turn{")), "{log}");
    assert_mentions(&log, "the turn ended as completed");
    assert!(!log.contains(KEY) && !log.contains("diagnosis"), "{log}");
}
