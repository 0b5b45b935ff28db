//! Tool approvals. The rows and actions expected here are those that release 3.19.0 delivered.

use novu_agents_emulator::{Emulator, UserAction};
use serde_json::{Value, json};

use crate::bridge::{bridged, payload, rows};
use crate::support::{Novu, release_3_19};

/// With Novu's own card.
fn request(id: &str) -> Value {
    json!({
        "type": "tool-approval-request", "approvalId": id, "toolUseId": id, "toolName": "refund_order",
        "input": {"order": 88}, "deliverCard": true,
    })
}

fn own_card(id: &str) -> Value {
    let button = json!({"type": "button", "id": format!("tool-approval:approve:{id}"), "label": "Refund"});
    json!({"type": "card", "title": "Refund order 88?", "children": [{"type": "actions", "children": [button]}]})
}

fn approve(id: &str) -> UserAction {
    UserAction::Approve { approval_id: Some(id.into()) }
}

fn decisions(payload: &Value) -> Vec<Value> {
    rows(payload).into_iter().filter(|row| row["type"] == "tool_approval_decision").collect()
}

fn clicked(id: &str) -> Value {
    json!({
        "role": "subscriber", "type": "tool_approval_decision", "content": "Approved tool call",
        "toolData": {"approvalId": id, "approved": true},
    })
}

fn superseded(id: &str) -> Value {
    json!({
        "role": "system", "type": "tool_approval_decision", "content": "Denied refund_order",
        "toolData": {"approvalId": id, "approved": false, "toolName": "refund_order"},
    })
}

/// The decisions' names for the user differ between the releases, so these go without.
fn unnamed(mut rows: Vec<Value>) -> Vec<Value> {
    rows.iter_mut().for_each(|row| drop(row.as_object_mut().unwrap().remove("senderName")));
    rows
}

async fn both_releases() -> [Novu; 2] {
    [bridged(release_3_19()).await.0, bridged(Emulator::builder()).await.0]
}

fn cards(novu: &Novu) -> Vec<String> {
    let messages = novu.conversation().messages.into_iter();
    messages.filter(|message| message.card.is_some()).map(|message| message.id).collect()
}

#[tokio::test]
async fn a_request_its_card_and_a_click_are_three_rows() {
    let (novu, _bridge) = bridged(release_3_19()).await;
    novu.ingest(&[request("call_1")]).await;
    let card = json!({
        "type": "card", "title": "Tool approval required", "subtitle": "refund_order: 88",
        "children": [{"type": "actions", "children": [
            {"type": "button", "id": "tool-approval:deny:call_1", "label": "Deny", "style": "default"},
            {"type": "button", "id": "tool-approval:approve:call_1", "label": "Approve", "style": "primary"},
        ]}],
    });
    let call = json!({"approvalId": "call_1", "toolCallId": "call_1", "toolName": "refund_order", "input": {"order": 88}});
    assert_eq!(
        rows(&payload(novu.emulator.user().approve())),
        [
            json!({"role": "agent", "type": "tool_approval_request", "content": "Approval required: refund_order", "toolData": call}),
            json!({"role": "agent", "type": "message", "content": "Tool approval required", "richContent": {"card": card}, "senderName": "helpdesk"}),
            clicked("call_1"),
        ]
    );
}

#[tokio::test]
async fn every_click_is_delivered_and_recorded_even_once_the_buttons_are_gone() {
    for novu in both_releases().await {
        novu.ingest(&[request("call:1"), request("call:2")]).await;
        let (user, card) = (novu.emulator.user(), cards(&novu).remove(1));
        let first = payload(user.approve());
        novu.ingest(&[
            json!({"type": "channel.edit", "messageId": card, "content": {"markdown": "Approved"}}),
        ])
        .await;
        let second = payload(user.act(approve("call:2")));

        let action = json!({"id": "tool-approval:approve:call:2", "sourceMessageId": card});
        assert_eq!([&first["action"], &second["action"]], [&action, &action]);
        assert_ne!(first["deliveryId"], second["deliveryId"]);
        assert_eq!(unnamed(decisions(&second)), [clicked("call:2"), clicked("call:2")]);
        assert_eq!(payload(user.deny())["action"]["id"], "tool-approval:deny:call:1");
        let refusal = user.deny().unwrap_err();
        assert!(refusal.status() == 409 && refusal.to_string().contains("call:2"), "{refusal}");
    }
}

#[tokio::test]
async fn a_message_denies_and_deletes_novus_card_and_a_late_click_still_arrives() {
    for novu in both_releases().await {
        novu.ingest(&[request("call_1")]).await;
        let (user, card) = (novu.emulator.user(), cards(&novu).remove(0));
        assert_eq!(decisions(&payload(user.say("never mind"))), [superseded("call_1")]);
        assert_eq!(novu.history()[2..], ["message", "toolApprovalDecision", "delete"]);
        assert!(cards(&novu).is_empty());

        let late = payload(user.act(approve("call_1")));
        assert_eq!(late["action"], json!({"id": "tool-approval:approve:call_1", "sourceMessageId": card}));
        assert_eq!(unnamed(decisions(&late)), [superseded("call_1"), clicked("call_1")]);
    }
}

