//! The management methods by name, with JSON in and out.

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{Client, ConnectorOptions, NovuError, Paged, Result, SkillSource, Violation};

struct Arguments(Value);

impl Arguments {
    fn json(&mut self, name: &str) -> Value {
        self.0.get_mut(name).map(Value::take).unwrap_or_default()
    }

    /// The message leaves the value out, which may be a provider's key.
    fn get<T: DeserializeOwned>(&mut self, name: &str) -> Result<T> {
        serde_json::from_value(self.json(name)).map_err(|_| {
            Violation::new("wrong-type", name, "is missing, or of the wrong type; see the method's signature")
                .into()
        })
    }

    fn text(&mut self, name: &str) -> Result<String> {
        self.get(name)
    }

    fn optional(&mut self, name: &str) -> Result<Option<String>> {
        self.get(name)
    }

    fn connector(&mut self) -> Result<ConnectorOptions> {
        type Setter = fn(ConnectorOptions, String) -> ConnectorOptions;
        let setters: [(&str, Setter); 5] = [
            ("name", ConnectorOptions::name),
            ("apiKey", ConnectorOptions::api_key),
            ("region", ConnectorOptions::region),
            ("workspaceId", ConnectorOptions::workspace_id),
            ("environmentId", ConnectorOptions::environment_id),
        ];
        let provider = ConnectorOptions::new(self.text("provider")?);
        setters.into_iter().try_fold(provider, |options, (name, set)| {
            Ok(self.optional(name)?.into_iter().fold(options, set))
        })
    }
}

fn unknown(method: &str) -> NovuError {
    Violation::new("unknown-field", "$", format!("there is no method `{method}`")).into()
}

/// Calls a method such as `agents.setBridge`. Names and arguments are those of the Rust method, in
/// camelCase; `connector` and `verifyCredentials` take `provider`, `name`, `apiKey`, `region`,
/// `workspaceId` and `environmentId`. The result has the form of its generated type, or is null.
pub async fn manage(client: &Client, method: &str, arguments: Value) -> Result<Value> {
    let (agents, a) = (client.agents(), &mut Arguments(arguments));
    Ok(match method {
        "agents.create" => json!(agents.create(a.json("agent")).await?),
        "agents.draft" => json!(agents.draft(&a.text("prompt")?).await?),
        "agents.connector" => json!(agents.connector(&a.connector()?).await?),
        "agents.verifyCredentials" => json!(agents.verify_credentials(&a.connector()?).await?),
        "agents.conversationUsage" => json!(agents.conversation_usage().await?),
        "conversations.get" => json!(client.conversations().get(&a.text("identifier")?).await?),
        "conversations.update" => {
            json!(client.conversations().update(&a.text("identifier")?, a.json("update")).await?)
        }
        "conversations.delete" => json!(client.conversations().delete(&a.text("identifier")?).await?),
        "skills.upload" => json!(client.skills().upload(&a.text("integrationId")?, a.json("source")).await?),
        _ => manage_agent(client, method, a).await?,
    })
}

