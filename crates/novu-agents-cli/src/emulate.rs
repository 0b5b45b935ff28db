//! `novu-agents emulate`.

use anyhow::Context;
use novu_agents_emulator::Emulator;
use serde_json::json;

use crate::{SUCCESS, output};

#[derive(clap::Args)]
pub struct Options {
    /// The port on 127.0.0.1; 0 takes any free one
    #[arg(long, default_value_t = 4590)]
    port: u16,
    /// Print the address, key and seeded ids as one line of JSON
    #[arg(long)]
    json: bool,
    /// Accept this made-up key, which is printed, in place of a random one
    #[arg(long, value_name = "KEY")]
    secret_key: Option<String>,
    /// The seeded agent's identifier, in place of helpdesk
    #[arg(long, value_name = "IDENTIFIER")]
    agent: Option<String>,
    /// Deliver the agent's events to this bridge on loopback
    #[arg(long, value_name = "URL")]
    bridge: Option<String>,
    /// Honour Idempotency-Key, which Novu ignores by default
    #[arg(long)]
    idempotency: bool,
    /// Deliver human requests, which Novu drops by default
    #[arg(long)]
    human_interactions: bool,
    /// Answer 404 on the ingest route, as an older Novu does
    #[arg(long)]
    no_ingest: bool,
    /// Answer 404 on the conversation routes, as Novu's community edition does
    #[arg(long)]
    community_edition: bool,
}

pub async fn run(options: Options) -> anyhow::Result<u8> {
    let mut builder = Emulator::builder()
        .port(options.port)
        .idempotency(options.idempotency)
        .human_interactions(options.human_interactions)
        .community_edition(options.community_edition)
        .ingest(!options.no_ingest);
    if let Some(secret_key) = options.secret_key {
        builder = builder.secret_key(secret_key);
    }
    if let Some(agent) = options.agent {
        builder = builder.agent_id(agent);
    }
    if let Some(bridge) = options.bridge {
        builder = builder.bridge_url(bridge);
    }
    let novu = builder.start().await?;
    // Listening comes first, because whoever reads the announcement may interrupt at once.
    tokio::select! {
        biased;
        interrupted = tokio::signal::ctrl_c() => interrupted.context("cannot listen for Ctrl-C")?,
        Err(error) = async { announce(&novu, options.json) } => return Err(error),
    }
    Ok(SUCCESS)
}

fn announce(novu: &Emulator, as_json: bool) -> anyhow::Result<()> {
    let (url, key) = (novu.url(), novu.secret_key());
    let (agent, integration, conversation) =
        (novu.agent_id(), novu.integration_identifier(), novu.conversation_id());
    if as_json {
        return output::say_json(&json!({
            "url": url,
            "secretKey": key,
            "applicationIdentifier": novu.application_identifier(),
            "agentId": agent,
            "integrationIdentifier": integration,
            "conversationId": conversation,
            "dashboardToken": novu.dashboard_token(),
        }));
    }
    output::say(&format!(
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
    ))
}
