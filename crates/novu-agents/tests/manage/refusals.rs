//! What Novu refuses or ignores, and the next step that the error names.

use novu_agents::{ErrorKind, NewAgent, Outcome};
use novu_agents_emulator::{Emulator, Release};
use serde_json::json;

use crate::rig::{broken, start};
use crate::support::server::{Server, Step};
use crate::support::{assert_mentions, emulator_client, verdict};

#[tokio::test]
async fn an_identifier_has_at_most_60_characters() {
    let (novu, client) = start().await;
    let create = async |length| client.agents().create(NewAgent::new("Long", "a".repeat(length))).await;
    assert_eq!(broken(create(61).await.unwrap_err()), ["agent-identifier at $.identifier"]);
    assert_eq!(novu.request_count(), 0);
    assert_eq!(create(60).await.unwrap().identifier.len(), 60);
}

#[tokio::test]
async fn a_reply_policy_that_the_server_lacks_is_an_error() {
    let alone = json!({ "behavior": { "replyPolicy": "mention_only" } });
    let beside_a_name = json!({ "name": "Desk", "behavior": { "replyPolicy": "mention_only" } });
    let novu = Emulator::builder().release(Release::V3_19).start().await.unwrap();
    let agents = emulator_client(&novu).build().unwrap().agents();
    for (update, outcome) in [(&alone, Outcome::NotApplied), (&beside_a_name, Outcome::Partial)] {
        let error = agents.update("helpdesk", update.clone()).await.unwrap_err();
        assert_eq!(verdict(&error), (ErrorKind::Validation, outcome));
        assert_mentions(&error, "replyPolicy");
        assert_mentions(&error, "3.19.0");
    }
    assert_eq!(agents.get("helpdesk").await.unwrap().name, "Desk");

    let (_novu, later) = start().await;
    let updated = later.agents().update("helpdesk", beside_a_name).await.unwrap();
    assert_eq!(json!(updated.behavior)["replyPolicy"], "mention_only");
}

#[tokio::test]
async fn a_refused_bridge_url_names_the_next_step() {
    let private =
        "bridgeUrl: Requests to private or reserved IP addresses are not allowed (resolved: 127.0.0.1).";
    for (message, next_step) in [
        (private, "tunnel to your bridge"),
        (private, "NOVU_SAFE_OUTBOUND_ALLOW"),
        ("devBridgeUrl: Requests to \"localhost\" are not allowed.", "tunnel to your bridge"),
        ("bridgeUrl: Unable to resolve hostname \"gone.example\".", "its tunnel is running"),
    ] {
        let server = Server::start([Step::error(400, message)]).await;
        let update = json!({ "bridgeUrl": "http://127.0.0.1:8000/api/novu" });
        assert_mentions(server.client().agents().set_bridge("a", update).await.unwrap_err(), next_step);
    }
}

#[tokio::test]
async fn a_refused_link_names_the_next_step() {
    let novu = Emulator::builder().community_edition(true).start().await.unwrap();
    let agents = emulator_client(&novu).build().unwrap().agents();
    for (status, refused) in [
        (400, agents.link_provider("helpdesk", "slack").await),
        (403, agents.link_provider("helpdesk", "novu-email-agent").await),
        (404, agents.link("helpdesk", "slack").await),
    ] {
        let error = refused.unwrap_err();
        assert_eq!(error.status(), Some(status));
        assert_mentions(&error, "`novu-agents integrations list`");
        assert_mentions(&error, "dashboard");
    }
}
