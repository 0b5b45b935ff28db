//! `novu-agents doctor`. It only reads, or sends what is refused or ignored before it has any effect.

mod agent;
mod bridge;
mod report;
mod server;

use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use novu_agents::{AgentRecord, Client, ErrorKind, NovuError};
use serde_json::Value;

use crate::{FAILURE, SUCCESS, output, parse_seconds};
use report::{Finding, Report, quoted};

/// Bridges that never answer then share one wait.
const AGENTS_AT_ONCE: usize = 8;

#[derive(clap::Args)]
pub struct Options {
    /// The agent's identifier, such as helpdesk [default: every agent]
    agent: Option<String>,
    /// Print {"ok", "findings": […]} as JSON
    #[arg(long)]
    json: bool,
    /// How long Novu or a bridge may take over one request
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds, default_value = "15")]
    timeout: Duration,
}

/// A Novu that has accepted the key.
struct Novu {
    client: Client,
    /// Null where the server does not tell.
    environment: Value,
    timeout: Duration,
}

impl Novu {
    fn is_production(&self) -> bool {
        self.environment["type"] == "prod"
    }
}

pub async fn run(options: Options) -> anyhow::Result<u8> {
    let report = Report(examine(&options).await);
    if options.json { output::say_json(&report.to_json()) } else { output::say(&report.to_text()) }?;
    Ok(if report.is_healthy() { SUCCESS } else { FAILURE })
}

async fn examine(options: &Options) -> Vec<Finding> {
    let novu = match server::connect(options.timeout).await {
        Ok(novu) => novu,
        Err(problem) => return vec![problem],
    };
    let mut findings = server::check(&novu).await;
    match find_agents(&novu, options.agent.as_deref()).await {
        Ok(agents) => {
            let checks = stream::iter(&agents).map(|agent| agent::check(&novu, agent));
            findings.extend(checks.buffered(AGENTS_AT_ONCE).concat().await);
        }
        Err(problem) => findings.push(problem),
    }
    findings
}

async fn find_agents(novu: &Novu, wanted: Option<&str>) -> Result<Vec<AgentRecord>, Finding> {
    const CREATE: &str = "`novu-agents agents create IDENTIFIER`";
    let agents = novu.client.agents();
    let Some(wanted) = wanted else {
        let all: Vec<_> =
            agents.list(None).try_collect().await.map_err(|error| check_failed("agent", &error))?;
        if all.is_empty() {
            let fix = format!("Make one with {CREATE}, or use another environment's key.");
            return Err(Finding::problem("agent", "This environment has no agents.", fix));
        }
        return Ok(all);
    };
    let problem = match agents.get(wanted).await {
        Ok(agent) => return Ok(vec![agent]),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::Validation) => {
            Finding::problem(
                "agent",
                format!("This environment has no agent {}.", quoted(wanted)),
                format!("`novu-agents agents list` shows the identifiers, and {CREATE} makes an agent."),
            )
        }
        Err(error) => check_failed("agent", &error),
    };
    Err(problem.about(wanted))
}

async fn read(client: &Client, path: &str) -> novu_agents::Result<Value> {
    Ok(client.raw_request("GET", path, None).await?.get_mut("data").map(Value::take).unwrap_or_default())
}

/// A check that the verdict rests on, and that could not be made.
fn check_failed(check: &'static str, error: &NovuError) -> Finding {
    Finding::problem(
        check,
        format!("Cannot check the {check}. {error}"),
        "Run doctor again once Novu answers.",
    )
}
