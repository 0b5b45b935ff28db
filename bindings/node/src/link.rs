//! The core's link, over which calls end, handlers are called and log lines come.

use napi::Env;
use napi::bindgen_prelude::{ClassInstance, Object};
use napi_derive::napi;
use novu_agents::host::{self, Failure, Log};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use crate::bridge::Response;
use crate::convert::encode;
use crate::invocation::Invocation;
use crate::logs::{LOOSE_RECORDS, Record};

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
    Log { ticket: Option<i64>, record: Record },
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
            host::Step::Log(ticket, record) => {
                Self::Log { ticket: ticket.map(signed), record: record.into() }
            }
        }
    }
}

/// A pull's result, as JavaScript takes it.
pub(crate) fn with_loose_records((steps, has_more): (Vec<host::Step>, bool)) -> (Vec<Step>, bool) {
    let loose = LOOSE_RECORDS.take().into_iter().map(|record| host::Step::Log(None, record));
    (loose.chain(steps).map(Step::from).collect(), has_more)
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
        host::install_logs(LOOSE_RECORDS.log());
        Self::default()
    }

    /// Resolves to the next steps, and whether to pull again.
    #[napi(catch_unwind)]
    pub fn next<'env>(&self, env: &'env Env) -> napi::Result<Object<'env>> {
        let (link, (deferred, promise)) = (self.0.clone(), env.create_deferred()?);
        // A task that waited for them would wake the core's thread a second time for each lone call.
        self.0.when_ready(move || deferred.resolve(move |_| Ok(with_loose_records(link.take_steps()))));
        Ok(promise)
    }

    /// The steps so far, for a process that is exiting and can pull no more.
    #[napi(catch_unwind)]
    pub fn last_steps(&self) -> Vec<Step> {
        with_loose_records(self.0.take_steps()).0
    }

    /// What stops the work with this ticket.
    #[napi(catch_unwind)]
    pub fn canceller(&self, ticket: i64) -> Canceller {
        Canceller { link: self.0.clone(), ticket: ticket as u64, cancelled: CancellationToken::new() }
    }
}

/// JavaScript holds a link while it has work, so this cuts off only the turns of a thread that has ended.
impl Drop for Link {
    fn drop(&mut self) {
        self.0.close();
    }
}

/// Stops one piece of work.
#[napi]
pub struct Canceller {
    link: host::Link,
    ticket: u64,
    cancelled: CancellationToken,
}

#[napi]
impl Canceller {
    /// The work's end still comes.
    #[napi(catch_unwind)]
    pub fn cancel(&self) {
        self.cancelled.cancel();
        self.link.abandon(self.ticket);
    }
}

/// One call or turn. Whatever starts it returns whether JavaScript must start to pull steps.
///
/// It is a plain object, since an instance of a class costs each call a wrapper and a finalizer.
#[napi(object, object_to_js = false)]
pub struct Work<'env> {
    /// Where its steps go.
    pub link: ClassInstance<'env, Link>,
    /// JavaScript's number for it.
    pub ticket: i64,
    /// Only work with a signal has one.
    pub canceller: Option<ClassInstance<'env, Canceller>>,
}

impl Work<'_> {
    pub(crate) fn link(&self) -> &host::Link {
        &self.link.0
    }

    pub(crate) fn ticket(&self) -> u64 {
        self.ticket as u64
    }

    pub(crate) fn log(&self) -> Log {
        self.link().log(Some(self.ticket()))
    }

    /// `call` with this work's log, until it is cancelled.
    pub(crate) fn run<T, Call>(&self, call: Call) -> impl Future<Output = Call::Output> + use<T, Call>
    where
        Call: Future<Output = Result<T, Failure>>,
    {
        let cancelled = self.canceller.as_ref().map(|canceller| canceller.cancelled.clone());
        // Each wrapper would otherwise hold, and move, its own copy of a large future.
        let call = Box::pin(call);
        self.log().scope(async move {
            let Some(cancelled) = cancelled else { return call.await };
            // Cancellation comes first, so that a cancelled call starts no further attempt.
            tokio::select! {
                biased;
                () = cancelled.cancelled() => Err(CANCELLED),
                result = call => result,
            }
        })
    }

    pub(crate) fn start(&self, call: impl Future<Output = Result<Value, Failure>> + Send + 'static) -> bool {
        self.link().track(self.ticket(), self.run(call)).must_pull
    }
}
