//! `novu-agents agents`, `conversations` and `skills`.

mod agent_file;
mod agents;
mod connector;
mod conversations;
mod create;
mod definition;
mod init;
mod print;
mod skills;
mod timeline;

use novu_agents::{Client, NovuError, Violation};
use serde_json::{Value, json};

use crate::output::{self, error_json};
use crate::{FAILURE, SUCCESS, variable};

const BEARER_TOKEN: &str = "NOVU_BEARER_TOKEN";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Create, change and link agents
    Agents(Group<agents::Command>),
    /// Read conversations and their timelines
    Conversations(Group<conversations::Command>),
    /// Upload skills for managed agents, with NOVU_BEARER_TOKEN
    Skills(Group<skills::Command>),
}

#[derive(clap::Args)]
pub struct Group<Verb: clap::Subcommand> {
    #[command(subcommand)]
    verb: Verb,
    /// Print the result, or {"error": {…}}, as JSON
    #[arg(long, global = true)]
    json: bool,
}

pub async fn run(command: Command) -> anyhow::Result<u8> {
    let (as_json, result) = match command {
        Command::Agents(Group { verb, json }) => (json, agents::run(verb, json).await),
        Command::Conversations(Group { verb, json }) => (json, conversations::run(verb, json).await),
        Command::Skills(Group { verb, json }) => (json, skills::run(verb, json).await),
    };
    let Err(error) = result else { return Ok(SUCCESS) };
    // Only these two kinds come before any output. Others go to standard error.
    match (error.downcast_ref::<NovuError>(), error.downcast_ref::<Mistakes>()) {
        (Some(error), _) if as_json => output::say_json(&json!({"error": error_json(error)}))?,
        (_, Some(mistakes)) if as_json => output::say_json(&json!({"error": mistakes.to_json()}))?,
        (Some(refusal), _) if refusal.to_string().contains("dashboard-only") => {
            output::complain(&format!("error: {refusal}\nThe command reads that token from {BEARER_TOKEN}."));
        }
        _ => return Err(error),
    }
    Ok(FAILURE)
}

fn client() -> novu_agents::Result<Client> {
    variable(BEARER_TOKEN)
        .into_iter()
        .fold(Client::builder(), |builder, token| builder.bearer_token(token))
        .build()
}

fn warn(text: &str) {
    output::complain(&format!("warning: {text}"));
}

/// What is wrong with a user's file or flags. Each `path` is a place in them, such as `agent.toml:3`.
#[derive(Debug)]
struct Mistakes(Vec<Violation>);

impl Mistakes {
    fn one(rule: &str, place: impl Into<String>, message: impl Into<String>) -> Self {
        Self(vec![Violation::new(rule, place, message)])
    }

    fn to_json(&self) -> Value {
        error_json(&self.0.clone().into())
    }
}

impl std::fmt::Display for Mistakes {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&Vec::from_iter(self.0.iter().map(ToString::to_string)).join("\nerror: "))
    }
}

impl std::error::Error for Mistakes {}
