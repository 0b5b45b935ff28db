use serde_json::{Value, json};

use super::{Device, quiet_novu};
use crate::support::message;

fn members(rows: &[Value], pointer: &str) -> Value {
    rows.iter().map(|row| row.pointer(pointer).unwrap().clone()).collect()
}

#[tokio::test]
async fn sockets_and_pages_share_their_sequences_but_not_their_events() {
    let mut novu = quiet_novu().await;
    let ana = Device::of(&novu, "ana").await;
    let sockets = [ana.plain_socket().await, ana.socket_io().await];
    let id = ana.begin(&mut novu, "Hi").await;
    novu.ingest(&[
        json!({"type": "run-start"}),
        json!({"type": "channel.typing", "state": "on", "status": "Looking"}),
        message("m", "Draft"),
        json!({"type": "message-delta", "messageId": "m", "delta": "discarded"}),
        json!({"type": "channel.edit", "messageId": "m", "content": {"markdown": "Final"}}),
        json!({"type": "provider-event", "provider": "p", "event": "e", "data": 1}),
        json!({"type": "custom", "name": "order", "data": null}),
        json!({"type": "channel.delete", "messageId": "m"}),
        json!({"type": "resolve"}),
        json!({"type": "run-finish", "outcome": "completed"}),
    ])
    .await;

    let stored = ana.envelopes(&id).await;
    let message_id = &stored[2]["event"]["messageId"];
    let live = [
        json!({"type": "run-start"}),
        json!({"type": "channel.typing", "state": "on", "status": "Looking"}),
        json!({"type": "message", "role": "assistant", "messageId": message_id, "content": {"markdown": "Draft"}}),
        json!({"type": "channel.edit", "messageId": message_id, "content": {"markdown": "Final"}}),
        json!({"type": "provider-event", "provider": "p", "event": "e", "data": 1}),
        json!({"type": "custom", "name": "order", "data": null}),
        json!({"type": "channel.delete", "messageId": message_id}),
        json!({"type": "run-finish", "outcome": "completed"}),
        json!({"type": "channel.typing", "state": "off"}),
    ];
    for mut socket in sockets {
        for (sequence, event) in (2..).zip(&live) {
            let got = socket.envelope().await;
            assert_eq!(
                json!([got["conversationIdentifier"], got["sequence"], got["event"]]),
                json!([id, sequence, event])
            );
        }
    }
    assert_eq!(members(&stored, "/sequence"), json!([1, 2, 4, 5, 7, 8, 9]));
    assert_eq!(stored[0]["event"]["role"], "user");
    assert_eq!(members(&stored[1..], "/event"), json!([0, 2, 3, 5, 6, 7].map(|index| &live[index])));
}

#[tokio::test]
async fn an_approval_is_settled_by_its_action_or_by_a_new_message() {
    let mut novu = quiet_novu().await;
    let ana = Device::of(&novu, "ana").await;
    let id = ana.begin(&mut novu, "Hi").await;
    let mut socket = ana.plain_socket().await;
    for approval in ["a", "b"] {
        let request =
            json!({"approvalId": approval, "toolCallId": "t", "name": "refund", "input": {"order": 88}});
        novu.reply(json!({"toolApprovalRequest": request, "reply": {"toolApprovalCard": {}}})).await;
    }
    let request = socket.events(2).await.remove(0);
    assert_eq!(json!([request["toolName"], request["input"]]), json!(["refund", {"order": 88}]));

    ana.post(json!({"id": id, "actionId": request["approveActionId"]})).await;
    ana.post(json!({"id": id, "text": "Never mind"})).await;
    assert_eq!(
        socket.events(2).await,
        [
            json!({"type": "tool-approval-response", "approvalId": "a", "decision": "approved"}),
            json!({"type": "tool-approval-response", "approvalId": "b", "decision": "denied", "automatic": true}),
        ]
    );
}

#[tokio::test]
async fn a_managed_agents_deltas_are_not_stored() {
    let novu = quiet_novu().await;
    let connector = &novu.read("integrations").await["data"][0]["_id"];
    let runtime = json!({"providerId": "novu-anthropic", "integrationId": connector});
    let agent = json!({"name": "Research", "identifier": "research", "runtime": "managed", "managedRuntime": runtime});
    assert_eq!(novu.with_key("POST agents", agent).await.status, 201);
    novu.with_key("POST agents/research/integrations", json!({"providerId": "novu-web-chat"})).await;
    let script = json!({"steps": [{"type": "stream", "chunks": ["At ", "six."]}]});
    novu.emulator.control("POST", "/agents/research/scripts", Some(script)).await.unwrap();

    let ana = Device::of(&novu, "ana").await;
    let mut socket = ana.socket_io().await;
    let receipt = ana.post(json!({"agentId": "research", "text": "High tide?"})).await.body;
    let live = socket.events(6).await;
    assert_eq!(
        members(&live, "/type"),
        json!(["run-start", "message-start", "message-delta", "message-delta", "message", "run-finish"])
    );
    assert_eq!(members(&live[2..4], "/delta"), json!(["At ", "six."]));
    assert!(live[1..4].iter().all(|event| event["messageId"] == live[4]["messageId"]));
    let stored = ana.envelopes(receipt["data"]["identifier"].as_str().unwrap()).await;
    assert_eq!(members(&stored, "/event/type"), json!(["message", "run-start", "message", "run-finish"]));
    assert_eq!(stored[2]["event"]["content"]["markdown"], "At six.");
}
