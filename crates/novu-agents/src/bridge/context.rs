//! What a handler is given.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use http::Extensions;
use novu_agents_protocol::delivery::BridgePayload;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Locals;
use super::event::Event;
use super::model_input::Earlier;
use crate::turn::journal::Journal;
use crate::{
    Action, Attachment, BoxError, CancelReason, Conversation, HistoryEntry, HumanResponse, LlmMessage,
    Message, MessageHandle, Platform, PlatformContext, Reaction, Result, Subscriber, ToolDecision, Turn,
    WorkflowNotification,
};

/// A handler's [`Turn`], and the event that started it. `Subject` is what the event is about.
#[derive(Clone)]
pub struct Context<Subject = ()> {
    pub(crate) turn: Turn,
    pub(crate) event: Event,
    pub(crate) payload: Arc<BridgePayload>,
    pub(crate) held_bytes: usize,
    pub(crate) attempt: u32,
    /// The messages that its turn answers, oldest first.
    pub(crate) messages: Arc<[Message]>,
    pub(crate) journal: Arc<Journal>,
    pub(super) earlier: Earlier,
    pub(super) extensions: Extensions,
    pub(super) locals: Arc<Locals>,
    pub(super) subject: Subject,
}

/// What the context of [`on_run`](crate::Agent::on_run) is about: a message or a click.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ModelRun;

impl Context {
    pub(super) fn about<Subject>(self, take: fn(&BridgePayload) -> Subject) -> Context<Subject> {
        Context {
            subject: take(&self.payload),
            turn: self.turn,
            event: self.event,
            payload: self.payload,
            held_bytes: self.held_bytes,
            attempt: self.attempt,
            messages: self.messages,
            journal: self.journal,
            earlier: self.earlier,
            extensions: self.extensions,
            locals: self.locals,
        }
    }
}

impl<Subject> Context<Subject> {
    /// The conversation.
    pub fn conversation(&self) -> &Conversation {
        &self.payload.conversation
    }

    /// The user, if they are linked to a subscriber.
    pub fn subscriber(&self) -> Option<&Subscriber> {
        self.payload.subscriber.as_ref()
    }

    /// The newest entries, oldest first. The message being delivered is among them. A database store adds
    /// older ones before Novu's 50.
    pub fn history(&self) -> &[HistoryEntry] {
        &self.payload.history
    }

    /// The history's messages as a language model takes them. The one being delivered is there once, last.
    pub fn llm_messages(&self) -> Vec<LlmMessage> {
        self.payload.llm_messages()
    }

    /// A person's answer to [`ask`](Turn::ask), [`ask_approval`](Turn::ask_approval) or
    /// [`ask_choice`](Turn::ask_choice), if this event carries one.
    pub fn human_response(&self) -> Option<&HumanResponse> {
        self.payload.human_response.as_ref()
    }

    /// Novu's context, such as a tenant, that was bound when the channel was connected.
    pub fn context(&self) -> Option<&Value> {
        self.payload.context.as_ref()
    }

    /// The workflow message that this conversation answers.
    pub fn notification(&self) -> Option<&WorkflowNotification> {
        self.payload.notification.as_ref()
    }

    /// Where the conversation is.
    pub fn platform(&self) -> &Platform {
        &self.payload.platform
    }

    /// Where on that platform.
    pub fn platform_context(&self) -> &PlatformContext {
        &self.payload.platform_context
    }

    /// Novu's name for the event, such as `onMessage`.
    pub fn event(&self) -> &str {
        &self.payload.event
    }

    /// Novu's id of the delivery, which is its call to the bridge with this event. Every resolve of one
    /// conversation has the same.
    pub fn delivery_id(&self) -> &str {
        &self.payload.delivery_id
    }

    /// Values that the turn's middleware and handlers share.
    pub fn locals(&self) -> &Locals {
        &self.locals
    }

    /// 1, and one higher each time that a database store runs this delivery again.
    pub fn attempt(&self) -> u32 {
        self.attempt
    }

