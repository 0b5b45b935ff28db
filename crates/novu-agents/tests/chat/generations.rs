//! What differs between release 3.19.0 and the later server, and what must not.

use std::sync::Arc;

use futures_util::StreamExt;
use novu_agents::*;
use novu_agents_emulator::Release;
use serde_json::{Map, Value, json};
use tokio::sync::Notify;

use crate::rig::{RELEASES, Rig, echo, texts, until_said};
use crate::support::{assert_mentions, verdict};
use crate::until;

fn refunds() -> Agent {
    Agent::new("helpdesk")
        .on_message(|ctx| async move {
            if ctx.message().text == "Refund" {
                ctx.request_tool_approval(ToolCall::new("call-1", "refund"), None).await?;
                return Ok(None);
            }
            Ok(Some("Hello"))
        })
        .on_tool_approval(|ctx| async move { Ok(format!("Refunded: {}", ctx.decision().approved)) })
}

/// Calls the agent's side of a route, in the conversation of the first delivery.
async fn reply(rig: &Rig, mut body: Value) -> Value {
    let payload = rig.novu.deliveries().remove(0).payload;
    for name in ["conversationId", "integrationIdentifier"] {
        body[name] = payload[name].clone();
    }
    let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
    let request = http.post(payload["replyUrl"].as_str().unwrap()).header("content-type", "application/json");
    let request = request.header("authorization", format!("ApiKey {}", rig.novu.secret_key()));
    let response = request.body(body.to_string()).send().await.unwrap().error_for_status().unwrap();
    serde_json::from_slice(&response.bytes().await.unwrap()).unwrap()
}

fn last_action(rig: &Rig) -> Value {
    rig.novu.deliveries().pop().unwrap().payload["action"].take()
}

#[tokio::test]
async fn two_messages_sent_at_once_arrive_in_one_conversation_with_no_idempotency_key() {
    for release in RELEASES {
        let rig = Rig::on(release, Agent::new("helpdesk").on_message(|_| async { Ok(()) })).await;
        let chat = rig.plain_chat().await;
        let snapshots = tokio::spawn(chat.snapshots().collect::<Vec<_>>());
        let (one, two) = tokio::join!(chat.send("Same"), chat.send("Same"));
        let sent = [one.unwrap(), two.unwrap()];
        let stored = rig
            .novu
            .deliveries()
            .into_iter()
            .map(|delivery| delivery.payload["message"]["platformMessageId"].clone());
        assert_eq!(Value::from_iter(stored), json!(sent));
        until(&chat, |now| crate::ids(now) == sent).await;
        assert_eq!(chat.conversations(None).await.unwrap().conversations.len(), 1);
        chat.close();
        for snapshot in snapshots.await.unwrap() {
            assert!(snapshot.messages.len() <= 2 && snapshot.connection_error.is_none(), "{snapshot:?}");
        }
        let posts =
            rig.novu.requests().into_iter().filter(|request| request.path == "/v1/web-chat/conversations");
        assert_eq!(posts.filter_map(|request| request.idempotency_key).count(), 0);
    }
}

#[tokio::test]
async fn an_approval_and_its_decision_show_and_the_answer_names_only_its_own_card() {
    for (release, has_ingest, has_context) in [
        (Release::V3_19, true, false),
        (Release::V3_19, false, false),
        (Release::V3_19, false, true),
        (Release::Later, true, false),
    ] {
        let rig = Rig::on(release, refunds()).await;
        rig.novu.switch(|switches| switches.ingest = has_ingest);
        let chat = if has_context { rig.chat("helpdesk").await } else { rig.plain_chat().await };
        chat.send("Hi").await.unwrap();
        until_said(&chat, "Hello").await;
        chat.send("Refund").await.unwrap();
        until(&chat, |now| now.pending_actions.len() == 1 && !now.is_running).await;
        chat.answer_approval("call-1", ChatDecision::APPROVE).await.unwrap();
        let source = last_action(&rig)["sourceMessageId"].take();

        until_said(&chat, "Refunded: true").await;
        let done = until(&chat, |now| now.pending_actions.is_empty()).await;
        assert_eq!(texts(&done)[..3], ["Hi", "Hello", "Refund"]);
        let messages = done.messages.to_vec();
        if release == Release::V3_19 {
            let [ChatPart::Approval(approval)] = &messages[3].parts[..] else { panic!("{done:?}") };
            assert_eq!((&approval.state, source), (&ChatPartState::APPROVED, json!(messages[4].id)));
        } else {
            assert_eq!(source, Value::Null);
        }
    }
}

