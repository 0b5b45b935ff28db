//! The agent that `serve` and `dev` make of an AG-UI endpoint.

use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use futures_util::TryFutureExt;
use novu_agents::{Agent, Overlap, remote_runner};
use reqwest::Url;

use crate::{parse_seconds, variable};

const HEADER_PREFIX: &str = "NOVU_AG_UI_HEADER_";

/// The command that takes these has `--ag-ui` too.
#[derive(clap::Args)]
pub struct Settings {
    /// Give up on an answer when the endpoint has sent nothing for this long [default: 120]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds, requires = "ag_ui")]
    timeout: Option<Duration>,
    /// What becomes of a message that arrives while the agent is answering: queue, merge or interrupt [default: queue]
    #[arg(long, value_name = "POLICY", value_parser = parse_overlap, requires = "ag_ui")]
    overlap: Option<Overlap>,
}

fn parse_overlap(text: &str) -> Result<Overlap, &'static str> {
    serde_json::from_value(text.into()).map_err(|_| "use `queue`, `merge` or `interrupt`")
}

pub struct Endpoint {
    url: Url,
    headers: Vec<(String, String)>,
}

impl Endpoint {
    /// Takes its headers from the environment. No error quotes the URL, which may hold a secret.
    pub fn new(url: &str) -> anyhow::Result<Self> {
        let url = Url::parse(url.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.context("--ag-ui needs a whole URL, such as http://127.0.0.1:8000/agent")?;
        ensure!(
            url.password().is_none(),
            "the URL of --ag-ui has a password, which others can read in the list of processes. \
             Put the header's value in {HEADER_PREFIX}AUTHORIZATION"
        );
        let mut headers = Vec::new();
        for name in std::env::vars_os().filter_map(|(name, _)| name.into_string().ok()) {
            if let Some((header, value)) = name.strip_prefix(HEADER_PREFIX).zip(variable(&name)) {
                headers.push((header.to_lowercase().replace('_', "-"), value));
            }
        }
        headers.sort();
        Ok(Self { url, headers })
    }

    pub fn agent(&self, id: &str, settings: &Settings) -> anyhow::Result<Agent> {
        let headers = self.headers.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        let runner = remote_runner(self.url.as_str(), Vec::from_iter(headers), settings.timeout)
            .with_context(|| format!("check --timeout and the {HEADER_PREFIX}* variables"))?;
        Ok(Agent::new(id).overlap(settings.overlap.unwrap_or_default()).on_run(move |ctx| {
            let started = Instant::now();
            runner(ctx).inspect_ok(move |_| tracing::info!("a run ended after {:.1?}", started.elapsed()))
        }))
    }

    /// Its origin and its headers' names, which hold no secret.
    pub fn describe(&self) -> String {
        let origin = self.url.origin().ascii_serialization();
        let names = Vec::from_iter(self.headers.iter().map(|(name, _)| name.as_str())).join(", ");
        match names.as_str() {
            "" => format!("the AG-UI endpoint at {origin}"),
            _ => format!("the AG-UI endpoint at {origin} (headers: {names})"),
        }
    }
}
