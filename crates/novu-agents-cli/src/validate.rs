//! `novu-agents validate`.

use std::path::PathBuf;

use novu_agents::{Violation, validate_reply};
use serde_json::json;

use crate::{FAILURE, SUCCESS, output, payload};

#[derive(clap::Args)]
pub struct Options {
    /// The JSON body for Novu's POST /v1/agents/AGENT/reply, or - for standard input
    file: PathBuf,
    /// Print {"violations": [{"rule", "path", "message"}]}
    #[arg(long)]
    json: bool,
}

pub fn run(options: &Options) -> anyhow::Result<u8> {
    let violations = payload::read(&options.file)?.map_or_else(|violation| vec![violation], validate_reply);
    let name = payload::name(&options.file);
    if options.json {
        output::say_json(&json!({"violations": violations}))?;
    } else if violations.is_empty() {
        output::say(&format!("{name} is a valid reply request."))?;
    } else {
        output::say(&format!("{name} has {}", describe(&violations)))?;
    }
    Ok(if violations.is_empty() { SUCCESS } else { FAILURE })
}

/// Their number, and then a line for each.
pub fn describe(violations: &[Violation]) -> String {
    let lines: Vec<_> = violations.iter().map(|violation| format!("  {violation}")).collect();
    let noun = if lines.len() == 1 { "problem" } else { "problems" };
    format!("{} {noun}:\n{}", lines.len(), lines.join("\n"))
}
