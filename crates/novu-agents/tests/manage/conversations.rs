use std::time::Duration;

use novu_agents::{ConversationFilter, ConversationStatus, ConversationUpdate, ErrorKind, host};
use novu_agents_emulator::Emulator;
use serde_json::json;

use crate::rig::{ENVIRONMENT, all, broken, dashboard, data, start, token_only};
use crate::support::server::{Server, Step};
use crate::support::{assert_mentions, builder, emulator_client};

#[tokio::test]
async fn every_filter_reaches_the_query() {
    let server = Server::start([data(json!([]))]).await;
    let filter = json!({
        "status": "active", "agentId": "sales", "subscriberId": "a&b", "identifier": "conv_",
        "platforms": ["slack", "web_chat"], "createdAfter": "2026-01-31T09:00:00+01:00",
    });
    assert_eq!(all(server.client().conversations().list(filter).page_size(7)).await, []);
    assert_eq!(
        server.requests()[0].line,
        "GET /v1/conversations?agentId=sales&createdAfter=2026-01-31T09%3A00%3A00%2B01%3A00&identifier=conv_\
         &limit=7&provider=slack&provider=web_chat&status=active&subscriberId=a%26b"
    );
}

#[tokio::test]
async fn a_bad_filter_is_refused_before_sending() {
    let (novu, client) = start().await;
    let refusal = async |filter| broken(client.conversations().list(filter).try_next().await.unwrap_err());
    assert_eq!(refusal(json!({ "createdAfter": "01/02/2026" })).await, ["created-after at $.createdAfter"]);
    assert_eq!(refusal(json!({ "agent": "sales" })).await, ["unknown-field at $.agent"]);
    assert_eq!(novu.request_count(), 0);
}

#[tokio::test]
async fn get_wants_the_whole_identifier_with_either_credential() {
    let (novu, client) = start().await;
    let listed = all(client.conversations().list(ConversationFilter::new())).await.remove(0);
    for client in [client, dashboard(&novu), token_only(&novu).build().unwrap()] {
        assert_eq!(client.conversations().get(&listed.identifier).await.unwrap().id, novu.conversation_id());
        let missing = client.conversations().get("conv_").await.unwrap_err();
        let no_timeline = client.conversations().activities("conv_").try_next().await.unwrap_err();
        for error in [missing, no_timeline] {
            assert_eq!(error.kind(), ErrorKind::NotFound);
            assert_mentions(error, "`conv_…` identifier");
        }
    }
}

#[tokio::test]
async fn a_listed_conversation_gives_the_reference_that_a_turn_takes() {
    let (novu, client) = start().await;
    let reference =
        all(client.conversations().list(ConversationFilter::new())).await.remove(0).conversation_ref.unwrap();
    assert_eq!([&reference.agent_id, &reference.conversation_id], [novu.agent_id(), novu.conversation_id()]);
    assert_eq!(reference.platform, Some("slack".into()));
    client.turn(reference, |turn| async move { turn.reply("Still there?").await }).await.unwrap();
    let messages = novu.conversation(novu.conversation_id()).unwrap().messages;
    assert_eq!(messages[0].markdown.as_deref(), Some("Still there?"));
}

#[tokio::test]
async fn a_management_call_takes_a_timeout_of_its_own() {
    let server = Server::start([Step::hang(), Step::hang()]).await;
    let client = builder(&server.url).max_retries(0).build().unwrap();
    let hasty = client.with_timeout(Duration::from_millis(500));
    let typed = hasty.conversations().list(ConversationFilter::new()).try_next().await.unwrap_err();
    let by_name =
        host::manage(&client, "agents.get", json!({ "agentId": "a", "timeout": 0.5 })).await.unwrap_err();
    for error in [typed, by_name] {
        assert_mentions(error, "within the timeout of 500ms");
    }
}

#[tokio::test]
async fn the_community_edition_is_named_on_every_route() {
    let novu = Emulator::builder().community_edition(true).start().await.unwrap();
    for client in [emulator_client(&novu).build().unwrap(), dashboard(&novu)] {
        let conversations = client.conversations();
        for error in [
            conversations.list(ConversationFilter::new()).try_next().await.unwrap_err(),
            conversations.get("conv_1").await.unwrap_err(),
            conversations.activities("conv_1").try_next().await.unwrap_err(),
            conversations.update("conv_1", json!({ "title": "Refund" })).await.unwrap_err(),
            conversations.delete("conv_1").await.unwrap_err(),
        ] {
            assert_eq!(error.kind(), ErrorKind::NotFound);
            assert_mentions(error, "community edition");
        }
    }
}

