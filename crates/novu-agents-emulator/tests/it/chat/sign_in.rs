use serde_json::{Value, json};

use super::{Device, quiet_novu, sign_in};

/// HMAC-SHA256 under `test-secret` of `user-1`, `support-bot` and `{"app":"ios","tenant":{"id":"acme"}}`.
const SUBSCRIBER_HASH: &str = "ccf8a00adca01386e1715f69853f22dc297c8785baa0b98b56f411cdb68ffe65";
const AGENT_HASH: &str = "96f8e64eb9d17a4d7786f3266020db99c0811dc1489e1f0c26f1e1ee7111534b";
const CONTEXT_HASH: &str = "2a8bfd7b4f2a14eabf0aaf0f7da6449369ccaedeb60a9165759083ed54bb5d6f";

#[tokio::test]
async fn a_sign_in_needs_this_application_and_a_subscriber() {
    let novu = quiet_novu().await;
    for (body, status) in [
        (json!({"applicationIdentifier": "emulator-app", "subscriber": {"subscriberId": "ana"}}), 201),
        (json!({"applicationIdentifier": "emulator-app", "subscriberId": "ana"}), 201),
        (json!({"applicationIdentifier": "other", "subscriber": "ana"}), 400),
        (json!({"applicationIdentifier": "emulator-app"}), 422),
        (
            json!({"applicationIdentifier": "emulator-app", "subscriber": "ana", "context": {"tenant": 7}}),
            422,
        ),
        (json!({"subscriber": "ana"}), 422),
        (json!({}), 400),
    ] {
        let answer = sign_in(&novu, body.clone()).await;
        assert_eq!(
            (answer.status, answer.body["data"]["token"].is_string()),
            (status, status == 201),
            "{body}"
        );
    }
}

#[tokio::test]
async fn with_hmac_on_a_sign_in_needs_its_hashes() {
    let novu = quiet_novu().await;
    novu.emulator.control("PATCH", "/switches", Some(json!({"subscriberHmac": true}))).await.unwrap();
    let context = json!({"tenant": {"id": "acme"}, "app": "ios"});
    for (subscriber, hash, context, context_hash, keys) in [
        ("user-1", Some(SUBSCRIBER_HASH), &Value::Null, None, Some(json!([]))),
        (
            "user-1",
            Some(SUBSCRIBER_HASH),
            &context,
            Some(CONTEXT_HASH),
            Some(json!(["app:ios", "tenant:acme"])),
        ),
        ("user-1", None, &Value::Null, None, None),
        ("user-2", Some(SUBSCRIBER_HASH), &Value::Null, None, None),
        ("user-1", Some(SUBSCRIBER_HASH), &context, None, None),
        ("user-1", Some(SUBSCRIBER_HASH), &json!({"tenant": "other"}), Some(CONTEXT_HASH), None),
    ] {
        let body = json!({
            "applicationIdentifier": "emulator-app", "subscriber": subscriber, "subscriberHash": hash,
            "context": context, "contextHash": context_hash,
        });
        let answer = sign_in(&novu, body.clone()).await;
        assert_eq!(answer.status, if keys.is_some() { 201 } else { 400 }, "{body}");
        assert_eq!(answer.body["data"]["contextKeys"], json!(keys));
    }
}

#[tokio::test]
async fn with_hmac_on_a_post_needs_its_agents_hash() {
    let novu = quiet_novu().await;
    novu.emulator.add_agent("support-bot").unwrap();
    novu.emulator.switch(|switches| switches.agent_hmac = true);
    let ana = Device::of(&novu, "ana").await;
    for (agent, hash, status) in [
        ("support-bot", Some(AGENT_HASH), 201),
        ("support-bot", None, 400),
        ("helpdesk", Some(AGENT_HASH), 400),
    ] {
        assert_eq!(ana.post(json!({"agentId": agent, "agentHash": hash, "text": "Hi"})).await.status, status);
    }
}

#[tokio::test]
async fn only_a_valid_hash_changes_a_profile() {
    let novu = quiet_novu().await;
    for (name, hash, expected) in
        [("Ana", None, "Ana"), ("Eve", None, "Ana"), ("Anna", Some(SUBSCRIBER_HASH), "Anna")]
    {
        let subscriber = json!({"subscriberId": "user-1", "firstName": name});
        sign_in(&novu, json!({"applicationIdentifier": "emulator-app", "subscriber": subscriber, "subscriberHash": hash}))
            .await;
        Device::of(&novu, "user-1").await.post(json!({"text": "Hi"})).await;
        assert_eq!(novu.emulator.deliveries().pop().unwrap().payload["subscriber"]["firstName"], expected);
    }
}

#[tokio::test]
async fn only_a_current_subscriber_token_opens_the_routes() {
    let novu = quiet_novu().await;
    let expired = Device::of(&novu, "ana").await;
    novu.emulator.control("POST", "/chat/expire-tokens", None).await.unwrap();
    assert_eq!(expired.get("").await.status, 401);
    assert_eq!(expired.post(json!({"text": "Hi"})).await.status, 401);
    assert_eq!(novu.with_key("GET web-chat/conversations", Value::Null).await.status, 401);
    assert_eq!(novu.as_dashboard("GET web-chat/conversations", Value::Null).await.status, 401);

    let current = Device::of(&novu, "ana").await;
    assert_eq!(current.get("").await.status, 200);
    let agents = novu.http.get(format!("{}/v1/agents", current.url)).bearer_auth(&current.token);
    assert_eq!(agents.send().await.unwrap().status(), 401);
}
