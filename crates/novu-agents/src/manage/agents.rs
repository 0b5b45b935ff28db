//! Agents and their links to integrations.

use novu_agents_protocol::management as check;
use novu_agents_protocol::replay::Repeat;
use serde_json::{Value, json};

use super::{Paged, answer, data, deleted, repeat};
use crate::transport::RouteGroup::Agents as AGENTS;
use crate::transport::path::check_id;
use crate::{
    AgentDraft, AgentLink, AgentRecord, Client, ErrorKind, NovuError, Outcome, Result, WelcomeResult,
};

/// The agents of an environment. Each `agent_id` is an agent's `identifier`.
///
/// A body is its typed form or Novu's own JSON.
#[derive(Clone, Debug)]
pub struct Agents(pub(super) Client);

impl Agents {
    /// Creates a [`NewAgent`](crate::NewAgent). Use the identifier that comes back: Novu changes one that is taken.
    pub async fn create(&self, agent: impl Into<Value>) -> Result<AgentRecord> {
        let agent = agent.into();
        let wanted = agent["identifier"].as_str().unwrap_or_default().to_owned();
        let is_adopted = agent["managedRuntime"]["externalAgentId"].is_string();
        let body = &check::new_agent(agent)?;
        let mut created: AgentRecord = data(
            self.0
                .manage(
                    AGENTS,
                    repeat::AGENTS_CREATE,
                    |routes| async move { routes.create_agent(body).await },
                )
                .await?,
        );
        if created.identifier.is_empty() {
            tracing::warn!(
                "Novu made the agent but did not name it; if `{wanted}` was taken, list the agents to find the new one"
            );
            created.identifier = wanted;
        } else if created.identifier != wanted {
            let given = novu_agents_protocol::text::excerpt(&created.identifier, 200);
            let cause = if is_adopted { "gives way to the provider's" } else { "was taken" };
            tracing::warn!("the identifier `{wanted}` {cause}, so Novu made the agent `{given}`");
        }
        Ok(created)
    }

