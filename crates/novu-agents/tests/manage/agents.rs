use novu_agents::{AgentUpdate, BehaviorUpdate, BridgeUpdate, ErrorKind, NewAgent, Outcome};
use novu_agents_emulator::Fault;
use serde_json::json;

use crate::rig::{all, broken, data, last_body, start};
use crate::support::server::{Server, Step};
use crate::support::{assert_mentions, emulator_client, logs, pause_time, verdict};

#[tokio::test]
async fn an_agent_is_created_changed_and_deleted() {
    let (novu, client) = start().await;
    let agents = client.agents();
    let created = agents.create(NewAgent::new("Sales", "sales").with_description("Quotes")).await.unwrap();
    assert_eq!((created.identifier.as_str(), created.id.len(), created.active), ("sales", 24, true));

    let quiet = BehaviorUpdate::new().with_reaction_on_resolved("");
    agents.update("sales", AgentUpdate::new().with_active(false).with_behavior(quiet)).await.unwrap();
    assert_eq!(last_body(&novu), json!({ "active": false, "behavior": { "reactionOnResolved": null } }));
    agents
        .set_bridge("sales", BridgeUpdate::new().with_bridge_url("https://sales.example/novu"))
        .await
        .unwrap();
    let read = agents.get("sales").await.unwrap();
    assert_eq!(
        json!([read.active, read.description, read.bridge_url]),
        json!([false, "Quotes", "https://sales.example/novu"])
    );
    assert_eq!(agents.set_bridge("sales", json!({ "bridgeUrl": null })).await.unwrap().bridge_url, None);

    let listed = all(agents.list(None).page_size(1)).await;
    assert_eq!(Vec::from_iter(listed.iter().map(|agent| &agent.identifier)), ["sales", "helpdesk"]);
    assert_eq!(all(agents.list("SAL")).await.len(), 1);
    agents.delete("sales", false).await.unwrap();
    assert_eq!(agents.get("sales").await.unwrap_err().kind(), ErrorKind::NotFound);
    assert_eq!(agents.delete("sales", false).await.unwrap_err().kind(), ErrorKind::NotFound);
}

#[tokio::test]
async fn a_link_is_made_pointed_elsewhere_and_removed() {
    let (novu, client) = start().await;
    let agents = client.agents();
    agents.create(NewAgent::new("Sales", "sales")).await.unwrap();
    let chat = agents.link_provider("sales", "novu-web-chat").await.unwrap();
    assert_eq!(agents.link_provider("sales", "novu-web-chat").await.unwrap().id, chat.id);

    let slack = novu.integration_identifier();
    let moved = agents.relink("sales", &chat.id, slack).await.unwrap();
    assert_eq!((&moved.id, moved.integration.identifier.as_str()), (&chat.id, slack));
    assert_eq!(agents.link("sales", slack).await.unwrap_err().kind(), ErrorKind::Conflict);
    assert_eq!(all(agents.list_links("sales", slack)).await.len(), 1);
    agents.unlink("sales", &chat.id).await.unwrap();
    assert_eq!(all(agents.list_links("sales", None)).await, []);
}

#[tokio::test]
async fn only_a_changed_identifier_warns() {
    let (_novu, client) = start().await;
    client.agents().create(NewAgent::new("Sales", "sales")).await.unwrap();
    assert!(!logs::take().contains("WARN"));
    let second = client.agents().create(NewAgent::new("Sales", "sales")).await.unwrap();
    assert!(second.identifier.starts_with("sales-"));
    let log = logs::take();
    let warning = log.lines().find(|line| line.contains("WARN")).unwrap();
    assert_mentions(warning, &format!("`sales` was taken, so Novu made the agent `{}`", second.identifier));
}

#[tokio::test]
async fn a_create_whose_body_is_lost_succeeds_and_warns() {
    let server = Server::start([data(json!({ "identifier": "sales-x1" })).cut_short()]).await;
    let created = server.client().agents().create(NewAgent::new("Sales", "sales")).await.unwrap();
    assert_eq!((created.identifier.as_str(), server.requests().len()), ("sales", 1));
    assert_mentions(logs::take(), "list the agents");
}

