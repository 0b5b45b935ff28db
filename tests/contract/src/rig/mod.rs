//! The server under test, and what the facts need on it.

mod conversation;
mod endpoint;
mod http;
mod scratch;

use std::fmt;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use novu_agents::{Chat, ChatBuilder, Client, ClientBuilder};
use serde_json::json;

pub(crate) use conversation::{Conversation, shown};
use endpoint::Endpoint;
use scratch::Scratch;
pub(crate) use scratch::random_name;

/// How long anything may take before a test gives up on it.
const PATIENCE: Duration = Duration::from_secs(30);

/// Where a Novu is, and how it reaches our bridge.
pub struct Settings {
    /// The API's URL.
    pub api_url: String,
    /// The secret key of a development environment.
    pub secret_key: String,
    /// The socket server's URL, which Novu Cloud does not need.
    pub socket_url: Option<String>,
    /// A dashboard user's token. The facts about tokens are skipped without one.
    pub bearer_token: Option<String>,
    /// The URL at which Novu reaches `bridge_port`, if that is not on loopback.
    pub bridge_url: Option<String>,
    /// The bridge's port on 127.0.0.1, or 0 for any.
    pub bridge_port: u16,
    /// The emulator keeps no workflows or subscribers, and is never behind a proxy.
    pub is_emulator: bool,
}

/// The generations of Novu's server.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Generation {
    /// Release 3.19.
    V3_19,
    /// What followed it.
    Later,
}

/// A server under test.
pub struct Novu {
    /// Has the secret key and no token.
    pub client: Client,
    /// Which facts to expect, where the generations differ.
    pub generation: Generation,
    /// Whether the ingest route is on.
    pub has_ingest: bool,
    pub(crate) settings: Settings,
    pub(crate) environment_id: String,
    pub(crate) application_identifier: String,
    /// The scratch agent, which every conversation is with.
    pub(crate) agent_id: String,
    pub(crate) endpoint: Endpoint,
    scratch: Scratch,
}

impl Settings {
    pub(crate) fn client(&self) -> ClientBuilder {
        let builder = Client::builder().api_url(&self.api_url).secret_key(&self.secret_key);
        if self.is_emulator { builder.bypass_proxy() } else { builder }
    }
}

impl Novu {
    /// Finds out what the server is, and changes nothing on it.
    pub async fn probe(settings: Settings) -> Result<Self> {
        let client = settings.client().build()?;
        let environment = client.raw_request("GET", "/v1/environments/me", None).await;
        let environment =
            environment.context("check NOVU_SECRET_KEY, and that NOVU_API_URL is Novu's API")?;
        let member = |name: &str| {
            let value = environment["data"][name].as_str().map(String::from);
            value.with_context(|| format!("the key's environment has no `{name}`; is this Novu's API?"))
        };
        // The version cannot tell, since the source after a release keeps its number. Stop came later.
        let generation = match has_route(&client, "/v1/web-chat/conversations/conv_none/cancel").await? {
            true => Generation::Later,
            false => Generation::V3_19,
        };
        Ok(Self {
            generation,
            has_ingest: has_route(&client, "/v1/agents/events/ingest").await?,
            environment_id: member("_id")?,
            application_identifier: member("identifier")?,
            agent_id: random_name(),
            endpoint: Endpoint::start(settings.bridge_port, settings.bridge_url.clone()).await?,
            scratch: Scratch::new(),
            client,
            settings,
        })
    }

    pub(crate) fn is_later(&self) -> bool {
        self.generation == Generation::Later
    }

    /// A chat with the scratch agent, as this subscriber.
    pub(crate) fn chat(&self, subscriber_id: &str) -> Result<ChatBuilder> {
        self.chat_in(&self.application_identifier, subscriber_id)
    }

    pub(crate) fn chat_in(&self, application_identifier: &str, subscriber_id: &str) -> Result<ChatBuilder> {
        let credentials = self.client.chat_credentials(&self.agent_id, subscriber_id, None)?;
        let mut builder = Chat::builder(application_identifier, credentials).api_url(&self.settings.api_url);
        if let Some(url) = &self.settings.socket_url {
            builder = builder.socket_url(url);
        }
        Ok(if self.settings.is_emulator { builder.bypass_proxy() } else { builder })
    }
}

/// Both routes refuse this request: Stop for its credential, and ingest for its empty envelope.
async fn has_route(client: &Client, path: &str) -> Result<bool> {
    match client.raw_request("POST", path, Some(json!({ "events": [{}] }))).await {
        Err(error) if error.status() == Some(404) => Ok(false),
        Err(error) if matches!(error.status(), Some(400 | 401 | 422)) => Ok(true),
        Err(error) => Err(error).with_context(|| format!("cannot tell whether the server has {path}")),
        Ok(_) => bail!("{path} took a request that Novu refuses; is this Novu's API?"),
    }
}

async fn eventually<T>(what: &str, event: impl Future<Output = T>) -> Result<T> {
    tokio::time::timeout(PATIENCE, event).await.map_err(|_| anyhow!("waited {PATIENCE:?} for {what}"))
}

impl fmt::Display for Novu {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let generation = if self.is_later() { "later than 3.19" } else { "of release 3.19" };
        let ingest = if self.has_ingest { "on" } else { "off" };
        let (url, agent) = (self.client.api_url(), &self.agent_id);
        write!(formatter, "{url} is a Novu {generation}, with ingest {ingest}. The scratch agent is {agent}.")
    }
}
