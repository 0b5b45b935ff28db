//! The same verbs on a server that has no ingest route.

use futures_util::stream;
use novu_agents::testing::TestKit;
use novu_agents::testing::emulator::{Fault, Status};
use novu_agents::{Agent, ToolCall, ToolResult, Trigger};
use serde_json::{Value, json};

use crate::rig::{agent, echo, texts};
use crate::support::{assert_mentions, logs};

async fn start(agent: Agent, ingest: bool) -> TestKit {
    logs::install();
    TestKit::builder([agent]).ingest(ingest).human_interactions(true).start().await.unwrap()
}

#[tokio::test]
async fn both_routes_leave_the_same_conversation() {
    let agent = agent().on_message(|ctx| async move {
        ctx.resolve("Done")?;
        ctx.typing("Working").await?;
        ctx.metadata().set("gone", 1)?;
        ctx.metadata().clear()?;
        ctx.metadata().set("kept", json!({ "n": [1, null] }))?;
        let (draft, scrap) = (ctx.reply("Draft"), ctx.reply("Scrap"));
        let (draft, scrap) = (draft.await?, scrap.await?);
        ctx.add_reaction(draft.id(), "check")?;
        draft.edit("Edited").await?;
        ctx.delete_message(scrap.id())?;
        ctx.tool_result(ToolResult::new("call").with_output(7)).await?;
        ctx.stream(stream::iter(["Str", "eamed"])).await?;
        ctx.trigger(Trigger::new("survey"))?;
        Ok("Last")
    });
    for ingest in [true, false] {
        let kit = start(agent.clone(), ingest).await;
        let replies = kit.say("hi").await.unwrap();
        assert_eq!(texts(&replies), ["Edited", "Streamed", "Last"]);
        assert_eq!(replies[0].reactions, ["check"]);
        let end = kit.conversation();
        assert_eq!(Value::from(end.metadata), json!({ "kept": { "n": [1, null] } }));
        assert!(end.history.iter().any(|entry| json!(entry)["output"] == 7));
        assert_eq!((end.triggers.len(), end.status, end.counted_as), (1, Status::Resolved, 1));
        assert_eq!((end.typing, end.dropped), (None, vec![]));
        assert!(kit.emulator().requests().iter().all(|request| request.path.ends_with("/reply") != ingest));
    }
}

#[tokio::test]
async fn a_human_request_keeps_its_place_before_a_later_message() {
    let agent = agent().on_message(|ctx| async move {
        ctx.tell("First")?;
        Ok("Second")
    });
    for ingest in [true, false] {
        assert_eq!(texts(&start(agent.clone(), ingest).await.say("hi").await.unwrap()), ["First", "Second"]);
    }
}

#[tokio::test]
async fn stopping_the_typing_indicator_does_not_end_a_test_s_wait() {
    let agent = agent().on_message(|ctx| async move {
        ctx.stop_typing().await?;
        ctx.reply("After").await?;
        Ok(ctx.resolve(None)?)
    });
    let kit = start(agent.on_resolve(|_| async { Ok("Goodbye") }), false).await;
    assert_eq!(texts(&kit.say("hi").await.unwrap()), ["After", "Goodbye"]);
}

#[tokio::test]
async fn a_verb_that_it_cannot_carry_logs_a_warning_and_the_turn_goes_on() {
    let agent = agent().on_message(|ctx| async move {
        ctx.emit("progress", 1).await?;
        ctx.tool_started(ToolCall::new("call", "search")).await?;
        ctx.remove_reaction("1", "check")?;
        Ok("Done")
    });
    assert_eq!(texts(&start(agent, false).await.say("hi").await.unwrap()), ["Done"]);
    let log = logs::take();
    for verb in ["emit", "tool_started", "remove_reaction"] {
        assert_mentions(&log, &format!("cannot carry `{verb}`"));
    }
}

#[tokio::test]
async fn a_message_whose_response_is_lost_is_not_sent_again() {
    let kit = start(echo().on_error(|_, _| async { Ok(novu_agents::SUPPRESS) }), false).await;
    kit.emulator().inject(Fault::DropResponse);
    kit.say("hi").await.unwrap_err();
    assert_eq!(texts(&kit.messages()), ["hi", "You said hi"]);
}
