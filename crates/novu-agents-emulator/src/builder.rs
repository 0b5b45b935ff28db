//! The options of an emulator, and starting one.

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io};

use bytes::Bytes;
use futures_util::FutureExt;
use futures_util::future::join;
use http::{Request, Response};
use tokio::net::TcpListener;

use crate::bridge::Target;
use crate::delivery::{self, BridgeTimeouts};
use crate::dispatcher::Dispatcher;
use crate::emulator::Emulator;
use crate::release::Release;
use crate::state::Shared;
use crate::world::{
    Overrides, Seed, SeededAgent, Switches, check_agent_identifier, integration_identifier, seed,
};
use crate::{playground, server};

const FIRST_PROBE: Duration = Duration::from_secs(3);

/// The options of an [`Emulator`].
#[derive(Clone, Default)]
#[must_use]
pub struct Builder {
    port: u16,
    secret_key: Option<String>,
    switches: Switches,
    overrides: Overrides,
    agent_id: Option<String>,
    bridge: Option<Result<Target, String>>,
    timeouts: BridgeTimeouts,
    has_playground: bool,
    report: Option<playground::Report>,
    on_failure: Option<playground::Report>,
}

impl Emulator {
    /// Starts one on a free port, with Novu's defaults.
    ///
    /// # Errors
    ///
    /// When no port can be bound.
    pub async fn start() -> io::Result<Self> {
        Self::builder().start().await
    }

    /// Chooses the port and switches before starting.
    pub fn builder() -> Builder {
        Builder::default()
    }
}

impl Builder {
    /// The port on 127.0.0.1. The default, 0, takes any free one.
    pub fn port(mut self, port: u16) -> Self {
        self.port = port;
        self
    }

    /// The key to accept, in place of a random one.
    pub fn secret_key(mut self, secret_key: impl Into<String>) -> Self {
        self.secret_key = Some(secret_key.into());
        self
    }

    /// The generation of Novu's server to behave as. The default is the later one.
    ///
    /// It also sets the defaults of [`ingest`](Self::ingest) and [`community_edition`](Self::community_edition).
    pub fn release(mut self, release: Release) -> Self {
        self.switches.release = release;
        self
    }

    /// Whether `Idempotency-Key` is honoured. Off by default, as at Novu.
    pub fn idempotency(mut self, on: bool) -> Self {
        self.switches.idempotency = on;
        self
    }

    /// Whether human requests are delivered. Off by default, as at Novu. Release 3.19 has none.
    pub fn human_interactions(mut self, on: bool) -> Self {
        self.switches.human_interactions = on;
        self
    }

    /// Whether the ingest route exists. On by default, but off on release 3.19.
    pub fn ingest(mut self, on: bool) -> Self {
        self.overrides.ingest = Some(on);
        self
    }

    /// Whether the conversation routes are missing, as in Novu's community edition. Off by default,
    /// but on for release 3.19.
    pub fn community_edition(mut self, on: bool) -> Self {
        self.overrides.community_edition = Some(on);
        self
    }

    /// Whether the organisation has a second environment, which a dashboard token also sees. Off by default.
    pub fn second_environment(mut self, on: bool) -> Self {
        self.switches.second_environment = on;
        self
    }

    /// The seeded agent's identifier, in place of `helpdesk`.
    pub fn agent_id(mut self, identifier: impl Into<String>) -> Self {
        self.agent_id = Some(identifier.into());
        self
    }

    /// The seeded agent's bridge, as a plain http URL on loopback.
    pub fn bridge_url(mut self, url: impl AsRef<str>) -> Self {
        self.bridge = Some(Target::url(url.as_ref()));
        self
    }

