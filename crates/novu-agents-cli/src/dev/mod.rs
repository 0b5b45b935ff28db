//! `novu-agents dev`: the emulator with its playground.

mod demo_agent;
mod saved_key;

use std::sync::{Arc, OnceLock};

use anyhow::Context;
use bytes::Bytes;
use http::{Request, Response};
use http_body_util::BodyExt;
use novu_agents::{Agent, Bridge, Client};
use novu_agents_emulator::{Builder, Emulator};

use crate::ag_ui::{self, Endpoint};
use crate::{emulate, log, output};

#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    #[command(flatten)]
    emulator: emulate::Options,
    /// Talk to this AG-UI endpoint, with a header from each NOVU_AG_UI_HEADER_<NAME> variable
    #[arg(long, value_name = "URL", conflicts_with = "bridge")]
    ag_ui: Option<String>,
    #[command(flatten)]
    settings: ag_ui::Settings,
}

pub async fn run(Options { emulator: options, ag_ui, settings }: Options) -> anyhow::Result<u8> {
    let endpoint = ag_ui.as_deref().map(Endpoint::new).transpose()?;
    let mut builder = options.builder().playground(true);
    if options.secret_key.is_none() {
        match saved_key::load() {
            Ok(key) => builder = builder.secret_key(key),
            Err(error) => output::print_error(&format!(
                "warning: {error:#}. The key will differ next time; --secret-key keeps one."
            )),
        }
    }
    // The command is the bridge here, so it has the bridge's log.
    let _log = endpoint.is_some().then(log::start);
    let (novu, advice);
    if let Some(endpoint) = endpoint {
        let agent = endpoint.agent(options.agent.as_deref().unwrap_or("helpdesk"), &settings)?;
        novu = start_with_agent(builder, agent).await?;
        advice =
            format!("Its agent runs on {}. If a turn fails, the cause is logged here.", endpoint.describe());
    } else if options.bridge.is_some() {
        novu = builder
            .on_bridge_change(output::print_error)
            .on_turn_failure(output::print_error)
            .start()
            .await?;
        advice = format!("Start your agent with {}", variables(&novu));
    } else {
        let agent = demo_agent::agent(options.agent.as_deref().unwrap_or("demo"));
        novu = start_with_agent(builder.human_interactions(true).on_turn_failure(output::print_error), agent)
            .await?;
        advice = format!(
            "It has a demo agent. For your own, add `--bridge URL`, and start it with {}",
            variables(&novu)
        );
    }
    let announcement = format!("The playground is at {}\n\n{advice}\n\nCtrl-C stops it.\n", novu.url());
    emulate::serve_until_stopped(&novu, options.json, &announcement).await
}

async fn start_with_agent(builder: Builder, agent: Agent) -> anyhow::Result<Emulator> {
    // The bridge needs the emulator's URL, so it comes second. Nothing calls it before the next await.
    let slot = Arc::new(OnceLock::new());
    let bridge = slot.clone();
    let builder = builder.agent_id(agent.id());
    let novu = builder.bridge_fn(move |request| deliver(bridge.get().cloned(), request)).start().await?;
    // Every option is explicit, so that the environment cannot send the agent's answers anywhere else.
    let client =
        Client::builder().api_url(novu.url()).secret_key(novu.secret_key()).bypass_proxy().build()?;
    let bridge = Bridge::builder([agent]).client(client).store("memory").build();
    let _ = slot.set(bridge.context("cannot start the agent")?);
    Ok(novu)
}

async fn deliver(bridge: Option<Bridge>, request: Request<Bytes>) -> Response<Bytes> {
    let Some(bridge) = bridge else { return Response::default() };
    let (head, body) = bridge.handle(request).await.into_parts();
    let Ok(body) = body.collect().await;
    Response::from_parts(head, body.to_bytes())
}

fn variables(novu: &Emulator) -> String {
    let (url, key) = (novu.url(), novu.secret_key());
    format!("these variables:\n\n  export NOVU_API_URL={url}\n  export NOVU_SECRET_KEY={key}")
}
