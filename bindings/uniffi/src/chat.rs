//! The chat that an app holds, and its credentials.

use std::sync::Arc;

use futures_util::StreamExt;
use novu_agents::bindings::{ClientOptions, duration, parse_json};
use novu_agents::{
    Chat, ChatBuilder, ChatConversationPage, ChatCredentials, ChatDecision, ChatSendOptions, ChatSnapshot,
    Violation,
};
use serde_json::json;

use crate::client::{NativeClient, NativeOptions};
use crate::error::Result;
use crate::reader::Reader;
use crate::task::{Cancellation, run};

#[uniffi::export]
impl NativeClient {
    /// `context` is JSON text.
    fn chat_credentials(
        &self,
        agent_id: String,
        subscriber_id: String,
        context: Option<String>,
    ) -> Result<ChatCredentials> {
        let context = context.as_deref().map(parse_json).transpose()?;
        Ok(self.0.chat_credentials(&agent_id, &subscriber_id, context)?)
    }
}

#[uniffi::export]
fn credentials_to_json(credentials: ChatCredentials) -> Result<String> {
    Ok(json!(credentials).to_string())
}

#[uniffi::export]
fn credentials_from_json(json: String) -> Result<ChatCredentials> {
    // The parser's own message could quote a hash.
    let message = "is not chat credentials; give the JSON that your server minted, \
        with `agentId` and `subscriberId`";
    Ok(serde_json::from_str(&json).map_err(|_| Violation::new("wrong-type", "$", message))?)
}

#[derive(uniffi::Record)]
pub struct NativeChatOptions {
    http: NativeOptions,
    conversation_id: Option<String>,
    socket_url: Option<String>,
    keep_alive_seconds: Option<f64>,
}

/// `host` goes into the user agent.
#[uniffi::export]
async fn connect_chat(
    application_identifier: String,
    credentials: ChatCredentials,
    options: NativeChatOptions,
    host: String,
    cancellation: Option<Arc<Cancellation>>,
) -> Result<NativeChat> {
    let chat = Chat::builder(application_identifier, credentials);
    let chat = options.conversation_id.into_iter().fold(chat, ChatBuilder::conversation_id);
    let chat = options.socket_url.into_iter().fold(chat, ChatBuilder::socket_url);
    let chat = options.keep_alive_seconds.map(duration).into_iter().fold(chat, ChatBuilder::keep_alive);
    let chat = ClientOptions::from(options.http).apply_to_chat(chat, &host)?;
    run(cancellation, async move { Ok(NativeChat(chat.connect().await?)) }).await
}

/// Freeing it closes the chat, once the calls under way have ended.
#[derive(uniffi::Object)]
pub struct NativeChat(Chat);

#[uniffi::export]
impl NativeChat {
    fn snapshot(&self) -> Result<ChatSnapshot> {
        Ok(self.0.snapshot())
    }

    fn snapshots(&self) -> NativeSnapshots {
        NativeSnapshots(Reader::new(self.0.snapshots().map(Ok)))
    }

    /// `metadata` is JSON text.
    async fn send(
        &self,
        text: String,
        metadata: Option<String>,
        cancellation: Option<Arc<Cancellation>>,
    ) -> Result<String> {
        let (chat, mut options) = (self.0.clone(), ChatSendOptions::new());
        options.metadata = metadata.as_deref().map(parse_json).transpose()?;
        run(cancellation, async move { Ok(chat.send_with(&text, options).await?) }).await
    }

    async fn retry(&self, message_id: String, cancellation: Option<Arc<Cancellation>>) -> Result<String> {
        let chat = self.0.clone();
        run(cancellation, async move { Ok(chat.retry(&message_id).await?) }).await
    }

    async fn click(
        &self,
        message_id: String,
        action_id: String,
        value: Option<String>,
        cancellation: Option<Arc<Cancellation>>,
    ) -> Result<()> {
        let chat = self.0.clone();
        let click = async move { Ok(chat.click(&message_id, &action_id, value.as_deref()).await?) };
        run(cancellation, click).await
    }

    async fn answer_approval(
        &self,
        approval_id: String,
        decision: ChatDecision,
        cancellation: Option<Arc<Cancellation>>,
    ) -> Result<()> {
        let chat = self.0.clone();
        run(cancellation, async move { Ok(chat.answer_approval(&approval_id, decision).await?) }).await
    }

    async fn stop(&self, cancellation: Option<Arc<Cancellation>>) -> Result<bool> {
        let chat = self.0.clone();
        run(cancellation, async move { Ok(chat.stop().await?) }).await
    }

    async fn load_older(&self, cancellation: Option<Arc<Cancellation>>) -> Result<()> {
        let chat = self.0.clone();
        run(cancellation, async move { Ok(chat.load_older().await?) }).await
    }

    async fn conversations(
        &self,
        after: Option<String>,
        cancellation: Option<Arc<Cancellation>>,
    ) -> Result<ChatConversationPage> {
        let chat = self.0.clone();
        run(cancellation, async move { Ok(chat.conversations(after.as_deref()).await?) }).await
    }

    async fn open_conversation(
        &self,
        conversation_id: Option<String>,
        cancellation: Option<Arc<Cancellation>>,
    ) -> Result<()> {
        let chat = self.0.clone();
        run(cancellation, async move { Ok(chat.open(conversation_id.as_deref()).await?) }).await
    }

    fn pause(&self) -> Result<()> {
        self.0.pause();
        Ok(())
    }

    fn resume(&self) -> Result<()> {
        self.0.resume();
        Ok(())
    }

    /// Closes the chat. In Kotlin, `close` is what frees an object.
    fn shut_down(&self) -> Result<()> {
        self.0.close();
        Ok(())
    }
}

#[derive(uniffi::Object)]
pub struct NativeSnapshots(Reader<ChatSnapshot>);

#[uniffi::export]
impl NativeSnapshots {
    async fn next(&self, cancellation: Option<Arc<Cancellation>>) -> Result<Option<ChatSnapshot>> {
        self.0.next(cancellation).await
    }
}