#[tokio::test]
async fn an_agents_own_card_is_deleted_only_when_it_came_with_the_request() {
    for novu in both_releases().await {
        let mut bare = request("call_1");
        bare["deliverCard"] = false.into();
        let card = json!({"type": "message", "role": "assistant", "messageId": "m", "content": {"card": own_card("call_1")}});
        novu.ingest(&[bare, card]).await;
        let linked = json!({"approvalId": "call_2", "toolCallId": "call_2", "name": "refund_order"});
        novu.reply(json!({"toolApprovalRequest": linked, "reply": {"card": own_card("call_2")}})).await;
        let (user, posted) = (novu.emulator.user(), cards(&novu));

        assert_eq!(decisions(&payload(user.say("never mind"))), [superseded("call_1"), superseded("call_2")]);
        assert_eq!(cards(&novu), posted[..1]);
        assert_eq!(payload(user.click("Refund"))["action"]["sourceMessageId"], posted[0]);
        let stale =
            UserAction::Click { target: "Refund".into(), value: None, message_id: Some(posted[1].clone()) };
        assert_eq!(payload(user.act(stale))["action"]["id"], "tool-approval:approve:call_2");
    }
}

/// This and the next two follow Novu's source; no recording has them.
#[tokio::test]
async fn a_message_also_denies_an_approved_call_that_has_no_result() {
    for novu in both_releases().await {
        novu.ingest(&[request("lost"), request("done")]).await;
        let user = novu.emulator.user();
        user.approve().and(user.approve()).unwrap();
        novu.ingest(&[json!({"type": "tool-use-result", "toolUseId": "done", "content": []})]).await;
        user.say("Well?").unwrap();
        assert_eq!(decisions(&payload(user.say("Hello?")))[2..], [superseded("lost")]);
        assert_eq!(cards(&novu).len(), 2);
    }
}

#[tokio::test]
async fn a_message_overlooks_a_request_whose_id_was_denied_before() {
    for novu in both_releases().await {
        let user = novu.emulator.user();
        for _ in 0..2 {
            novu.ingest(&[request("call_1")]).await;
            assert_eq!(decisions(&payload(user.say("No"))), [superseded("call_1")]);
        }
        assert_eq!(cards(&novu).len(), 1);
    }
}

#[tokio::test]
async fn release_3_19_overlooks_a_request_that_has_left_its_history() {
    for (novu, cards_left) in both_releases().await.into_iter().zip([1, 0]) {
        novu.ingest(&[request("call_1")]).await;
        let chatter: Vec<_> =
            (0..48).map(|number| crate::support::message(&number.to_string(), "Hi")).collect();
        novu.ingest(&chatter).await;
        novu.emulator.user().say("never mind").unwrap();
        assert_eq!(cards(&novu).len(), cards_left);
    }
}

#[tokio::test]
async fn a_click_on_an_expired_approval_has_the_approve_id_and_an_expired_response() {
    let (novu, _bridge) = bridged(Emulator::builder().human_interactions(true)).await;
    novu.ingest(&[request("late"), request("timely")]).await;
    let user = novu.emulator.user();
    let timely = payload(user.approve())["humanResponse"].take();
    assert_eq!([&timely["requestId"], &timely["status"]], ["tool_approval:timely", "approved"]);

    let path = format!("/conversations/{}/expire-human-requests", novu.conversation_id);
    novu.emulator.control("POST", &path, None).await.unwrap();
    for late in [payload(user.approve()), payload(user.act(approve("late")))] {
        assert_eq!(late["action"]["id"], "tool-approval:approve:late");
        assert_eq!(
            late["humanResponse"],
            json!({"requestId": "tool_approval:late", "interactionId": "hi_late", "kind": "approve", "status": "expired", "expired": true})
        );
        assert_eq!(decisions(&late).len(), 1);
    }
}

#[tokio::test]
async fn without_buttons_a_yes_is_delivered_as_a_click_with_no_card() {
    let novu = Novu::on("sendblue").await;
    novu.ingest(&[request("call_1"), request("call_2")]).await;
    let user = novu.emulator.user_in(&novu.conversation_id);
    assert_eq!(payload(user.say("Yes!"))["action"], json!({"id": "tool-approval:approve:call_1"}));
    assert_eq!(novu.history()[4..7], ["message", "toolApprovalDecision", "message"]);
    assert_eq!(payload(user.deny())["action"], json!({"id": "tool-approval:deny:call_2"}));
    assert_eq!(payload(user.say("yes"))["event"], "onMessage");
}

#[tokio::test]
async fn only_release_3_19_posts_an_approvals_card_to_web_chat() {
    for (builder, posted) in [(release_3_19(), 1), (Emulator::builder(), 0)] {
        let novu = Novu::with_on(builder, "web_chat").await;
        novu.ingest(&[request("call_1")]).await;
        assert_eq!(cards(&novu).len(), posted);
    }
}
