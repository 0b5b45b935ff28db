//! `novu-agents chat`: talks to an agent as a subscriber, as an app would.

mod input;
mod screen;

use anyhow::Context;
use futures_util::StreamExt;
use novu_agents::{Chat, ChatCredentials, ChatSendOptions, Client};
use serde_json::Value;

use crate::{FAILURE, SUCCESS, variable};
use screen::Screen;

#[derive(clap::Args)]
#[command(after_help = "Each line of input is a message, except /click LABEL, /approve, /deny, /stop and \
                        /older, which loads earlier messages.")]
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
    /// Print the whole conversation as one line of JSON after each change
    #[arg(long)]
    json: bool,
    /// A JSON object to send as each message's metadata. Novu 3.19.0 cannot pass it on
    #[arg(long, value_name = "JSON", value_parser = |text: &str| serde_json::from_str::<Value>(text))]
    metadata: Option<Value>,
}

pub async fn run(options: Options) -> anyhow::Result<u8> {
    let chat = connect(&options).await?;
    let (mut snapshots, mut screen) = (chat.snapshots(), Screen::new(options.json));
    let mut sending = ChatSendOptions::new();
    sending.metadata = options.metadata;
    let showing = async {
        while let Some(snapshot) = snapshots.next().await {
            screen.show(&snapshot)?;
        }
        anyhow::Ok(FAILURE)
    };
    let code = tokio::select! {
        code = showing => code?,
        code = input::run_lines(&chat, sending) => code,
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
