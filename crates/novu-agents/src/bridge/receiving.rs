//! Takes a request from Novu, and answers it once its delivery is safe.

use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, ready};
use http::Request;
use tracing::Span;

use super::Bridge;
use super::intake::{Intake, acknowledgement};
use super::response::{self, Rejection, Response};
use super::waiter::{Caller, Done, Worker};
use crate::options::from_environment;

/// Novu waits this long for a response, and then delivers again.
const NOVU_TIMEOUT: Duration = Duration::from_secs(30);

impl Bridge {
    /// The response, and for an event, the end of its turn. The delivery is taken whether or not anybody waits for either.
    ///
    /// A host with a `wait_until` hook may freeze, so it runs only the conversations that it was sent.
    pub(crate) fn receive(
        &self,
        request: &Request<impl AsRef<[u8]>>,
        worker: impl FnOnce() -> Worker,
        has_hook: bool,
    ) -> (BoxFuture<'static, Response>, Option<Done>) {
        let (scheduler, finishes_first) = (&self.0.scheduler, self.0.setup.options.finish_before_response);
        let stopped = self
            .has_database()
            .then(worker)
            .map(|worker| scheduler.employ(worker, !self.may_freeze(has_hook)));
        let (job, signed) = match self.read(request) {
            Ok(Intake::Event(job, signed)) => (job, signed),
            Ok(Intake::Answered(json)) => return (ready(response::ok(&json)).boxed(), None),
            Err(rejection) => return (ready(rejection.into_response()).boxed(), None),
        };
        self.0
            .several_workers
            .call_once(|| self.warn_of_workers(web_concurrency().then_some("WEB_CONCURRENCY is above 1")));
        let caller =
            Caller { extensions: request.extensions().clone(), span: Span::current(), stopped, queue: None };
        let (stored, done) = scheduler.admit(job, signed, caller);
        let (end, has_database) = (done.clone(), self.has_database());
        let response = async move {
            if let Err(error) = stored.get().await {
                return Rejection::unavailable(&error.0.message).into_response();
            }
            if finishes_first {
                wait_for_turn(end, has_database).await;
            }
            response::ok(&acknowledgement())
        };
        (response.boxed(), Some(done))
    }

    #[doc(hidden)]
    pub fn has_database(&self) -> bool {
        self.0.setup.database.is_some()
    }

    pub(crate) fn may_freeze(&self, has_hook: bool) -> bool {
        has_hook || self.0.setup.options.finish_before_response
    }

    /// Cancelled once the bridge has closed, or is gone.
    #[cfg(feature = "bindings")]
    pub(crate) fn drained(&self) -> tokio_util::sync::CancellationToken {
        self.0.scheduler.drained.clone()
    }

    /// For a host that has seen a sign of other processes that serve the same route.
    #[doc(hidden)]
    pub fn note_several_workers(&self, sign: &str) {
        self.0.several_workers.call_once(|| self.warn_of_workers(Some(sign)));
    }

    fn warn_of_workers(&self, sign: Option<&str>) {
        if let Some(sign) = sign.filter(|_| !self.has_database()) {
            tracing::warn!(
                "{sign}, and this bridge has no store. Several workers answer a conversation out of order, and run \
                 a repeated delivery twice. Set `store` or NOVU_AGENTS_STORE, as in `sqlite:agent.db`"
            );
        }
    }
}

/// Heroku, gunicorn and uvicorn agree on this variable.
fn web_concurrency() -> bool {
    from_environment("WEB_CONCURRENCY")
        .is_some_and(|count| count.expose().trim().parse().is_ok_and(|count: u32| count > 1))
}

async fn wait_for_turn(done: Done, has_database: bool) {
    if !has_database && tokio::time::timeout(NOVU_TIMEOUT, done.clone().wait()).await.is_err() {
        tracing::warn!(
            "a turn has held its response for 30 seconds, so Novu will deliver it again, and another instance \
             would run it too. Give the bridge a PostgreSQL store, or run such turns from a queue"
        );
    }
    done.wait().await;
}
