use novu_agents_emulator::{Fault, NewConversation};
use serde_json::{Value, json};

use crate::support::{Novu, column, send};

async fn create(novu: &Novu, identifier: &str) -> Value {
    let created = novu.with_key("POST agents", json!({"name": "Support", "identifier": identifier})).await;
    assert_eq!(created.status, 201, "{}", created.body);
    created.body["data"].clone()
}

#[tokio::test]
async fn an_agent_is_created_changed_and_deleted() {
    let novu = Novu::start().await;
    let created = create(&novu, "support").await;
    assert_eq!(
        (&created["runtime"], &created["behavior"]["subscriberAccess"]),
        (&json!("self-hosted"), &json!("restricted"))
    );
    assert!(create(&novu, "support").await["identifier"].as_str().unwrap().starts_with("support-"));

    let change = json!({"description": "Helps", "behavior": {"reactionOnResolved": null}, "bridgeUrl": "https://example.com/a"});
    novu.with_key("PATCH agents/support", change).await;
    let changed =
        novu.with_key("PUT agents/support/bridge", json!({"bridgeUrl": null, "name": "Ignored"})).await.body;
    let behavior =
        json!({"subscriberAccess": "restricted", "replyPolicy": "smart", "reactionOnResolved": null});
    assert_eq!((&changed["data"]["behavior"], changed["data"].get("bridgeUrl")), (&behavior, None));
    assert_eq!(
        (&changed["data"]["name"], &changed["data"]["description"]),
        (&json!("Support"), &json!("Helps"))
    );
    assert_eq!(novu.read("agents/support").await, changed);

    assert_eq!(novu.with_key("DELETE agents/support", Value::Null).await.status, 204);
    assert_eq!(novu.with_key("GET agents/support", Value::Null).await.status, 404);
}

#[tokio::test]
async fn each_broken_rule_has_its_status() {
    let novu = Novu::start().await;
    let link = "POST agents/helpdesk/integrations";
    for (route, body, status) in [
        ("POST agents", json!({"name": "A", "identifier": "a--b"}), 422),
        ("POST agents", json!({"name": "é".repeat(61), "identifier": "a"}), 422),
        ("POST agents", json!({"name": "A", "identifier": "a", "runtime": "managed"}), 422),
        ("POST agents", json!([]), 422),
        ("PATCH agents/helpdesk", json!({"other": 1}), 400),
        ("PATCH agents/helpdesk", json!({"behavior": {"reactionOnResolved": "thumbsup"}}), 422),
        ("PUT agents/helpdesk/bridge", json!({"bridgeUrl": ""}), 422),
        ("PUT agents/helpdesk/bridge", json!({"bridgeUrl": novu.emulator.url()}), 400),
        ("PUT agents/nobody/bridge", json!({"devBridgeActive": true}), 404),
        ("GET agents?limit=101", Value::Null, 422),
        ("GET agents?after=a&before=b", Value::Null, 400),
        (link, json!({}), 400),
        (link, json!({"providerId": "slack"}), 400),
        (link, json!({"integrationIdentifier": "none"}), 404),
        (link, json!({"integrationIdentifier": "slack-helpdesk"}), 409),
    ] {
        assert_eq!(novu.with_key(route, body.clone()).await.status, status, "{route} {body}");
    }
    novu.emulator.inject(Fault::PlanLimit);
    assert_eq!(novu.with_key("POST agents", json!({"name": "A", "identifier": "a"})).await.status, 402);
    novu.emulator.switch(|switches| switches.production = true);
    assert_eq!(novu.with_key("PATCH agents/helpdesk", json!({"name": "B"})).await.status, 403);
    assert_eq!(novu.with_key(link, json!({"providerId": "novu-web-chat"})).await.status, 403);
    assert_eq!(novu.with_key("PATCH agents/helpdesk", json!({"active": false})).await.status, 200);
    assert_eq!(send(novu.saying("Hi")).await.status, 422);
}

#[tokio::test]
async fn a_list_pages_in_both_directions() {
    let novu = Novu::start().await;
    for identifier in ["a-1", "A-2", "a-3", "a-4", "a-5"] {
        create(&novu, identifier).await;
    }
    let page = async |query: String| novu.read(&format!("agents?identifier=a-&limit=2&{query}")).await;
    let cursor = |page: &Value, name: &str| page[name].as_str().unwrap().to_owned();
    let first = page(String::new()).await;
    assert_eq!(
        (column(&first, "identifier"), &first["previous"], &first["totalCount"]),
        (json!(["a-5", "a-4"]), &Value::Null, &json!(5))
    );
    let second = page(format!("after={}", cursor(&first, "next"))).await;
    assert_eq!(column(&second, "identifier"), json!(["a-3", "A-2"]));
    assert_eq!(page(format!("before={}", cursor(&second, "previous"))).await, first);
    let last = page(format!("after={}&includeCursor=true", cursor(&second, "next"))).await;
    assert_eq!((column(&last, "identifier"), &last["next"]), (json!(["A-2", "a-1"]), &Value::Null));
    assert_eq!(column(&page("orderDirection=ASC".into()).await, "identifier"), json!(["a-1", "A-2"]));
}

