//! A turn's verbs, streams and end, for a host.

use std::sync::{Arc, Mutex};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::Value;

use super::arguments::Arguments;
use super::{Failure, Thrown, TurnOptions, dispatch};
use crate::sync::lock;
use crate::turn::calls::Sent;
use crate::turn::feed::Feed;
use crate::turn::outbox::{Failed, Outbox};
use crate::turn::relay::Relay;
use crate::{Client, NovuError, Result, Turn, Violation};

/// The wait for a verb that is on its way. It gives the id of the message that the verb posted, if
/// any. Dropping it does not stop the verb.
pub type Wait = BoxFuture<'static, Result<Option<String>, Unseen>>;

/// A failure that the turn's code has not been given yet. Unless it is, the turn fails with it at its end.
pub struct Unseen(Box<dyn FnOnce() -> Failure + Send>);

impl Unseen {
    fn of(outbox: Arc<Outbox>, failed: Failed) -> Self {
        Self(Box::new(move || outbox.report(failed).into()))
    }

    /// Call this on the host's own thread, as the last step before raising the failure in the waiting code.
    pub fn see(self) -> Failure {
        self.0()
    }
}

/// A verb that passed its checks, and has its place in the order.
pub enum Started {
    /// It rides with a later request. A human request has its id.
    Queued(Option<String>),
    /// It is sent at once.
    Sent(Wait),
}

impl From<()> for Started {
    fn from((): ()) -> Self {
        Self::Queued(None)
    }
}

impl From<String> for Started {
    fn from(request_id: String) -> Self {
        Self::Queued(Some(request_id))
    }
}

impl From<Sent> for Started {
    fn from(sent: Sent) -> Self {
        let outbox = sent.turn.outbox().clone();
        Self::Sent(sent.settled().map(|result| result.map_err(|failed| Unseen::of(outbox, failed))).boxed())
    }
}

/// Starts a verb, without blocking. `arguments` is an object; a verb on a message also has `messageId`.
pub fn call(turn: &Turn, verb: &str, arguments: Value) -> Result<Started> {
    turn.verb(verb, |turn| dispatch::verb(turn, verb, &mut Arguments(arguments)))
}

/// For an error that a binding finds in a verb's arguments: gives it the outcome of the turn so far.
pub fn refused(turn: &Turn, error: NovuError) -> NovuError {
    match turn.outbox().check_process() {
        Ok(()) => turn.outbox().refuse("a verb", error),
        Err(_) => error,
    }
}

/// For a host whose [`Thrown`] has no traceback. In a turn from the playground, `describe` gives a message and one.
pub fn explain<E>(turn: &Turn, describe: impl FnOnce() -> Result<(String, String), E>) -> Result<(), E> {
    if let Some(playground) = turn.outbox().playground() {
        let (message, traceback) = describe()?;
        playground.explain(&message, &traceback);
    }
    Ok(())
}

/// A streamed answer. The host starts its producer at once, whether or not anyone waits, and ends it with
/// [`finish`](Self::finish) or [`fail`](Self::fail). The turn's end waits for that. Dropping it leaves the text so far.
pub struct Stream {
    outbox: Arc<Outbox>,
    feed: Arc<Feed>,
    /// If it is a model's run.
    relay: Option<Relay>,
    /// A producer that counts UTF-16 units may end a chunk in the middle of a character.
    first_half: Mutex<Option<u16>>,
}

impl Stream {
    /// Takes its place in the order.
    pub fn open(turn: &Turn) -> Result<Self> {
        Ok(Self::over(turn, turn.open_feed(true)?, None))
    }

    /// A stream that the turn's end does not wait for, since the turn's own code pushes its text.
    pub fn open_writer(turn: &Turn) -> Result<Self> {
        Ok(Self::over(turn, turn.open_feed(false)?, None))
    }

    /// A stream for `relay`, which also takes events.
    pub fn open_run(turn: &Turn) -> Result<Self> {
        let relay = Relay::open(turn, true)?;
        Ok(Self::over(turn, relay.feed.clone(), Some(relay)))
    }

    fn over(turn: &Turn, feed: Arc<Feed>, relay: Option<Relay>) -> Self {
        Self { outbox: turn.outbox().clone(), feed, relay, first_half: Mutex::default() }
    }

