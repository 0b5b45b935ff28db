use novu_agents::{ConnectorOptions, ErrorKind, NewAgent, Outcome};
use serde_json::json;

use crate::rig::{ENVIRONMENT, data, start};
use crate::support::server::{Server, Step};
use crate::support::{KEY, assert_mentions, builder, emulator_client, logs, verdict};

const PROVIDER_KEY: &str = "sk-ant-invalid-7c1e52a9";
const TOKEN: &str = "eyJ.dashboard.token";

#[tokio::test]
async fn a_dashboard_route_is_tried_with_the_key_and_does_not_blame_it() {
    let (novu, client) = start().await;
    let error = client.agents().demo_quota("helpdesk").await.unwrap_err();
    assert_eq!(
        (error.kind(), error.status(), novu.request_count()),
        (ErrorKind::Authentication, Some(401), 1)
    );
    assert_mentions(&error, "dashboard-only");
    assert!(!error.to_string().contains("secret key"));

    let stale = emulator_client(&novu).bearer_token(TOKEN).build().unwrap();
    assert_mentions(stale.agents().demo_quota("helpdesk").await.unwrap_err(), "Check the bearer token");
    let wrong = builder(novu.url()).build().unwrap();
    assert_mentions(wrong.agents().get("helpdesk").await.unwrap_err(), "Check the secret key");
}

#[tokio::test]
async fn each_route_gets_its_own_credential() {
    let server = Server::start(vec![data(json!({})); 4]).await;
    let client = builder(&server.url)
        .bearer_token(format!("Bearer {TOKEN}\n"))
        .environment_id(ENVIRONMENT)
        .build()
        .unwrap();
    client.agents().get("a").await.unwrap();
    client.agents().demo_quota("a").await.unwrap();
    client.conversations().activities("conv_1").try_next().await.unwrap();
    client.conversations().delete("conv_1").await.unwrap();
    let sent = Vec::from_iter(server.requests().iter().map(|request| {
        (request.headers["authorization"].clone(), request.headers.get("novu-environment-id").cloned())
    }));
    let (key, token) =
        ((format!("ApiKey {KEY}"), None), (format!("Bearer {TOKEN}"), Some(ENVIRONMENT.into())));
    assert_eq!(sent, [key.clone(), token.clone(), key, token]);
}

#[tokio::test]
async fn idempotency_seen_with_the_key_does_not_resend_a_write_with_the_token() {
    let server = Server::start([data(json!({ "identifier": "a" })).echo(), Step::close()]).await;
    let agents =
        builder(&server.url).bearer_token(TOKEN).environment_id(ENVIRONMENT).build().unwrap().agents();
    agents.create(NewAgent::new("A", "a")).await.unwrap();
    let error = agents.migrate_runtime("a", "c1").await.unwrap_err();
    assert_eq!((error.outcome(), server.requests().len()), (Outcome::Unknown, 2));
}

#[tokio::test]
async fn a_providers_401_names_the_provider() {
    let (_novu, client) = start().await;
    let options = ConnectorOptions::new("anthropic").api_key(PROVIDER_KEY);
    let error = client.agents().verify_credentials(&options).await.unwrap_err();
    assert_eq!(verdict(&error), (ErrorKind::Api, Outcome::NotApplied));
    assert_mentions(&error, "The provider `anthropic` answered 401");
    assert_mentions(&error, "Novu's own key is fine");
}

#[tokio::test]
async fn only_a_403_about_production_is_blamed_on_production() {
    let server = Server::start([
        Step::error(403, "Not allowed in production"),
        Step::error(403, "Insufficient permissions"),
    ])
    .await;
    let agents = server.client().agents();
    assert_mentions(agents.unlink("a", "l").await.unwrap_err(), "make this one in development");
    assert_mentions(agents.get("a").await.unwrap_err(), "the credential may do this");
}

#[tokio::test]
async fn no_error_log_or_debug_holds_a_connectors_key_or_the_token() {
    let echo = format!("bad key {PROVIDER_KEY} from {TOKEN}");
    let stored = json!({ "_id": "c1", "credentials": { "apiKey": PROVIDER_KEY } });
    let provider = json!({ "code": "AGENT_RUNTIME_OVERLOADED", "providerId": "anthropic", "message": echo });
    let invalid = json!({ "errors": { "apiKey": { "messages": [echo], "value": PROVIDER_KEY } } });
    let server = Server::start([
        Step::json(503, provider),
        Step::json(422, invalid),
        data(json!([])),
        Step::text(502, format!("<html>{echo}</html>")),
        data(json!([])),
        data(stored),
    ])
    .await;
    let client = builder(&server.url).bearer_token(TOKEN).build().unwrap();
    let (agents, options) = (client.agents(), ConnectorOptions::new("anthropic").api_key(PROVIDER_KEY));
    let refused = agents.verify_credentials(&options).await.unwrap_err();
    let failed = agents.connector(&options).await.unwrap_err();
    let made = agents.connector(&options).await.unwrap();

    let seen =
        format!("{refused} {refused:?} {failed} {failed:?} {made:?} {options:?} {agents:?} {}", logs::take());
    assert_mentions(&server.requests()[0].body, PROVIDER_KEY);
    assert_mentions(&seen, "resending after: The provider `anthropic` answered 503: bad key [secret]");
    for secret in [PROVIDER_KEY, TOKEN, KEY] {
        assert!(!seen.contains(secret), "{seen}");
    }
}
