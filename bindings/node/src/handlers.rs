//! Gets the core's calls of handlers to JavaScript, and their answers back.

use std::sync::Arc;
use std::{error, fmt};

use napi::bindgen_prelude::{Buffer, Object, ObjectFinalize};
use napi::{Env, Result};
use napi_derive::napi;
use novu_agents::bindings::{self, Event, Extensions, parse_json};
use novu_agents::{Agent, Answer, BoxError, Context, HandlerError, NovuError, SUPPRESS};
use serde_json::json;
use tokio::sync::oneshot;

use crate::call::{Cancellation, promise, spawn};
use crate::error::{marked, to_js};
use crate::turn::{Turn, take_once};

const HANDLERS: [(&str, Event); 7] = [
    ("onMessage", Event::Message),
    ("onAction", Event::Action),
    ("onReaction", Event::Reaction),
    ("onResolve", Event::Resolve),
    ("onToolApproval", Event::ToolApproval),
    ("onMessageUpdated", Event::MessageUpdated),
    ("onMessageDeleted", Event::MessageDeleted),
];
const ON_ERROR: &str = "onError";

type Answered = std::result::Result<Answer, BoxError>;

/// A handler's exception. `lib/handling.ts` keeps the original under `number`.
#[derive(Debug)]
struct Thrown {
    number: u32,
    description: String,
}

impl fmt::Display for Thrown {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.description)
    }
}

impl error::Error for Thrown {}

/// A turn's failure, as the message of an error from the addon.
pub(crate) fn describe(error: &HandlerError) -> String {
    match (error.downcast_ref::<NovuError>(), error.downcast_ref::<Thrown>()) {
        (Some(error), _) => marked(error),
        (_, Some(thrown)) => format!("Thrown:{}", thrown.number),
        _ => error.to_string(),
    }
}

/// An agent's id, and the names of the handlers that it has in JavaScript.
#[napi(object, object_to_js = false)]
#[expect(missing_docs, reason = "documented in TypeScript")]
pub struct AgentOutline {
    pub id: String,
    pub handlers: Vec<String>,
}

pub(crate) fn agent(AgentOutline { id, handlers }: AgentOutline) -> Agent {
    let has = |name: &str| handlers.iter().any(|given| given == name);
    let mut agent = Agent::new(id);
    for (name, event) in HANDLERS.into_iter().filter(|(name, _)| has(name)) {
        agent = bindings::on(agent, event, move |ctx| invoke(name, None, ctx));
    }
    if has(ON_ERROR) {
        agent = agent.on_error(|error, ctx| invoke(ON_ERROR, Some(describe(&error)), ctx));
    }
    agent
}

/// Where a request's handlers are called. It travels with the request.
#[derive(Clone)]
struct Host {
    call: Arc<dyn Fn(Invocation) + Send + Sync>,
    body_bytes: usize,
}

pub(crate) fn hosted_by(body_bytes: usize, call: impl Fn(Invocation) + Send + Sync + 'static) -> Extensions {
    let mut extensions = Extensions::new();
    extensions.insert(Host { call: Arc::new(call), body_bytes });
    extensions
}

async fn invoke(handler: &'static str, error: Option<String>, ctx: Context) -> Answered {
    let host =
        ctx.extensions().get::<Host>().cloned().ok_or("the request names no thread for its handlers")?;
    let ((answer, answered), (report_heard, heard)) = (oneshot::channel(), oneshot::channel());
    // A parsed body takes a few times the room of its text.
    let held_bytes = 4 * host.body_bytes as i64;
    let (answer, heard) = (Some(answer), Some(heard));
    (host.call)(Invocation { handler, error, ctx, answer, heard, held_bytes, reported_bytes: 0 });
    let answered = answered.await;
    let _ = report_heard.send(());
    answered.unwrap_or_else(|_| Err("the thread of the handler has ended".into()))
}

