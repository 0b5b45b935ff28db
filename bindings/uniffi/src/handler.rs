//! One call of a handler in the host language.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};

use novu_agents::bindings::{self, Extensions};
use novu_agents::{
    Action, Answer, BoxError, Context, Conversation, HistoryEntry, HumanResponse, Message, PlatformContext,
    Reaction, SUPPRESS, Subscriber, ToolCall, WorkflowNotification,
};
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::oneshot;

use crate::error::{Failure, Result};
use crate::task::{lock, run};
use crate::turn::NativeTurn;
use crate::verb::Shown;

#[derive(Clone, Copy, uniffi::Enum)]
#[expect(clippy::enum_variant_names, reason = "errors in Kotlin name a handler after its case")]
pub enum HandlerKind {
    OnMessage,
    OnAction,
    OnReaction,
    OnResolve,
    OnToolApproval,
    OnMessageUpdated,
    OnMessageDeleted,
    OnError,
}

/// Runs the handlers of one delivery, one at a time. It is called on the core's only thread, and must
/// neither block nor throw.
#[uniffi::export(with_foreign)]
pub trait HandlerHost: Send + Sync {
    /// `failure` is what `OnError` is about, unless that is the host's own exception.
    fn start(&self, agent_id: String, kind: HandlerKind, call: Arc<HandlerCall>, failure: Option<Failure>);

    /// The turn was cut off while a handler ran.
    fn cancel(&self);
}

/// The host may hold a context, so a context that held the host could never be freed.
pub fn extensions_for(host: &Arc<dyn HandlerHost>) -> Extensions {
    let mut extensions = Extensions::new();
    extensions.insert(Arc::downgrade(host));
    extensions
}

/// Has the host run a handler. Dropping the future cancels that.
pub async fn invoke(
    kind: HandlerKind,
    ctx: Context,
    failure: Option<Failure>,
) -> std::result::Result<Answer, BoxError> {
    let host = ctx.extensions().get::<Weak<dyn HandlerHost>>().and_then(Weak::upgrade);
    let host = host.ok_or("the caller stopped waiting for the turn")?;
    let (sender, ending) = oneshot::channel();
    let agent_id = ctx.conversation_ref().agent_id.clone();
    let call = Arc::new(HandlerCall { ctx, ending: Mutex::new(Some(sender)), is_abandoned: false.into() });
    let _cancel = CancelOnDrop { host: host.clone(), call: call.clone() };
    host.start(agent_id, kind, call, failure);
    match ending.await? {
        Ending::Silent => Ok(().into()),
        Ending::Suppressed => Ok(SUPPRESS),
        Ending::Answered { content } => Ok(content.into_json()?.into()),
        Ending::Threw { trace } => Err(trace.into()),
    }
}

struct CancelOnDrop {
    host: Arc<dyn HandlerHost>,
    call: Arc<HandlerCall>,
}

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        let was_running = lock(&self.call.ending).take().is_some();
        if was_running {
            self.call.is_abandoned.store(true, Ordering::Release);
            self.host.cancel();
        }
    }
}

#[derive(uniffi::Enum)]
pub enum Ending {
    Silent,
    Suppressed,
    Answered {
        content: Shown,
    },
    /// The core logs the trace, and sends none of it.
    Threw {
        trace: String,
    },
}

/// What `bindings::context_json` gives, less what the host asks for only when it is read.
#[derive(Deserialize, uniffi::Record)]
#[serde(rename_all = "camelCase")]
pub struct EventData {
    message: Option<Message>,
    previous_message: Option<Message>,
    action: Option<Action>,
    reaction: Option<Reaction>,
    decision: Option<NativeDecision>,
    human_response: Option<HumanResponse>,
    subscriber: Option<Subscriber>,
    conversation: Conversation,
    notification: Option<WorkflowNotification>,
    platform: String,
    platform_context: PlatformContext,
}

#[derive(Deserialize, uniffi::Record)]
#[serde(rename_all = "camelCase")]
pub struct NativeDecision {
    approved: bool,
    tool_call: ToolCall,
}

#[derive(uniffi::Record)]
pub struct NativeLlmMessage {
    role: String,
    content: String,
}

#[derive(uniffi::Object)]
pub struct HandlerCall {
    ctx: Context,
    ending: Mutex<Option<oneshot::Sender<Ending>>>,
    is_abandoned: AtomicBool,
}

#[uniffi::export]
impl HandlerCall {
    fn turn(&self) -> NativeTurn {
        NativeTurn((*self.ctx).clone())
    }

    fn event(&self) -> EventData {
        serde_json::from_value(bindings::context_json(&self.ctx))
            .expect("the data types read what they wrote")
    }

    fn history(&self) -> Vec<HistoryEntry> {
        self.ctx.history().to_vec()
    }

    fn llm_messages(&self) -> Vec<NativeLlmMessage> {
        let messages = self.ctx.llm_messages().into_iter();
        messages
            .map(|message| NativeLlmMessage { role: message.role.into(), content: message.content })
            .collect()
    }

    fn context_json(&self) -> Option<String> {
        self.ctx.context().map(Value::to_string)
    }

    fn is_cancelled(&self) -> bool {
        self.is_abandoned.load(Ordering::Acquire) || self.ctx.is_cancelled()
    }

    async fn download(&self, url: Option<String>) -> Result<Vec<u8>> {
        let ctx = self.ctx.clone();
        run(None, async move { Ok(bindings::download(&ctx, url).await?) }).await
    }

    /// Does nothing once the turn has been cut off.
    fn end(&self, ending: Ending) {
        if let Some(sender) = lock(&self.ending).take() {
            let _ = sender.send(ending);
        }
    }
}
