//! `novu-agents reply`.

use std::path::PathBuf;
use std::time::Duration;

use novu_agents::{CallOptions, Client, SentMessage};
use serde_json::{Value, json};

use crate::{FAILURE, SUCCESS, output, parse_seconds, payload, validate};

#[derive(clap::Args)]
pub struct Options {
    /// The agent's identifier, such as helpdesk
    agent: String,
    /// The JSON body for Novu's POST /v1/agents/AGENT/reply, or - for standard input
    file: PathBuf,
    /// Print the sent message's ids, null or {"error": {…}} as JSON
    #[arg(long)]
    json: bool,
    /// Send this Idempotency-Key in place of a random one
    #[arg(long, value_name = "KEY")]
    idempotency_key: Option<String>,
    /// How long one attempt may take [default: 30]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    timeout: Option<Duration>,
}

pub async fn run(options: Options) -> anyhow::Result<u8> {
    let result = match payload::read(&options.file)? {
        Ok(request) => send(&options, request).await,
        Err(violation) => Err(violation.into()),
    };
    match &result {
        Ok(sent) if options.json => output::say_json(&json!(sent))?,
        Ok(Some(sent)) => output::say(&format!("Sent. The message's id is {}", sent.message_id))?,
        Ok(None) => output::say("Sent. Novu returned no message id.")?,
        Err(error) if options.json => output::say_json(&json!({"error": output::error_json(error)}))?,
        Err(error) if error.violations().is_empty() => output::print_error(&format!("error: {error}")),
        Err(error) => {
            output::print_error(&format!("error: the request has {}", validate::describe(error.violations())))
        }
    }
    Ok(if result.is_ok() { SUCCESS } else { FAILURE })
}

async fn send(options: &Options, request: Value) -> novu_agents::Result<Option<SentMessage>> {
    let mut call = CallOptions::new();
    if let Some(key) = &options.idempotency_key {
        call = call.idempotency_key(key);
    }
    if let Some(timeout) = options.timeout {
        call = call.timeout(timeout);
    }
    Client::new()?.send_reply_with(&options.agent, request, call).await
}
