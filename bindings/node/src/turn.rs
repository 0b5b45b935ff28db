//! A turn's verbs, streams and end.

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use napi::bindgen_prelude::{Either, Object, Utf16String};
use napi::{Env, Result};
use napi_derive::napi;
use novu_agents::Violation;
use novu_agents::host::{self, Failure, Started, Thrown, parse_json, with_stack};
use serde_json::{Value, json};
use tokio::sync::oneshot;

use crate::client::Client;
use crate::convert::{in_core, promise, raise, read_options, to_js};
use crate::link::{CANCELLED, Work};

/// The verbs, what ends them, and whether to pull.
type Opened = (Turn, OwnTurn, bool);
type Ending = BoxFuture<'static, std::result::Result<(), Failure>>;

/// Starts a turn of the caller's own, as work that lasts until the turn is over.
#[napi(catch_unwind)]
pub fn open_turn(client: &Client, work: Work, reference: String, options: String) -> Result<Opened> {
    let options = read_options(&options)?;
    let own =
        work.log().enter(|| in_core(|| host::OwnTurn::open(&client.0, parse_json(&reference)?, options)))?;
    let (end, ending) = oneshot::channel::<Ending>();
    let must_pull = work.start(async { ending.await.map_err(|_| CANCELLED)?.await.map(|()| Value::Null) });
    Ok((Turn(own.turn().clone()), OwnTurn(Some((own, end))), must_pull))
}

/// Ends such a turn. The first call counts.
#[napi]
pub struct OwnTurn(Option<(host::OwnTurn, oneshot::Sender<Ending>)>);

#[napi]
impl OwnTurn {
    /// The code returned, or else failed.
    #[napi(catch_unwind)]
    pub fn end(&mut self, has_failed: bool) {
        if let Some((own, end)) = self.0.take() {
            let _ = end.send(if has_failed { own.fail().map(Ok).boxed() } else { own.finish().boxed() });
        }
    }

    /// Its verbs fail from now on.
    #[napi(catch_unwind)]
    pub fn cancel(&mut self) {
        self.0 = None;
    }
}

/// The core's turn.
#[napi]
pub struct Turn(pub(crate) novu_agents::Turn);

#[napi]
impl Turn {
    /// Starts a verb. One that is queued gives its id, if it has one.
    #[napi(catch_unwind)]
    pub fn call(&self, verb: String, arguments: String) -> Result<Either<Wait, Option<String>>> {
        Ok(match in_core(|| host::call(&self.0, &verb, Self::parse(&self.0, &arguments)?))? {
            Started::Sent(wait) => Either::A(Wait(Some(wait))),
            Started::Queued(id) => Either::B(id),
        })
    }

    /// Throws the error for a violation that only JavaScript can see, with the turn's outcome so far.
    #[napi(catch_unwind)]
    pub fn refuse(&self, rule: String, path: String, message: String) -> Result<()> {
        Err(raise(host::refused(&self.0, Violation::new(rule, path, message).into())))
    }

    pub(crate) fn parse(turn: &novu_agents::Turn, text: &str) -> novu_agents::Result<Value> {
        parse_json(text).map_err(|violation| host::refused(turn, violation.into()))
    }

    /// Starts a stream.
    #[napi(catch_unwind)]
    pub fn stream(&self) -> Result<(Wait, Stream)> {
        let stream = in_core(|| host::Stream::open(&self.0))?;
        Ok((Wait(Some(stream.wait())), Stream(stream)))
    }

    /// Starts a stream that ends with the turn's code.
    #[napi(catch_unwind)]
    pub fn stream_writer(&self) -> Result<(Wait, Stream)> {
        let stream = in_core(|| host::Stream::open_writer(&self.0))?;
        Ok((Wait(Some(stream.wait())), Stream(stream)))
    }

    /// Starts to relay a model's run.
    #[napi(catch_unwind)]
    pub fn relay(&self) -> Result<(Wait, Stream)> {
        let stream = in_core(|| host::Stream::open_run(&self.0))?;
        Ok((Wait(Some(stream.wait())), Stream(stream)))
    }

    /// The conversation's reference.
    #[napi(catch_unwind)]
    pub fn conversation_ref(&self) -> String {
        json!(self.0.conversation_ref()).to_string()
    }

    /// One metadata value or null, or else all of them.
    #[napi(catch_unwind)]
    pub fn metadata(&self, key: Option<String>) -> String {
        let all = self.0.metadata();
        with_stack(|| key.map_or_else(|| json!(all.current()), |key| json!(all.get(&key))).to_string())
    }
}

/// A verb on its way. Unless it is waited for, the core reports its failure at the turn's end.
#[napi]
pub struct Wait(Option<host::Wait>);

#[napi]
impl Wait {
    /// Resolves to the message's id, if there is one. Call it once.
    #[napi(catch_unwind)]
    pub fn wait<'env>(&mut self, env: &'env Env) -> Result<Object<'env>> {
        let wait = self.0.take().expect("`lib/lazy.ts` waits once");
        promise(env, wait, |result| result.map_err(|unseen| raise(unseen.see())))
    }
}

/// The core's stream.
#[napi]
pub struct Stream(host::Stream);

#[napi]
impl Stream {
    /// Adds a chunk, without waiting.
    #[napi(catch_unwind)]
    pub fn push(&self, chunk: Option<Utf16String>) -> Result<()> {
        chunk.map_or_else(|| self.0.push(None), |units| self.0.push_utf16(&units)).map_err(to_js)
    }

    /// Adds an AG-UI event to a run, without waiting.
    #[napi(catch_unwind)]
    pub fn push_event(&self, turn: &Turn, event: String) -> Result<()> {
        in_core(|| self.0.push_event(Turn::parse(&turn.0, &event)?))
    }

    /// All the text of a run so far.
    #[napi(catch_unwind)]
    pub fn text(&self) -> String {
        self.0.text()
    }

    /// Resolves when nothing more can be shown. Unlike a wait, it leaves a failure unseen.
    #[napi(catch_unwind)]
    pub fn ended<'env>(&self, env: &'env Env) -> Result<Object<'env>> {
        promise(env, self.0.wait().map(drop), Ok)
    }

    /// The producer is done.
    #[napi(catch_unwind)]
    pub fn finish(&self) {
        self.0.finish();
    }

    /// The producer threw.
    #[napi(catch_unwind)]
    pub fn fail(&self, number: i64, description: String) {
        self.0.fail(Thrown { number: number as u64, description });
    }
}
