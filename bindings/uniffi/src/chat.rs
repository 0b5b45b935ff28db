//! The chat that an app holds, and its credentials.

use std::sync::Arc;

use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use novu_agents::host::{ConnectionOptions, duration, parse_json};
use novu_agents::{
    Chat, ChatConversationPage, ChatCredentials, ChatDecision, ChatSendOptions, ChatSnapshot, Violation,
};
use serde_json::json;
use tokio::sync::Mutex;

use crate::arguments::{Arguments, to_json, typed};
use crate::client::NativeClient;
use crate::error::Result;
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
        Ok(self.client.chat_credentials(&agent_id, &subscriber_id, context)?)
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
    http: Arguments,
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
    let mut chat = Chat::builder(application_identifier, credentials);
    if let Some(id) = options.conversation_id {
        chat = chat.conversation_id(id);
    }
    if let Some(url) = options.socket_url {
        chat = chat.socket_url(url);
    }
    if let Some(seconds) = options.keep_alive_seconds {
        chat = chat.keep_alive(duration(seconds));
    }
    let chat = typed::<ConnectionOptions>(to_json(options.http)?)?.apply_to_chat(chat, &host)?;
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
        NativeSnapshots(Arc::new(Mutex::new(self.0.snapshots().boxed())))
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
pub struct NativeSnapshots(Arc<Mutex<BoxStream<'static, ChatSnapshot>>>);

#[uniffi::export]
impl NativeSnapshots {
    async fn next(&self, cancellation: Option<Arc<Cancellation>>) -> Result<Option<ChatSnapshot>> {
        let snapshots = self.0.clone();
        run(cancellation, async move { Ok(snapshots.lock().await.next().await) }).await
    }
}
