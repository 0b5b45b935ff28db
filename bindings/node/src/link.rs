//! The core's link, over which calls end, handlers are called and log lines come.

use std::sync::LazyLock;

use napi::Env;
use napi::bindgen_prelude::Object;
use napi_derive::napi;
use novu_agents::host::{self, Failure, Log, LogBuffer};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use crate::bridge::Response;
use crate::convert::encode;
use crate::invocation::Invocation;

/// The lines that belong to no work, such as the bridge's refusal of a request.
static LOOSE_LINES: LazyLock<LogBuffer> = LazyLock::new(LogBuffer::default);

/// What work fails with when it is cancelled. No exception has this number.
pub(crate) const CANCELLED: Failure = Failure::Thrown(0);

/// What JavaScript must do next.
#[napi(discriminant = "type", object_from_js = false)]
#[expect(missing_docs, reason = "documented in the core")]
#[allow(clippy::large_enum_variant, reason = "a step is short-lived")]
pub enum Step {
    Begin { ticket: i64 },
    Respond { ticket: i64, response: Response },
    Invoke { ticket: Option<i64>, id: i64, invocation: Invocation },
    Cancel { id: i64 },
    End { ticket: i64, value: Option<String>, failure: Option<String> },
    Log { ticket: Option<i64>, level: String, line: String },
}

impl From<host::Step> for Step {
    fn from(step: host::Step) -> Self {
        let signed = |number: u64| number as i64;
        match step {
            host::Step::Begin(ticket) => Self::Begin { ticket: signed(ticket) },
            host::Step::Respond(ticket, response) => {
                Self::Respond { ticket: signed(ticket), response: response.into() }
            }
            host::Step::Invoke(core) => {
                Self::Invoke { ticket: core.ticket.map(signed), id: signed(core.id), invocation: core.into() }
            }
            host::Step::Cancel(id) => Self::Cancel { id: signed(id) },
            host::Step::End(ticket, result) => {
                let value = result.as_ref().ok().map(Value::to_string);
                Self::End { ticket: signed(ticket), value, failure: result.err().map(encode) }
            }
            host::Step::Log { ticket, level, line } => {
                Self::Log { ticket: ticket.map(signed), level: level.into(), line }
            }
        }
    }
}

/// A pull's result, as JavaScript takes it.
pub(crate) fn with_loose_lines((steps, has_more): (Vec<host::Step>, bool)) -> (Vec<Step>, bool) {
    let loose = loose_lines().into_iter().map(|(level, line)| host::Step::Log { ticket: None, level, line });
    (loose.chain(steps).map(Step::from).collect(), has_more)
}

/// The level and text of each line that belongs to no work.
#[napi(catch_unwind)]
pub fn loose_lines() -> Vec<(&'static str, String)> {
    LOOSE_LINES.take()
}

/// Has the core log that a hook of the user's failed.
#[napi(catch_unwind)]
pub fn hook_failed(hook: String, description: String) {
    host::hook_failed(&hook, &description);
}

/// The link of one client, bridge or test kit.
#[napi]
#[derive(Default)]
pub struct Link(pub(crate) host::Link);

#[napi]
impl Link {
    /// One with no work.
    #[napi(constructor, catch_unwind)]
    pub fn new() -> Self {
        host::install_logs(LOOSE_LINES.log());
        Self::default()
    }

    /// Resolves to the next steps, and whether to pull again.
    #[napi(catch_unwind)]
    pub fn next<'env>(&self, env: &'env Env) -> napi::Result<Object<'env>> {
        let (link, (deferred, promise)) = (self.0.clone(), env.create_deferred()?);
        // A task that waited for them would wake the core's thread a second time for each lone call.
        self.0.when_ready(move || deferred.resolve(move |_| Ok(with_loose_lines(link.take_steps()))));
        Ok(promise)
    }

    /// A piece of work that has not started.
    #[napi(catch_unwind)]
    pub fn work(&self, ticket: i64) -> Work {
        Work { link: self.0.clone(), ticket: ticket as u64, cancelled: CancellationToken::new() }
    }
}

/// JavaScript holds a link while it has work, so this cuts off only the turns of a thread that has ended.
impl Drop for Link {
    fn drop(&mut self) {
        self.0.close();
    }
}

/// One call or turn. Whatever starts it returns whether JavaScript must start to pull steps.
#[napi]
pub struct Work {
    pub(crate) link: host::Link,
    pub(crate) ticket: u64,
    cancelled: CancellationToken,
}

#[napi]
impl Work {
    /// Stops it. Its end still comes.
    #[napi(catch_unwind)]
    pub fn cancel(&self) {
        self.cancelled.cancel();
        self.link.abandon(self.ticket);
    }

    pub(crate) fn log(&self) -> Log {
        self.link.log(Some(self.ticket))
    }

    /// `call` with this work's log, until it is cancelled.
    pub(crate) fn run<T, Call>(&self, call: Call) -> impl Future<Output = Call::Output> + use<T, Call>
    where
        Call: Future<Output = Result<T, Failure>>,
    {
        let cancelled = self.cancelled.clone();
        self.log().scope(async move {
            // Cancellation comes first, so that a cancelled call starts no further attempt.
            tokio::select! {
                biased;
                () = cancelled.cancelled() => Err(CANCELLED),
                result = call => result,
            }
        })
    }

    pub(crate) fn start(&self, call: impl Future<Output = Result<Value, Failure>> + Send + 'static) -> bool {
        self.link.track(self.ticket, self.run(call)).must_pull
    }
}