#[tokio::test]
async fn a_404_that_names_a_thing_does_not_blame_the_edition() {
    for message in ["Conversation \"conv_1\" was not found", "Agent sales not found"] {
        let server = Server::start([Step::error(404, message)]).await;
        let error = server.client().conversations().activities("conv_1").try_next().await.unwrap_err();
        assert!(!error.to_string().contains("community"), "{error}");
    }
}

#[tokio::test]
async fn every_json_value_in_a_timeline_arrives_as_given() {
    let values = [json!(false), json!(0), json!(""), json!([null, 1.5]), json!({ "_id": { "id": [] } })];
    let row = |value| json!({ "type": "new_kind", "toolData": { "output": value }, "signalData": { "payload": { "v": value } } });
    let server = Server::start([data(values.iter().map(row).collect())]).await;
    let timeline = all(server.client().conversations().activities("conv_1")).await;
    assert_eq!(timeline.len(), values.len());
    for (activity, value) in timeline.iter().zip(&values) {
        let read = json!(activity);
        assert_eq!([&read["toolData"]["output"], &read["signalData"]["payload"]["v"]], [value, value]);
        assert_eq!(activity.type_.as_str(), "new_kind");
    }
}

#[tokio::test]
async fn the_token_reads_only_after_the_key_was_refused() {
    let found = || data(json!([{ "identifier": "conv_1" }]));
    let refused = Step::error(401, "API endpoint not accessible");
    let server = Server::start([
        Step::error(404, "Conversation not found"),
        refused,
        found(),
        found(),
        data(json!({})),
    ])
    .await;
    let client = builder(&server.url).bearer_token("token").environment_id(ENVIRONMENT).build().unwrap();
    let conversations = client.conversations();
    conversations.activities("conv_2").try_next().await.unwrap_err();
    assert_eq!(conversations.get("conv_1").await.unwrap().identifier, "conv_1");
    assert_eq!(all(conversations.list(ConversationFilter::new())).await.len(), 1);
    conversations.get("conv_1").await.unwrap();

    let sent = server.requests();
    let schemes = Vec::from_iter(sent.iter().map(|request| &request.headers["authorization"][..6]));
    assert_eq!(schemes, ["ApiKey", "ApiKey", "Bearer", "Bearer", "Bearer"]);
    assert_eq!(sent[4].line, "GET /v1/conversations/conv_1");
}

#[tokio::test]
async fn an_expired_token_does_not_stop_the_key_from_reading() {
    let (novu, _) = start().await;
    let conversations = emulator_client(&novu).bearer_token("expired").build().unwrap().conversations();
    let identifier = all(conversations.list(ConversationFilter::new())).await.remove(0).identifier;
    assert_eq!(conversations.get(&identifier).await.unwrap().id, novu.conversation_id());
}

#[tokio::test]
async fn a_conversation_is_changed_and_deleted_with_the_token() {
    let (novu, with_key) = start().await;
    let conversations = dashboard(&novu).conversations();
    let identifier = all(conversations.list(ConversationFilter::new())).await.remove(0).identifier;
    assert_mentions(with_key.conversations().delete(&identifier).await.unwrap_err(), "dashboard-only");

    let metadata = json!({ "order": 7, "note": null });
    conversations.update(&identifier, json!({ "title": "Refund", "metadata": metadata })).await.unwrap();
    let resolve = ConversationUpdate::new().with_status(ConversationStatus::RESOLVED);
    let changed = conversations.update(&identifier, resolve).await.unwrap();
    assert_eq!(
        json!([changed.status, changed.title, changed.metadata]),
        json!(["resolved", "Refund", metadata])
    );

    conversations.delete(&identifier).await.unwrap();
    assert_eq!(all(conversations.list(ConversationFilter::new())).await, []);
    assert_eq!(conversations.delete(&identifier).await.unwrap_err().kind(), ErrorKind::NotFound);
}

#[tokio::test]
async fn a_bad_update_is_refused_before_sending() {
    let (novu, _) = start().await;
    let conversations = dashboard(&novu).conversations();
    let refusal = async |id, update| broken(conversations.update(id, update).await.unwrap_err());
    assert_eq!(refusal("conv_1", json!({})).await, ["no-action at $"]);
    assert_eq!(
        refusal("conv_1", json!({ "title": "a", "state": "active" })).await,
        ["unknown-field at $.state"]
    );
    let large = json!({ "metadata": { "a": "x".repeat(65_536) } });
    assert_eq!(refusal("conv_1", large).await, ["metadata-size at $.metadata"]);
    assert_eq!(refusal("..", json!({ "title": "a" })).await, ["path-id at identifier"]);
    assert_eq!(novu.request_count(), 0);
}
