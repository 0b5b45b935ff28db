//! The routes that Novu keeps for its dashboard. They need the client's `bearer_token`.

use novu_agents_protocol::management as check;
use serde_json::{Value, json};

use super::{Agents, answer, data, deleted, record, repeat, rows, take};
use crate::transport::RouteGroup::Dashboard as DASHBOARD;
use crate::transport::path::check_id;
use crate::{
    AgentWorkflow, Client, ConversationUsage, DemoQuota, McpAuthorization, McpConnection, McpEnablement,
    McpReplacement, ProviderVault, Result, RuntimeConfig, RuntimeMigration, UploadedSkill,
};

fn check_ids(agent_id: &str, mcp_id: &str) -> Result<()> {
    Ok(check_id("agentId", agent_id).and(check_id("mcpId", mcp_id))?)
}

/// These need the client's [`bearer_token`](crate::ClientBuilder::bearer_token).
impl Agents {
    /// A managed agent's model, prompt, tools and skills.
    pub async fn runtime_config(&self, agent_id: &str) -> Result<RuntimeConfig> {
        check_id("agentId", agent_id)?;
        self.0
            .manage(DASHBOARD, repeat::AGENTS_RUNTIME_CONFIG, |routes| async move {
                routes.get_runtime_config(agent_id).await
            })
            .await
            .and_then(answer)
    }

    /// Applies a [`RuntimeConfigUpdate`](crate::RuntimeConfigUpdate).
    pub async fn update_runtime_config(
        &self,
        agent_id: &str,
        update: impl Into<Value>,
    ) -> Result<RuntimeConfig> {
        check_id("agentId", agent_id)?;
        let body = &check::runtime_config_update(update.into())?;
        self.0
            .manage(DASHBOARD, repeat::AGENTS_UPDATE_RUNTIME_CONFIG, |routes| async move {
                routes.update_runtime_config(agent_id, body).await
            })
            .await
            .map(data)
    }

    /// An agent's MCP servers.
    pub async fn mcp_servers(&self, agent_id: &str) -> Result<Vec<McpEnablement>> {
        check_id("agentId", agent_id)?;
        let listed = self
            .0
            .manage(DASHBOARD, repeat::AGENTS_MCP_SERVERS, |routes| async move {
                routes.list_mcp_servers(agent_id).await
            })
            .await?;
        Ok(rows(take(listed, "data")))
    }

    /// Turns on a server from Novu's catalogue.
    pub async fn enable_mcp_server(&self, agent_id: &str, mcp_id: &str) -> Result<McpEnablement> {
        check_id("agentId", agent_id)?;
        let body = &check::mcp_server_choice(json!({ "mcpId": mcp_id }))?;
        self.0
            .manage(DASHBOARD, repeat::AGENTS_ENABLE_MCP_SERVER, |routes| async move {
                routes.enable_mcp_server(agent_id, body).await
            })
            .await
            .map(data)
    }

    /// Turns a server off. Every subscriber's connection to it is removed.
    pub async fn disable_mcp_server(&self, agent_id: &str, mcp_id: &str) -> Result<()> {
        check_ids(agent_id, mcp_id)?;
        deleted(
            self.0
                .manage(DASHBOARD, repeat::AGENTS_DISABLE_MCP_SERVER, |routes| async move {
                    routes.disable_mcp_server(agent_id, mcp_id).await
                })
                .await,
        )
    }

