//! Which environment a dashboard token acts in.

use futures_util::future::try_join_all;
use novu_agents::{ConnectorOptions, ErrorKind, Outcome};
use novu_agents_emulator::Emulator;
use serde_json::json;

use crate::rig::{ENVIRONMENT, all, dashboard, data, paths, start, token_only};
use crate::support::server::{Server, Step};
use crate::support::{KEY, assert_mentions, builder, emulator_client, verdict};

const FIRST: &str = "6710f3a00000000000000001";
const SECOND: &str = "6710f3a00000000000000004";

async fn two_environments() -> Emulator {
    Emulator::builder().second_environment(true).start().await.unwrap()
}

#[tokio::test]
async fn the_keys_environment_is_looked_up_once_and_only_for_the_token() {
    let novu = two_environments().await;
    let agents = dashboard(&novu).agents();
    agents.get("helpdesk").await.unwrap();
    try_join_all([(); 3].map(|()| agents.workflows("helpdesk"))).await.unwrap();
    let usage = "/v1/agents/helpdesk/usage";
    assert_eq!(paths(&novu), ["/v1/agents/helpdesk", "/v1/environments/me", usage, usage, usage]);
}

#[tokio::test]
async fn a_token_that_sees_one_environment_needs_nothing_else() {
    let (novu, _) = start().await;
    let agents = token_only(&novu).build().unwrap().agents();
    agents.get("helpdesk").await.unwrap();
    agents.get("helpdesk").await.unwrap();
    assert_eq!(paths(&novu), ["/v1/environments", "/v1/agents/helpdesk", "/v1/agents/helpdesk"]);
}

#[tokio::test]
async fn a_token_that_sees_several_is_told_to_choose() {
    let novu = two_environments().await;
    let error = token_only(&novu).build().unwrap().agents().delete("helpdesk", false).await.unwrap_err();
    assert_eq!(verdict(&error), (ErrorKind::Config, Outcome::NotApplied));
    assert_mentions(
        &error,
        &format!("{FIRST} (Development), {SECOND} (Production). Set NOVU_ENVIRONMENT_ID"),
    );
    assert_eq!(paths(&novu), ["/v1/environments"]);

    for (id, agents) in [(FIRST.to_owned(), 1), (format!("\u{feff} {}\r\n", SECOND.to_uppercase()), 0)] {
        let client = token_only(&novu).environment_id(id).build().unwrap();
        assert_eq!(all(client.agents().list(None)).await.len(), agents);
    }
    assert_eq!(novu.request_count(), 3);
}

#[tokio::test]
async fn connectors_and_integrations_keep_to_one_environment() {
    let novu = two_environments().await;
    let (demo, own) = (ConnectorOptions::new("novu-anthropic"), ConnectorOptions::new("anthropic"));
    for client in [token_only(&novu).environment_id(FIRST).build().unwrap(), dashboard(&novu)] {
        assert_eq!(client.agents().connector(&demo).await.unwrap().identifier, "novu-anthropic");
        assert_eq!(client.agents().connector(&own).await.unwrap_err().kind(), ErrorKind::NotFound);
        let listed = client.integrations().await.unwrap();
        assert_eq!(
            Vec::from_iter(listed.iter().map(|row| &row.identifier)),
            ["slack-helpdesk", "web-chat-helpdesk"]
        );
    }
    let second = token_only(&novu).environment_id(SECOND).build().unwrap();
    assert_eq!(second.agents().connector(&own).await.unwrap().identifier, "second-anthropic");
}

#[tokio::test]
async fn a_wrong_environment_id_is_named() {
    let (novu, _) = start().await;
    for id in ["Development", "a\r\nb", KEY] {
        let error = token_only(&novu).environment_id(id).build().unwrap_err();
        assert_mentions(&error, "24 hexadecimal digits");
        assert!(!format!("{error:?}").contains(KEY));
    }
    emulator_client(&novu).environment_id("unused without a token").build().unwrap();
    let foreign = token_only(&novu).environment_id(ENVIRONMENT).build().unwrap();
    assert_mentions(foreign.agents().get("helpdesk").await.unwrap_err(), "not of this token's organisation");
}

#[tokio::test]
async fn a_lookup_that_failed_is_made_again() {
    let found = data(json!({ "_id": ENVIRONMENT }));
    let server = Server::start([
        Step::error(401, "API Key not found"),
        data(json!({ "_id": "a\nb" })),
        found,
        data(json!({})),
    ])
    .await;
    let agents = builder(&server.url).bearer_token("token").build().unwrap().agents();
    let refused = agents.migrate_runtime("a", "c").await.unwrap_err();
    assert_eq!(verdict(&refused), (ErrorKind::Authentication, Outcome::NotApplied));
    assert_mentions(&refused, "Cannot look up the environment");
    assert_mentions(&refused, "Check the secret key");
    assert_mentions(agents.migrate_runtime("a", "c").await.unwrap_err(), "names no environment");
    agents.migrate_runtime("a", "c").await.unwrap();
    assert_eq!(server.requests()[3].headers["novu-environment-id"], ENVIRONMENT);
}
