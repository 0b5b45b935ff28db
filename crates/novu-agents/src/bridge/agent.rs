//! An agent: its identifier and its handlers.

use std::collections::HashMap;
use std::error::Error;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use novu_agents_protocol::delivery::BridgePayload;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::event::Event;
use super::{Context, ModelRun};
use crate::turn::relay::Prompt;
use crate::{
    Action, BoxError, Card, Content, Message, MessageHandle, OutgoingMessage, Reaction, Relayed, ToolDecision,
};

/// What a handler failed with. It may be a [`NovuError`](crate::NovuError): try `downcast_ref`.
pub type HandlerError = Arc<dyn Error + Send + Sync>;

/// What a handler returns. Content becomes the turn's last reply; `()`, blank text, a message's handle, a
/// [`Relayed`] and the id that [`ask`](crate::Turn::ask) gave post nothing.
#[derive(Debug)]
pub struct Answer(pub(super) AnswerKind);

#[derive(Debug)]
pub(super) enum AnswerKind {
    Nothing,
    Suppress,
    Reply(OutgoingMessage),
}

/// Returned by [`Agent::on_error`], it shows the user nothing. Otherwise Novu tells them that the agent
/// failed.
pub const SUPPRESS: Answer = Answer(AnswerKind::Suppress);

macro_rules! answers {
    ($($source:ty),* => |$value:pat_param| $kind:expr) => {
        $(impl From<$source> for Answer {
            fn from($value: $source) -> Self {
                Self($kind)
            }
        })*
    };
}

answers!((), MessageHandle, Relayed => |_| AnswerKind::Nothing);
answers!(&str, String, Card, Content, Value => |content| AnswerKind::Reply(content.into()));
answers!(OutgoingMessage => |message| AnswerKind::Reply(message));

impl<T: Into<Answer>> From<Option<T>> for Answer {
    fn from(answer: Option<T>) -> Self {
        answer.map_or(Self(AnswerKind::Nothing), Into::into)
    }
}

pub(super) type Handled = BoxFuture<'static, Result<Answer, BoxError>>;
pub(super) type Handler = Arc<dyn Fn(Context) -> Handled + Send + Sync>;
type ErrorHandler = Arc<dyn Fn(HandlerError, Context) -> Handled + Send + Sync>;

/// What becomes of a message that arrives during a turn. None is ever dropped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Overlap {
    /// It gets its own turn afterwards.
    #[default]
    Queue,
    /// All that waited become one turn.
    Merge,
    /// It cancels a turn that is answering a message, without telling the user, and the next turn has both.
    Interrupt,
}

/// The handlers of one of Novu's agents.
///
/// ```
/// use novu_agents::Agent;
///
/// let support = Agent::new("support").on_message(|ctx| async move { Ok(format!("You said {}", ctx.message().text)) });
/// ```
#[derive(Clone)]
#[must_use]
pub struct Agent {
    pub(super) id: String,
    pub(super) handlers: HashMap<Event, Handler>,
    pub(super) on_error: Option<ErrorHandler>,
    pub(super) overlap: Overlap,
    pub(super) quiet: Duration,
}

