//! The bridge: the HTTP endpoint at which Novu calls your agents.

mod agent;
mod context;
#[rustfmt::skip]
#[path = "../generated/event.rs"]
mod event;
mod intake;
mod job;
mod lane;
mod queueing;
mod recent;
mod response;
mod run;
mod scheduler;

use std::convert::Infallible;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Once};
use std::task::Poll;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use http::{Request, StatusCode};
use http_body::Body;
use http_body_util::{BodyExt, LengthLimitError, Limited};
use novu_agents_protocol::delivery::BridgePayload;
use novu_agents_protocol::limits;
use novu_agents_protocol::text::excerpt;

pub use agent::{Agent, Answer, HandlerError, SUPPRESS};
pub use context::Context;
#[cfg(feature = "bindings")]
pub use event::Event;
pub use queueing::{Accepted, Delivery};
pub use response::ResponseBody;
#[cfg(any(feature = "bindings", feature = "testing"))]
pub use scheduler::Done;

use crate::error::panic_text;
use crate::secret::Secret;
use crate::transport::checked_timeout;
use crate::transport::path::check_id;
use crate::{BoxError, Client, NovuError, Result};
use intake::{Intake, acknowledgement};
use response::{Rejection, Response};
use scheduler::Scheduler;

const DEFAULT_TURN_DEADLINE: Duration = Duration::from_secs(10 * 60);

type WaitUntil = Box<dyn Fn(BoxFuture<'static, ()>) + Send + Sync>;

/// Verifies Novu's calls, acknowledges them at once, and runs your agents' handlers.
///
/// It is a `tower::Service` that answers at any path. Clones are cheap, and are the same bridge.
#[derive(Clone)]
pub struct Bridge(Arc<Inner>);

struct Inner {
    agents: Vec<Arc<Agent>>,
    client: Client,
    secret_key: Secret,
    scheduler: Arc<Scheduler>,
    /// The warning that a delivery named a host that is not Novu's.
    foreign_host: Once,
    finish_before_response: bool,
    wait_until: Option<WaitUntil>,
    max_delivery_bytes: usize,
}

/// Sets up a [`Bridge`].
#[must_use]
pub struct BridgeBuilder {
    agents: Vec<Arc<Agent>>,
    client: Option<Client>,
    turn_deadline: Duration,
    finish_before_response: bool,
    wait_until: Option<WaitUntil>,
    max_delivery_bytes: usize,
}

/// A delivery that was acknowledged, and whose turn [`Bridge::close`] had to cut off.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct CutOff {
    /// The agent that it was for.
    pub agent_id: String,
    /// Its conversation.
    pub conversation_id: String,
    /// Novu's id of the delivery.
    pub delivery_id: String,
}

impl CutOff {
    fn of(payload: &BridgePayload) -> Self {
        Self {
            agent_id: payload.agent_id.clone(),
            conversation_id: payload.conversation_id.clone(),
            delivery_id: payload.delivery_id.clone(),
        }
    }
}

impl BridgeBuilder {
    /// The client whose key verifies deliveries, and which answers them. The default is [`Client::new`].
    ///
    /// Turns answer at the URLs in each delivery, unless the client was given an API URL.
    pub fn client(self, client: Client) -> Self {
        Self { client: Some(client), ..self }
    }

    /// How long a turn may run before it is cancelled. The default is ten minutes.
    pub fn turn_deadline(self, turn_deadline: Duration) -> Self {
        Self { turn_deadline, ..self }
    }

    /// Acknowledge only once the turn is over, for a host that freezes after the response. Novu
    /// gives up after about 90 seconds.
    pub fn finish_before_response(self, finish_before_response: bool) -> Self {
        Self { finish_before_response, ..self }
    }

