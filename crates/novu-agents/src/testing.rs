//! Holds a conversation with your agents in a test, through an emulator of Novu in this process.
//!
//! ```
//! use novu_agents::Agent;
//! use novu_agents::testing::{TestError, TestKit};
//!
//! # #[tokio::main]
//! # async fn main() -> Result<(), TestError> {
//! let echo = Agent::new("echo").on_message(|ctx| async move { Ok(format!("You said {}", ctx.message().text)) });
//! let kit = TestKit::start([echo]).await?;
//! let replies = kit.say("hello").await?;
//! assert_eq!(replies[0].markdown.as_deref(), Some("You said hello"));
//! # Ok(()) }
//! ```

#[doc(hidden)]
pub mod json;
mod setup;

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::time::Duration;

pub use novu_agents_emulator as emulator;
use novu_agents_emulator::{Conversation, Delivery, Emulator, Message, Sender, Status, Trigger, UserAction};
use serde_json::{Map, Value};
pub use setup::TestKitBuilder;
use tokio::sync::watch;

use crate::bridge::Done;
use crate::{Agent, Bridge, Client, ConversationRef, HandlerError};

/// Why a step of a test did not go through.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum TestError {
    /// The turn failed, whether or not `on_error` then answered. The conversation shows what the user saw.
    Handler(HandlerError),
    /// The kit could not do as asked: a bad option, say, or no such button. The text names the fix.
    Kit(String),
}

impl TestError {
    fn kit(cause: impl ToString) -> Self {
        Self::Kit(cause.to_string())
    }
}

impl fmt::Display for TestError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Handler(error) => write!(formatter, "the agent's turn failed: {error}"),
            Self::Kit(message) => formatter.write_str(message),
        }
    }
}

impl std::error::Error for TestError {}

/// Each dispatch that the bridge has acknowledged, with the end of its turn if it started one.
type Turns = watch::Sender<HashMap<String, Option<Done>>>;

fn dispatch_of(payload: &Value) -> String {
    format!("{} {}", payload["deliveryId"], payload["timestamp"])
}

/// One user's conversation with an agent. Each action waits until its turn is over, and any
/// `on_resolve` that it caused, and returns the messages that the agent added.
pub struct TestKit {
    emulator: Emulator,
    client: Client,
    bridge: Bridge,
    conversation_id: String,
    turns: Turns,
}

impl TestKit {
    /// Opens a Slack conversation with the first of these agents.
    pub async fn start(agents: impl IntoIterator<Item = Agent>) -> Result<Self, TestError> {
        Self::builder(agents).start().await
    }

    /// Chooses the platform, the user and more before starting.
    pub fn builder(agents: impl IntoIterator<Item = Agent>) -> TestKitBuilder {
        TestKitBuilder::new(agents.into_iter().collect())
    }

    /// Writes a message.
    pub async fn say(&self, text: &str) -> Result<Vec<Message>, TestError> {
        self.act(UserAction::Say { text: text.into(), attachments: Vec::new() }).await
    }

    /// Clicks the newest button with this action id or label, or picks the option with this label.
    pub async fn click(&self, target: &str) -> Result<Vec<Message>, TestError> {
        self.act(UserAction::Click { target: target.into(), value: None, message_id: None }).await
    }

    /// Puts an emoji, such as `thumbs_up`, on the agent's newest message.
    pub async fn react(&self, emoji: &str) -> Result<Vec<Message>, TestError> {
        self.act(UserAction::React { emoji: emoji.into(), message_id: None, remove: false }).await
    }

    /// Approves the newest pending tool call.
    pub async fn approve(&self) -> Result<Vec<Message>, TestError> {
        self.act(UserAction::Approve { approval_id: None }).await
    }

    /// Denies the newest pending tool call.
    pub async fn deny(&self) -> Result<Vec<Message>, TestError> {
        self.act(UserAction::Deny { approval_id: None }).await
    }

    /// Does anything else that a user can: attach a file, edit a message, answer a request, press Stop.
    pub async fn act(&self, action: UserAction) -> Result<Vec<Message>, TestError> {
        let earlier: HashSet<_> = self.messages().into_iter().map(|message| message.id).collect();
        let delivery = self.emulator.user_in(&self.conversation_id).act(action).map_err(TestError::kit)?;
        self.finish(delivery).await?;
        let is_reply = |message: &Message| message.sender == Sender::Agent && !earlier.contains(&message.id);
        Ok(self.messages().into_iter().filter(is_reply).collect())
    }

    /// Waits for a delivery's turn, and for each `on_resolve` that has been dispatched since.
    async fn finish(&self, first: Delivery) -> Result<(), TestError> {
        let mut outcome = Ok(());
        for delivery in (first.id()..).map(|id| self.emulator.delivery(id)) {
            let Some(record) = delivery.record() else { break };
            let is_resolve = record.event == "onResolve" && record.conversation_id == self.conversation_id;
            if record.id != first.id() && !is_resolve {
                continue;
            }
            // Only the bridge knows of an event that it ignores, or a turn whose end never reached Novu.
            let (dispatch, mut turns) = (dispatch_of(&record.payload), self.turns.subscribe());
            let turn = tokio::select! {
                biased;
                Ok(turns) = turns.wait_for(|turns| turns.contains_key(&dispatch)) => turns[&dispatch].clone(),
                Err(error) = delivery.wait_up_to(Duration::MAX) => return Err(TestError::kit(error)),
            };
            if let Some(turn) = turn {
                outcome = outcome.and(turn.result().await);
            }
        }
        outcome.map_err(TestError::Handler)
    }

    /// All that Novu knows of the conversation now.
    pub fn conversation(&self) -> Conversation {
        self.emulator.conversation(&self.conversation_id).unwrap_or_default()
    }

    /// What the user sees now, their own messages included, oldest first.
    pub fn messages(&self) -> Vec<Message> {
        self.conversation().messages
    }

    /// The conversation's metadata.
    pub fn metadata(&self) -> Map<String, Value> {
        self.conversation().metadata
    }

    /// The workflows that the agent has started.
    pub fn triggers(&self) -> Vec<Trigger> {
        self.conversation().triggers
    }

    /// Whether the conversation is open or resolved.
    pub fn status(&self) -> Status {
        self.conversation().status
    }

    /// Names the conversation, for [`Client::turn`].
    pub fn conversation_ref(&self) -> ConversationRef {
        let conversation = self.conversation();
        ConversationRef::new(conversation.agent_id, conversation.id)
            .with_platform(conversation.platform)
            .with_integration_identifier(conversation.integration_identifier)
    }

    /// A client of the emulator.
    pub fn client(&self) -> &Client {
        &self.client
    }

    /// The emulator, to inject faults or read the requests that it got.
    pub fn emulator(&self) -> &Emulator {
        &self.emulator
    }

    /// Cuts off any turn that is still running. Dropping the kit stops the emulator.
    pub async fn close(&self) {
        self.bridge.close(Some(Duration::ZERO)).await;
    }
}

impl fmt::Debug for TestKit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("TestKit").field("bridge", &self.bridge).finish_non_exhaustive()
    }
}
