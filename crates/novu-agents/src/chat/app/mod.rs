//! The chat that an app holds.

mod builder;
mod link;
mod polling;
mod post;
mod recovery;
mod session;
mod socket;
mod state;
mod thread;

use std::fmt;
use std::sync::Arc;

use futures_util::{Stream, stream};
use novu_agents_protocol::chat::Transcript;
use serde_json::json;

pub use builder::ChatBuilder;

use crate::{
    ChatConnection, ChatConversationPage, ChatCredentials, ChatDecision, ChatSendOptions, ChatSnapshot,
    Outcome, Result,
};
use session::Session;
use socket::Endpoint;
use state::Shared;
use thread::Thread;

/// One subscriber's chat with one agent, for an app. It never holds the secret key.
///
/// Clones are cheap and share everything. Dropping the last one closes the chat.
///
/// ```no_run
/// use futures_util::StreamExt;
/// use novu_agents::{Chat, ChatCredentials};
///
/// # async fn example(credentials: ChatCredentials) -> novu_agents::Result<()> {
/// let chat = Chat::builder("your-application-identifier", credentials).connect().await?;
/// chat.send("Where is my parcel?").await?;
/// let mut snapshots = chat.snapshots();
/// while let Some(snapshot) = snapshots.next().await {
///     println!("{:?}", snapshot.messages.last());
/// }
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Chat(Arc<Owner>);

/// The background task and the readers hold the state too, but do not keep the chat open.
struct Owner(Arc<Shared>);

impl Drop for Owner {
    fn drop(&mut self) {
        self.0.switch_to(ChatConnection::CLOSED);
    }
}

impl Chat {
    /// Starts a chat with the environment's public identifier and the credentials from your server.
    pub fn builder(application_identifier: impl Into<String>, credentials: ChatCredentials) -> ChatBuilder {
        ChatBuilder::new(application_identifier.into(), credentials)
    }

    fn over(session: Session, endpoint: Endpoint) -> Self {
        Self(Arc::new(Owner(Arc::new(Shared::paused(session, endpoint)))))
    }

    fn shared(&self) -> &Arc<Shared> {
        &self.0.0
    }

    /// The chat as it is now.
    pub fn snapshot(&self) -> ChatSnapshot {
        self.shared().snapshot()
    }

    /// The chat as it is now, and again after each change. A slow reader skips to the latest.
    /// The stream ends after a snapshot whose connection is `closed`.
    pub fn snapshots(&self) -> impl Stream<Item = ChatSnapshot> + Send + Unpin + use<> {
        let mut changes = self.shared().changes.subscribe();
        changes.mark_changed();
        Box::pin(stream::unfold(Some((self.shared().clone(), changes)), |reader| async move {
            let (shared, mut changes) = reader?;
            changes.changed().await.ok()?;
            let snapshot = shared.snapshot();
            let is_open = snapshot.connection != ChatConnection::CLOSED;
            Some((snapshot, is_open.then_some((shared, changes))))
        }))
    }

    /// Sends a message and returns its id. It shows at once as `sending`, and then as `sent`, or as
    /// `failed` if this call fails or is cancelled.
    pub async fn send(&self, text: &str) -> Result<String> {
        self.send_with(text, ChatSendOptions::new()).await
    }

    /// The same as [`send`](Self::send), with metadata. Metadata that Novu would drop is refused, and then
    /// nothing is sent.
    pub async fn send_with(&self, text: &str, options: ChatSendOptions) -> Result<String> {
        self.shared().until_closed(Outcome::Unknown, self.shared().send(text, options)).await
    }

    /// Sends a failed message again and returns its id. If it had arrived after all, it is not sent twice.
    pub async fn retry(&self, message_id: &str) -> Result<String> {
        self.shared().until_closed(Outcome::Unknown, self.shared().retry(message_id)).await
    }

    /// Clicks a button, or picks an option, in the card of a message. Two calls are two clicks.
    pub async fn click(&self, message_id: &str, action_id: &str, value: Option<&str>) -> Result<()> {
        let action = json!({ "actionId": action_id, "sourceMessageId": message_id, "value": value });
        self.shared().until_closed(Outcome::Unknown, self.shared().act(&self.shared().thread(), action)).await
    }

    /// Answers a tool approval. It stays pending until Novu reports the decision.
    pub async fn answer_approval(&self, approval_id: &str, decision: ChatDecision) -> Result<()> {
        self.shared()
            .until_closed(Outcome::Unknown, self.shared().answer_approval(approval_id, &decision))
            .await
    }

    /// Stops the turn that the agent is taking, and returns whether there was one. It fails on Novu 3.19.0.
    pub async fn stop(&self) -> Result<bool> {
        self.shared().until_closed(Outcome::Unknown, self.shared().stop()).await
    }

    /// Loads the messages before the oldest one, if a snapshot says that there are more.
    pub async fn load_older(&self) -> Result<()> {
        let shared = self.shared();
        shared.until_closed(Outcome::NotApplied, shared.thread().load_older(&shared.session)).await
    }

    /// A page of the subscriber's conversations with this agent. `after` is an earlier page's `next`.
    pub async fn conversations(&self, after: Option<&str>) -> Result<ChatConversationPage> {
        self.shared().until_closed(Outcome::NotApplied, self.shared().session.conversations(after)).await
    }

    /// Turns to another conversation, or with `None` to a new one that the next message starts.
    /// If that fails, the chat stays where it was.
    pub async fn open(&self, conversation_id: Option<&str>) -> Result<()> {
        let shared = self.shared();
        let open = async {
            let _turn = shared.open_turn.lock().await;
            if conversation_id.is_some() && conversation_id == shared.thread().id().as_deref() {
                return Ok(());
            }
            let transcript = Transcript::new(&shared.session.credentials.agent_id, conversation_id);
            let thread = Arc::new(Thread::new(transcript, shared.changes.clone()));
            thread.read_status(&shared.session).await?;
            thread.catch_up(&shared.session).await?;
            // What the socket brought meanwhile went to the conversation that was open.
            shared.update(|state| {
                state.earlier.extend(state.thread.id());
                state.thread = thread;
                if state.connection == ChatConnection::CONNECTED {
                    shared.behind.notify_one();
                }
            });
            Ok(())
        };
        shared.until_closed(Outcome::NotApplied, open).await
    }

    /// Drops the socket and stops all background work, for an app that leaves the foreground.
    pub fn pause(&self) {
        self.shared().switch_to(ChatConnection::PAUSED);
    }

    /// Opens the socket again and catches up. While reconnecting or refused, it tries at once.
    pub fn resume(&self) {
        self.shared().switch_to(ChatConnection::CONNECTING);
    }

    /// Drops the socket, fails the calls that are under way and ends the snapshots, for good.
    pub fn close(&self) {
        self.shared().switch_to(ChatConnection::CLOSED);
    }
}

impl fmt::Debug for Chat {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let session = &self.shared().session;
        formatter
            .debug_struct("Chat")
            .field("api_url", &session.api_url())
            .field("credentials", &session.credentials)
            .finish_non_exhaustive()
    }
}