    /// Is given the end of each turn, for a host that stays awake until such a future resolves.
    pub fn wait_until(self, hook: impl Fn(BoxFuture<'static, ()>) + Send + Sync + 'static) -> Self {
        Self { wait_until: Some(Box::new(hook)), ..self }
    }

    /// The largest delivery to take. The default is 64 MiB, since Novu 3.19.0 repeats a conversation's
    /// inline files in each of its deliveries.
    pub fn max_delivery_bytes(self, max_delivery_bytes: usize) -> Self {
        Self { max_delivery_bytes, ..self }
    }

    /// Checks the options.
    pub fn build(self) -> Result<Bridge> {
        let Self { agents, client, turn_deadline, finish_before_response, wait_until, max_delivery_bytes } =
            self;
        if max_delivery_bytes == 0 {
            return Err(NovuError::config("The largest delivery must be a number of bytes above zero."));
        }
        for (index, agent) in agents.iter().enumerate() {
            let shown = excerpt(&agent.id, 100);
            check_id("id", &agent.id).map_err(|violation| {
                NovuError::config(format!("The agent id `{shown}` {}.", violation.message))
            })?;
            if agents[..index].iter().any(|earlier| earlier.id == agent.id) {
                return Err(NovuError::config(format!(
                    "Two agents have the id `{shown}`; give the bridge one of them."
                )));
            }
        }
        let client = client.map_or_else(Client::new, Ok)?;
        let secret_key = client.transport.settings.secret_key()?.clone();
        let turn_deadline = checked_timeout(turn_deadline)
            .map_err(|_| NovuError::config("The turn deadline must be a number above zero."))?;
        let scheduler = Scheduler::new(client.clone(), turn_deadline);
        Ok(Bridge(Arc::new(Inner {
            agents,
            client,
            secret_key,
            scheduler,
            foreign_host: Once::new(),
            finish_before_response,
            wait_until,
            max_delivery_bytes,
        })))
    }
}

impl Bridge {
    /// A bridge with every default, which reads `NOVU_SECRET_KEY` and `NOVU_API_URL`.
    pub fn new(agents: impl IntoIterator<Item = Agent>) -> Result<Self> {
        Self::builder(agents).build()
    }

    /// Starts a bridge with options.
    pub fn builder(agents: impl IntoIterator<Item = Agent>) -> BridgeBuilder {
        BridgeBuilder {
            agents: agents.into_iter().map(Arc::new).collect(),
            client: None,
            turn_deadline: DEFAULT_TURN_DEADLINE,
            finish_before_response: false,
            wait_until: None,
            max_delivery_bytes: limits::DELIVERY_BYTES,
        }
    }

    /// Answers a request whose raw body you have read. An event's turn runs on the current
    /// runtime, so [`close`](Self::close) the bridge before that runtime ends.
    pub async fn handle(&self, request: Request<impl AsRef<[u8]>>) -> Response {
        let (response, done) = self.receive(&request);
        drop(request);
        if let Some(done) = done {
            // The turn has started, so a hook that fails must not refuse its delivery.
            if let Some(hook) = &self.0.wait_until
                && let Err(panic) = catch_unwind(AssertUnwindSafe(|| hook(done.clone().wait().boxed())))
            {
                tracing::error!("the hook `wait_until` failed: {}", panic_text(&*panic));
            }
            if self.0.finish_before_response {
                done.wait().await;
            }
        }
        response
    }

    /// The response, and for an event whose turn is not over yet, its end.
    pub(crate) fn receive(&self, request: &Request<impl AsRef<[u8]>>) -> (Response, Option<scheduler::Done>) {
        let received = self.read(request).and_then(|intake| match intake {
            Intake::Answered(json) => Ok((json, None)),
            Intake::Event(job) => match self.0.scheduler.deliver(job) {
                Ok(done) => Ok((acknowledgement(), done)),
                Err(refusal) => Err(Rejection::new(
                    StatusCode::SERVICE_UNAVAILABLE,
                    "BridgeUnavailableError",
                    refusal.reason(),
                )),
            },
        });
        received.map_or_else(
            |rejection| (rejection.into_response(), None),
            |(json, done)| (response::ok(&json), done),
        )
    }

    /// For a host that reads the body itself.
    #[doc(hidden)]
    pub fn max_delivery_bytes(&self) -> usize {
        self.0.max_delivery_bytes
    }

    #[cfg(feature = "bindings")]
    pub(crate) fn finishes_first(&self) -> bool {
        self.0.finish_before_response
    }

    /// The answer to a body that is not worth reading.
    pub(crate) fn too_large(&self) -> Response {
        Rejection::too_large(self.0.max_delivery_bytes).into_response()
    }

    /// Refuses new deliveries, and waits for the accepted ones. Any that outlast `timeout` are
    /// cancelled, their users get Novu's notice, and they are returned.
    pub fn close(&self, timeout: Option<Duration>) -> impl Future<Output = Vec<CutOff>> + use<> {
        self.0.scheduler.close(timeout)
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
            let limit = bridge.max_delivery_bytes();
            if body.size_hint().lower() > limit as u64 {
                return Ok(bridge.too_large());
            }
            Ok(match Limited::new(body, limit).collect().await {
                Ok(body) => bridge.handle(Request::from_parts(head, body.to_bytes())).await,
                Err(error) if error.is::<LengthLimitError>() => bridge.too_large(),
                Err(_) => Rejection::invalid_body("broke off").into_response(),
            })
        })
    }
}

impl fmt::Debug for Bridge {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Bridge").field("agents", &self.0.agents).finish_non_exhaustive()
    }
}

impl fmt::Debug for BridgeBuilder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("BridgeBuilder").field("agents", &self.agents).finish_non_exhaustive()
    }
}
