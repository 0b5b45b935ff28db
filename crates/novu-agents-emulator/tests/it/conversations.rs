use std::collections::HashSet;

use novu_agents_emulator::{Emulator, NewConversation, UserFile};
use serde_json::{Value, json};

use crate::bridge::{bridged, finish};
use crate::support::{Novu, column, message, signal};

#[tokio::test]
async fn every_filter_narrows_the_list_and_its_count() {
    let novu = Novu::start().await;
    novu.emulator.add_agent("sales").unwrap();
    let new = NewConversation::on("teams").agent_id("sales").subscriber(json!({"subscriberId": "sam"}));
    let (slack, teams) = (novu.conversation_id.clone(), novu.emulator.open_conversation_with(new).unwrap());
    let email = novu.emulator.open_conversation("email");
    assert_eq!(novu.read("conversations?status=resolved").await["totalCount"], 0);
    novu.reply(json!({"resolve": {}})).await;
    for (query, expected) in [
        ("status=resolved", vec![&slack]),
        ("agentId=sales", vec![&teams]),
        ("subscriberId=sam", vec![&teams]),
        ("identifier=D6E7F8", vec![&slack]),
        ("provider=slack&provider=email", vec![&email, &slack]),
        ("createdAfter=2001-01-01T00:00:00%2B02:00&status=active", vec![&email, &teams]),
        ("createdAfter=2999-01-01", vec![]),
    ] {
        let page = novu.with_key(&format!("GET conversations?{query}"), Value::Null).await.body;
        assert_eq!(
            (column(&page, "_id"), &page["totalCount"]),
            (json!(expected), &json!(expected.len())),
            "{query}"
        );
    }
    assert_eq!(novu.read("conversations?after=unknown").await["data"], json!([]));
    assert_eq!(novu.read("conversations?createdAfter=yesterday").await["statusCode"], 422);
    let identifier = novu.read("conversations").await["data"][0]["identifier"].as_str().unwrap().to_owned();
    assert_eq!(novu.read(&format!("conversations/{identifier}")).await["data"]["_id"], email);
    assert_eq!(novu.read(&format!("conversations/{email}")).await["statusCode"], 404);
}

#[tokio::test]
async fn ten_thousand_conversations_are_each_listed_once() {
    let novu = Novu::start().await;
    let many = json!({"count": 9_999, "conversation": {"platform": "telegram"}});
    novu.emulator.control("POST", "/conversations/many", Some(many)).await.unwrap();
    let (mut seen, mut cursor) = (HashSet::new(), Some(String::new()));
    while let Some(after) = cursor {
        let page = novu.read(&format!("conversations?limit=100&after={after}")).await;
        assert!(page["data"].as_array().unwrap().iter().all(|row| seen.insert(row["_id"].to_string())));
        cursor = page["next"].as_str().map(str::to_owned);
    }
    assert_eq!(seen.len(), 10_000);
}

#[tokio::test]
async fn the_timeline_keeps_originals_and_leaves_out_runs() {
    let (novu, _bridge) = bridged(Emulator::builder().human_interactions(true)).await;
    let user = novu.emulator.user();
    user.say_with("Help", [UserFile::new("log.txt", "x")]).unwrap();
    novu.ingest(&[
        message("a", "Draft"),
        json!({"type": "channel.edit", "messageId": "a", "content": {"markdown": "Final"}}),
        json!({"type": "tool-use-result", "toolUseId": "t", "content": []}),
        signal(json!({"type": "human", "kind": "ask", "requestId": "r", "card": {"title": "Why?"}})),
        finish(),
    ])
    .await;
    user.say("Because").unwrap();
    novu.reply(json!({"resolve": {"summary": "Helped"}})).await;

    let path = "conversations/conv_d6e7f8091a2b/activities?orderBy=createdAt&orderDirection=ASC&limit=4";
    let first = novu.with_key(&format!("GET {path}"), Value::Null).await.body;
    assert_eq!(column(&first, "type"), json!(["message", "message", "edit", "human_interaction_request"]));
    assert_eq!(column(&first, "content"), json!(["Help", "Draft", "Final", "Why?"]));
    assert_eq!(first["data"][0]["richContent"]["attachments"][0]["name"], "log.txt");
    let rest = novu.read(&format!("{path}&after={}", first["next"].as_str().unwrap())).await;
    assert_eq!(column(&rest, "senderType"), json!(["subscriber", "subscriber", "system"]));
    assert_eq!(rest["data"][2]["signalData"], json!({"type": "resolve", "payload": {"summary": "Helped"}}));
    let row = &novu.read("conversations").await["data"][0];
    assert_eq!(
        json!([row["title"], row["lastMessagePreview"], row["status"]]),
        json!(["Help", "Because", "resolved"])
    );
}

#[tokio::test]
async fn the_community_edition_has_no_conversation_routes() {
    let novu = Novu::with(Emulator::builder().community_edition(true)).await;
    assert_eq!(novu.read("conversations").await["message"], "Cannot GET /v1/conversations");
    assert_eq!(novu.read("agents").await["totalCount"], 1);
}

#[tokio::test]
async fn a_token_changes_and_deletes_a_conversation() {
    let novu = Novu::start().await;
    let [patch, delete] =
        ["PATCH", "DELETE"].map(|method| format!("{method} conversations/conv_d6e7f8091a2b"));
    let changes = json!({"status": "resolved", "title": "Refund", "metadata": {"order": 7}});
    assert_eq!(novu.read("conversations?status=resolved").await["totalCount"], 0);
    assert_eq!(novu.with_key(&patch, changes.clone()).await.status, 401);
    assert_eq!(novu.as_dashboard(&patch, json!({"status": "closed"})).await.status, 422);
    novu.as_dashboard(&patch, changes).await;
    let row = &novu.as_dashboard(&patch, json!({})).await.body["data"];
    assert_eq!(
        json!([row["status"], row["title"], row["metadata"]]),
        json!(["resolved", "Refund", {"order": 7}])
    );
    assert_eq!(novu.read("conversations?status=resolved").await["totalCount"], 1);

    assert_eq!(novu.with_key(&delete, Value::Null).await.status, 401);
    assert_eq!(novu.as_dashboard(&delete, Value::Null).await.status, 204);
    assert_eq!(novu.as_dashboard(&delete, Value::Null).await.status, 404);
    assert_eq!(novu.reply(json!({"reply": {"markdown": "Hello"}})).await.status, 404);
    assert_eq!(novu.read("conversations").await["totalCount"], 0);
}
