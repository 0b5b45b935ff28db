//! `novu-agents emulate`.

use anyhow::Context;
use novu_agents_emulator::{Builder, Emulator, Release};
use serde_json::{Value, json};

use crate::{SUCCESS, output};

#[derive(clap::Args)]
pub struct Options {
    /// The port on 127.0.0.1; 0 takes any free one
    #[arg(long, default_value_t = 4590)]
    port: u16,
    /// Print the address, the key and the ids of the sample agent and conversation as one line of JSON
    #[arg(long)]
    pub json: bool,
    /// Accept this made-up key, which is printed, in place of a random one
    #[arg(long, value_name = "KEY")]
    pub secret_key: Option<String>,
    /// The sample agent's identifier [default for emulate: helpdesk]
    #[arg(long, value_name = "IDENTIFIER")]
    pub agent: Option<String>,
    /// Send the agent's events to your own code at this URL, which must be on this machine
    #[arg(long, value_name = "URL")]
    pub bridge: Option<String>,
    /// Honour Idempotency-Key, which Novu ignores by default
    #[arg(long)]
    idempotency: bool,
    /// Deliver the questions and notices that an agent sends with ask, tell and the like, which Novu drops by default
    #[arg(long)]
    human_interactions: bool,
    /// Behave as this release of Novu's server: 3.19, which self-hosted users run, or later
    #[arg(long, value_name = "RELEASE", default_value = "later")]
    release: Release,
    /// Serve /v1/agents/events/ingest, Novu's newer API for an agent's answers, which release 3.19 does not by default
    #[arg(long, conflicts_with = "no_ingest")]
    ingest: bool,
    /// Answer 404 on /v1/agents/events/ingest, as release 3.19 does by default
    #[arg(long)]
    no_ingest: bool,
    /// Answer 404 on /v1/conversations, as Novu's community edition does; the default of release 3.19
    #[arg(long, conflicts_with = "no_community_edition")]
    community_edition: bool,
    /// Serve /v1/conversations on release 3.19 too
    #[arg(long)]
    no_community_edition: bool,
}

impl Options {
    pub fn builder(&self) -> Builder {
        let mut builder = Emulator::builder()
            .port(self.port)
            .idempotency(self.idempotency)
            .human_interactions(self.human_interactions)
            .release(self.release);
        if self.ingest || self.no_ingest {
            builder = builder.ingest(self.ingest);
        }
        if self.community_edition || self.no_community_edition {
            builder = builder.community_edition(self.community_edition);
        }
        if let Some(secret_key) = &self.secret_key {
            builder = builder.secret_key(secret_key);
        }
        if let Some(agent) = &self.agent {
            builder = builder.agent_id(agent);
        }
        if let Some(bridge) = &self.bridge {
            builder = builder.bridge_url(bridge);
        }
        builder
    }
}

pub async fn run(options: Options) -> anyhow::Result<u8> {
    let novu = options.builder().start().await?;
    serve_until_stopped(&novu, options.json, &announcement(&novu)).await
}

/// Announces the emulator, as JSON or with `text`, and keeps it until Ctrl-C.
pub async fn serve_until_stopped(novu: &Emulator, as_json: bool, text: &str) -> anyhow::Result<u8> {
    let announce = async { if as_json { output::say_json(&description(novu)) } else { output::say(text) } };
    // Listening comes first, because whoever reads the announcement may interrupt at once.
    tokio::select! {
        biased;
        interrupted = tokio::signal::ctrl_c() => interrupted.context("cannot listen for Ctrl-C")?,
        Err(error) = announce => return Err(error),
    }
    Ok(SUCCESS)
}

fn description(novu: &Emulator) -> Value {
    json!({
        "url": novu.url(),
        "secretKey": novu.secret_key(),
        "applicationIdentifier": novu.application_identifier(),
        "agentId": novu.agent_id(),
        "integrationIdentifier": novu.integration_identifier(),
        "conversationId": novu.conversation_id(),
        "dashboardToken": novu.dashboard_token(),
    })
}

fn announcement(novu: &Emulator) -> String {
    let (url, key) = (novu.url(), novu.secret_key());
    let (agent, integration, conversation) =
        (novu.agent_id(), novu.integration_identifier(), novu.conversation_id());
    format!(
        "A local Novu is listening. Point your program at it:

  export NOVU_API_URL={url}
  export NOVU_SECRET_KEY={key}

  agent         {agent}
  integration   {integration}
  conversation  {conversation} (Slack, open)

To see the conversation:

  curl -H \"Authorization: ApiKey $NOVU_SECRET_KEY\" $NOVU_API_URL/_emulator/conversations/{conversation}

To write as its user:

  curl -H \"Authorization: ApiKey $NOVU_SECRET_KEY\" $NOVU_API_URL/_emulator/conversations/{conversation}/actions \\
    -d '{{\"type\": \"say\", \"text\": \"Hello\"}}'

Ctrl-C stops it."
    )
}
