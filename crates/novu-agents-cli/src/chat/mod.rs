//! `novu-agents chat`: talks to an agent as a subscriber, as an app would.

mod screen;

use std::io::BufRead;
use std::time::Duration;

use anyhow::Context;
use futures_util::StreamExt;
use novu_agents::{Chat, ChatCredentials, ChatDecision, ChatPart, ChatRole, ChatSnapshot, Client};
use serde_json::json;
use tokio::sync::mpsc;

use crate::{FAILURE, SUCCESS, card, output, variable};
use screen::Screen;

/// How long the end of the input waits for an agent that does nothing.
const ANSWER_PATIENCE: Duration = Duration::from_secs(30);

#[derive(clap::Args)]
pub struct Options {
    /// The agent's identifier, such as helpdesk
    agent: String,
    /// The environment's application identifier
    #[arg(long, value_name = "ID")]
    app_id: String,
    /// Whom to sign in as
    #[arg(long, value_name = "ID")]
    subscriber: String,
    /// ws(s):// for a plain WebSocket, http(s):// for Socket.IO. Needed with NOVU_API_URL
    #[arg(long, value_name = "URL")]
    socket_url: Option<String>,
    /// Go on with this conv_… conversation
    #[arg(long, value_name = "ID")]
    conversation: Option<String>,
    /// Print a snapshot of the conversation on each line, as JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(options: Options) -> anyhow::Result<u8> {
    let chat = connect(&options).await?;
    let (mut snapshots, mut screen) = (chat.snapshots(), Screen::new(options.json));
    let showing = async {
        while let Some(snapshot) = snapshots.next().await {
            screen.show(&snapshot)?;
        }
        anyhow::Ok(FAILURE)
    };
    let code = tokio::select! {
        code = showing => code?,
        code = obey_input(&chat) => code,
        interrupted = tokio::signal::ctrl_c() => interrupted.map(|()| SUCCESS).context("cannot listen for Ctrl-C")?,
    };
    screen.show(&chat.snapshot())?;
    Ok(code)
}

/// With the secret key it mints the hashes, as a server would. Without, Novu's HMAC must be off.
async fn connect(options: &Options) -> novu_agents::Result<Chat> {
    let credentials = match variable("NOVU_SECRET_KEY") {
        Some(_) => Client::new()?.chat_credentials(&options.agent, &options.subscriber, None)?,
        None => ChatCredentials::new(&options.agent, &options.subscriber),
    };
    let mut builder = Chat::builder(&options.app_id, credentials);
    if let Some(url) = variable("NOVU_API_URL") {
        builder = builder.api_url(url);
    }
    if let Some(url) = &options.socket_url {
        builder = builder.socket_url(url);
    }
    if let Some(id) = &options.conversation {
        builder = builder.conversation_id(id);
    }
    builder.connect().await
}

/// Ends when the input has, and the agent has answered its last message.
async fn obey_input(chat: &Chat) -> u8 {
    // A read of standard input cannot be cancelled, so it gets a thread that the exit does not wait for.
    let (sender, mut lines) = mpsc::channel(1);
    std::thread::spawn(move || {
        std::io::stdin().lock().lines().try_for_each(|line| sender.blocking_send(line))
    });
    let (mut code, mut has_spoken) = (SUCCESS, false);
    while let Some(line) = lines.recv().await {
        let result = async { obey(chat, line.context("cannot read the input as UTF-8")?.trim()).await };
        match result.await {
            Ok(spoke) => has_spoken |= spoke,
            Err(error) => {
                output::complain(&format!("error: {error:#}"));
                code = FAILURE;
            }
        }
    }
    let mut snapshots = chat.snapshots();
    while has_spoken
        && let Ok(Some(snapshot)) = tokio::time::timeout(ANSWER_PATIENCE, snapshots.next()).await
        && !is_answered(&snapshot)
    {}
    code
}

fn is_answered(snapshot: &ChatSnapshot) -> bool {
    !snapshot.is_running && snapshot.messages.last().is_some_and(|last| last.role != ChatRole::USER)
}

/// Returns whether the line was a message.
async fn obey(chat: &Chat, line: &str) -> anyhow::Result<bool> {
    let (command, argument) = line.split_once(' ').unwrap_or((line, ""));
    match command {
        "" => {}
        "/click" => click(chat, argument.trim()).await?,
        "/approve" => decide(chat, ChatDecision::APPROVE).await?,
        "/deny" => decide(chat, ChatDecision::DENY).await?,
        "/older" => chat.load_older().await?,
        _ => return Ok(chat.send(line).await.map(|_| true)?),
    }
    Ok(false)
}

async fn click(chat: &Chat, target: &str) -> anyhow::Result<()> {
    let snapshot = chat.snapshot();
    let found =
        snapshot.messages.iter().rev().flat_map(|message| &message.parts).find_map(|part| match part {
            ChatPart::Card(part) => {
                Some((&part.source_message_id, card::find_control(&json!(part.card), target)?))
            }
            _ => None,
        });
    let (message_id, (action_id, value)) = found
        .filter(|_| !target.is_empty())
        .context("no card has such a button or option; give its label")?;
    Ok(chat.click(message_id, &action_id, value.as_deref()).await?)
}

async fn decide(chat: &Chat, decision: ChatDecision) -> anyhow::Result<()> {
    let approval = chat.snapshot().pending_actions.into_iter().rev().find_map(|part| match part {
        ChatPart::Approval(approval) => Some(approval.approval_id),
        _ => None,
    });
    Ok(chat.answer_approval(&approval.context("no tool call is waiting for approval")?, decision).await?)
}