    /// Adds an AG-UI event, in camelCase, as [`push`](Self::push) adds text. Only a run takes events.
    pub fn push_event(&self, event: Value) -> Result<()> {
        let refusal =
            || Violation::new("wrong-type", "chunks", "must be text; give a model's events to `relay`");
        let result = self.relay.as_ref().ok_or_else(refusal)?.push(event);
        result.map_err(|failed| self.outbox.with_turn_outcome(failed.error))
    }

    /// All the text of a run so far.
    pub fn text(&self) -> String {
        self.relay.as_ref().map(Relay::text).unwrap_or_default()
    }

    /// Adds a chunk, without waiting. `None`, which model SDKs yield between texts, adds nothing.
    /// If this fails, pass the error on to [`fail`](Self::fail) like any other of the producer's.
    pub fn push(&self, chunk: Option<&str>) -> Result<()> {
        let Some(text) = chunk.filter(|text| !text.is_empty()) else { return Ok(()) };
        if lock(&self.first_half).is_some() {
            return Err(lone_half().into());
        }
        if self.relay.is_some() {
            return self.push_event(text.into());
        }
        self.feed.push(text).map_err(|failed| self.outbox.with_turn_outcome(failed.error))
    }

    /// The same, for a chunk that may hold half of a surrogate pair.
    pub fn push_utf16(&self, chunk: &[u16]) -> Result<()> {
        let mut units =
            Vec::from_iter(lock(&self.first_half).take().into_iter().chain(chunk.iter().copied()));
        let first_half = units.pop_if(|last| (0xd800..0xdc00).contains(last));
        self.push(Some(&String::from_utf16(&units).map_err(|_| lone_half())?))?;
        *lock(&self.first_half) = first_half;
        Ok(())
    }

    /// The producer is done.
    pub fn finish(&self) {
        match (lock(&self.first_half).take(), &self.relay) {
            (Some(_), _) => self.feed.fail(self.outbox.with_turn_outcome(lone_half().into()).into()),
            (None, Some(relay)) => relay.finish(),
            (None, None) => self.feed.finish(),
        }
    }

    /// The producer failed. The text so far stays.
    pub fn fail(&self, thrown: Thrown) {
        self.feed.fail(thrown.into());
    }

    /// The producer was cancelled, which fails nothing. The text so far stays.
    pub fn interrupt(&self) {
        self.feed.interrupt();
    }

    /// Waits until the producer has ended and its text is shown, or until Novu fails the stream. Call it once.
    pub fn wait(&self) -> Wait {
        let (outbox, feed) = (self.outbox.clone(), self.feed.clone());
        Box::pin(async move {
            let id = feed.result().await.map_err(|failed| Unseen::of(outbox.clone(), failed))?;
            let Some(failure) = feed.with_unseen(Failure::of) else { return Ok(id) };
            Err(Unseen(Box::new(move || {
                if !outbox.has_code_returned() {
                    feed.take_unseen();
                }
                failure
            })))
        })
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.feed.interrupt();
    }
}

fn lone_half() -> Violation {
    Violation::new("json-value", "chunks", "holds half of a surrogate pair; give it whole characters")
}

/// A turn that the host's own code started. Dropping it before its end cancels it.
pub struct OwnTurn(crate::turn::OwnTurn);

impl OwnTurn {
    /// Checks the reference and the options. The turn keeps the current [`Log`](super::Log).
    pub fn open(client: &Client, conversation: Value, options: TurnOptions) -> Result<Self> {
        let options = crate::TurnOptions {
            key: options.key,
            allow_reply_route: options.allow_reply_route.unwrap_or(false),
        };
        crate::turn::OwnTurn::open(client, conversation, options).map(Self)
    }

    /// The turn to give to the host's code.
    pub fn turn(&self) -> &Turn {
        &self.0.turn
    }

    /// The code returned. Lets its streams run to their end, sends what is queued, and gives any
    /// failure that the code did not see.
    pub fn finish(self) -> impl Future<Output = Result<(), Failure>> {
        let is_ours = self.turn().outbox().check_process();
        if is_ours.is_ok() {
            self.turn().outbox().code_returned();
        }
        async move {
            is_ours?;
            match self.0.turn.finish_streams().await {
                Ok(()) => Ok(self.0.finish().await?),
                Err(error) => {
                    self.0.fail().await;
                    Err(Failure::of(&*error))
                }
            }
        }
    }

    /// The code failed. Drops what is queued, and waits for what is already on its way.
    pub async fn fail(self) {
        self.0.fail().await;
    }
}
