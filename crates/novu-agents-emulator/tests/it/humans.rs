use novu_agents_emulator::{Emulator, Fault};
use serde_json::{Value, json};

use crate::support::{Novu, signal};

async fn with_flag(on: bool) -> Novu {
    Novu::with(Emulator::builder().human_interactions(on)).await
}

fn human(kind: &str, card: Value) -> Value {
    json!({"type": "human", "kind": kind, "requestId": "hr_1", "actionIdentifier": "hr_1", "card": card})
}

fn approval(reply: Value) -> Value {
    json!({"reply": reply, "toolApprovalRequest": {"approvalId": "ap1", "toolCallId": "tc1", "name": "refund"}})
}

fn last_card(novu: &Novu) -> Value {
    novu.conversation().messages.pop().unwrap().card.unwrap()
}

#[tokio::test]
async fn a_request_is_delivered_only_with_the_flag_on() {
    let choose = human("choose", json!({"title": "Size?", "options": ["S", {"id": "m", "label": "M"}]}));
    let off = with_flag(false).await;
    assert_eq!(off.reply(json!({"signals": [choose]})).await.status, 200);
    let conversation = off.conversation();
    assert_eq!(
        (conversation.messages.len(), conversation.human_requests.len(), conversation.dropped.len()),
        (0, 0, 1)
    );

    let on = with_flag(true).await;
    on.reply(json!({"signals": [choose]})).await;
    let buttons = json!([
        {"type": "button", "id": "human:hr_1:opt:opt_1", "label": "S"},
        {"type": "button", "id": "human:hr_1:opt:m", "label": "M"},
    ]);
    assert_eq!(last_card(&on)["children"][0]["children"], buttons);
    on.ingest(&[signal(choose)]).await;
    let requests = on.conversation().human_requests;
    assert_eq!((requests.len(), requests[0].ttl_seconds, &*requests[0].to[0]), (2, 86_400, "subscriber-1"));
}

#[tokio::test]
async fn every_failure_but_the_plan_limit_is_silent() {
    let novu = with_flag(true).await;
    let ask = signal(human("ask", json!({"title": "Why?"})));
    novu.emulator.inject(Fault::PlatformFailure { status: 402 });
    for event in [
        ask.clone(),
        signal(human("ask", json!({"markdown": "No title"}))),
        signal(human("choose", json!({"title": "T", "options": ["only"]}))),
        signal(human("approve", json!({"title": "T", "extraActions": ["a", "b", "c", "d", "e"]}))),
        signal(human("approve", json!({"title": "T", "extraActions": [{"id": "deny", "label": "No"}]}))),
        signal(json!({"type": "human", "kind": "ask", "requestId": "hr_1", "prompt": "The old shape"})),
    ] {
        assert_eq!(novu.ingest(std::slice::from_ref(&event)).await.status, 200, "{event}");
        assert!(novu.conversation().messages.is_empty(), "{event}");
    }
    novu.emulator.inject(Fault::PlanLimit);
    assert_eq!(novu.ingest(&[ask]).await.status, 402);
}

#[tokio::test]
async fn a_subscriber_has_at_most_25_open_requests_but_can_be_told_more() {
    let novu = with_flag(true).await;
    novu.ingest(&vec![signal(human("ask", json!({"title": "Why?"}))); 26]).await;
    assert_eq!(novu.conversation().human_requests.len(), 25);
    novu.ingest(&[signal(human("tell", json!({"title": "Note"})))]).await;
    assert_eq!(novu.conversation().human_requests.len(), 26);
}

#[tokio::test]
async fn with_the_flag_off_an_approval_posts_only_its_reply() {
    let novu = with_flag(false).await;
    assert_eq!(novu.reply(approval(Value::Null)).await.body, json!({"data": null}));
    assert!(novu.conversation().messages.is_empty());

    let sent =
        novu.reply(approval(json!({"toolApprovalCard": {"title": "Refund?", "denyLabel": "Keep"}}))).await;
    assert_eq!(novu.conversation().messages[0].id, sent.message_id());
    let expected = json!({"type": "card", "title": "Refund?", "subtitle": "refund", "children": [
        {"type": "actions", "children": [
            {"type": "button", "id": "tool-approval:deny:ap1", "label": "Keep", "style": "default"},
            {"type": "button", "id": "tool-approval:approve:ap1", "label": "Approve", "style": "primary"},
        ]},
    ]});
    assert_eq!(last_card(&novu), expected);
}

#[tokio::test]
async fn with_the_flag_on_an_approval_always_posts_and_returns_no_id() {
    let novu = with_flag(true).await;
    assert_eq!(novu.reply(approval(Value::Null)).await.body, json!({"data": null}));
    assert_eq!(last_card(&novu)["title"], "Tool approval required");
    assert_eq!(novu.reply(approval(json!({"markdown": "May I?"}))).await.body, json!({"data": null}));
    assert_eq!(last_card(&novu)["children"][0], json!({"type": "text", "content": "May I?"}));
}

#[tokio::test]
async fn an_ingested_approval_posts_a_card_by_flag_request_and_channel() {
    for (platform, flag, deliver, posted) in [
        ("slack", false, false, 0),
        ("slack", false, true, 1),
        ("slack", true, false, 1),
        ("web_chat", true, true, 0),
    ] {
        let novu = Novu::on(platform).await;
        novu.emulator.switch(|switches| switches.human_interactions = flag);
        let event = json!({
            "type": "tool-approval-request", "approvalId": "a", "toolUseId": "t", "toolName": "n", "deliverCard": deliver,
        });
        novu.ingest(&[event]).await;
        assert_eq!(novu.conversation().messages.len(), posted, "{platform} {flag} {deliver}");
        assert_eq!(novu.history()[0], "toolApprovalRequest");
    }
}