#[tokio::test]
async fn an_approval_with_no_live_event_shows_and_its_answer_replaces_no_message() {
    let rig = Rig::on(Release::V3_19, echo()).await;
    let chat = rig.plain_chat().await;
    chat.send("Hi").await.unwrap();
    let before = until_said(&chat, "Re Hi").await;
    reply(&rig, json!({"toolApprovalRequest": {"approvalId": "a", "toolCallId": "t", "name": "refund"}}))
        .await;
    until(&chat, |now| now.pending_actions.len() == 1).await;
    chat.answer_approval("a", ChatDecision::DENY).await.unwrap();
    let source = last_action(&rig)["sourceMessageId"].take();
    assert!(!crate::ids(&before).contains(&source.as_str().unwrap()));
    until(&chat, |now| now.pending_actions.is_empty()).await;
}

#[tokio::test]
async fn a_live_event_that_skips_a_sequence_brings_the_approval_before_it() {
    let rig = Rig::on(Release::V3_19, echo()).await;
    let first = rig.plain_chat().await;
    first.send("Hi").await.unwrap();
    // This device posts nothing, so it does not poll.
    let chat = rig.without_context().connect().await.unwrap();
    chat.open(until_said(&first, "Re Hi").await.conversation_id.as_deref()).await.unwrap();
    reply(&rig, json!({"reply": {"markdown": "Are you there?"}})).await;
    until_said(&chat, "Are you there?").await;
    let request = json!({"approvalId": "a", "toolCallId": "t", "name": "refund"});
    reply(&rig, json!({"toolApprovalRequest": request, "reply": {"toolApprovalCard": {}}})).await;
    until(&chat, |now| now.pending_actions.len() == 1).await;
}

#[tokio::test]
async fn a_conversation_whose_newest_pages_hold_only_edits_opens_with_its_messages() {
    for release in RELEASES {
        let rig = Rig::on(release, echo()).await;
        let chat = rig.plain_chat().await;
        chat.send("Hi").await.unwrap();
        let snapshot = until(&chat, |now| texts(now) == ["Hi", "Re Hi"] && !now.is_running).await;
        chat.close();
        let answer = &snapshot.messages.last().unwrap().id;
        for number in 1..=210 {
            let content = json!({"markdown": format!("Edit {number}")});
            reply(&rig, json!({"edit": {"messageId": answer, "content": content}})).await;
        }
        let reopened = rig.without_context().conversation_id(snapshot.conversation_id.unwrap());
        let snapshot = reopened.connect().await.unwrap().snapshot();
        assert_eq!((texts(&snapshot), snapshot.has_more), (vec!["Hi", "Edit 210"], false));
    }
}

#[tokio::test]
async fn stop_ends_a_running_turn_on_the_later_server() {
    let go_on = Arc::new(Notify::new());
    let agent = Agent::new("helpdesk").on_message({
        let go_on = go_on.clone();
        move |ctx| {
            let go_on = go_on.clone();
            async move {
                ctx.reply("Working").await?;
                go_on.notified().await;
                Ok("Too late")
            }
        }
    });
    let rig = Rig::on(Release::Later, agent).await;
    let chat = rig.plain_chat().await;
    assert!(!chat.stop().await.unwrap());
    chat.send("Hi").await.unwrap();
    until(&chat, |now| now.is_running && texts(now).contains(&"Working")).await;
    assert!(chat.stop().await.unwrap());
    until(&chat, |now| !now.is_running).await;

    let before = rig.novu.requests().iter().filter(|request| request.path.ends_with("ingest")).count();
    go_on.notify_one();
    while rig.novu.requests().iter().filter(|request| request.path.ends_with("ingest")).count() == before {
        tokio::task::yield_now().await;
    }
    assert!(!chat.stop().await.unwrap());
    let reopened = rig.without_context().conversation_id(chat.snapshot().conversation_id.unwrap());
    assert_eq!(texts(&reopened.connect().await.unwrap().snapshot()), ["Hi", "Working"]);
}

