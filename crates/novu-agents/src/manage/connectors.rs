//! Connectors: the accounts at a model's provider that managed agents run on.

use novu_agents_protocol::management as check;
use novu_agents_protocol::text::{excerpt, is_space};
use serde_json::{Value, json};

use super::{Agents, data, record, repeat};
use crate::secret::Secret;
use crate::transport::RouteGroup;
use crate::{CallOptions, Connector, ConnectorProvider, ErrorKind, NovuError, Result};

/// Which connector to use, and the credentials to make it with. `Debug` does not show the key.
#[derive(Clone, Debug)]
#[must_use]
pub struct ConnectorOptions {
    provider: ConnectorProvider,
    name: Option<String>,
    api_key: Option<Secret>,
    region: Option<String>,
    workspace_id: Option<String>,
    environment_id: Option<String>,
}

impl ConnectorOptions {
    /// Any active connector of this provider.
    pub fn new(provider: impl Into<ConnectorProvider>) -> Self {
        Self {
            provider: provider.into(),
            name: None,
            api_key: None,
            region: None,
            workspace_id: None,
            environment_id: None,
        }
    }

    /// Only the connector of this name.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// The provider's key. Whitespace around it is fine.
    pub fn api_key(self, key: impl AsRef<str>) -> Self {
        Self { api_key: Some(Secret::new(key.as_ref().trim_matches(is_space).into())), ..self }
    }

    /// For Claude on AWS, the region.
    pub fn region(self, region: impl Into<String>) -> Self {
        Self { region: Some(region.into()), ..self }
    }

    /// The provider's workspace. Claude on AWS needs it.
    pub fn workspace_id(self, id: impl Into<String>) -> Self {
        Self { workspace_id: Some(id.into()), ..self }
    }

    /// An environment that exists at the provider.
    pub fn environment_id(self, id: impl Into<String>) -> Self {
        Self { environment_id: Some(id.into()), ..self }
    }

    fn credentials(&self, more: (&str, Value)) -> Value {
        let key = self.api_key.as_ref().map(Secret::expose);
        json!({ "apiKey": key, "region": self.region, "externalWorkspaceId": self.workspace_id, more.0: more.1 })
    }

    fn to_verify(&self) -> Value {
        self.credentials(("providerId", json!(self.provider)))
    }

    fn call(&self) -> CallOptions {
        CallOptions { body_secret: self.api_key.clone(), ..RouteGroup::Agents.into() }
    }
}

impl Agents {
    /// Finds an active connector of this environment, or else creates one with the given key. One that is found keeps its own key.
    pub async fn connector(&self, options: &ConnectorOptions) -> Result<Connector> {
        let found = self.find_connector(options).await?;
        let provider = excerpt(options.provider.as_str(), 40);
        let missing = |advice| {
            Err(NovuError::new(
                ErrorKind::NotFound,
                format!("There is no such active `{provider}` connector. {advice}"),
            ))
        };
        match (found, &options.api_key) {
            (Some(connector), _) => Ok(connector),
            _ if options.provider == ConnectorProvider::NOVU_ANTHROPIC => {
                missing("Only Novu can add its demo; use `anthropic` with a key.")
            }
            (None, None) => missing("Give the provider's API key, and one will be made."),
            (None, Some(_)) => self.create_connector(options).await,
        }
    }

    async fn find_connector(&self, options: &ConnectorOptions) -> Result<Option<Connector>> {
        let rows = self.0.integration_rows(options.call()).await?;
        Ok(rows.into_iter().map(record::<Connector>).find(|connector| {
            let is_named = options.name.as_ref().is_none_or(|name| *name == connector.name);
            connector.kind == "agent"
                && connector.active
                && connector.provider_id == options.provider
                && is_named
        }))
    }

    async fn create_connector(&self, options: &ConnectorOptions) -> Result<Connector> {
        // Novu would store incomplete credentials, and fail only when an agent uses them.
        check::credentials(options.to_verify())?;
        let body = &check::new_connector(json!({
            "providerId": options.provider,
            "kind": "agent",
            "name": options.name.as_deref().unwrap_or(options.provider.as_str()),
            "active": true,
            "credentials": options.credentials(("externalEnvironmentId", json!(options.environment_id))),
        }))?;
        let created: Connector = data(
            self.0
                .manage(options.call(), repeat::AGENTS_CONNECTOR, |routes| async move {
                    routes.create_connector(body).await
                })
                .await?,
        );
        if !created.id.is_empty() {
            return Ok(created);
        }
        // The response was cut short, and a connector is of no use without its id.
        Ok(self.find_connector(options).await.ok().flatten().unwrap_or(created))
    }

    /// Tries a key at its provider, and stores nothing. A key that is refused is an error.
    pub async fn verify_credentials(&self, options: &ConnectorOptions) -> Result<()> {
        let body = &check::credentials(options.to_verify())?;
        self.0
            .manage(options.call(), repeat::AGENTS_VERIFY_CREDENTIALS, |routes| async move {
                routes.verify_credentials(body).await
            })
            .await
            .map(drop)
    }
}
