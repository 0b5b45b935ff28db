//! One call of a handler that lives in the host.

use std::sync::{Arc, Mutex};

use futures_util::{FutureExt, TryFutureExt};
use serde_json::{Value, json};
use tokio::sync::oneshot;

use super::link::{Origin, Step};
use super::{Failure, Thrown, dispatch};
use crate::bridge::{Endpoint, Event};
use crate::sync::lock;
use crate::{
    Agent, Answer, Attachment, BoxError, CancelReason, Context, ErrorKind, MessageOptions, NovuError, Result,
    SUPPRESS, Violation,
};

const ON_ERROR: &str = "onError";

/// An agent as its host has it.
#[derive(Default, serde::Deserialize)]
pub struct AgentOutline {
    /// Its identifier in Novu.
    pub id: String,
    /// Named as in `onMessage` and `onError`.
    pub handlers: Vec<String>,
    /// `queue`, `merge` or `interrupt`.
    pub overlap: Option<String>,
    /// In seconds.
    pub quiet: Option<f64>,
}

/// An agent whose handlers are called over a [`Link`](super::Link).
pub fn agent(AgentOutline { id, handlers, overlap, quiet }: AgentOutline) -> Result<Agent> {
    let overlap = overlap.map(|name| serde_json::from_value(name.into())).transpose();
    let overlap =
        overlap.map_err(|_| NovuError::config("An agent's `overlap` must be queue, merge or interrupt."))?;
    let quiet = quiet.map(|seconds| super::client::pause(seconds, "An agent's `quiet`")).transpose()?;
    let mut agent = Agent::new(id).overlap(overlap.unwrap_or_default()).quiet(quiet.unwrap_or_default());
    for name in &handlers {
        agent = match Event::ALL.iter().find(|event| event.handler() == name) {
            Some(&event) => agent.on(event, move |ctx| invoke(event.handler(), ctx, None)),
            None if name == ON_ERROR => {
                agent.on_error(|error, ctx| invoke(ON_ERROR, ctx, Some(Failure::of(&*error))))
            }
            None => return Err(NovuError::config(format!("An agent has no handler `{name}`."))),
        };
    }
    Ok(agent)
}

/// An AG-UI endpoint, for [`Invocation::run_remote`].
#[derive(Clone)]
pub struct RemoteRunner(Arc<Endpoint>);

impl RemoteRunner {
    /// Checks its arguments. `timeout` is in seconds.
    pub fn new(url: &str, headers: &[(String, String)], timeout: Option<f64>) -> Result<Self> {
        let timeout = timeout.map(super::duration);
        let headers = headers.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        Ok(Self(Arc::new(Endpoint::new(url, headers, timeout)?)))
    }
}

/// `options` is null, or has `files` and `maxBytes`.
fn message_options(options: Value) -> Result<Option<MessageOptions>> {
    let message = "must have `files` as inline, url or none, and the most bytes as a whole number";
    serde_json::from_value(options).map_err(|_| Violation::new("wrong-type", "options", message).into())
}

/// How a handler ended.
pub enum Returned {
    /// With nothing, or with what a verb gave. A handler that returns chunks has them streamed, and then this.
    Nothing,
    /// With `SUPPRESS`.
    Suppress,
    /// With any other value. The core decides what that posts.
    Value(Value),
    /// With an exception, or a value that has no JSON form.
    Threw(Thrown),
}

impl Returned {
    fn into_answer(self) -> Result<Answer, BoxError> {
        match self {
            Self::Nothing | Self::Value(Value::Null) => Ok(().into()),
            Self::Suppress => Ok(SUPPRESS),
            Self::Value(content) => Ok(content.into()),
            Self::Threw(thrown) => Err(thrown.into()),
        }
    }
}

/// A call of a handler. Dropping it unfinished fails the turn.
pub struct Invocation {
    /// What a [`Step::Cancel`] names it by.
    pub id: u64,
    /// The work that brought its event.
    pub ticket: Option<u64>,
    /// Such as `onMessage` or `onError`.
    pub handler: &'static str,
    /// What `onError` is called for.
    pub error: Option<Failure>,
    /// Its turn and event. Keep a clone for as long as the host's context lives.
    pub context: Context,
    running: Arc<Running>,
}

pub(super) struct Running {
    pub conversation_id: String,
    /// Taken when the handler ends.
    answer: Mutex<Option<oneshot::Sender<Returned>>>,
}

impl Running {
    pub fn is_running(&self) -> bool {
        lock(&self.answer).is_some()
    }
}

impl Invocation {
    /// The agent whose handler it is.
    pub fn agent_id(&self) -> &str {
        &self.context.conversation_ref().agent_id
    }

    /// About how much memory its event takes.
    pub fn held_bytes(&self) -> usize {
        self.context.held_bytes
    }