#[tokio::test]
async fn create_is_not_resent_when_unsure_even_by_a_client_that_resends_messages() {
    for fault in [Fault::DropResponse, Fault::ServerError { status: 503, applied: true }] {
        let (novu, _) = start().await;
        let agents = emulator_client(&novu).resend_when_unsure(true).build().unwrap().agents();
        novu.inject(fault);
        let error = agents.create(NewAgent::new("Sales", "sales")).await.unwrap_err();
        assert_eq!((error.outcome(), novu.request_count()), (Outcome::Unknown, 1));
        assert_eq!(all(agents.list("sales")).await.len(), 1);
    }
}

#[tokio::test]
async fn create_is_resent_after_a_rate_limit() {
    pause_time();
    let (novu, client) = start().await;
    novu.inject(Fault::RateLimit { retry_after: 0 });
    let created = client.agents().create(NewAgent::new("Sales", "sales")).await.unwrap();
    assert_eq!((created.identifier.as_str(), novu.request_count()), ("sales", 2));
}

#[tokio::test]
async fn a_delete_whose_response_is_lost_succeeds() {
    pause_time();
    let (novu, client) = start().await;
    novu.inject(Fault::DropResponse);
    client.agents().delete("helpdesk", false).await.unwrap();
    assert_eq!((novu.request_count(), all(client.agents().list(None)).await.len()), (2, 0));
}

#[tokio::test]
async fn a_broken_rule_is_refused_before_sending() {
    let (novu, client) = start().await;
    let agents = client.agents();
    let error =
        agents.create(NewAgent::new("n".repeat(61), "a--b").with_runtime("managed")).await.unwrap_err();
    assert_eq!(
        broken(error),
        ["agent-name at $.name", "agent-identifier at $.identifier", "agent-runtime at $.runtime"]
    );
    assert_eq!(broken(agents.update("a", AgentUpdate::new()).await.unwrap_err()), ["no-action at $"]);
    let error = agents.set_bridge("a", json!({ "bridgeUrl": "sales.example" })).await.unwrap_err();
    assert_eq!(broken(error), ["bridge-url at $.bridgeUrl"]);
    assert_eq!(broken(agents.delete("..", false).await.unwrap_err()), ["path-id at agentId"]);
    assert_eq!(broken(agents.draft("short").await.unwrap_err()), ["draft-prompt at $.prompt"]);
    assert_eq!(novu.request_count(), 0);
}

#[tokio::test]
async fn too_many_agents_is_a_plan_limit() {
    for status in [402, 409] {
        let full = Step::json(status, json!({ "message": "Too many agents", "limit": 2, "currentCount": 2 }));
        let server = Server::start([full]).await;
        let error = server.client().agents().create(NewAgent::new("Sales", "sales")).await.unwrap_err();
        assert_eq!(verdict(&error), (ErrorKind::PlanLimit, Outcome::NotApplied));
    }
}

#[tokio::test]
async fn a_read_never_invents_an_empty_record() {
    let draft = data(json!({ "name": "Triage" }));
    let server = Server::start([data(json!(null)), draft.clone().cut_short(), draft]).await;
    let agents = server.client().agents();
    assert_eq!(agents.get("sales").await.unwrap_err().kind(), ErrorKind::Api);
    assert_eq!(agents.draft("Triage our issues").await.unwrap().name, "Triage");
}

#[tokio::test]
async fn a_row_with_both_spellings_of_its_id_is_read() {
    let integration = json!({ "_id": "i1", "id": "i1", "identifier": "slack" });
    let channel = json!({ "_integrationId": "i1", "integrationId": "i1", "platform": "slack" });
    let metadata = json!({ "_id": 1, "id": 2 });
    let server = Server::start([
        data(json!({ "_id": "l1", "id": "l1", "integration": integration })),
        data(json!([{ "_id": "c1", "id": "c1", "channels": [channel], "metadata": metadata }])),
    ])
    .await;
    let link = server.client().agents().link("sales", "slack").await.unwrap();
    assert_eq!([link.id, link.integration.id, link.integration.identifier], ["l1", "i1", "slack"]);
    let row = all(server.client().conversations().list(json!({}))).await.remove(0);
    assert_eq!(json!([row.id, row.channels[0].integration_id, row.metadata]), json!(["c1", "i1", metadata]));
}