    /// Every agent, newest first, or those whose identifier contains `identifier`.
    pub fn list<'a>(&self, identifier: impl Into<Option<&'a str>>) -> Paged<AgentRecord> {
        Paged::new((self.0.clone(), identifier.into().map(String::from)), |query, after, limit| async move {
            let (client, identifier, after) = (&query.0, query.1.as_deref(), after.as_deref());
            client
                .manage(AGENTS, repeat::AGENTS_LIST, |routes| async move {
                    routes.list_agents(after, identifier, Some(limit)).await
                })
                .await
        })
    }

    /// One agent. For a managed one, with its prompt and tools.
    pub async fn get(&self, agent_id: &str) -> Result<AgentRecord> {
        check_id("agentId", agent_id)?;
        self.0
            .manage(AGENTS, repeat::AGENTS_GET, |routes| async move { routes.get_agent(agent_id).await })
            .await
            .and_then(answer)
    }

    /// Applies an [`AgentUpdate`](crate::AgentUpdate). In production Novu takes only `active` and `bridgeUrl`.
    pub async fn update(&self, agent_id: &str, update: impl Into<Value>) -> Result<AgentRecord> {
        check_id("agentId", agent_id)?;
        let update = update.into();
        let sets_policy = update["behavior"]["replyPolicy"].is_string();
        let body = &check::agent_update(update)?;
        let updated = self
            .0
            .manage(AGENTS, repeat::AGENTS_UPDATE, |routes| async move {
                routes.update_agent(agent_id, body).await
            })
            .await?;
        // Beside another change, release 3.19.0 drops the policy and answers 200.
        let behavior = &updated["data"]["behavior"];
        if sets_policy && behavior.is_object() && behavior["replyPolicy"].is_null() {
            let message = "Novu ignored `behavior.replyPolicy`, which came after release 3.19.0. Leave it out on this server.";
            return Err(NovuError::new(ErrorKind::Validation, message).with_outcome(Outcome::Partial));
        }
        Ok(data(updated))
    }

    /// Applies a [`BridgeUpdate`](crate::BridgeUpdate).
    pub async fn set_bridge(&self, agent_id: &str, update: impl Into<Value>) -> Result<AgentRecord> {
        check_id("agentId", agent_id)?;
        let body = &check::bridge_update(update.into())?;
        self.0
            .manage(AGENTS, repeat::AGENTS_SET_BRIDGE, |routes| async move {
                routes.set_bridge(agent_id, body).await
            })
            .await
            .map(data)
    }

    /// Deletes an agent and its links. With `delete_from_provider`, a managed agent is archived there too.
    pub async fn delete(&self, agent_id: &str, delete_from_provider: bool) -> Result<()> {
        check_id("agentId", agent_id)?;
        let at_provider = delete_from_provider.then_some(true);
        deleted(
            self.0
                .manage(AGENTS, repeat::AGENTS_DELETE, |routes| async move {
                    routes.delete_agent(agent_id, at_provider).await
                })
                .await,
        )
    }

    /// Links an integration that exists.
    pub async fn link(&self, agent_id: &str, integration_identifier: &str) -> Result<AgentLink> {
        self.create_link(
            agent_id,
            json!({ "integrationIdentifier": integration_identifier }),
            repeat::AGENTS_LINK,
        )
        .await
    }

    /// Links `novu-web-chat` or `novu-email-agent`, which Novu sets up itself.
    pub async fn link_provider(&self, agent_id: &str, provider_id: &str) -> Result<AgentLink> {
        self.create_link(agent_id, json!({ "providerId": provider_id }), repeat::AGENTS_LINK_PROVIDER).await
    }

    async fn create_link(&self, agent_id: &str, link: Value, repeat: Repeat) -> Result<AgentLink> {
        check_id("agentId", agent_id)?;
        let body = &check::new_link(link)?;
        self.0
            .manage(AGENTS, repeat, |routes| async move { routes.create_link(agent_id, body).await })
            .await
            .map(data)
    }

    /// An agent's links, or only those to `integration_identifier`.
    pub fn list_links<'a>(
        &self,
        agent_id: &str,
        integration_identifier: impl Into<Option<&'a str>>,
    ) -> Paged<AgentLink> {
        let query = (self.0.clone(), agent_id.to_owned(), integration_identifier.into().map(String::from));
        Paged::new(query, |query, after, limit| async move {
            let (client, agent_id, integration, after) =
                (&query.0, &query.1, query.2.as_deref(), after.as_deref());
            check_id("agentId", agent_id)?;
            client
                .manage(AGENTS, repeat::AGENTS_LIST_LINKS, |routes| async move {
                    routes.list_links(agent_id, after, integration, Some(limit)).await
                })
                .await
        })
    }

    /// Points a link at another integration.
    pub async fn relink(
        &self,
        agent_id: &str,
        link_id: &str,
        integration_identifier: &str,
    ) -> Result<AgentLink> {
        check_id("agentId", agent_id).and(check_id("linkId", link_id))?;
        let body = &check::link_update(json!({ "integrationIdentifier": integration_identifier }))?;
        self.0
            .manage(AGENTS, repeat::AGENTS_RELINK, |routes| async move {
                routes.update_link(agent_id, link_id, body).await
            })
            .await
            .map(data)
    }

    /// Removes a link.
    pub async fn unlink(&self, agent_id: &str, link_id: &str) -> Result<()> {
        check_id("agentId", agent_id).and(check_id("linkId", link_id))?;
        deleted(
            self.0
                .manage(AGENTS, repeat::AGENTS_UNLINK, |routes| async move {
                    routes.delete_link(agent_id, link_id).await
                })
                .await,
        )
    }

    /// Sends Novu's welcome message over a linked integration.
    pub async fn send_welcome(
        &self,
        agent_id: &str,
        integration_identifier: &str,
        conversation_id: Option<&str>,
    ) -> Result<WelcomeResult> {
        check_id("agentId", agent_id)?;
        let body = &check::welcome(
            json!({ "integrationIdentifier": integration_identifier, "conversationId": conversation_id }),
        )?;
        self.0
            .manage(AGENTS, repeat::AGENTS_SEND_WELCOME, |routes| async move {
                routes.send_welcome(agent_id, body).await
            })
            .await
            .map(data)
    }

    /// Has Novu propose a managed agent for a description of 8 to 2,000 characters. Nothing is stored.
    pub async fn draft(&self, prompt: &str) -> Result<AgentDraft> {
        let body = &check::draft(json!({ "prompt": prompt }))?;
        self.0
            .manage(AGENTS, repeat::AGENTS_DRAFT, |routes| async move { routes.draft_agent(body).await })
            .await
            .and_then(answer)
    }
}
