use novu_agents::{ConnectorOptions, ConversationFilter, ErrorKind, RuntimeConfigUpdate, SkillRef};
use novu_agents_emulator::{NewConversation, Step};
use serde_json::json;

use crate::rig::{all, broken, dashboard, data, demo_runtime, last_body, research, start};
use crate::support::server::Server;
use crate::support::{assert_mentions, logs};

#[tokio::test]
async fn a_managed_agent_is_created_linked_heard_and_deleted() {
    let (novu, client) = start().await;
    let agents = client.agents();
    let runtime = demo_runtime(&client).await.with_system_prompt("Be brief.");
    let agent = agents.create(research(runtime)).await.unwrap();
    assert_eq!(agent.managed_runtime.unwrap().system_prompt.as_deref(), Some("Be brief."));
    let link = agents.link_provider("research", "novu-web-chat").await.unwrap();
    assert_eq!(link.integration.provider_id, "novu-web-chat");

    let search = Step::AskApproval {
        name: "web_search".into(),
        input: json!({ "q": "tides" }),
        output: json!(6),
        if_denied: None,
    };
    let resolve = Step::Resolve { summary: Some("Answered".into()) };
    novu.script("research", [search, Step::Say { text: "At six.".into() }, resolve]).unwrap();
    let id = novu.open_conversation_with(NewConversation::on("web_chat").agent_id("research")).unwrap();
    novu.user_in(&id).say("When is high tide?").unwrap();
    novu.user_in(&id).approve().unwrap();

    let listed = all(client.conversations().list(ConversationFilter::new().with_agent_id("research"))).await;
    let conversation = client.conversations().get(&listed[0].identifier).await.unwrap();
    assert_eq!(
        json!([
            listed.len(),
            conversation.id,
            conversation.status,
            conversation.title,
            conversation.channels[0].platform
        ]),
        json!([1, id, "resolved", "When is high tide?", "web_chat"])
    );
    let timeline = all(client.conversations().activities(&conversation.identifier).page_size(2)).await;
    let first = |kind: &str| timeline.iter().find(|activity| activity.type_.as_str() == kind).unwrap();
    assert_eq!(timeline[0].content, "When is high tide?");
    assert_eq!(json!(first("tool_approval_request").tool_data)["input"], json!({ "q": "tides" }));
    assert_eq!(first("tool_approval_decision").tool_data.as_ref().unwrap().approved, Some(true));
    assert_eq!(timeline.iter().filter(|activity| activity.content == "At six.").count(), 1);
    assert_eq!(
        json!(timeline.last().unwrap().signal_data),
        json!({ "type": "resolve", "payload": { "summary": "Answered" } })
    );

    agents.delete("research", true).await.unwrap();
    assert_eq!(all(agents.list("research")).await, []);
}

#[tokio::test]
async fn all_eight_tools_are_sent_unless_some_or_none_are_listed() {
    let (novu, client) = start().await;
    let eight = json!(["bash", "read", "write", "edit", "glob", "grep", "web_fetch", "web_search"]);
    for (tools, sent) in
        [(None, eight), (Some(vec![]), json!([])), (Some(vec!["grep".into()]), json!(["grep"]))]
    {
        let mut runtime = demo_runtime(&client).await;
        runtime.tools = tools;
        let created = client.agents().create(research(runtime)).await.unwrap();
        let body = last_body(&novu);
        assert_eq!((&body["managedRuntime"]["tools"], &body["runtime"]), (&sent, &json!("managed")));
        assert_eq!(created.managed_runtime.unwrap().tools.len(), sent.as_array().unwrap().len());
    }
}

#[tokio::test]
async fn an_unknown_tool_is_sent_with_a_warning() {
    let (novu, client) = start().await;
    let mut runtime = demo_runtime(&client).await;
    runtime.tools = Some(vec!["websearch".into()]);
    client.agents().create(research(runtime)).await.unwrap();
    assert_eq!(last_body(&novu)["managedRuntime"]["tools"], json!(["websearch"]));
    assert_mentions(logs::take(), "`websearch` is no built-in tool");
}

