use novu_agents_emulator::{Fault, NewConversation};
use serde_json::{Value, json};

use super::{Device, quiet_novu};
use crate::support::{column, message};

#[tokio::test]
async fn a_message_and_a_click_reach_the_bridge_once_each() {
    let novu = quiet_novu().await;
    let ana = Device::in_context(&novu, "ana", json!({"tenant": "acme"})).await;
    let hello = json!({"text": " Hello ", "messageId": "msg_0123456789ab"});
    let (first, repeat) = (ana.post(hello.clone()).await, ana.post(hello).await);
    assert_eq!((first.status, first.message_id()), (201, "msg_0123456789ab"));
    assert_eq!((repeat.status, &repeat.body), (201, &first.body));

    let identifier = &first.body["data"]["identifier"];
    for key in ["idem_00000000000a", "idem_00000000000a", "idem_00000000000b"] {
        let click = json!({
            "conversationIdentifier": identifier, "actionId": "refund", "value": "88", "sourceMessageId": "card",
            "idempotencyKey": key,
        });
        let answer = ana.post(click).await;
        assert_eq!((answer.status, answer.body), (200, json!({"data": {"identifier": identifier}})));
    }

    let payloads: Vec<_> = novu.emulator.deliveries().into_iter().map(|delivery| delivery.payload).collect();
    let [said, clicked, _] = payloads.as_slice() else { panic!("{payloads:?}") };
    assert_eq!(
        json!([said["platform"], said["subscriber"], said["context"], said["message"]["text"]]),
        json!(["web_chat", {"subscriberId": "ana"}, {"tenant": "acme"}, "Hello"])
    );
    assert_eq!(clicked["action"], json!({"id": "refund", "value": "88", "sourceMessageId": "card"}));
}

#[tokio::test]
async fn a_refused_post_reaches_no_agent() {
    let mut novu = quiet_novu().await;
    novu.emulator.add_agent("sales").unwrap();
    let ana = Device::of(&novu, "ana").await;
    let id = ana.begin(&mut novu, "Hi").await;
    for (body, status) in [
        (json!({}), 400),
        (json!({"text": " "}), 400),
        (json!({"text": "Hi", "actionId": "a", "id": id}), 400),
        (json!({"text": "Hi", "messageId": "msg_UPPERCASE123"}), 400),
        (json!({"text": "Hi", "conversationIdentifier": "conv_1"}), 400),
        (json!({"text": "Hi", "metadata": []}), 400),
        (json!({"text": "Hi", "agentId": "nobody"}), 400),
        (json!({"actionId": "a", "sourceMessageId": "m"}), 400),
        (json!({"actionId": "a", "id": id}), 400),
        (json!({"actionId": "a", "id": id, "sourceMessageId": "m", "idempotencyKey": "k"}), 400),
        (json!({"text": "Hi", "id": id, "agentId": "sales"}), 404),
        (json!({"text": "Hi", "id": "conv_zzzzzzzzzzzz"}), 404),
        (json!({"text": "x".repeat(110_000)}), 413),
    ] {
        assert_eq!(ana.post(body.clone()).await.status, status, "{body}");
    }
    novu.emulator.inject(Fault::PlanLimit);
    let limited = ana.post(json!({"text": "Hi"})).await;
    assert_eq!((limited.status, &limited.body["reason"]), (402, &json!("conversations")));
    novu.emulator.switch(|switches| switches.agent_active = false);
    assert_eq!(ana.post(json!({"text": "Hi"})).await.status, 400);
    assert_eq!(novu.emulator.deliveries().len(), 1);
}

#[tokio::test]
async fn nobody_else_can_read_write_or_listen() {
    let mut novu = quiet_novu().await;
    let acme = json!({"tenant": "acme"});
    let ana = Device::in_context(&novu, "ana", acme.clone()).await;
    for other in [
        Device::in_context(&novu, "ben", acme).await,
        Device::in_context(&novu, "ana", json!({"tenant": "other"})).await,
        Device::of(&novu, "ana").await,
    ] {
        let sockets = [other.plain_socket().await, other.socket_io().await];
        let id = ana.begin(&mut novu, "My secret").await;
        novu.saying("For Ana").send().await.unwrap();

        assert_eq!(other.get("").await.body["data"], json!([]));
        assert_eq!(other.get(&format!("/{id}")).await.status, 404);
        assert_eq!(other.get(&format!("/{id}/events")).await.status, 404);
        assert_eq!(other.post(json!({"id": id, "text": "Hi"})).await.status, 404);
        assert_eq!(other.post(json!({"id": id, "actionId": "tool-approval:approve:a"})).await.status, 404);
        assert_eq!(ana.envelopes(&id).await.len(), 2);

        other.begin(&mut novu, "Hi").await;
        novu.saying("For the other").send().await.unwrap();
        for mut socket in sockets {
            assert_eq!(socket.envelope().await["event"]["content"]["markdown"], "For the other");
        }
    }
}

#[tokio::test]
async fn the_list_pages_through_a_subscribers_web_chats() {
    let mut novu = quiet_novu().await;
    let ana = Device::of(&novu, "ana").await;
    for (platform, text) in [("slack", "Elsewhere"), ("web_chat", "One")] {
        let new = NewConversation::on(platform).subscriber(json!({"subscriberId": "ana"}));
        novu.emulator.user_says(&novu.emulator.open_conversation_with(new).unwrap(), text).unwrap();
    }
    novu.emulator.add_agent("sales").unwrap();
    ana.post(json!({"agentId": "sales", "text": "Two"})).await;
    let id = ana.begin(&mut novu, "Three").await;
    novu.reply(json!({"resolve": {}})).await;
    assert_eq!(ana.get(&format!("/{id}")).await.body["data"]["status"], "resolved");

    let first = ana.get("?limit=2").await.body;
    assert_eq!(column(&first, "title"), json!(["Three", "Two"]));
    assert_eq!(column(&first, "agentIdentifier"), json!(["helpdesk", "sales"]));
    let second = ana.get(&format!("?limit=2&after={}", first["next"].as_str().unwrap())).await.body;
    assert_eq!(json!([column(&second, "title"), second["next"]]), json!([["One"], null]));

    novu.with_key("DELETE agents/sales", Value::Null).await;
    let short = ana.get("?limit=2").await.body;
    assert_eq!(json!([column(&short, "title"), short["next"]]), json!([["Three"], first["next"]]));
    assert_eq!(ana.get("?after=a&before=b").await.status, 400);
}

#[tokio::test]
async fn pages_of_events_go_back_from_the_newest() {
    let mut novu = quiet_novu().await;
    let ana = Device::of(&novu, "ana").await;
    let id = ana.begin(&mut novu, "1").await;
    novu.ingest(&["2", "3", "4", "5"].map(|text| message(text, text))).await;

    let (mut pages, mut cursor) = (Vec::new(), Some(String::new()));
    while let Some(before) = cursor {
        let page = ana.get(&format!("/{id}/events?limit=2&before={before}")).await.body["data"].take();
        let texts =
            page["events"].as_array().unwrap().iter().map(|own| own["event"]["content"]["markdown"].clone());
        pages.push(Value::from_iter(texts));
        cursor = page["olderCursor"].as_str().map(str::to_owned);
    }
    assert_eq!(json!(pages), json!([["4", "5"], ["2", "3"], ["1"]]));
    for (query, status) in [("before=3", 400), ("before=older_ff", 400), ("limit=101", 422)] {
        assert_eq!(ana.get(&format!("/{id}/events?{query}")).await.status, status, "{query}");
    }
}
