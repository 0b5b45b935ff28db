//! What is resent, and what the caller is told.

use novu_agents::{ErrorKind, Outcome, ToolCall, ToolResult, Trigger, Turn};
use novu_agents_emulator::Fault;

use crate::rig::{Rig, failed};
use crate::support::{assert_mentions, emulator_client, pause_time, verdict};

const APPLIED_500: Fault = Fault::ServerError { status: 500, applied: true };

async fn trigger_and_reply(turn: Turn) -> novu_agents::Result<()> {
    turn.trigger(Trigger::new("notify"))?;
    turn.reply("Hello").await.map(drop)
}

#[tokio::test]
async fn a_safe_request_is_resent_unchanged_and_posts_once() {
    pause_time();
    let rig = Rig::on("slack").await;
    [Fault::DropResponse, APPLIED_500].into_iter().for_each(|fault| rig.novu.inject(fault));
    rig.turn(async |turn| tokio::try_join!(turn.emit("progress", 1), turn.reply("Hello"))).await.unwrap();
    let requests = rig.novu.requests();
    assert_eq!(rig.batches(), ["custom message"; 3]);
    assert!(requests[0].idempotency_key.is_some());
    assert_eq!(
        (&requests[0].idempotency_key, &requests[0].body),
        (&requests[1].idempotency_key, &requests[1].body)
    );
    assert_eq!((rig.texts().len(), rig.recorded("custom")), (1, 1));
}

#[tokio::test]
async fn a_trigger_that_may_have_run_is_reported_at_the_end_and_stops_no_message() {
    for (fault, runs) in [(Fault::DropRequest, 0), (Fault::DropResponse, 1), (APPLIED_500, 1)] {
        let rig = Rig::on("slack").await;
        rig.novu.inject(fault);
        let error = rig.turn(trigger_and_reply).await.unwrap_err();
        assert_eq!(failed(&error), [("trigger", "notify", Outcome::Unknown)]);
        assert_eq!(
            (error.outcome(), rig.seen().triggers.len(), rig.texts().len()),
            (Outcome::Unknown, runs, 1)
        );
        assert_mentions(error, "`trigger notify` failed");
    }
}

#[tokio::test]
async fn a_trigger_that_provably_did_nothing_is_resent() {
    pause_time();
    let rig = Rig::on("slack").await;
    rig.novu.inject(Fault::RateLimit { retry_after: 0 });
    rig.turn(trigger_and_reply).await.unwrap();
    assert_eq!((rig.batches().join(","), rig.seen().triggers.len()), ("trigger,trigger,message".into(), 1));
}

#[tokio::test]
async fn a_trigger_is_resent_once_the_server_has_echoed_a_key() {
    pause_time();
    let rig = Rig::on("slack").await;
    rig.novu.switch(|switches| switches.idempotency = true);
    rig.turn(async |turn| turn.reply("First").await).await.unwrap();
    rig.novu.inject(Fault::DropResponse);
    rig.turn(trigger_and_reply).await.unwrap();
    assert_eq!((rig.novu.request_count(), rig.seen().triggers.len()), (4, 1));
}

#[tokio::test]
async fn an_error_that_novu_would_replay_is_resent_with_a_fresh_key() {
    pause_time();
    let rig = Rig::on("slack").await;
    rig.novu.switch(|switches| switches.idempotency = true);
    rig.novu.inject(Fault::ServerError { status: 500, applied: false });
    rig.turn(async |turn| turn.reply("Hello").await).await.unwrap();
    let [first, second] = &rig.novu.requests()[..] else { panic!("{:?}", rig.batches()) };
    assert_ne!(first.idempotency_key, second.idempotency_key);
}

#[tokio::test]
async fn resend_when_unsure_prefers_a_double_to_a_loss() {
    pause_time();
    let mut rig = Rig::on("slack").await;
    rig.client = emulator_client(&rig.novu).resend_when_unsure(true).build().unwrap();
    rig.novu.inject(Fault::DropResponse);
    rig.turn(trigger_and_reply).await.unwrap();
    assert_eq!(rig.seen().triggers.len(), 2);
}

#[tokio::test]
async fn a_message_is_not_resent_after_a_502_but_the_rest_of_its_batch_is() {
    let rig = Rig::on("slack").await;
    rig.novu.inject(Fault::PostedThenFailed);
    rig.turn(async |turn| {
        turn.metadata().set("a", 1)?;
        let error = turn.reply("Hello").await.unwrap_err();
        assert_eq!((verdict(&error), error.status()), ((ErrorKind::Delivery, Outcome::Unknown), Some(502)));
        turn.reply("Next").await
    })
    .await
    .expect("the caller has dealt with the failure");
    assert_eq!(rig.batches()[..2], ["metadata message", "metadata"]);
    assert_eq!(rig.texts(), ["Hello", "Next"]);
}

