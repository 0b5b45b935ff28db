//! Everything that changes, behind one lock.

use std::sync::{Mutex, MutexGuard, PoisonError};

use axum::http::HeaderMap;
use axum::http::header::AUTHORIZATION;
use tokio::sync::{oneshot, watch};

use crate::bridge::BridgeStatus;
use crate::dispatcher::Dispatcher;
use crate::fault::Faults;
use crate::idempotency::IdempotencyKeys;
use crate::request_log::RequestLog;
use crate::world::{Seed, World};

/// What the server's tasks and the [`Emulator`](crate::Emulator) share.
pub(crate) struct Shared {
    pub secret_key: String,
    pub dashboard_token: String,
    pub seed: Seed,
    state: Mutex<State>,
    touched: watch::Sender<()>,
}

/// A request is recorded and applied under one hold of the lock, so whoever sees it in the log
/// also sees its effects.
pub(crate) struct State {
    pub world: World,
    pub dispatcher: Dispatcher,
    pub keys: IdempotencyKeys,
    pub faults: Faults,
    pub log: RequestLog,
    /// Sending applies a stalled request; dropping the sender abandons it.
    pub stalled: Vec<oneshot::Sender<()>>,
    /// Only the playground keeps this.
    pub bridge: BridgeStatus,
}

impl Shared {
    pub fn new(secret_key: String, seed: Seed, dispatcher: Dispatcher) -> Self {
        let state = State {
            world: World::seeded(&seed),
            dispatcher,
            keys: IdempotencyKeys::default(),
            faults: Faults::default(),
            log: RequestLog::default(),
            stalled: Vec::new(),
            bridge: BridgeStatus::default(),
        };
        let dashboard_token = format!("dashboard.{}", uuid::Uuid::new_v4().simple());
        Self {
            secret_key,
            dashboard_token,
            seed,
            state: Mutex::new(state),
            touched: watch::Sender::default(),
        }
    }

    /// Any holder may change something, so the playground looks again once it has let go.
    pub fn lock(&self) -> MutexGuard<'_, State> {
        let state = self.peek();
        self.touch();
        state
    }

    /// The lock for the playground, which must not wake itself.
    pub fn peek(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn touch(&self) {
        let _ = self.touched.send(());
    }

    pub fn touches(&self) -> watch::Receiver<()> {
        self.touched.subscribe()
    }

    pub fn is_authorised(&self, headers: &HeaderMap) -> bool {
        let key = headers.get(AUTHORIZATION).and_then(|value| value.as_bytes().strip_prefix(b"ApiKey "));
        key == Some(self.secret_key.as_bytes())
    }

    pub fn is_dashboard(&self, headers: &HeaderMap) -> bool {
        let token = headers.get(AUTHORIZATION).and_then(|value| value.as_bytes().strip_prefix(b"Bearer "));
        token == Some(self.dashboard_token.as_bytes())
    }

    pub async fn wait_for_requests(&self, count: usize) {
        let mut arrived = self.lock().log.watch_count();
        // This cannot fail: the sender lives as long as `self`.
        let _ = arrived.wait_for(|arrived| *arrived >= count).await;
    }

    pub async fn wait_for_sockets(&self, count: usize) -> usize {
        // A reset ends one wait, and the next begins in the new world.
        loop {
            let mut registry = self.lock().world.chat.sockets.watch();
            if let Ok(registry) = registry.wait_for(|registry| registry.open() >= count).await {
                return registry.open();
            }
        }
    }

    pub fn release(&self) {
        for request in self.lock().stalled.drain(..) {
            let _ = request.send(());
        }
    }

    pub fn reset(&self) {
        let mut state = self.lock();
        state.world = World::seeded(&self.seed);
        state.dispatcher.log.clear();
        state.dispatcher.uploads.clear();
        state.keys = IdempotencyKeys::default();
        state.faults = Faults::default();
        state.log.clear();
        state.stalled.clear();
    }
}
