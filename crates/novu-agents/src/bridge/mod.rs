//! The bridge: the HTTP endpoint at which Novu calls your agents.

mod agent;
mod attempt;
mod builder;
mod closing;
mod context;
#[rustfmt::skip]
#[path = "../generated/event.rs"]
mod event;
mod intake;
mod job;
mod middleware;
mod model_input;
mod polling;
mod queueing;
mod receiving;
mod remote;
mod report;
mod response;
mod run;
mod scheduler;
#[cfg(test)]
mod simulation;
mod upload;
mod waiter;

use std::convert::Infallible;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::sync::{Arc, Once};
use std::task::Poll;
use std::time::Duration;

use bytes::Buf;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use http::Request;
use http_body::Body;
use http_body_util::BodyExt;

pub use agent::{Agent, Answer, HandlerError, Overlap, SUPPRESS};
pub use builder::BridgeBuilder;
pub use closing::CutOff;
pub use context::{Context, ModelRun};
pub use middleware::{Locals, Next};
pub use model_input::{FileMode, MessageOptions};
pub use queueing::{Accepted, Delivery};
pub use remote::remote_runner;
pub use report::{BridgeStats, TurnOutcome, TurnReport};
pub use response::ResponseBody;
#[cfg(feature = "testing")]
pub(crate) use waiter::Done;
pub(crate) use waiter::Worker;
#[cfg(feature = "bindings")]
pub(crate) use {event::Event, remote::Endpoint, upload::Upload};

use crate::error::panic_text;
use crate::store::InMemory;
use crate::transport::path::check_id;
use crate::{BoxError, Result};
use builder::Setup;
use response::{Rejection, Response};
use scheduler::Scheduler;
use upload::Uploads;

/// Verifies Novu's calls, acknowledges them at once, and runs your agents' handlers.
///
/// It is a `tower::Service` that answers at any path. Clones are cheap, and are the same bridge.
#[derive(Clone)]
pub struct Bridge(Arc<Inner>);

struct Inner {
    setup: Arc<Setup>,
    /// For what Novu delivers.
    scheduler: Arc<Scheduler>,
    /// For what a queue holds already. Without a database, it is the same one.
    queue_scheduler: Arc<Scheduler>,
    uploads: Arc<Uploads>,
    /// The warning that several processes serve with no store.
    several_workers: Once,
}

impl Bridge {
    /// A bridge with every default, which reads `NOVU_SECRET_KEY`, `NOVU_API_URL` and `NOVU_AGENTS_STORE`.
    pub fn new(agents: impl IntoIterator<Item = Agent>) -> Result<Self> {
        Self::builder(agents).build()
    }

    /// Starts a bridge with options.
    pub fn builder(agents: impl IntoIterator<Item = Agent>) -> BridgeBuilder {
        BridgeBuilder::new(agents.into_iter().map(Arc::new).collect())
    }

    fn over(setup: Setup) -> Self {
        let setup = Arc::new(setup);
        let queue_scheduler = Scheduler::new(setup.clone(), Box::new(InMemory::new()), None);
        let scheduler = match &setup.database {
            Some(database) => {
                Scheduler::new(setup.clone(), Box::new(database.clone()), Some(database.clone()))
            }
            None => queue_scheduler.clone(),
        };
        let uploads = Uploads::new(setup.options.max_delivery_bytes);
        Self(Arc::new(Inner { setup, scheduler, queue_scheduler, uploads, several_workers: Once::new() }))
    }

    /// Opens a database store, and runs its turns on the current runtime until the bridge is closed or dropped.
    /// A first request does the same, so only a worker with no web server needs this.
    ///
    /// After an error of the kind `unavailable`, the bridge goes on trying. After any other, it is closed.
    pub async fn start(&self) -> Result<()> {
        self.start_with(Worker::own()).await
    }

    pub(crate) fn start_with(&self, worker: Worker) -> impl Future<Output = Result<()>> + use<> {
        self.0.scheduler.start(worker)
    }

    /// Answers a request whose raw body you have read. An event's turn runs on the current
    /// runtime, so [`close`](Self::close) the bridge before that runtime ends.
    pub async fn handle(&self, request: Request<impl AsRef<[u8]>>) -> Response {
        let hook = &self.0.setup.options.wait_until;
        let (response, done) = self.receive(&request, Worker::own, hook.is_some());
        drop(request);
        // The turn may have started, so a hook that fails must not refuse its delivery.
        if let Some((hook, done)) = hook.as_ref().zip(done)
            && let Err(panic) = catch_unwind(AssertUnwindSafe(|| hook(done.wait().boxed())))
        {
            tracing::error!("the hook `wait_until` failed: {}", panic_text(&*panic));
        }
        response.await
    }

    /// Erases what the store has of a conversation, also its waiting deliveries. A turn that is running there is cut off.
    pub async fn forget(&self, conversation_id: &str) -> Result<()> {
        check_id("conversationId", conversation_id)?;
        self.0.queue_scheduler.forget(conversation_id).await?;
        self.0.scheduler.forget(conversation_id).await
    }

    /// Refuses new deliveries, and waits for the accepted ones. Any that outlast `timeout`, or else the
    /// option `shutdown_timeout`, are cancelled and returned, and Novu tells their users that the agent
    /// failed.
    ///
    /// With a database store it waits only for running turns. The others stay for another process, and so do
    /// those that it cancels, whose users are told nothing.
    pub fn close(&self, timeout: Option<Duration>) -> impl Future<Output = Vec<CutOff>> + use<> {
        let Inner { setup, scheduler, queue_scheduler, .. } = &*self.0;
        let (timeout, database) = (timeout.or(setup.options.shutdown_timeout), setup.database.clone());
        let (queued, stored) = (queue_scheduler.close(timeout), scheduler.close(timeout));
        async move {
            let Some(database) = database else { return queued.await };
            let (queued, stored) = tokio::join!(queued, stored);
            let _ = tokio::time::timeout(Duration::from_secs(1), database.disconnect()).await;
            [queued, stored].concat()
        }
    }
}

impl<B> tower_service::Service<Request<B>> for Bridge
where
    B: Body<Data: Send, Error: Into<BoxError>> + Send + 'static,
{
    type Response = Response;
    type Error = Infallible;
    type Future = BoxFuture<'static, Result<Response, Infallible>>;

    fn poll_ready(&mut self, _: &mut std::task::Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<B>) -> Self::Future {
        let bridge = self.clone();
        let (head, body) = request.into_parts();
        Box::pin(async move {
            let mut upload = bridge.upload(Request::from_parts(head, ()), body.size_hint().lower());
            let mut body = pin!(body);
            while upload.wants_more()
                && let Some(frame) = body.frame().await.map(Result::ok)
            {
                let Some(frame) = frame else {
                    return Ok(Rejection::invalid_body("broke off").into_response());
                };
                if let Ok(mut data) = frame.into_data() {
                    upload.push(&data.copy_to_bytes(data.remaining()));
                }
            }
            Ok(match upload.finish() {
                Ok(request) => bridge.handle(request).await,
                Err(rejection) => rejection.into_response(),
            })
        })
    }
}

impl fmt::Debug for Bridge {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Bridge").field("agents", &self.0.setup.agents).finish_non_exhaustive()
    }
}
