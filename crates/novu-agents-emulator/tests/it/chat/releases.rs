use novu_agents_emulator::Release;
use serde_json::{Value, json};

use super::{CONVERSATIONS, Device, quiet_novu};
use crate::support::{Novu, message, send};

async fn novu_on(release: Release) -> Novu {
    let novu = quiet_novu().await;
    novu.emulator.switch(|switches| switches.release = release);
    novu.emulator.switch(|switches| switches.ingest = true);
    novu
}

/// Starts a conversation on release 3.19, and reads it once so that it exists.
async fn begun(novu: &mut Novu, device: &Device) -> String {
    let id = device.begin(novu, "Hi").await;
    assert_eq!(device.get(&format!("/{id}/events")).await.status, 404);
    id
}

async fn cancel(device: &Device, id: &str, agent_id: &str) -> (u16, Value) {
    let request = device.http.post(format!("{}{CONVERSATIONS}/{id}/cancel", device.url));
    let answer = send(request.bearer_auth(&device.token).json(&json!({"agentId": agent_id}))).await;
    (answer.status, answer.body)
}

#[tokio::test]
async fn an_idempotency_key_gets_500_on_both() {
    for release in [Release::V3_19, Release::Later] {
        let novu = novu_on(release).await;
        let ana = Device::of(&novu, "ana").await;
        let request = ana.http.post(format!("{}{CONVERSATIONS}", ana.url)).bearer_auth(&ana.token);
        let request =
            request.header("idempotency-key", "k").json(&json!({"agentId": "helpdesk", "text": "Hi"}));
        assert_eq!((send(request).await.status, novu.emulator.deliveries().len()), (500, 0));
    }
}

#[tokio::test]
async fn edits_fill_the_default_page_of_50_on_both() {
    for release in [Release::V3_19, Release::Later] {
        let mut novu = novu_on(release).await;
        let ana = Device::of(&novu, "ana").await;
        let id = ana.begin(&mut novu, "Hi").await;
        let edit = |number: u8| json!({"type": "channel.edit", "messageId": "m", "content": {"markdown": number.to_string()}});
        novu.ingest(&Vec::from_iter([message("m", "0")].into_iter().chain((1..=60).map(edit)))).await;
        let page = ana.envelopes(&id).await;
        assert_eq!((page.len(), &page[0]["event"]["content"]["markdown"]), (50, &json!("11")));
    }
}

#[tokio::test]
async fn release_3_19_ignores_ids_keys_metadata_and_the_agents_hash() {
    let mut novu = novu_on(Release::V3_19).await;
    novu.emulator.switch(|switches| switches.agent_hmac = true);
    let ana = Device::of(&novu, "ana").await;
    let id = ana.begin(&mut novu, "Hi").await;
    let pay =
        json!({"id": id, "text": "Pay", "messageId": "msg_aaaaaaaaaaaa", "metadata": {"page": "/cart"}});
    assert_eq!(ana.post(pay.clone()).await.status, 404);
    let (first, second) = (ana.post(pay.clone()).await, ana.post(pay).await);
    assert!(first.message_id() != second.message_id() && first.message_id() != "msg_aaaaaaaaaaaa");
    assert_eq!(novu.emulator.deliveries()[1].payload["message"].get("metadata"), None);

    let mut click =
        json!({"id": id, "actionId": "tool-approval:deny:a", "idempotencyKey": "idem_00000000000a"});
    assert_eq!(
        ana.post(click.clone()).await.body,
        json!({"message": "sourceMessageId is required with actionId"})
    );
    click["sourceMessageId"] = "card".into();
    for _ in 0..2 {
        assert_eq!(ana.post(click.clone()).await.status, 200);
    }
    assert_eq!(novu.emulator.deliveries().len(), 5);
}

#[tokio::test]
async fn release_3_19_has_approvals_only_in_pages_cards_as_text_and_no_runs() {
    let mut novu = novu_on(Release::V3_19).await;
    let ana = Device::of(&novu, "ana").await;
    let id = begun(&mut novu, &ana).await;
    let mut socket = ana.socket_io().await;
    let card = json!({"type": "card", "title": "Friday", "children": [{"type": "text", "content": "Nobody was in."}]});
    novu.ingest(&[
        json!({"type": "run-start"}),
        json!({"type": "custom", "name": "order", "data": 1}),
        json!({"type": "message", "messageId": "m", "role": "assistant", "content": {"card": card}}),
        json!({"type": "tool-approval-request", "approvalId": "a", "toolUseId": "t", "toolName": "refund", "deliverCard": true}),
        json!({"type": "run-finish", "outcome": "completed"}),
    ])
    .await;

    let live = [socket.envelope().await, socket.envelope().await];
    let live = live.map(|envelope| json!([envelope["sequence"], envelope["event"]["content"]]));
    assert_eq!(
        json!(live),
        json!([[2, {"markdown": "Nobody was in."}], [4, {"markdown": "Tool approval required"}]])
    );
    let stored = ana.envelopes(&id).await;
    let request =
        json!({"type": "tool-approval-request", "approvalId": "a", "toolUseId": "t", "toolName": "refund"});
    assert_eq!((stored.len(), &stored[2]["event"]), (4, &request));
}

#[tokio::test]
async fn release_3_19_keeps_no_context_and_sends_nothing_to_a_socket_that_has_one() {
    let mut novu = novu_on(Release::V3_19).await;
    let (in_acme, plain) =
        (Device::in_context(&novu, "ana", json!({"tenant": "acme"})).await, Device::of(&novu, "ana").await);
    let id = begun(&mut novu, &in_acme).await;
    let (mut deaf, mut hearing) = (in_acme.plain_socket().await, plain.plain_socket().await);
    novu.saying("Hello").send().await.unwrap();
    assert_eq!(hearing.envelope().await["conversationIdentifier"], id);
    deaf.send("ping").await;
    assert_eq!(deaf.next().await.unwrap(), "pong");
    assert_eq!(plain.envelopes(&id).await.len(), 2);
}

#[tokio::test]
async fn the_later_server_keeps_only_short_flat_metadata() {
    let novu = novu_on(Release::Later).await;
    let metadata =
        json!({"page": "/cart", "none": null, "cart": {}, "long": "x".repeat(513), "k".repeat(65): 1});
    Device::of(&novu, "ana").await.post(json!({"text": "Hi", "metadata": metadata})).await;
    assert_eq!(
        novu.emulator.deliveries()[0].payload["message"]["metadata"],
        json!({"page": "/cart", "none": null})
    );
}

#[tokio::test]
async fn only_the_later_server_cancels_a_turn() {
    let mut novu = novu_on(Release::Later).await;
    let (ana, mut ben) = (Device::of(&novu, "ana").await, Device::of(&novu, "ben").await);
    let id = ana.begin(&mut novu, "Hi").await;
    assert_eq!((cancel(&ben, &id, "helpdesk").await.0, cancel(&ana, &id, "sales").await.0), (404, 404));
    for status in ["aborted", "idle"] {
        assert_eq!(cancel(&ana, &id, "helpdesk").await, (200, json!({"data": {"status": status}})));
    }
    assert_eq!(ana.envelopes(&id).await[1]["event"], json!({"type": "run-finish", "outcome": "aborted"}));

    ben.token = "unknown".into();
    assert_eq!(cancel(&ben, &id, "helpdesk").await.0, 401);
    novu.emulator.switch(|switches| switches.release = Release::V3_19);
    let (status, body) = cancel(&ben, &id, "helpdesk").await;
    assert_eq!((status, &body["message"]), (404, &json!(format!("Cannot POST {CONVERSATIONS}/{id}/cancel"))));
}
