use novu_agents_emulator::{Fault, Status};
use serde_json::json;

use crate::support::{Novu, send};

#[tokio::test]
async fn the_user_sees_posts_edits_reactions_and_deletes() {
    let novu = Novu::start().await;
    let file = json!({"filename": "label.txt", "mimeType": "text/plain", "data": "UEFSQ0VM"});
    let first = novu.reply(json!({"reply": {"markdown": "Draft", "files": [file]}})).await;
    let second = send(novu.saying("Oops")).await;
    assert!(first.body["data"]["platformThreadId"].as_str().unwrap().starts_with("slack:"));

    let edit = novu
        .reply(json!({"edit": {"messageId": first.message_id(), "content": {"markdown": "Final"}}}))
        .await;
    assert_eq!(edit.body, first.body);
    let tidy = json!({
        "addReactions": [{"messageId": first.message_id(), "emojiName": "eyes"}],
        "deleteMessages": [{"messageId": second.message_id()}],
    });
    assert_eq!(novu.reply(tidy).await.body, json!({"data": null}));

    let expected = json!([{
        "id": first.message_id(), "clientId": null, "sender": "agent", "markdown": "Final", "card": null,
        "files": [{"filename": "label.txt", "mimeType": "text/plain", "size": 6, "url": null}],
        "reactions": ["eyes"], "edits": 1, "quotes": null,
    }]);
    assert_eq!(json!(novu.conversation().messages), expected);
    assert_eq!(novu.history(), ["message", "message", "edit", "delete"]);
}

#[tokio::test]
async fn effects_run_in_novus_order_and_not_the_bodys() {
    let novu = Novu::start().await;
    novu.reply(json!({
        "resolve": {},
        "deleteMessages": [{"messageId": "m1"}],
        "signals": [{"type": "trigger", "workflowId": "w"}, {"type": "metadata", "key": "k", "value": 1}],
        "reply": {"markdown": "Hi"},
        "toolApprovalRequest": {"approvalId": "a", "toolCallId": "t", "name": "n"},
        "toolResults": [{"toolCallId": "t"}],
    }))
    .await;
    let order = ["toolResult", "toolApprovalRequest", "message", "metadata", "trigger", "delete", "resolve"];
    assert_eq!(novu.history(), order);
    assert_eq!(
        json!(novu.conversation().triggers),
        json!([{"workflowId": "w", "to": "subscriber-1", "payload": {}}])
    );
}

#[tokio::test]
async fn oversized_metadata_fails_after_the_reply_is_posted() {
    let novu = Novu::start().await;
    let set = |key: &str| json!({"type": "metadata", "key": key, "value": "x".repeat(40_000)});
    assert_eq!(novu.reply(json!({"signals": [set("a")]})).await.status, 200);
    let delete = json!({"type": "metadata", "action": "delete", "key": "a"});
    let body = json!({"reply": {"markdown": "Hi"}, "signals": [delete, set("b"), set("c")], "resolve": {}});
    let answer = novu.reply(body).await;
    assert!(answer.status == 400 && answer.message().contains("exceeds 64KB"), "{}", answer.body);
    assert_eq!(novu.texts(), ["Hi"]);
    assert_eq!(novu.conversation().metadata.keys().collect::<Vec<_>>(), ["a"]);
    assert_eq!(novu.conversation().status, Status::Active);
}

#[tokio::test]
async fn a_failed_post_keeps_earlier_steps_and_skips_later_ones() {
    let novu = Novu::start().await;
    novu.emulator.inject(Fault::PlatformFailure { status: 403 });
    let body = json!({"typing": {}, "toolResults": [{"toolCallId": "t"}], "reply": {"markdown": "Hi"}, "resolve": {}});
    assert_eq!(novu.reply(body).await.status, 403);
    assert_eq!(novu.history(), ["toolResult"]);
    assert_eq!(novu.conversation().typing.as_deref(), Some("Thinking..."));
}

#[tokio::test]
async fn only_the_user_reopens_a_resolved_conversation() {
    let novu = Novu::start().await;
    let state = || (novu.conversation().status, novu.conversation().counted_as);
    novu.reply(json!({"reply": {"markdown": "Done"}, "resolve": {}})).await;
    assert_eq!(state(), (Status::Resolved, 1));
    send(novu.saying("One more thing")).await;
    assert_eq!(state(), (Status::Resolved, 2));
    novu.emulator.user_says(&novu.conversation_id, "Wait").unwrap();
    assert_eq!(state(), (Status::Active, 2));
}

#[tokio::test]
async fn the_channel_is_checked_only_for_what_needs_it() {
    let novu = Novu::start().await;
    assert_eq!(novu.reply(json!({"integrationIdentifier": "other", "typing": {}})).await.status, 200);
    assert_eq!(novu.reply(json!({"integrationIdentifier": "other", "resolve": {}})).await.status, 404);
    assert_eq!(
        novu.reply(json!({"integrationIdentifier": "web-chat-helpdesk", "error": true})).await.status,
        200
    );
    assert_eq!(
        send(novu.post("/v1/agents/nobody/reply", &novu.addressed(json!({"typing": {}})))).await.status,
        404
    );

    novu.emulator.switch(|switches| switches.agent_active = false);
    assert_eq!(novu.reply(json!({"typing": "stop"})).await.status, 200);
    let refused = send(novu.saying("Hi")).await;
    assert_eq!((refused.status, refused.body.get("errors")), (422, None));
    assert_eq!(novu.conversation().messages.len(), 1);
}

#[tokio::test]
async fn a_local_file_url_stops_the_whole_message() {
    let novu = Novu::start().await;
    let file = json!({"filename": "a.txt", "url": format!("{}/a.txt", novu.emulator.url())});
    let answer = novu.reply(json!({"reply": {"markdown": "Hi", "files": [file]}})).await;
    assert_eq!((answer.status, &answer.body["error"]), (400, &json!("attachment_failed")));
    assert!(novu.texts().is_empty());
    assert_eq!(novu.emulator.request_count(), 1, "the URL was fetched");
}
