//! Turns, and the reference that names their conversation.

use std::sync::{Arc, Mutex};

use novu_agents::bindings::{self, OwnTurn, Started, parse_json};
use novu_agents::{ConversationRef, NovuError, Turn};
use novu_agents_protocol::effect;
use serde_json::{Value, json};

use crate::client::NativeClient;
use crate::error::Result;
use crate::stream::NativeStream;
use crate::task::{Cancellation, check_not_cancelled, in_runtime, lock, run};
use crate::verb::Verb;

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
impl NativeOwnTurn {
    #[uniffi::constructor]
    fn new(
        client: &NativeClient,
        conversation: ConversationRef,
        key: Option<String>,
        allow_reply_route: bool,
    ) -> Result<Self> {
        let own =
            in_runtime(|| OwnTurn::open(&client.0, json!(conversation), key.into(), allow_reply_route))?;
        Ok(Self { turn: own.turn().clone(), own: Mutex::new(Some(own)) })
    }

    fn turn(&self) -> NativeTurn {
        NativeTurn(self.turn.clone())
    }

    async fn end(&self, has_failed: bool, cancellation: Option<Arc<Cancellation>>) -> Result<()> {
        let Some(own) = lock(&self.own).take() else { return Ok(()) };
        let end = async move {
            if has_failed {
                own.fail().await;
            } else {
                own.finish().await?;
            }
            Ok(())
        };
        run(cancellation, end).await
    }
}

#[derive(uniffi::Object)]
pub struct NativeTurn(pub(crate) Turn);

impl NativeTurn {
    fn start(&self, verb: Verb) -> Result<Started> {
        let (name, arguments) = verb.into_call()?;
        Ok(in_runtime(|| bindings::call(&self.0, name, arguments))?)
    }
}

/// Each verb gives the id of the message or request that it made, or else an empty text.
#[uniffi::export]
impl NativeTurn {
    fn queue(&self, verb: Verb) -> Result<String> {
        Ok(id(&self.start(verb)?.value))
    }

    /// If the host stops waiting, the verb is still sent, and the turn's end reports its failure.
    async fn send(&self, verb: Verb, cancellation: Option<Arc<Cancellation>>) -> Result<String> {
        check_not_cancelled(cancellation.as_deref())?;
        let Started { value, pending } = self.start(verb)?;
        if let Some(pending) = pending {
            run(cancellation, async move { Ok(pending.await?) }).await?;
        }
        Ok(id(&value))
    }

    fn start_stream(&self) -> Result<NativeStream> {
        Ok(in_runtime(|| self.0.stream_writer())?.into())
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

fn id(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}