#[tokio::test]
async fn stop_says_that_release_3_19_cannot() {
    let rig = Rig::on(Release::V3_19, echo()).await;
    let chat = rig.plain_chat().await;
    chat.send("Hi").await.unwrap();
    let error = chat.stop().await.unwrap_err();
    assert_eq!(verdict(&error), (ErrorKind::NotFound, Outcome::NotApplied));
    assert_mentions(error.to_string(), "Stop needs a later Novu than release 3.19.0");
}

fn with(metadata: Value) -> ChatSendOptions {
    ChatSendOptions::new().with_metadata(metadata)
}

#[tokio::test]
async fn metadata_at_novus_limits_reaches_the_agent_also_on_a_retry() {
    let rig = Rig::on(Release::Later, echo()).await;
    let chat = rig.plain_chat().await;
    let mut metadata = json!({"k".repeat(64): "😀".repeat(256), "none": null, "on": true, "share": 0.5});
    (0..16).for_each(|number| metadata[number.to_string()] = json!(number));
    chat.send_with("One", with(metadata.clone())).await.unwrap();
    until_said(&chat, "Re One").await;

    rig.novu.switch(|switches| switches.agent_active = false);
    chat.send_with("Two", with(json!({"page": "/cart"}))).await.unwrap_err();
    rig.novu.switch(|switches| switches.agent_active = true);
    chat.retry(&chat.snapshot().messages.last().unwrap().id).await.unwrap();
    let got =
        rig.novu.deliveries().into_iter().map(|delivery| delivery.payload["message"]["metadata"].clone());
    assert_eq!(Value::from_iter(got), json!([metadata, {"page": "/cart"}]));
}

#[tokio::test]
async fn metadata_that_novu_would_drop_is_refused_with_the_cause() {
    let rig = Rig::on(Release::Later, echo()).await;
    let chat = rig.plain_chat().await;
    let many: Map<_, _> = (0..21).map(|number| (number.to_string(), json!(number))).collect();
    for (metadata, cause) in [
        (json!("page"), "must be an object"),
        (json!(many), "has 21 keys"),
        (json!({"k".repeat(65): 1}), "over 64 characters"),
        (json!({"note": "😀".repeat(257)}), "over 512 characters"),
        (json!({"cart": {"items": 2}}), "is nested"),
        (json!({"tags": []}), "is nested"),
        (json!({"__proto__": 1}), "rename it"),
        (json!({"order": 9_007_199_254_740_993_u64}), "send it as a string"),
    ] {
        let error = chat.send_with("Hi", with(metadata)).await.unwrap_err();
        assert_eq!(verdict(&error), (ErrorKind::Validation, Outcome::NotApplied));
        assert_mentions(error.to_string(), cause);
    }
    assert!(chat.snapshot().messages.is_empty() && rig.heard().is_empty());
}

#[tokio::test]
async fn release_3_19_refuses_metadata_even_with_the_first_message() {
    let rig = Rig::on(Release::V3_19, echo()).await;
    let chat = rig.plain_chat().await;
    let error = chat.send_with("Hi", with(json!({"page": "/cart"}))).await.unwrap_err();
    assert_eq!(verdict(&error), (ErrorKind::Validation, Outcome::NotApplied));
    assert_mentions(error.to_string(), "release 3.19.0");
    assert!(chat.snapshot().messages.is_empty() && rig.heard().is_empty());
    chat.send_with("Hi", with(json!({}))).await.unwrap();
}
