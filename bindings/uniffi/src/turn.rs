//! Turns, and the reference that names their conversation.

use std::sync::{Arc, Mutex};

use novu_agents::host::{self, OwnTurn, Started, Stream, parse_json};
use novu_agents::{ConversationRef, NovuError, Turn, Violation};
use novu_agents_protocol::effect;
use serde_json::{Value, json};

use crate::arguments::{Arguments, to_json, typed};
use crate::client::NativeClient;
use crate::error::Result;
use crate::stream::NativeStream;
use crate::task::{Cancellation, check_not_cancelled, in_runtime, run, take};

#[uniffi::export]
fn conversation_to_json(conversation: ConversationRef) -> String {
    json!(conversation).to_string()
}

#[uniffi::export]
fn conversation_from_json(json: String) -> Result<ConversationRef> {
    Ok(effect::conversation(parse_json(&json)?).map_err(NovuError::from)?)
}

/// A turn that the host's own code started. Freeing it before its end cancels it.
#[derive(uniffi::Object)]
pub struct NativeOwnTurn {
    own: Mutex<Option<OwnTurn>>,
    turn: Turn,
}

#[uniffi::export]
impl NativeClient {
    fn open_turn(&self, conversation: ConversationRef, options: Arguments) -> Result<NativeOwnTurn> {
        let options = typed(to_json(options)?)?;
        let open = || OwnTurn::open(&self.client, json!(conversation), options);
        let own = self.log.enter(|| in_runtime(open))?;
        Ok(NativeOwnTurn { turn: own.turn().clone(), own: Mutex::new(Some(own)) })
    }
}

#[uniffi::export]
impl NativeOwnTurn {
    fn turn(&self) -> NativeTurn {
        NativeTurn(self.turn.clone())
    }

    /// The code returned.
    async fn finish(&self, cancellation: Option<Arc<Cancellation>>) -> Result<()> {
        let Some(end) = take(&self.own).map(OwnTurn::finish) else { return Ok(()) };
        run(cancellation, async move { Ok(end.await?) }).await
    }

    /// The code threw.
    async fn fail(&self, cancellation: Option<Arc<Cancellation>>) -> Result<()> {
        let Some(own) = take(&self.own) else { return Ok(()) };
        let end = async move {
            own.fail().await;
            Ok(())
        };
        run(cancellation, end).await
    }
}

#[derive(uniffi::Object)]
pub struct NativeTurn(pub(crate) Turn);

impl NativeTurn {
    fn start(&self, verb: &str, arguments: Arguments) -> Result<Started> {
        let arguments = to_json(arguments)?;
        Ok(in_runtime(|| host::call(&self.0, verb, arguments))?)
    }
}

#[uniffi::export]
impl NativeTurn {
    /// Starts a verb without waiting for it. Gives the id of the human request that it made, if any.
    fn queue(&self, verb: String, arguments: Arguments) -> Result<Option<String>> {
        Ok(match self.start(&verb, arguments)? {
            Started::Queued(request_id) => request_id,
            Started::Sent(_) => None,
        })
    }

    /// Gives the id of the message that the verb posted, if any. If the host stops waiting, the verb is
    /// still sent, and the turn's end reports its failure.
    async fn send(
        &self,
        verb: String,
        arguments: Arguments,
        cancellation: Option<Arc<Cancellation>>,
    ) -> Result<Option<String>> {
        check_not_cancelled(cancellation.as_deref())?;
        match self.start(&verb, arguments)? {
            Started::Queued(request_id) => Ok(request_id),
            Started::Sent(sent) => run(cancellation, async move { Ok(sent.await?) }).await,
        }
    }

    fn open_stream(&self) -> Result<NativeStream> {
        Ok(NativeStream(in_runtime(|| Stream::open(&self.0))?))
    }

    /// The outcome of an error that the host finds in a verb's arguments. It depends on what the turn has done.
    fn refusal_outcome(&self) -> String {
        let refusal = Violation::new("json-value", "$", "cannot cross into Rust");
        host::refused(&self.0, refusal.into()).outcome().as_str().into()
    }

    fn conversation_ref(&self) -> ConversationRef {
        self.0.conversation_ref().clone()
    }

    fn metadata_json(&self) -> String {
        Value::Object(self.0.metadata().current()).to_string()
    }

    fn metadata_value_json(&self, key: String) -> Option<String> {
        self.0.metadata().get(&key).map(|value| value.to_string())
    }
}