    /// The seeded agent's bridge, as a function that gets each signed request.
    pub fn bridge_fn<F>(mut self, bridge: impl Fn(Request<Bytes>) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Response<Bytes>> + Send + 'static,
    {
        self.bridge = Some(Ok(Target::function(bridge)));
        self
    }

    /// How long an attempt waits for a bridge's response. As at Novu, the default is 60 seconds,
    /// or 30 on release 3.19.
    pub fn bridge_timeout(mut self, timeout: Duration) -> Self {
        self.timeouts.timeout = Some(timeout);
        self
    }

    /// The pause before a delivery's second attempt; the third waits twice as long. 500 ms by
    /// default, as at Novu.
    pub fn bridge_retry_pause(mut self, pause: Duration) -> Self {
        self.timeouts.pause = pause;
        self
    }

    /// Whether to serve the playground page at the emulator's URL. Off by default.
    ///
    /// The emulator then adds each agent that the bridge serves, seeds the first unless
    /// [`agent_id`](Self::agent_id) names one, and answers only as `127.0.0.1` or `localhost`.
    pub fn playground(mut self, on: bool) -> Self {
        self.has_playground = on;
        self
    }

    /// With the playground on, gets a sentence for people whenever the bridge comes up, goes down,
    /// or turns out to have another key.
    #[doc(hidden)]
    pub fn on_bridge_change(mut self, report: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.report = Some(Arc::new(report));
        self
    }

    /// With the playground on, gets the cause of each failed turn that a bridge tells it of.
    #[doc(hidden)]
    pub fn on_turn_failure(mut self, report: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.on_failure = Some(Arc::new(report));
        self
    }

    /// Starts serving on the current tokio runtime.
    ///
    /// # Errors
    ///
    /// When the port cannot be bound, the secret key could not travel in a header, or the agent's
    /// identifier or bridge URL is refused.
    pub async fn start(self) -> io::Result<Emulator> {
        let invalid = |advice: String| io::Error::new(io::ErrorKind::InvalidInput, advice);
        let secret_key = self.secret_key.unwrap_or_else(|| uuid::Uuid::new_v4().simple().to_string());
        if secret_key.is_empty() || !secret_key.bytes().all(|byte| byte.is_ascii_graphic()) {
            let advice = "the emulator's secret key must be printable ASCII with no spaces";
            return Err(invalid(advice.into()));
        }
        let bridge = self.bridge.transpose().map_err(invalid)?;
        let discovered = match (&self.agent_id, &bridge) {
            (None, Some(bridge)) if self.has_playground => {
                let found = tokio::time::timeout(FIRST_PROBE, playground::probe(bridge, &secret_key)).await;
                found.ok().and_then(|found| found.agents.into_iter().next())
            }
            _ => None,
        };
        let (agent_id, agent) = match (self.agent_id, discovered) {
            (Some(named), _) => (named, SeededAgent::Named),
            (None, Some(discovered)) => (discovered, SeededAgent::Discovered),
            (None, None) => (seed::AGENT_ID.to_owned(), SeededAgent::MadeUp),
        };
        check_agent_identifier(&agent_id).map_err(|error| invalid(error.to_string()))?;
        let port = self.port;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(|error| {
            let advice =
                format!("cannot listen on port {port}: {error}. Choose another, or 0 for any free one");
            io::Error::new(error.kind(), advice)
        })?;
        let address = listener.local_addr()?;
        let url = format!("http://{address}");
        let integration_identifier = integration_identifier(&agent_id, "slack");
        let (dispatcher, jobs) = Dispatcher::new(&url, self.has_playground);
        let shared = Arc::new(Shared::new(
            secret_key,
            Seed { switches: self.switches, overrides: self.overrides, agent_id, agent, bridge },
            dispatcher,
        ));
        let router = server::router(shared.clone());
        let serving = if self.has_playground {
            let with_page =
                playground::router(router.clone(), shared.clone(), address.port(), self.on_failure);
            let watching = playground::watch(shared.clone(), self.report);
            tokio::spawn(join(server::serve(listener, with_page), watching).map(drop))
        } else {
            tokio::spawn(server::serve(listener, router.clone()))
        };
        let tasks = [serving, tokio::spawn(delivery::send_all(shared.clone(), jobs, self.timeouts))];
        Ok(Emulator { url, integration_identifier, shared, router, tasks })
    }
}

impl fmt::Debug for Builder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Builder");
        fields
            .field("port", &self.port)
            .field("switches", &self.overrides.apply(self.switches))
            .finish_non_exhaustive()
    }
}
