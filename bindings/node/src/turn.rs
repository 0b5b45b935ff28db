//! A turn's verbs and streams.

use napi::bindgen_prelude::Object;
use napi::{Env, Error, Result};
use napi_derive::napi;
use novu_agents::bindings::{self, parse_json, runtime};
use serde_json::{Value, json};

use crate::call::{Cancellation, spawn};
use crate::client::Client;
use crate::error::to_js;

/// What `lib/` never does, since it uses each of these values once.
pub(crate) fn take_once<T>(slot: &mut Option<T>) -> Result<T> {
    slot.take().ok_or_else(|| Error::from_reason("a value was used twice"))
}

/// A turn that the caller's own code started.
#[napi]
pub struct OwnTurn {
    core: Option<bindings::OwnTurn>,
}

#[napi]
impl OwnTurn {
    /// `conversation` is JSON text.
    #[napi(constructor, catch_unwind)]
    pub fn new(
        client: &Client,
        conversation: String,
        key: Option<String>,
        allow_reply_route: bool,
    ) -> Result<Self> {
        let _runtime = runtime().enter();
        let conversation = parse_json(&conversation).map_err(to_js)?;
        let core = bindings::OwnTurn::open(&client.core, conversation, key.into(), allow_reply_route)
            .map_err(to_js)?;
        Ok(Self { core: Some(core) })
    }

    /// Its verbs.
    #[napi(catch_unwind)]
    pub fn turn(&self) -> Option<Turn> {
        self.core.as_ref().map(|own| Turn { core: own.turn().clone() })
    }

    /// The code returned, or else failed.
    #[napi(catch_unwind)]
    pub fn end<'env>(
        &mut self,
        env: &'env Env,
        has_failed: bool,
        cancellation: Option<&Cancellation>,
    ) -> Result<Object<'env>> {
        let own = take_once(&mut self.core)?;
        spawn(env, cancellation, async move {
            if has_failed {
                own.fail().await;
                return Ok(());
            }
            own.finish().await
        })
    }

    /// Cancels it, unless it has ended.
    #[napi(catch_unwind)]
    pub fn cancel(&mut self) {
        self.core = None;
    }
}

/// The core's turn.
#[napi]
pub struct Turn {
    pub(crate) core: novu_agents::Turn,
}

#[napi]
impl Turn {
    /// Starts a verb that is sent at once. `arguments` is JSON text.
    #[napi(catch_unwind)]
    pub fn start(&self, verb: String, arguments: String) -> Result<Pending> {
        let bindings::Started { value, pending } = self.call(&verb, &arguments)?;
        Ok(Pending::new(async move {
            if let Some(pending) = pending {
                pending.await?;
            }
            Ok(text(value))
        }))
    }

    /// Queues a verb, and returns its id if it has one.
    #[napi(catch_unwind)]
    pub fn queue(&self, verb: String, arguments: String) -> Result<Option<String>> {
        Ok(text(self.call(&verb, &arguments)?.value))
    }

    /// Starts a stream.
    #[napi(catch_unwind)]
    pub fn stream(&self) -> Result<StreamWriter> {
        let _runtime = runtime().enter();
        Ok(StreamWriter { core: Some(self.core.stream_writer().map_err(to_js)?) })
    }

    /// The conversation's reference, as JSON text.
    #[napi(catch_unwind)]
    pub fn conversation_ref(&self) -> String {
        json!(self.core.conversation_ref()).to_string()
    }

    /// One metadata value, as JSON text.
    #[napi(catch_unwind)]
    pub fn metadata_value(&self, key: String) -> Option<String> {
        self.core.metadata().get(&key).map(|value| value.to_string())
    }

    /// All metadata, as JSON text.
    #[napi(catch_unwind)]
    pub fn metadata(&self) -> String {
        Value::Object(self.core.metadata().current()).to_string()
    }

    fn call(&self, verb: &str, arguments: &str) -> Result<bindings::Started> {
        let _runtime = runtime().enter();
        bindings::call(&self.core, verb, parse_json(arguments).map_err(to_js)?).map_err(to_js)
    }
}

fn text(value: Value) -> Option<String> {
    value.as_str().map(Into::into)
}

type Outcome = novu_agents::Result<Option<String>>;

/// A verb on its way. Unless it is waited for, the core reports its failure at the turn's end.
#[napi]
pub struct Pending {
    outcome: Option<futures_util::future::BoxFuture<'static, Outcome>>,
}

#[napi]
impl Pending {
    fn new(outcome: impl Future<Output = Outcome> + Send + 'static) -> Self {
        Self { outcome: Some(Box::pin(outcome)) }
    }

    /// Resolves to the message's id, if there is one.
    #[napi(catch_unwind)]
    pub fn wait<'env>(&mut self, env: &'env Env) -> Result<Object<'env>> {
        spawn(env, None, take_once(&mut self.outcome)?)
    }
}

/// Takes a streamed answer piece by piece.
#[napi]
pub struct StreamWriter {
    core: Option<novu_agents::StreamWriter>,
}

#[napi]
impl StreamWriter {
    /// Adds text, without waiting.
    #[napi(catch_unwind)]
    pub fn push(&self, text: String) -> Result<()> {
        self.core.iter().try_for_each(|writer| writer.push(&text)).map_err(to_js)
    }

    /// The producer is done.
    #[napi(catch_unwind)]
    pub fn finish(&mut self) -> Result<Pending> {
        let shown = take_once(&mut self.core)?.finish();
        Ok(Pending::new(async move { Ok(shown.await?.map(|message| message.id().into())) }))
    }

    /// The producer failed. Resolves once the text so far is shown.
    #[napi(catch_unwind)]
    pub fn interrupt<'env>(&mut self, env: &'env Env) -> Result<Object<'env>> {
        let writer = take_once(&mut self.core)?;
        spawn(env, None, async move {
            bindings::interrupt(writer).await;
            Ok(())
        })
    }
}