async fn manage_agent(client: &Client, method: &str, a: &mut Arguments) -> Result<Value> {
    // An unknown method is reported as that, and not as a missing id.
    let agent_id = a.text("agentId");
    let id = || agent_id.as_deref().map_err(Clone::clone);
    let agents = client.agents();
    Ok(match method.strip_prefix("agents.").unwrap_or_default() {
        "get" => json!(agents.get(id()?).await?),
        "update" => json!(agents.update(id()?, a.json("update")).await?),
        "setBridge" => json!(agents.set_bridge(id()?, a.json("update")).await?),
        "delete" => {
            json!(agents.delete(id()?, a.get::<Option<bool>>("deleteFromProvider")?.unwrap_or(false)).await?)
        }
        "link" => json!(agents.link(id()?, &a.text("integrationIdentifier")?).await?),
        "linkProvider" => json!(agents.link_provider(id()?, &a.text("providerId")?).await?),
        "relink" => json!(agents.relink(id()?, &a.text("linkId")?, &a.text("integrationIdentifier")?).await?),
        "unlink" => json!(agents.unlink(id()?, &a.text("linkId")?).await?),
        "sendWelcome" => json!(
            agents
                .send_welcome(
                    id()?,
                    &a.text("integrationIdentifier")?,
                    a.optional("conversationId")?.as_deref()
                )
                .await?
        ),
        "runtimeConfig" => json!(agents.runtime_config(id()?).await?),
        "updateRuntimeConfig" => json!(agents.update_runtime_config(id()?, a.json("update")).await?),
        "mcpServers" => json!(agents.mcp_servers(id()?).await?),
        "enableMcpServer" => json!(agents.enable_mcp_server(id()?, &a.text("mcpId")?).await?),
        "disableMcpServer" => json!(agents.disable_mcp_server(id()?, &a.text("mcpId")?).await?),
        "replaceMcpServers" => {
            json!(agents.replace_mcp_servers(id()?, a.get::<Vec<String>>("mcpIds")?).await?)
        }
        "authorizeMcpServer" => {
            let (mcp_id, subscriber_id, conversation_id) =
                (a.text("mcpId")?, a.text("subscriberId")?, a.optional("conversationId")?);
            json!(
                agents
                    .authorize_mcp_server(id()?, &mcp_id, &subscriber_id, conversation_id.as_deref())
                    .await?
            )
        }
        "mcpConnection" => {
            json!(agents.mcp_connection(id()?, &a.text("mcpId")?, &a.text("subscriberId")?).await?)
        }
        "providerVault" => json!(agents.provider_vault(id()?, &a.text("mcpId")?).await?),
        "demoQuota" => json!(agents.demo_quota(id()?).await?),
        "migrateRuntime" => json!(agents.migrate_runtime(id()?, &a.text("integrationId")?).await?),
        "workflows" => json!(agents.workflows(id()?).await?),
        _ => return Err(unknown(method)),
    })
}

/// A list of any kind of row.
pub trait Pages: Send {
    /// The next page's rows. An empty page means the end.
    fn next_page(&mut self) -> BoxFuture<'_, Result<Vec<Value>>>;
}

impl<T: DeserializeOwned + Serialize + Default + Unpin + Send> Pages for Paged<T> {
    fn next_page(&mut self) -> BoxFuture<'_, Result<Vec<Value>>> {
        async { Ok(self.next_rows().await?.iter().map(|row| json!(row)).collect()) }.boxed()
    }
}

/// Starts `agents.list`, `agents.listLinks`, `conversations.list` or `conversations.activities`.
/// Each also takes `pageSize`.
pub fn list(client: &Client, method: &str, arguments: Value) -> Result<Box<dyn Pages>> {
    fn sized<T: DeserializeOwned + Serialize + Default + Unpin + Send + 'static>(
        paged: Paged<T>,
        size: Option<u32>,
    ) -> Box<dyn Pages> {
        Box::new(size.into_iter().fold(paged, Paged::page_size))
    }
    let a = &mut Arguments(arguments);
    let size = a.get("pageSize")?;
    Ok(match method {
        "agents.list" => sized(client.agents().list(a.optional("identifier")?.as_deref()), size),
        "agents.listLinks" => sized(
            client.agents().list_links(&a.text("agentId")?, a.optional("integrationIdentifier")?.as_deref()),
            size,
        ),
        "conversations.list" => sized(client.conversations().list(a.json("filter")), size),
        "conversations.activities" => sized(client.conversations().activities(&a.text("identifier")?), size),
        _ => return Err(unknown(method)),
    })
}

/// Reads a `SKILL.md`, as the JSON of a skill's source.
pub fn read_skill(path: &std::path::Path) -> Result<Value> {
    Ok(SkillSource::from_path(path)?.into())
}
