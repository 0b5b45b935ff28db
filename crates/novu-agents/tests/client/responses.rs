//! A write that succeeded is never reported as failed.

use novu_agents::{ErrorKind, Outcome, Reply, ReplyRequest, Resolve, SentMessage, Trigger, Typing};
use novu_agents_emulator::Emulator;
use serde_json::json;

use crate::support::server::{Server, Step};
use crate::support::{assert_mentions, emulator_client, message, verdict};

async fn answered(step: Step) -> Option<SentMessage> {
    let server = Server::start([step]).await;
    let sent = server.client().send_reply("a", message()).await.unwrap();
    assert_eq!(server.requests().len(), 1);
    sent
}

#[tokio::test]
async fn a_reply_returns_its_message_and_thread() {
    let sent = answered(Step::sent()).await.unwrap();
    assert_eq!((sent.message_id.as_str(), sent.platform_thread_id.as_deref()), ("m1", Some("t1")));
}

#[tokio::test]
async fn a_field_that_is_retyped_null_missing_or_new_does_not_fail_the_call() {
    for data in [
        json!({ "messageId": "m1", "platformThreadId": { "id": 7 } }),
        json!({ "messageId": "m1", "platformThreadId": null }),
        json!({ "messageId": "m1" }),
        json!({ "messageId": "m1", "receipts": [1] }),
    ] {
        assert_eq!(
            answered(Step::json(200, json!({ "data": data, "new": 1 }))).await,
            Some(SentMessage::new("m1"))
        );
    }
}

#[tokio::test]
async fn a_success_that_names_no_message_returns_nothing() {
    for step in [
        Step::json(200, json!({ "data": null })),
        Step::json(200, json!({})),
        Step::json(201, json!({ "data": {} })),
        Step::json(200, json!([])),
        Step::text(204, ""),
        Step::sent().cut_short(),
    ] {
        assert_eq!(answered(step).await, None);
    }
}

#[tokio::test]
async fn a_proxys_own_answer_is_not_taken_for_a_success() {
    let page = Step::text(200, "<!doctype html><title>Sign in</title>");
    let plain = |text| Step::text(200, text).header("Content-Type", "text/plain");
    for step in [
        page.clone().header("Content-Type", "text/html; charset=utf-8"),
        page,
        plain("OK"),
        plain("1"),
        plain(""),
    ] {
        let server = Server::start([step]).await;
        let error = server.client().send_reply("a", message()).await.unwrap_err();
        assert_eq!(verdict(&error), (ErrorKind::Api, Outcome::Unknown));
        assert_mentions(error, "check the API URL");
    }
}

#[tokio::test]
async fn typing_a_trigger_and_resolve_return_normally() {
    let novu = Emulator::start().await.unwrap();
    let client = emulator_client(&novu).build().unwrap();
    for reply in [
        Reply::default().with_typing(Typing::Start),
        Reply::default().with_signal(Trigger::new("late-parcel")),
        Reply::default().with_resolve(Resolve::new()),
    ] {
        let request = ReplyRequest::new(novu.conversation_id(), novu.integration_identifier(), reply);
        assert_eq!(client.send_reply(novu.agent_id(), request).await.unwrap(), None);
    }
    let conversation = novu.conversation(novu.conversation_id()).unwrap();
    assert_eq!(
        (conversation.triggers.len(), conversation.status),
        (1, novu_agents_emulator::Status::Resolved)
    );
}