    /// Makes these the agent's servers, up to 64. Look at the result's `failed`.
    pub async fn replace_mcp_servers(
        &self,
        agent_id: &str,
        mcp_ids: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<McpReplacement> {
        check_id("agentId", agent_id)?;
        let body = &check::mcp_server_list(
            json!({ "mcpIds": Vec::from_iter(mcp_ids.into_iter().map(Into::into)) }),
        )?;
        self.0
            .manage(DASHBOARD, repeat::AGENTS_REPLACE_MCP_SERVERS, |routes| async move {
                routes.replace_mcp_servers(agent_id, body).await
            })
            .await
            .map(record)
    }

    /// The link at which a subscriber authorises a server.
    pub async fn authorize_mcp_server(
        &self,
        agent_id: &str,
        mcp_id: &str,
        subscriber_id: &str,
        conversation_id: Option<&str>,
    ) -> Result<McpAuthorization> {
        check_ids(agent_id, mcp_id)?;
        let body = &check::mcp_authorization(
            json!({ "subscriberId": subscriber_id, "conversationId": conversation_id }),
        )?;
        self.0
            .manage(DASHBOARD, repeat::AGENTS_AUTHORIZE_MCP_SERVER, |routes| async move {
                routes.authorize_mcp_server(agent_id, mcp_id, body).await
            })
            .await
            .and_then(answer)
    }

    /// A subscriber's authorisation of a server, if they have started one.
    pub async fn mcp_connection(
        &self,
        agent_id: &str,
        mcp_id: &str,
        subscriber_id: &str,
    ) -> Result<Option<McpConnection>> {
        check_ids(agent_id, mcp_id)?;
        let json = self
            .0
            .manage(DASHBOARD, repeat::AGENTS_MCP_CONNECTION, |routes| async move {
                routes.get_mcp_connection(agent_id, mcp_id, subscriber_id).await
            })
            .await?;
        Ok(json["data"].is_object().then(|| data(json)))
    }

    /// The link at which the dashboard's user authorises a server that the provider manages.
    pub async fn provider_vault(&self, agent_id: &str, mcp_id: &str) -> Result<ProviderVault> {
        check_ids(agent_id, mcp_id)?;
        self.0
            .manage(DASHBOARD, repeat::AGENTS_PROVIDER_VAULT, |routes| async move {
                routes.open_provider_vault(agent_id, mcp_id).await
            })
            .await
            .and_then(answer)
    }

    /// What is left of Novu's demo credentials.
    pub async fn demo_quota(&self, agent_id: &str) -> Result<DemoQuota> {
        check_id("agentId", agent_id)?;
        self.0
            .manage(DASHBOARD, repeat::AGENTS_DEMO_QUOTA, |routes| async move {
                routes.get_demo_quota(agent_id).await
            })
            .await
            .and_then(answer)
    }

    /// Moves an agent from the demo to an `anthropic` connector.
    pub async fn migrate_runtime(&self, agent_id: &str, integration_id: &str) -> Result<RuntimeMigration> {
        check_id("agentId", agent_id)?;
        let body = &check::migration(json!({ "integrationId": integration_id }))?;
        self.0
            .manage(DASHBOARD, repeat::AGENTS_MIGRATE_RUNTIME, |routes| async move {
                routes.migrate_runtime(agent_id, body).await
            })
            .await
            .map(data)
    }

    /// The workflows that use an agent.
    pub async fn workflows(&self, agent_id: &str) -> Result<Vec<AgentWorkflow>> {
        check_id("agentId", agent_id)?;
        let usage = self
            .0
            .manage(DASHBOARD, repeat::AGENTS_WORKFLOWS, |routes| async move {
                routes.list_agent_workflows(agent_id).await
            })
            .await?;
        Ok(rows(take(take(usage, "data"), "workflows")))
    }

    /// The conversations that count towards the plan in this period.
    pub async fn conversation_usage(&self) -> Result<ConversationUsage> {
        self.0
            .manage(DASHBOARD, repeat::AGENTS_CONVERSATION_USAGE, |routes| async move {
                routes.get_conversation_usage().await
            })
            .await
            .and_then(answer)
    }
}

/// The custom skills of a connector's account. This needs the client's [`bearer_token`](crate::ClientBuilder::bearer_token).
#[derive(Clone, Debug)]
pub struct Skills(pub(super) Client);

impl Skills {
    /// Uploads a [`SkillSource`](crate::SkillSource) to a connector, and attaches it to no agent.
    /// A title that exists keeps its id and gets a new version.
    pub async fn upload(&self, integration_id: &str, source: impl Into<Value>) -> Result<Vec<UploadedSkill>> {
        let mut upload = json!({ "integrationId": integration_id });
        upload["source"] = source.into();
        let is_batch = upload["source"]["skills"].get(1).is_some();
        let body = &check::skill_upload(upload)?;
        let uploaded = self
            .0
            .manage(
                DASHBOARD,
                repeat::SKILLS_UPLOAD,
                |routes| async move { routes.upload_skills(body).await },
            )
            .await;
        // A batch stops at its first failure, and keeps what it has uploaded.
        let uploaded = uploaded.map_err(|error| match error.status() {
            Some(400) if is_batch => error.with_outcome(crate::Outcome::Unknown),
            _ => error,
        })?;
        Ok(rows(take(take(uploaded, "data"), "skills")))
    }
}
