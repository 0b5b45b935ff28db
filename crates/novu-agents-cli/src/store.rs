//! `novu-agents store`: an operator's view of a bridge's database.

use anyhow::Context;
use clap::{Args, Subcommand};
use novu_agents::store::{Admin, FailedDelivery, Status};
use serde_json::json;

use crate::output::{say, say_json};
use crate::{SUCCESS, variable};

#[derive(Args)]
pub struct Options {
    #[command(subcommand)]
    command: Command,
    /// The store's URL [default: NOVU_AGENTS_STORE, which keeps a password out of the shell's history]
    #[arg(long, value_name = "URL", global = true)]
    store: Option<String>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Count the deliveries (events from Novu) that are unfinished, failed and done
    Status,
    /// List the deliveries that were given up on or could not be read
    Failed,
    /// Put a failed delivery back, for a running bridge to take
    Retry {
        /// As `failed` shows it
        id: String,
    },
    /// Erase all that the store has of a conversation
    Forget {
        /// The conversation's id, as in its deliveries
        conversation: String,
    },
}

pub async fn run(Options { command, store, json }: Options) -> anyhow::Result<u8> {
    let url = store.or_else(|| variable("NOVU_AGENTS_STORE"));
    let store = Admin::new(&url.context("name the store with --store or NOVU_AGENTS_STORE")?)?;
    let (value, text) = match command {
        Command::Status => store.status().await.map(|status| (json!(status), describe(&status)))?,
        Command::Failed => store.failed().await.map(|failed| (json!(failed), list(&failed)))?,
        Command::Retry { id } => {
            store.retry(&id).await?;
            (json!({ "retried": id.trim() }), "It waits at the back of its conversation.".into())
        }
        Command::Forget { conversation } => {
            let erased = store.forget(conversation.trim()).await?;
            let text = match erased {
                0 => "The store had no delivery of that conversation. Check its id.".into(),
                _ => format!("Erased the conversation. Deliveries in it: {erased}."),
            };
            (json!({ "erasedDeliveries": erased }), text)
        }
    };
    if json { say_json(&value) } else { say(&text) }?;
    Ok(SUCCESS)
}

fn describe(Status { unfinished, failed, done, oldest_unfinished }: &Status) -> String {
    let oldest =
        oldest_unfinished.as_ref().map(|time| format!(", the oldest since {time}")).unwrap_or_default();
    format!("unfinished  {unfinished}{oldest}\nfailed      {failed}\ndone        {done}")
}

fn list(failed: &[FailedDelivery]) -> String {
    let lines = failed.iter().map(|FailedDelivery { id, agent_id, conversation_id, failed_at, reason }| {
        format!("{id}  {failed_at}  {agent_id}  {conversation_id}\n  {reason}")
    });
    if failed.is_empty() { "No delivery has failed.".into() } else { Vec::from_iter(lines).join("\n") }
}
