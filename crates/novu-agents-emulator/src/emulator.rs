//! The handle that starts, steers and stops an emulator.

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::{fmt, io};

use tokio::net::TcpListener;
use tokio::task::JoinHandle;

use crate::fault::Faults;
use crate::state::Shared;
use crate::world::seed;
use crate::{Conversation, Fault, RandomFaults, RecordedRequest, Switches, UnknownConversation, server};

/// The options of an [`Emulator`].
#[derive(Clone, Default)]
#[must_use]
pub struct Builder {
    port: u16,
    secret_key: Option<String>,
    switches: Switches,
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

    /// Whether `Idempotency-Key` is honoured. Off by default, as at Novu.
    pub fn idempotency(mut self, on: bool) -> Self {
        self.switches.idempotency = on;
        self
    }

    /// Whether human requests are delivered. Off by default, as at Novu.
    pub fn human_interactions(mut self, on: bool) -> Self {
        self.switches.human_interactions = on;
        self
    }

    /// Whether the ingest route exists. On by default.
    pub fn ingest(mut self, on: bool) -> Self {
        self.switches.ingest = on;
        self
    }

    /// Starts serving on the current tokio runtime.
    ///
    /// # Errors
    ///
    /// When the port cannot be bound, or the secret key could not travel in a header.
    pub async fn start(self) -> io::Result<Emulator> {
        let secret_key = self.secret_key.unwrap_or_else(|| uuid::Uuid::new_v4().simple().to_string());
        if secret_key.is_empty() || !secret_key.bytes().all(|byte| byte.is_ascii_graphic()) {
            let advice = "the emulator's secret key must be printable ASCII with no spaces";
            return Err(io::Error::new(io::ErrorKind::InvalidInput, advice));
        }
        let port = self.port;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(|error| {
            let advice =
                format!("cannot listen on port {port}: {error}. Choose another, or 0 for any free one");
            io::Error::new(error.kind(), advice)
        })?;
        let url = format!("http://{}", listener.local_addr()?);
        let shared = Arc::new(Shared::new(secret_key, self.switches));
        let server = tokio::spawn(server::serve(listener, shared.clone()));
        Ok(Emulator { url, shared, server })
    }
}

impl fmt::Debug for Builder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Builder");
        fields.field("port", &self.port).field("switches", &self.switches).finish_non_exhaustive()
    }
}

/// A running emulator. It stops when dropped.
///
/// It starts with one agent, linked to Slack and web chat, and one open, empty Slack conversation.
pub struct Emulator {
    url: String,
    shared: Arc<Shared>,
    server: JoinHandle<()>,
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

    /// The API URL, such as `http://127.0.0.1:49152`.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The key that it accepts.
    pub fn secret_key(&self) -> &str {
        &self.shared.secret_key
    }

    /// The environment's public identifier.
    pub fn application_identifier(&self) -> &str {
        seed::APPLICATION_IDENTIFIER
    }

    /// The seeded agent.
    pub fn agent_id(&self) -> &str {
        seed::AGENT_ID
    }

    /// The seeded agent's Slack integration.
    pub fn integration_identifier(&self) -> &str {
        seed::SLACK_INTEGRATION
    }

    /// The seeded Slack conversation.
    pub fn conversation_id(&self) -> &str {
        seed::CONVERSATION_ID
    }

    /// Opens a conversation between a new subscriber and the seeded agent, and returns its id.
    ///
    /// The agent is linked to `platform` if need be. An unknown platform gets a channel that can
    /// only post and show typing.
    pub fn open_conversation(&self, platform: &str) -> String {
        self.shared.lock().world.open_conversation(platform)
    }

    /// Adds a message from the user, which reopens a resolved conversation, and returns its id.
    ///
    /// # Errors
    ///
    /// When there is no such conversation.
    pub fn user_says(&self, conversation_id: &str, text: &str) -> Result<String, UnknownConversation> {
        self.shared.lock().world.user_says(conversation_id, text)
    }

    /// Presses Stop: ingest drops the turn's batches from now on, and answers `abortTurn`.
    ///
    /// Returns false when that is too late, because the turn has ended its run.
    pub fn stop_turn(&self, turn_id: &str) -> bool {
        self.shared.lock().world.stop_turn(turn_id)
    }

    /// A conversation as it is now.
    ///
    /// # Errors
    ///
    /// When there is no such conversation.
    pub fn conversation(&self, id: &str) -> Result<Conversation, UnknownConversation> {
        self.shared.lock().world.snapshot(id)
    }

    /// The latest requests, oldest first: at most 10,000, with at most 64 MiB of bodies.
    pub fn requests(&self) -> Vec<RecordedRequest> {
        self.shared.lock().log.list()
    }

    /// How many requests have arrived since the start or the last reset.
    pub fn request_count(&self) -> usize {
        self.shared.lock().log.count()
    }

    /// Waits until `count` requests have arrived in all, answered or not, and returns the log.
    pub async fn wait_for_requests(&self, count: usize) -> Vec<RecordedRequest> {
        self.shared.wait_for_requests(count).await;
        self.requests()
    }

    /// Queues a fault. Each request to Novu's routes takes the next one.
    ///
    /// # Panics
    ///
    /// When the fault's status is out of its range.
    #[track_caller]
    pub fn inject(&self, fault: Fault) {
        let queued = self.shared.lock().faults.queue(fault);
        queued.expect("invalid fault");
    }

    /// Fails a share of the requests that find no fault queued.
    ///
    /// # Panics
    ///
    /// When the rate or a status is out of its range, or there is no fault to draw from.
    #[track_caller]
    pub fn inject_random(&self, faults: RandomFaults) {
        let started = self.shared.lock().faults.randomise(faults);
        started.expect("invalid random faults");
    }

    /// Forgets queued and random faults.
    pub fn clear_faults(&self) {
        self.shared.lock().faults = Faults::default();
    }

    /// Lets the requests that met [`Fault::Stall`] go on.
    pub fn release(&self) {
        self.shared.release();
    }

    /// The switches as they are now.
    pub fn switches(&self) -> Switches {
        self.shared.lock().world.switches
    }

    /// Changes switches while running: `novu.switch(|switches| switches.ingest = false)`.
    pub fn switch(&self, change: impl FnOnce(&mut Switches)) {
        let mut switches = self.switches();
        change(&mut switches);
        self.shared.lock().world.switches = switches;
    }

    /// Returns to the state in which it started, with the same URL and key.
    pub fn reset(&self) {
        self.shared.reset();
    }
}

impl Drop for Emulator {
    fn drop(&mut self) {
        self.server.abort();
        self.shared.lock().stalled.clear();
    }
}

impl fmt::Debug for Emulator {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Emulator").field("url", &self.url).finish_non_exhaustive()
    }
}