/// One call of a handler.
#[napi(custom_finalize)]
pub struct Invocation {
    handler: &'static str,
    error: Option<String>,
    ctx: Context,
    answer: Option<oneshot::Sender<Answered>>,
    /// Closes unused if the core gave up on the answer.
    heard: Option<oneshot::Receiver<()>>,
    held_bytes: i64,
    reported_bytes: i64,
}

#[napi]
impl Invocation {
    /// The agent's id, the handler's name, and for `onError` the failure.
    #[napi(catch_unwind)]
    pub fn target(&self) -> (String, &'static str, Option<String>) {
        (self.ctx.conversation_ref().agent_id.clone(), self.handler, self.error.clone())
    }

    /// The context's verbs.
    #[napi(catch_unwind)]
    pub fn turn(&self) -> Turn {
        Turn { core: novu_agents::Turn::clone(&self.ctx) }
    }

    /// The context's data but for the history, as JSON text.
    #[napi(catch_unwind)]
    pub fn data(&mut self, env: &Env) -> Result<String> {
        // The collector would otherwise take this object for a small one, and be in no hurry to free it.
        env.adjust_external_memory(self.held_bytes - self.reported_bytes)?;
        self.reported_bytes = self.held_bytes;
        Ok(bindings::context_json(&self.ctx).to_string())
    }

    /// The history, as JSON text.
    #[napi(catch_unwind)]
    pub fn history(&self) -> String {
        serde_json::to_string(self.ctx.history()).expect("what was read as JSON serialises")
    }

    /// The history for a language model, as JSON text.
    #[napi(catch_unwind)]
    pub fn llm_messages(&self) -> String {
        json!(self.ctx.llm_messages()).to_string()
    }

    /// Whether the turn was cut off.
    #[napi(catch_unwind)]
    pub fn is_cancelled(&self) -> bool {
        self.ctx.is_cancelled()
    }

    /// Resolves when the core has the handler's answer, or has cut the turn off.
    #[napi(catch_unwind)]
    pub fn over<'env>(&mut self, env: &'env Env) -> Result<Object<'env>> {
        let (heard, cancelled) = (take_once(&mut self.heard)?, self.ctx.cancelled());
        promise(env, async move {
            if heard.await.is_err() {
                cancelled.await;
            }
            Ok(())
        })
    }

    /// Resolves to an attachment's bytes.
    #[napi(catch_unwind)]
    pub fn download<'env>(
        &self,
        env: &'env Env,
        url: Option<String>,
        cancellation: Option<&Cancellation>,
    ) -> Result<Object<'env>> {
        let ctx = self.ctx.clone();
        spawn(env, cancellation, async move { bindings::download(&ctx, url).await.map(Buffer::from) })
    }

    /// The handler returned content, as JSON text, or nothing.
    #[napi(catch_unwind)]
    pub fn answer(&mut self, content: Option<String>) -> Result<()> {
        let content = content.map(|text| parse_json(&text)).transpose().map_err(to_js)?;
        self.settle(Ok(content.into()))
    }

    /// The handler returned `SUPPRESS`.
    #[napi(catch_unwind)]
    pub fn suppress(&mut self) -> Result<()> {
        self.settle(Ok(SUPPRESS))
    }

    /// The handler threw. `description` is for the log.
    #[napi(catch_unwind)]
    pub fn fail(&mut self, number: u32, description: String) -> Result<()> {
        self.settle(Err(Thrown { number, description }.into()))
    }

    /// Nobody listens once the turn is cut off.
    fn settle(&mut self, answered: Answered) -> Result<()> {
        let _ = take_once(&mut self.answer)?.send(answered);
        Ok(())
    }
}

impl ObjectFinalize for Invocation {
    fn finalize(self, env: Env) -> Result<()> {
        // This fails only while the thread is ending.
        let _ = env.adjust_external_memory(-self.reported_bytes);
        Ok(())
    }
}