#[tokio::test]
async fn sixty_four_mcp_servers_are_sent_and_sixty_five_are_not() {
    let (novu, client) = start().await;
    let servers = |count| Vec::from_iter((0..count).map(|index| format!("server-{index}")));
    let mut runtime = demo_runtime(&client).await;
    let before = novu.request_count();
    runtime.mcp_servers = servers(65);
    let error = client.agents().create(research(runtime.clone())).await.unwrap_err();
    assert_eq!(broken(error), ["mcp-max-count at $.managedRuntime.mcpServers"]);
    let replace = async |ids| broken(client.agents().replace_mcp_servers("a", ids).await.unwrap_err());
    assert_eq!(replace(servers(65)).await, ["mcp-max-count at $.mcpIds"]);
    assert_eq!(replace(vec!["exa".into(), "exa".into()]).await, ["mcp-duplicate at $.mcpIds[1]"]);
    assert_eq!(novu.request_count(), before);

    runtime.mcp_servers = servers(64);
    client.agents().create(research(runtime)).await.unwrap();
    assert_eq!(last_body(&novu)["managedRuntime"]["mcpServers"], json!(servers(64)));
}

#[tokio::test]
async fn a_connector_is_made_once_and_then_found() {
    let (novu, client) = start().await;
    let (agents, claude) = (client.agents(), ConnectorOptions::new("anthropic"));
    assert_eq!(agents.connector(&claude).await.unwrap_err().kind(), ErrorKind::NotFound);
    let made = agents.connector(&claude.clone().api_key("\u{feff} sk-one\r\n")).await.unwrap();
    assert_eq!(last_body(&novu)["credentials"], json!({ "apiKey": "sk-one" }));
    assert_eq!(agents.connector(&claude).await.unwrap().id, made.id);
    assert_ne!(agents.connector(&claude.name("Second").api_key("sk-two")).await.unwrap().id, made.id);

    let aws = ConnectorOptions::new("anthropic-aws").api_key("sk-aws");
    let error = agents.connector(&aws).await.unwrap_err();
    assert_eq!(broken(error), ["required at $.region", "required at $.externalWorkspaceId"]);
    let aws = aws.region("eu-west-1").workspace_id("w1");
    agents.verify_credentials(&aws).await.unwrap();
    assert_eq!(agents.connector(&aws).await.unwrap().provider_id.as_str(), "anthropic-aws");
}

#[tokio::test]
async fn a_connector_whose_response_is_cut_short_still_has_its_id() {
    let row = json!({ "_id": "c1", "providerId": "anthropic", "kind": "agent", "active": true });
    let server = Server::start([data(json!([])), data(row.clone()).cut_short(), data(json!([row]))]).await;
    let options = ConnectorOptions::new("anthropic").api_key("sk-one");
    assert_eq!(server.client().agents().connector(&options).await.unwrap().id, "c1");
}

#[tokio::test]
async fn a_dashboard_token_reaches_the_configuration_and_the_mcp_servers() {
    let (novu, client) = start().await;
    let mut runtime = demo_runtime(&client).await;
    runtime.skills = vec![SkillRef::new("anthropic", "pdf")];
    client.agents().create(research(runtime)).await.unwrap();
    let (agents, id) = (dashboard(&novu).agents(), "research");

    let mut update = RuntimeConfigUpdate::new().with_model("other");
    update.tools = Some(vec![]);
    agents.update_runtime_config(id, update).await.unwrap();
    let config = agents.runtime_config(id).await.unwrap();
    assert_eq!(json!([config.model, config.tools, config.skills[0].skill_id]), json!(["other", [], "pdf"]));

    assert!(agents.enable_mcp_server(id, "linear").await.unwrap().enabled);
    let replaced = agents.replace_mcp_servers(id, ["exa", "slack"]).await.unwrap();
    assert_eq!([&replaced.servers[0].mcp_id, &replaced.failed[0].mcp_id], ["exa", "slack"]);
    assert_eq!(agents.mcp_connection(id, "exa", "sam").await.unwrap(), None);
    let link = agents.authorize_mcp_server(id, "exa", "sam", None).await.unwrap();
    assert!(link.authorize_url.starts_with(novu.url()));
    assert_eq!(
        agents.mcp_connection(id, "exa", "sam").await.unwrap().unwrap().status.as_str(),
        "pending_oauth"
    );
    agents.disable_mcp_server(id, "exa").await.unwrap();
    assert!(agents.mcp_servers(id).await.unwrap().iter().all(|server| !server.enabled));

    assert_eq!(agents.demo_quota(id).await.unwrap().conversations.limit, 10);
    let own = agents.connector(&ConnectorOptions::new("anthropic").api_key("sk-one")).await.unwrap();
    assert_eq!(agents.migrate_runtime(id, &own.id).await.unwrap().integration_id, own.id);
    assert!(!agents.demo_quota(id).await.unwrap().is_demo_agent);
}
