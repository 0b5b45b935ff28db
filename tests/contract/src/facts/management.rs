//! Agents and their links, with a secret key. Each fact deletes its own agent, since a plan allows few.

use anyhow::Result;
use futures_util::TryStreamExt;
use novu_agents::{
    AgentRuntime, AgentUpdate, BehaviorUpdate, BridgeUpdate, ConversationFilter, ErrorKind, NewAgent,
    SubscriberAccess,
};
use serde_json::json;

use crate::Novu;
use crate::rig::random_name;

facts![
    a_new_agent_is_active_self_hosted_and_restricted,
    an_update_changes_only_what_it_names,
    a_bridge_url_is_set_and_cleared,
    linking_to_web_chat_twice_makes_one_link_which_can_be_removed,
    an_agent_is_listed_until_it_is_deleted,
    a_taken_identifier_gets_a_suffix,
    an_identifier_has_at_most_60_characters,
    a_wrong_key_gets_401,
    conversations_are_listed_unless_the_server_is_the_community_edition,
];

async fn a_new_agent_is_active_self_hosted_and_restricted(novu: &Novu) -> Result<()> {
    let (agents, id) = (novu.client.agents(), random_name());
    let created = novu.create_agent(&id).await?;
    let agent = agents.get(&id).await?;
    assert_eq!((&agent.id, &agent.identifier), (&created.id, &id));
    assert_eq!(agent.environment_id, novu.environment_id);
    assert_eq!((agent.active, agent.runtime), (true, Some(AgentRuntime::SELF_HOSTED)));
    assert_eq!(agent.behavior.subscriber_access, Some(SubscriberAccess::RESTRICTED));
    Ok(agents.delete(&id, false).await?)
}

async fn an_update_changes_only_what_it_names(novu: &Novu) -> Result<()> {
    let (agents, id) = (novu.client.agents(), random_name());
    novu.create_agent(&id).await?;
    agents.update(&id, AgentUpdate::new().with_name("Refunds").with_description("Pays back")).await?;
    let open = BehaviorUpdate::new().with_subscriber_access(SubscriberAccess::OPEN);
    agents.update(&id, AgentUpdate::new().with_active(false).with_behavior(open)).await?;
    let agent = agents.get(&id).await?;
    assert_eq!((agent.name.as_str(), agent.description.as_deref()), ("Refunds", Some("Pays back")));
    assert_eq!((agent.active, agent.behavior.subscriber_access), (false, Some(SubscriberAccess::OPEN)));
    Ok(agents.delete(&id, false).await?)
}

async fn a_bridge_url_is_set_and_cleared(novu: &Novu) -> Result<()> {
    let (agents, id) = (novu.client.agents(), random_name());
    novu.create_agent(&id).await?;
    agents.set_bridge(&id, BridgeUpdate::new().with_bridge_url(&novu.endpoint.url)).await?;
    assert_eq!(agents.get(&id).await?.bridge_url.as_ref(), Some(&novu.endpoint.url));
    agents.update(&id, AgentUpdate::new().with_bridge_url("")).await?;
    assert_eq!(agents.get(&id).await?.bridge_url.unwrap_or_default(), "");
    Ok(agents.delete(&id, false).await?)
}

async fn linking_to_web_chat_twice_makes_one_link_which_can_be_removed(novu: &Novu) -> Result<()> {
    let (agents, id) = (novu.client.agents(), random_name());
    let links = async || agents.list_links(&id, None).map_ok(|link| link.id).try_collect::<Vec<_>>().await;
    novu.create_agent(&id).await?;
    let link = agents.link_provider(&id, "novu-web-chat").await?;
    assert_eq!((link.integration.provider_id.as_str(), link.integration.active), ("novu-web-chat", true));
    agents.link_provider(&id, "novu-web-chat").await?;
    assert_eq!(links().await?, [link.id.as_str()]);
    agents.unlink(&id, &link.id).await?;
    assert_eq!(links().await?, [""; 0]);
    Ok(agents.delete(&id, false).await?)
}

async fn an_agent_is_listed_until_it_is_deleted(novu: &Novu) -> Result<()> {
    let (agents, id) = (novu.client.agents(), random_name());
    let listed =
        async || agents.list(id.as_str()).map_ok(|agent| agent.identifier).try_collect::<Vec<_>>().await;
    novu.create_agent(&id).await?;
    assert_eq!(listed().await?, [id.as_str()]);
    agents.delete(&id, false).await?;
    assert_eq!(listed().await?, [""; 0]);
    assert_eq!(agents.get(&id).await.unwrap_err().kind(), ErrorKind::NotFound);
    Ok(())
}

async fn a_taken_identifier_gets_a_suffix(novu: &Novu) -> Result<()> {
    let second = novu.create_agent(&novu.agent_id).await?.identifier;
    assert!(second.starts_with(&format!("{}-", novu.agent_id)), "{second}");
    Ok(novu.client.agents().delete(&second, false).await?)
}

async fn an_identifier_has_at_most_60_characters(novu: &Novu) -> Result<()> {
    let (longest, too_long) = (format!("{:x<60}", random_name()), format!("{:x<61}", random_name()));
    assert_eq!(novu.create_agent(&longest).await?.identifier, longest);
    novu.client.agents().delete(&longest, false).await?;

    novu.note_agent(&too_long)?;
    let ours = novu.client.agents().create(NewAgent::new("Long", &too_long)).await.unwrap_err();
    assert_eq!((ours.kind(), ours.status()), (ErrorKind::Validation, None));
    let body = json!({ "name": "Long", "identifier": too_long });
    let novus = novu.client.raw_request("POST", "/v1/agents", Some(body)).await.unwrap_err();
    assert_eq!(novus.status(), Some(422));
    Ok(())
}

async fn a_wrong_key_gets_401(novu: &Novu) -> Result<()> {
    let client = novu.settings.client().secret_key("not-the-key").build()?;
    let error = client.agents().get(&novu.agent_id).await.unwrap_err();
    assert_eq!((error.kind(), error.status()), (ErrorKind::Authentication, Some(401)));
    Ok(())
}

async fn conversations_are_listed_unless_the_server_is_the_community_edition(novu: &Novu) -> Result<()> {
    let mut user = novu.conversation().await?;
    user.say("Hello").await?.answer("Hi").await?;
    let listed =
        novu.client.conversations().list(ConversationFilter::new().with_subscriber_id(&user.subscriber_id));
    match listed.map_ok(|conversation| conversation.identifier).try_collect::<Vec<_>>().await {
        Ok(identifiers) => assert_eq!(identifiers, [user.id()?]),
        Err(error) => assert!(error.to_string().contains("community edition"), "{error}"),
    }
    Ok(())
}