#[tokio::test]
async fn a_link_is_made_connected_repointed_and_removed() {
    let novu = Novu::start().await;
    create(&novu, "support").await;
    let links = "agents/support/integrations";
    let link =
        async || novu.with_key(&format!("POST {links}"), json!({"providerId": "novu-web-chat"})).await.body;
    let linked = link().await;
    assert_eq!((&link().await, &linked["data"]["connectedAt"]), (&linked, &Value::Null));
    let id =
        novu.emulator.open_conversation_with(NewConversation::on("web_chat").agent_id("support")).unwrap();
    novu.emulator.user_says(&id, "Hi").unwrap();
    assert!(novu.read(links).await["data"][0]["connectedAt"].is_string());

    let bot = json!({"providerId": "telegram", "channel": "chat", "identifier": "bot", "active": true});
    assert_eq!(novu.with_key("POST integrations", bot).await.status, 201);
    let (path, to_bot) = (
        format!("{links}/{}", linked["data"]["_id"].as_str().unwrap()),
        json!({"integrationIdentifier": "bot"}),
    );
    assert_eq!(novu.with_key(&format!("PATCH {path}"), to_bot.clone()).await.status, 200);
    assert_eq!(novu.read("agents").await["data"][0]["integrations"][0]["identifier"], "bot");
    assert_eq!(novu.with_key("POST agents/helpdesk/integrations", to_bot.clone()).await.status, 409);
    assert_eq!(novu.with_key("POST agents/support/welcome-message", to_bot).await.body["data"]["sent"], true);
    assert_eq!(novu.with_key(&format!("DELETE {path}"), Value::Null).await.status, 204);
    assert_eq!(novu.read(links).await["totalCount"], 0);
}

#[tokio::test]
async fn events_go_to_the_bridge_url_that_the_api_set() {
    let (novu, bridge) = (Novu::with(crate::bridge::impatient()).await, Novu::start().await);
    novu.emulator.switch(|switches| switches.loopback_bridges = true);
    let url = |path| format!("{}/{path}", bridge.emulator.url());
    let urls = json!({"bridgeUrl": url("live"), "devBridgeUrl": url("dev"), "devBridgeActive": true});
    assert_eq!(novu.with_key("PUT agents/helpdesk/bridge", urls).await.status, 200);
    novu.emulator.user().say("Hi").unwrap();
    assert!(bridge.emulator.wait_for_requests(1).await[0].path.starts_with("/dev?action=agent-event"));
}

#[tokio::test]
async fn dashboard_routes_refuse_the_secret_key() {
    let novu = Novu::start().await;
    for (route, dashboard_status) in [
        ("GET agents/helpdesk/runtime/config", 422),
        ("POST agents/skills", 422),
        ("GET agents/helpdesk/mcp-servers", 200),
        ("GET agents/helpdesk/demo-quota", 200),
        ("POST agents/helpdesk/migrate-runtime", 422),
        ("GET agents/helpdesk/usage", 200),
        ("GET agents/helpdesk/web-chat-hash", 200),
        ("GET agents/usage/conversations", 200),
        ("GET agents/emoji", 200),
        ("GET conversations/conv_d6e7f8091a2b", 200),
    ] {
        let refused = novu.with_key(route, Value::Null).await;
        assert_eq!((refused.status, refused.message()), (401, "API endpoint not accessible"), "{route}");
        assert_eq!(novu.as_dashboard(route, Value::Null).await.status, dashboard_status, "{route}");
    }
    assert_eq!(send(novu.http.get(format!("{}/v1/agents", novu.emulator.url()))).await.status, 401);
}

#[tokio::test]
async fn an_identifier_has_at_most_60_characters() {
    let novu = Novu::start().await;
    let create = async |length| {
        novu.with_key("POST agents", json!({"name": "Long", "identifier": "a".repeat(length)})).await
    };
    assert_eq!(create(60).await.status, 201);
    let messages = &create(61).await.body["errors"]["general"]["messages"];
    assert_eq!(*messages, json!(["Identifier must be 60 characters or fewer."]));
}

#[tokio::test]
async fn release_3_19_knows_no_reply_policy_and_no_access_rule() {
    let novu = Novu::with(crate::support::release_3_19()).await;
    let update = async |behavior| novu.with_key("PATCH agents/helpdesk", json!({"behavior": behavior})).await;
    let alone = update(json!({"replyPolicy": "mention_only"})).await;
    assert_eq!((alone.status, alone.message()), (400, "At least one field must be provided."));
    let beside = update(json!({"replyPolicy": "mention_only", "subscriberAccess": "restricted"})).await;
    assert_eq!(beside.body["data"]["behavior"], json!({"subscriberAccess": "restricted"}));
    assert_eq!(update(json!({"subscriberAccess": "rule"})).await.status, 422);
}
