//! Which handler gets which event, and what its context holds.

use novu_agents::testing::TestKit;
use novu_agents::testing::emulator::UserAction;
use novu_agents::{Agent, Card, CardButton, ToolCall};
use serde_json::json;

use crate::rig::{Rig, agent, changed, message, sent_events, texts};

fn asks_for_approval() -> Agent {
    agent().on_action(|ctx| async move { Ok(format!("action {}", ctx.action().action_id)) }).on_message(
        |ctx| async move {
            Ok(ctx
                .request_tool_approval(ToolCall::new("call:1", "refund").with_input(json!({ "n": 1 })), None)
                .await?)
        },
    )
}

#[tokio::test]
async fn each_event_reaches_its_own_handler() {
    let agent = agent()
        .on_message(|_| async {
            Ok(Card::titled("Pick").actions([CardButton::new("go", "Go").with_value("7")]))
        })
        .on_action(|ctx| async move { Ok(format!("{} {:?}", ctx.action().action_id, ctx.action().value)) })
        .on_reaction(|ctx| async move {
            let reaction = ctx.reaction();
            Ok(format!(
                "{} {} on {}",
                reaction.emoji.name,
                reaction.added,
                reaction.message.as_ref().unwrap().text
            ))
        })
        .on_message_updated(|ctx| async move {
            Ok(format!("{} to {}", ctx.previous_message().unwrap().text, ctx.message().text))
        })
        .on_message_deleted(|ctx| async move { Ok(format!("gone: {}", ctx.message().text)) });
    let kit = TestKit::start([agent]).await.unwrap();
    kit.say("one").await.unwrap();
    assert_eq!(texts(&kit.click("Go").await.unwrap()), [r#"go Some("7")"#]);
    assert_eq!(texts(&kit.react("heart").await.unwrap()), [r#"heart true on go Some("7")"#]);
    assert_eq!(
        texts(&kit.act(UserAction::Edit { text: "two".into(), message_id: None }).await.unwrap()),
        ["one to two"]
    );
    assert_eq!(texts(&kit.act(UserAction::Delete { message_id: None }).await.unwrap()), ["gone: two"]);
}

#[tokio::test]
async fn an_event_with_no_handler_posts_nothing_and_keeps_no_test_waiting() {
    let kit = TestKit::start([agent()]).await.unwrap();
    assert_eq!(kit.say("one").await.unwrap(), []);
    assert_eq!(sent_events(kit.emulator()), ["run-start", "completed"]);
    assert_eq!(kit.act(UserAction::Edit { text: "two".into(), message_id: None }).await.unwrap(), []);
    assert_eq!(kit.act(UserAction::Delete { message_id: None }).await.unwrap(), []);
}

#[tokio::test]
async fn a_decision_names_its_call_and_its_card_on_either_route() {
    let agent = asks_for_approval().on_tool_approval(|ctx| async move {
        ctx.approval_message().unwrap().delete().await?;
        Ok(json!(ctx.decision()).to_string())
    });
    for (ingest, approved) in [(true, true), (true, false), (false, true)] {
        let kit = TestKit::builder([agent.clone()]).ingest(ingest).start().await.unwrap();
        assert_eq!(kit.say("hi").await.unwrap().len(), 1);
        if approved { kit.approve().await } else { kit.deny().await }.unwrap();
        let decision = json!({ "approved": approved, "toolCall": { "id": "call:1", "name": "refund", "input": { "n": 1 } } });
        assert_eq!(texts(&kit.messages()), ["hi", &decision.to_string()]);
    }
}

#[tokio::test]
async fn without_its_own_handler_a_decision_is_an_action() {
    let kit = TestKit::start([asks_for_approval()]).await.unwrap();
    kit.say("hi").await.unwrap();
    assert_eq!(texts(&kit.deny().await.unwrap()), ["action tool-approval:deny:call:1"]);
}

#[tokio::test]
async fn the_answer_to_a_human_request_carries_its_id() {
    let agent = agent().on_message(|ctx| async move {
        let Some(response) = ctx.human_response() else {
            ctx.metadata().set("asked", ctx.ask("Which account?")?)?;
            return Ok(None);
        };
        assert_eq!(ctx.metadata().get("asked").unwrap(), response.request_id);
        Ok(response.text.clone())
    });
    let kit = TestKit::builder([agent]).human_interactions(true).start().await.unwrap();
    kit.say("hi").await.unwrap();
    assert_eq!(texts(&kit.say("The main one").await.unwrap()), ["The main one"]);
}

#[tokio::test]
async fn a_returned_handle_posts_nothing_more() {
    let kit = TestKit::start([agent().on_message(|ctx| async move { Ok(ctx.reply("Once").await?) })])
        .await
        .unwrap();
    assert_eq!(texts(&kit.say("hi").await.unwrap()), ["Once"]);
}

#[tokio::test]
async fn each_resolve_is_handled_though_its_id_repeats_and_resolving_from_there_does_nothing() {
    let rig =
        Rig::start(agent().on_resolve(|ctx| async move { Ok(ctx.resolve(None).map(|()| "Goodbye")?) })).await;
    for timestamp in ["2026-01-01T00:00:01.000Z", "2026-01-01T00:00:02.000Z"] {
        rig.deliver(changed(
            message("onResolve"),
            json!({ "event": "onResolve", "message": null, "timestamp": timestamp }),
        ))
        .await;
    }
    assert_eq!(rig.drain().await, ["Goodbye", "Goodbye"]);
    assert_eq!(sent_events(&rig.novu), ["run-start", "message", "completed"].repeat(2));
}