    /// Runs `function` at most once for this delivery, and gives its result, which is remembered as JSON.
    ///
    /// If it has failed, or a crash came inside it, this fails with the outcome `unknown`. Only a database
    /// store remembers it from one attempt to the next.
    pub async fn once<T: Serialize + DeserializeOwned, F: Future<Output = Result<T, BoxError>>>(
        &self,
        key: &str,
        function: impl FnOnce() -> F,
    ) -> Result<T, BoxError> {
        if let Some(remembered) = self.begin_once(key).await? {
            return Ok(serde_json::from_value(remembered)?);
        }
        let result = function().await?;
        let json = serde_json::to_value(&result)?;
        self.journal.finish_once(key, json).await;
        Ok(result)
    }

    pub(crate) fn begin_once(&self, key: &str) -> impl Future<Output = Result<Option<Value>>> + use<Subject> {
        let (outbox, journal, key) = (self.turn.outbox().clone(), self.journal.clone(), key.to_owned());
        async move {
            outbox.check_process()?;
            outbox.check_open()?;
            let remembered = journal.begin_once(&key).await?;
            // The turn may have been cut off while the store wrote.
            if let (None, Err(ended)) = (&remembered, outbox.check_open()) {
                journal.withdraw_once(&key).await;
                return Err(ended);
            }
            Ok(remembered)
        }
    }

    /// What your middleware put on the request that brought the event, if this process took that request.
    pub fn extensions(&self) -> &Extensions {
        &self.extensions
    }

    /// Resolves when the user's Stop, a newer message, the deadline or a forced close cuts the turn off. The handler
    /// itself is dropped then, so this is for work that it handed elsewhere.
    pub fn cancelled(&self) -> impl Future<Output = ()> + use<Subject> {
        self.turn.outbox().cut_off.clone().cancelled_owned()
    }

    /// Whether [`cancelled`](Self::cancelled) has resolved.
    pub fn is_cancelled(&self) -> bool {
        self.turn.outbox().cut_off.is_cancelled()
    }

    /// Why the turn was cut off, if it was.
    pub fn cancel_reason(&self) -> Option<CancelReason> {
        self.turn.outbox().cancel_reason.get().copied()
    }

    /// An attachment's bytes, up to 25 MiB. Its link lasts 15 minutes, and is not sent the secret key.
    pub async fn download(&self, attachment: &Attachment) -> Result<Vec<u8>> {
        let outbox = self.turn.outbox();
        let bytes = outbox.route.client.transport.download(attachment.url.as_deref()).await;
        bytes.map_err(|error| outbox.with_turn_outcome(error))
    }
}

impl Context<Message> {
    /// The message that was written, edited or deleted.
    pub fn message(&self) -> &Message {
        &self.subject
    }

    /// All the messages that the turn answers, oldest first. There are several only under an [`Overlap`](crate::Overlap) that joins them.
    pub fn messages(&self) -> &[Message] {
        &self.messages
    }

    /// An edited message as it was, if the platform tells.
    pub fn previous_message(&self) -> Option<&Message> {
        self.payload.previous_message.as_ref()
    }
}

impl Context<ModelRun> {
    /// The message, if a user wrote.
    pub fn message(&self) -> Option<&Message> {
        self.payload.message.as_ref()
    }

    /// The click, if a user clicked.
    pub fn action(&self) -> Option<&Action> {
        self.payload.action.as_ref()
    }
}

impl Context<Action> {
    /// The click.
    pub fn action(&self) -> &Action {
        &self.subject
    }
}

impl Context<Reaction> {
    /// The reaction.
    pub fn reaction(&self) -> &Reaction {
        &self.subject
    }
}

impl Context<ToolDecision> {
    /// The user's decision.
    pub fn decision(&self) -> &ToolDecision {
        &self.subject
    }

    /// The card that was clicked, to edit or delete, if Novu named it.
    pub fn approval_message(&self) -> Option<MessageHandle> {
        Some(self.turn.message_handle(self.payload.action.as_ref()?.source_message_id.as_ref()?))
    }
}

impl<Subject> Deref for Context<Subject> {
    type Target = Turn;

    fn deref(&self) -> &Turn {
        &self.turn
    }
}

impl<Subject: fmt::Debug> fmt::Debug for Context<Subject> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Context")
            .field("turn", &self.turn)
            .field("subject", &self.subject)
            .finish_non_exhaustive()
    }
}