macro_rules! handlers {
    ($($(#[$doc:meta])* $method:ident: $event:ident with $subject:ty = $take:expr;)*) => {
        $($(#[$doc])*
        pub fn $method<R: Into<Answer>, F: Future<Output = Result<R, BoxError>> + Send + 'static>(
            self,
            handler: impl Fn(Context<$subject>) -> F + Send + Sync + 'static,
        ) -> Self {
            let take: fn(&BridgePayload) -> $subject = $take;
            self.on(Event::$event, move |ctx| handler(ctx.about(take)))
        })*
    };
}

/// An event that only reports a human request's expiry has no message.
fn message(payload: &BridgePayload) -> Message {
    payload.message.clone().unwrap_or_default()
}

impl Agent {
    /// `id` is the agent's identifier in Novu.
    pub fn new(id: impl Into<String>) -> Self {
        Self {
            id: id.into(),
            handlers: HashMap::new(),
            on_error: None,
            overlap: Overlap::Queue,
            quiet: Duration::ZERO,
        }
    }

    /// What becomes of a message that arrives during a turn. By default it gets its own turn afterwards.
    pub fn overlap(self, overlap: Overlap) -> Self {
        Self { overlap, ..self }
    }

    /// Holds a message's turn until the user has paused for this long, which may be up to an hour.
    pub fn quiet(self, quiet: Duration) -> Self {
        Self { quiet, ..self }
    }

    /// The agent's identifier in Novu.
    pub fn id(&self) -> &str {
        &self.id
    }

    pub(crate) fn on<R: Into<Answer>, F: Future<Output = Result<R, BoxError>> + Send + 'static>(
        mut self,
        event: Event,
        handler: impl Fn(Context) -> F + Send + Sync + 'static,
    ) -> Self {
        let handler = Arc::new(move |ctx| handler(ctx).map(|result| result.map(Into::into)).boxed());
        if self.handlers.insert(event, handler).is_some() {
            tracing::warn!(
                "the agent `{}` has a second `{}` handler, which replaces the first",
                self.id,
                event.handler()
            );
        }
        self
    }

    handlers! {
        /// A user wrote.
        on_message: Message with Message = message;
        /// A user clicked a button, or chose from a select.
        on_action: Action with Action = |payload| payload.action.clone().unwrap_or_default();
        /// A user added or removed a reaction.
        on_reaction: Reaction with Reaction = |payload| payload.reaction.clone().unwrap_or_default();
        /// The agent resolved the conversation. Resolving it again from here does nothing.
        on_resolve: Resolve with () = |_| ();
        /// A user approved or denied a tool call. Without this handler the click goes to `on_action`.
        on_tool_approval: ToolApproval with ToolDecision = |payload| payload.tool_decision().expect("that chose this handler");
        /// A user edited a message.
        on_message_updated: MessageUpdated with Message = message;
        /// A user deleted a message.
        on_message_deleted: MessageDeleted with Message = message;
        /// The model should speak: a user wrote or clicked, or the last approval that a run waits for was decided.
        /// Give it [`Context::run_input`], and [`relay`](crate::Turn::relay) its events. `on_message`,
        /// `on_action` and `on_tool_approval` take precedence.
        on_run: Run with ModelRun = |_| ModelRun;
    }

    /// Another handler failed, or something that it queued did, such as a trigger. By default Novu then tells
    /// the user that the agent failed. Return content to show in place of that notice, [`SUPPRESS`] to show
    /// nothing, or `()` to let the notice through.
    pub fn on_error<R: Into<Answer>, F: Future<Output = Result<R, BoxError>> + Send + 'static>(
        self,
        handler: impl Fn(HandlerError, Context) -> F + Send + Sync + 'static,
    ) -> Self {
        let on_error = move |error, ctx| handler(error, ctx).map(|result| result.map(Into::into)).boxed();
        if self.on_error.is_some() {
            tracing::warn!(
                "the agent `{}` has a second `onError` handler, which replaces the first",
                self.id
            );
        }
        Self { on_error: Some(Arc::new(on_error)), ..self }
    }

    /// The event to run a turn for, or `None` for one to acknowledge and ignore.
    pub(super) fn event_of(&self, payload: &BridgePayload) -> Option<Event> {
        let is_wanted = |event: &Event| !event.needs_handler() || self.handlers.contains_key(event);
        match Event::from_wire(&payload.event).filter(is_wanted)? {
            Event::Action if is_wanted(&Event::ToolApproval) && payload.tool_decision().is_some() => {
                Some(Event::ToolApproval)
            }
            event => Some(event),
        }
    }

    /// The handler that a turn for `event` runs. There is none for a decision that leaves a run waiting, or comes late.
    pub(super) fn handler_for(
        &self,
        event: Event,
        payload: &BridgePayload,
        prompt: &Prompt,
    ) -> Option<Event> {
        let is_prompt = event == Event::Action || (event == Event::Message && payload.message.is_some());
        if !is_prompt || !self.handlers.contains_key(&Event::Run) {
            return Some(event);
        }
        let has_own = self.handlers.contains_key(&event);
        match prompt.paused.as_ref().zip(payload.tool_decision()) {
            Some((paused, decision)) if paused.calls_to_approve().any(|id| id == decision.tool_call.id) => {
                (!prompt.resume.is_empty()).then_some(Event::Run)
            }
            Some(_) => has_own.then_some(event),
            None => Some(if has_own { event } else { Event::Run }),
        }
    }
}

impl fmt::Debug for Agent {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Agent")
            .field("id", &self.id)
            .field("handlers", &self.handlers.keys())
            .finish_non_exhaustive()
    }
}
