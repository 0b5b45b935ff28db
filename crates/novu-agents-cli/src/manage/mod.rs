//! `novu-agents agents`, `integrations`, `conversations` and `skills`.

mod agent_file;
mod agents;
mod apply;
mod connector;
mod conversations;
mod create;
mod definition;
mod init;
mod integrations;
mod print;
mod skills;
mod timeline;

use novu_agents::{Client, NovuError, Violation};
use serde_json::{Value, json};

pub use self::definition::Definition;
pub use self::integrations::{OWN_PROVIDERS, WEB_CHAT, supports_conversations};
use crate::output::{self, error_json};
use crate::{FAILURE, SUCCESS, variable};

const BEARER_TOKEN: &str = "NOVU_BEARER_TOKEN";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Create, change and link agents
    Agents(Group<agents::Command>),
    /// List the channels that an agent can be linked to
    Integrations(Group<integrations::Command>),
    /// Read, change and delete conversations
    Conversations(Group<conversations::Command>),
    /// Upload skills for the agents that Novu runs, with NOVU_BEARER_TOKEN
    Skills(Group<skills::Command>),
}

#[derive(clap::Args)]
pub struct Group<Verb: clap::Subcommand> {
    #[command(subcommand)]
    verb: Verb,
    #[command(flatten)]
    common: Common,
}

/// The flags of every management command.
#[derive(clap::Args)]
struct Common {
    /// Print the result, or {"error": {…}}, as JSON
    #[arg(long, global = true)]
    json: bool,
    /// The environment that NOVU_BEARER_TOKEN acts on [default: NOVU_ENVIRONMENT_ID, or the secret key's]
    #[arg(long, global = true, value_name = "ID")]
    environment_id: Option<String>,
}

impl Common {
    fn client(&self) -> novu_agents::Result<Client> {
        let mut builder = Client::builder();
        if let Some(token) = variable(BEARER_TOKEN) {
            builder = builder.bearer_token(token);
        }
        if let Some(id) = &self.environment_id {
            builder = builder.environment_id(id);
        }
        builder.build()
    }
}

pub async fn run(command: Command) -> anyhow::Result<u8> {
    let (as_json, result) = match command {
        Command::Agents(Group { verb, common }) => (common.json, agents::run(verb, &common).await),
        Command::Integrations(Group { verb, common }) => {
            (common.json, integrations::run(verb, &common).await)
        }
        Command::Conversations(Group { verb, common }) => {
            (common.json, conversations::run(verb, &common).await)
        }
        Command::Skills(Group { verb, common }) => (common.json, skills::run(verb, &common).await),
    };
    let Err(error) = result else { return Ok(SUCCESS) };
    // Only these two kinds come before any output. Others go to standard error.
    match (error.downcast_ref::<NovuError>(), error.downcast_ref::<InvalidInput>()) {
        (Some(error), _) if as_json => output::say_json(&json!({"error": error_json(error)}))?,
        (_, Some(mistakes)) if as_json => output::say_json(&json!({"error": mistakes.to_json()}))?,
        (Some(refusal), _) if refusal.to_string().contains("dashboard-only") => {
            output::print_error(&format!(
                "error: {refusal}\nThe command reads that token from {BEARER_TOKEN}."
            ));
        }
        _ => return Err(error),
    }
    Ok(FAILURE)
}

/// The identifier of the agent that an `agent.toml` describes.
pub fn identifier_in(file: &std::path::Path) -> anyhow::Result<String> {
    Ok(agent_file::AgentFile::read(file)?.parse()?.identifier)
}

fn warn(text: &str) {
    output::print_error(&format!("warning: {text}"));
}

/// What is wrong with a user's file or flags. Each `path` is a place in them, such as `agent.toml:3`.
#[derive(Debug)]
struct InvalidInput(Vec<Violation>);

impl InvalidInput {
    fn one(rule: &str, place: impl Into<String>, message: impl Into<String>) -> Self {
        Self(vec![Violation::new(rule, place, message)])
    }

    fn to_json(&self) -> Value {
        error_json(&self.0.clone().into())
    }
}

impl std::fmt::Display for InvalidInput {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&Vec::from_iter(self.0.iter().map(ToString::to_string)).join("\nerror: "))
    }
}

impl std::error::Error for InvalidInput {}
