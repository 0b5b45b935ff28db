//! Sending a delivery as Novu does: signed afresh for each of three attempts.

use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use http::Response;
use tokio::sync::mpsc;
use tokio::task::JoinSet;

use crate::bridge::{Attempt, DeliveryFailure, call, sign};
use crate::dispatcher::Job;
use crate::effects::{Content, Effects};
use crate::json::timestamp;
use crate::state::Shared;

const ATTEMPTS: u32 = 3;
const KEPT_BODY_CHARS: usize = 2000;
const OFFLINE_NOTICE: &str = "The agent is offline right now. Please try again later.";

/// How long Novu waits for a bridge.
#[derive(Debug, Clone, Copy)]
pub(crate) struct BridgeTimeouts {
    /// In place of the release's own.
    pub timeout: Option<Duration>,
    /// The pause after the first attempt; the next is twice as long.
    pub pause: Duration,
}

impl Default for BridgeTimeouts {
    fn default() -> Self {
        Self { timeout: None, pause: Duration::from_millis(500) }
    }
}

/// Sends jobs side by side, in no promised order, until the future is dropped.
pub(crate) async fn send_all(
    shared: Arc<Shared>,
    mut jobs: mpsc::UnboundedReceiver<Job>,
    timeouts: BridgeTimeouts,
) {
    let mut sending = JoinSet::new();
    while let Some(job) = jobs.recv().await {
        sending.spawn(job.send(shared.clone(), timeouts));
        while sending.try_join_next().is_some() {}
    }
}

impl Job {
    async fn send(self, shared: Arc<Shared>, timeouts: BridgeTimeouts) {
        let seconds = if shared.lock().world.switches.is_3_19() { 30 } else { 60 };
        let timeout = timeouts.timeout.unwrap_or(Duration::from_secs(seconds));
        for number in 1..=ATTEMPTS {
            if shared.lock().dispatcher.log.predates_reset(self.id) {
                return;
            }
            let (attempt, result) = self.attempt(&shared.secret_key, timeout).await;
            let is_last =
                number == ATTEMPTS || matches!(result, Ok(()) | Err(DeliveryFailure::Blocked { .. }));
            shared.lock().dispatcher.log.add_attempt(self.id, attempt);
            if is_last {
                return self.conclude(&shared, result);
            }
            tokio::time::sleep(timeouts.pause.saturating_mul(number)).await;
        }
    }

    fn conclude(&self, shared: &Shared, result: Result<(), DeliveryFailure>) {
        let state = &mut *shared.lock();
        if result.is_err()
            && !state.dispatcher.log.predates_reset(self.id)
            && let Ok(mut effects) = Effects::on(&mut state.world, &self.conversation_id, None)
        {
            effects.post_unsigned(Content::text(OFFLINE_NOTICE));
        }
        state.dispatcher.log.conclude(self.id, result);
    }

    async fn attempt(&self, secret_key: &str, timeout: Duration) -> (Attempt, Result<(), DeliveryFailure>) {
        let (started_at, started) = (timestamp(), Instant::now());
        let response = tokio::time::timeout(timeout, self.call(secret_key)).await;
        let duration_ms = started.elapsed().as_millis().try_into().unwrap_or(u64::MAX);
        let mut attempt = Attempt { started_at, duration_ms, status: None, body: None, error: None };
        let result = match response.unwrap_or(Err(DeliveryFailure::Timeout)) {
            Ok(response) => {
                let status = response.status().as_u16();
                let body: String =
                    String::from_utf8_lossy(response.body()).chars().take(KEPT_BODY_CHARS).collect();
                (attempt.status, attempt.body) = (Some(status), Some(body.clone()));
                response.status().is_success().then_some(()).ok_or(DeliveryFailure::Refused { status, body })
            }
            Err(failure) => {
                attempt.error = Some(failure.to_string());
                Err(failure)
            }
        };
        (attempt, result)
    }

    async fn call(&self, secret_key: &str) -> Result<Response<Bytes>, DeliveryFailure> {
        let query = [("action", "agent-event"), ("agentId", &self.agent_id), ("event", &self.event)];
        let signature = sign(secret_key, &self.body);
        call(&self.target, &query, signature, Some(&self.body)).await
    }
}