    /// The handler of the event, also in a call of `onError`.
    pub fn event(&self) -> &'static str {
        self.context.event.handler()
    }

    /// A member of the context, in the form of its generated type, or null. What the event is about is
    /// never null, and `decision` is `{approved, toolCall}`.
    pub fn member(&self, name: &str) -> Value {
        dispatch::context_member(&self.context, name)
    }

    /// Every member that is not lazy.
    pub fn members(&self) -> Value {
        dispatch::EAGER_MEMBERS.iter().map(|name| (*name, self.member(name))).collect()
    }

    /// The history for a language model.
    pub fn llm_messages(&self) -> Value {
        json!(self.context.llm_messages())
    }

    /// AG-UI's `RunAgentInput`.
    pub fn run_input(&self, options: Value) -> impl Future<Output = Result<Value>> + use<> {
        let (context, log) = (self.context.clone(), self.context.outbox().log.clone());
        log.scope(async move { context.run_input(message_options(options)?).await })
    }

    /// The conversation as a list of `ag-ui`, `openai` or `anthropic` messages.
    pub fn model_messages(
        &self,
        format: &str,
        options: Value,
    ) -> impl Future<Output = Result<Value>> + use<> {
        let (context, log) = (self.context.clone(), self.context.outbox().log.clone());
        let format = serde_json::from_value(format.into())
            .map_err(|_| Violation::new("wrong-type", "format", "must be ag-ui, openai or anthropic"));
        log.scope(async move { Ok(context.model_messages(format?, message_options(options)?).await?.into()) })
    }

    /// Relays one run of the endpoint. It stops when the turn is cut off, whether or not anybody still waits.
    pub fn run_remote(&self, runner: &RemoteRunner) -> impl Future<Output = Result<()>> + use<> {
        let (context, endpoint, outbox) =
            (self.context.clone(), runner.0.clone(), self.context.outbox().clone());
        outbox.log.clone().scope(async move {
            let result = outbox.cut_off.run_until_cancelled(endpoint.run(&context)).await;
            result.map_or_else(|| outbox.check_open(), |result| result.map(drop))
        })
    }

    /// Downloads the attachment at `url`.
    pub fn download(&self, url: Option<String>) -> impl Future<Output = Result<Vec<u8>>> + use<> {
        let (context, mut attachment) = (self.context.clone(), Attachment::default());
        attachment.url = url;
        async move { context.download(&attachment).await }
    }

    /// The first half of `once`: the result that is remembered, in a list. With an empty list, run the function.
    pub fn begin_once(&self, key: &str) -> impl Future<Output = Result<Value>> + use<> {
        self.context.begin_once(key).map_ok(Value::from_iter)
    }

    /// The function has given this result. It is written even if nobody waits.
    pub fn finish_once(&self, key: String, result: Value) -> impl Future<Output = ()> + use<> {
        let journal = self.context.journal.clone();
        self.context.outbox().spawn(async move { journal.finish_once(&key, result).await }).map(drop)
    }

    /// For a middleware's `next`: lets the handler's streams end, and sends what it returned. The turn stays open.
    pub fn send_answer(&self, returned: Returned) -> impl Future<Output = Result<(), Failure>> + use<> {
        let (context, outbox) = (self.context.clone(), self.context.outbox());
        outbox.code_returned();
        outbox.log.scope(async move {
            let sent = async { context.send_answer(returned.into_answer()?).await };
            sent.await.map_err(|error: BoxError| Failure::of(&*error))
        })
    }

    /// Why the turn was cut off, if it was.
    pub fn cancel_reason(&self) -> Option<&'static str> {
        self.context.cancel_reason().map(CancelReason::as_str)
    }

    /// Call this when the handler has really ended, also after a [`Step::Cancel`]. The first call counts.
    /// Streams that it left open go on, and the turn waits for them.
    pub fn finish(&self, returned: Returned) {
        if let Some(answer) = lock(&self.running.answer).take() {
            self.context.outbox().code_returned();
            let _ = answer.send(returned);
        }
    }
}

impl Drop for Invocation {
    fn drop(&mut self) {
        lock(&self.running.answer).take();
    }
}

/// What the core runs in place of each of the host's handlers.
async fn invoke(handler: &'static str, context: Context, error: Option<Failure>) -> Result<Answer, BoxError> {
    let outbox = context.outbox().clone();
    let gone = || {
        let message =
            "The handler cannot run, because the event loop or thread that brought its event has stopped.";
        outbox.with_turn_outcome(NovuError::new(ErrorKind::Internal, message))
    };
    let origin = context.extensions().get::<Origin>().cloned().ok_or_else(gone)?;
    let conversation_id = context.conversation_ref().conversation_id.clone();
    let id = origin.link.upgrade().ok_or_else(gone)?.begin_invocation(&conversation_id);
    let (answer, answered) = oneshot::channel();
    let running = Arc::new(Running { conversation_id, answer: Mutex::new(Some(answer)) });
    let _cancel = CancelOnDrop { origin: &origin, id, running: running.clone() };
    origin.send(Step::Invoke(Invocation { id, ticket: origin.ticket, handler, error, context, running }));
    answered.await.map_err(|_| gone())?.into_answer()
}

/// The core cuts a turn off by dropping its handler's future.
struct CancelOnDrop<'a> {
    origin: &'a Origin,
    id: u64,
    running: Arc<Running>,
}

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        if self.running.is_running() {
            if let Some(link) = self.origin.link.upgrade() {
                link.note_cancelled(&self.running);
            }
            self.origin.send(Step::Cancel(self.id));
        }
    }
}
