//! `novu-agents serve`: a bridge for an AG-UI endpoint.

mod listener;
mod signals;

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, ensure};
use novu_agents::Bridge;

use self::signals::Signals;
use crate::ag_ui::{self, Endpoint};
use crate::{FAILURE, SUCCESS, log, manage, parse_seconds, variable};

const AGENT_FILE: &str = "agent.toml";

#[derive(clap::Args)]
#[command(after_help = "It needs NOVU_SECRET_KEY. Each NOVU_AG_UI_HEADER_<NAME> variable is a header for \
                        the endpoint, as in NOVU_AG_UI_HEADER_AUTHORIZATION='Bearer …'.")]
pub struct Options {
    /// The AG-UI endpoint that runs the model
    #[arg(long, value_name = "URL")]
    ag_ui: String,
    /// The agent's identifier in Novu [default: the one in ./agent.toml]
    #[arg(long, value_name = "IDENTIFIER")]
    agent: Option<String>,
    #[command(flatten)]
    address: listener::Address,
    /// Keep Novu's events in sqlite:FILE or postgres://… [default: NOVU_AGENTS_STORE, or else memory]
    #[arg(long, value_name = "URL")]
    store: Option<String>,
    #[command(flatten)]
    settings: ag_ui::Settings,
    /// Cancel an answer that has taken this long [default: 600]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    turn_deadline: Option<Duration>,
    /// How long answers that are under way get to finish after SIGTERM or Ctrl-C
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds, default_value = "20")]
    shutdown_timeout: Duration,
}

pub async fn run(options: Options) -> anyhow::Result<u8> {
    let _log = log::start();
    let (endpoint, agent_id) = (Endpoint::new(&options.ag_ui)?, options.agent_id()?);
    let bridge = options.bridge(&endpoint, &agent_id)?;
    let listener = options.address.bind().await?;
    let address = listener.local_addr()?;
    // Before the store opens, since that starts the turns which wait in it.
    let mut signals = Signals::listen().context("cannot listen for signals")?;
    let serving = async {
        bridge.start().await.context("cannot open the store")?;
        let store = if bridge.has_database() { "the store" } else { "memory, since there is no --store" };
        tracing::info!("`{agent_id}` runs on {}. Deliveries wait in {store}", endpoint.describe());
        tracing::info!("listening on http://{address}");
        anyhow::Ok(listener::serve(listener, &bridge).await)
    };
    tokio::select! {
        Err(error) = serving => return Err(error),
        () = signals.next() => {}
    }
    Ok(shut_down(&bridge, options.shutdown_timeout, signals).await)
}

impl Options {
    fn agent_id(&self) -> anyhow::Result<String> {
        if let Some(id) = &self.agent {
            return Ok(id.clone());
        }
        let file = Path::new(AGENT_FILE);
        ensure!(file.exists(), "name the agent with --agent IDENTIFIER, or run this beside its {AGENT_FILE}");
        manage::identifier_in(file)
    }

    fn bridge(&self, endpoint: &Endpoint, agent_id: &str) -> anyhow::Result<Bridge> {
        let mut builder = Bridge::builder([endpoint.agent(agent_id, &self.settings)?]);
        // The client's own message offers an option that only a program has.
        ensure!(
            variable("NOVU_SECRET_KEY").is_some(),
            "there is no secret key. Set NOVU_SECRET_KEY to that of your Novu environment, or try the \
             endpoint with no account by `novu-agents dev --ag-ui URL`"
        );
        if let Some(store) = &self.store {
            builder = builder.store(store);
        }
        if let Some(deadline) = self.turn_deadline {
            builder = builder.turn_deadline(deadline);
        }
        Ok(builder.build()?)
    }
}

/// Novu never sends an acknowledged event again, so its turn must end before the process does.
async fn shut_down(bridge: &Bridge, timeout: Duration, mut signals: Signals) -> u8 {
    let closing = bridge.close(Some(timeout));
    tracing::info!("stopping. Open turns get {timeout:?} to finish, and a second signal cuts them off");
    let cut_off = tokio::select! {
        cut_off = closing => cut_off,
        () = signals.repeated() => bridge.close(Some(Duration::ZERO)).await,
    };
    tracing::info!("stopped");
    // A store keeps such turns for the next process.
    if cut_off.is_empty() || bridge.has_database() { SUCCESS } else { FAILURE }
}