#[tokio::test]
async fn a_message_is_resent_after_the_platforms_429() {
    pause_time();
    let rig = Rig::on("slack").await;
    rig.novu.inject(Fault::PlatformFailure { status: 429 });
    rig.turn(async |turn| turn.reply("Hello").await).await.unwrap();
    assert_eq!((rig.novu.request_count(), rig.texts().len()), (2, 1));
}

#[tokio::test]
async fn an_unsure_attempt_keeps_the_outcome_unknown() {
    pause_time();
    let rig = Rig::on("slack").await;
    [Fault::DropRequest, Fault::PlanLimit].into_iter().for_each(|fault| rig.novu.inject(fault));
    let error = rig.turn(async |turn| turn.reply("Hello").await).await.unwrap_err();
    assert_eq!(verdict(&error), (ErrorKind::PlanLimit, Outcome::Unknown));
}

#[tokio::test]
async fn an_oversized_metadata_write_does_not_cost_the_reply_behind_it() {
    let rig = Rig::on("slack").await;
    let error = rig.turn(async |turn| {
        let refused = turn.metadata().set("whole", "x".repeat(70_000)).unwrap_err();
        assert_eq!(refused.violations()[0].rule, "metadata-size");
        turn.metadata().set("first", "x".repeat(40_000))?;
        turn.metadata().set("second", "x".repeat(40_000))?;
        turn.metadata().set("third", 3)?;
        Ok(turn.reply("Hello").await.unwrap())
    });
    let error = error.await.unwrap_err();
    assert_eq!(verdict(&error), (ErrorKind::Validation, Outcome::Partial));
    assert_eq!(failed(&error), [("metadata.set", "second", Outcome::NotApplied)]);
    assert_eq!(
        rig.batches(),
        ["metadata metadata metadata message", "metadata", "metadata", "metadata", "message"]
    );
    assert_eq!(rig.texts(), ["Hello"]);
    assert_eq!(rig.seen().metadata.keys().collect::<Vec<_>>(), ["first", "third"]);
}

#[tokio::test]
async fn an_unsafe_batch_that_fails_midway_is_not_resent() {
    let rig = Rig::on("slack").await;
    rig.novu.inject(Fault::PlanLimit);
    let error = rig.turn(async |turn| {
        turn.trigger(Trigger::new("w"))?;
        drop(turn.request_tool_approval(ToolCall::new("call", "refund"), None));
        Ok(())
    });
    let error = error.await.unwrap_err();
    assert_eq!((verdict(&error), failed(&error).len()), ((ErrorKind::PlanLimit, Outcome::Unknown), 2));
    assert_eq!((rig.novu.request_count(), rig.seen().triggers.len()), (1, 1));
}

#[tokio::test]
async fn a_failure_is_reported_once_by_its_verb_or_else_by_the_turn() {
    let rig = Rig::on("slack").await.without_retries();
    (0..2).for_each(|_| rig.novu.inject(Fault::DropRequest));
    let error = rig.turn(async |turn| {
        let call = ToolCall::new("call-1", "find").with_input(serde_json::json!({ "id": 88 }));
        turn.tool_started(call).await.unwrap_err();
        drop(turn.tool_result(ToolResult::new("call-1")));
        Ok(())
    });
    assert_eq!(failed(&error.await.unwrap_err()), [("tool_result", "call-1", Outcome::Unknown)]);
}

#[tokio::test]
async fn a_failed_verb_also_lists_the_queued_effects_that_failed_before_it() {
    let rig = Rig::on("slack").await;
    [Fault::DropRequest, Fault::PlanLimit].into_iter().for_each(|fault| rig.novu.inject(fault));
    let error = rig.turn(trigger_and_reply).await.unwrap_err();
    assert_eq!(verdict(&error), (ErrorKind::PlanLimit, Outcome::Partial));
    assert_eq!(failed(&error), [("trigger", "notify", Outcome::Unknown)]);
}

#[tokio::test]
async fn a_server_without_ingest_is_told_apart_from_a_missing_conversation() {
    let mut rig = Rig::on("slack").await;
    rig.conversation.conversation_id = "0".repeat(24);
    let error = rig.turn(async |turn| turn.reply("Hello").await).await.unwrap_err();
    assert!(error.kind() == ErrorKind::NotFound && !error.to_string().contains("ingest"), "{error}");

    rig.novu.switch(|switches| switches.ingest = false);
    let error = rig.turn(async |turn| turn.reply("Hello").await).await.unwrap_err();
    assert_eq!(verdict(&error), (ErrorKind::NotFound, Outcome::NotApplied));
    assert_mentions(error, "no ingest route");
    assert_mentions(rig.turn(async |turn| turn.resolve(None)).await.unwrap_err(), "no ingest route");
}
