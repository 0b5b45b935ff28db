//! Sending a delivery as Novu does: signed afresh for each of three attempts.

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use bytes::Bytes;
use hmac::{Hmac, Mac};
use http::header::{ACCEPT, CONTENT_LENGTH, CONTENT_TYPE, HOST, LOCATION, USER_AGENT};
use http::{Method, Request, Response};
use sha2::Sha256;
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use url::{Position, Url};

use super::{Attempt, DeliveryFailure, Target};
use crate::effects::{Content, Effects};
use crate::json::{millis, timestamp};
use crate::state::Shared;

const ATTEMPTS: u32 = 3;
const REDIRECTS: usize = 3;
const KEPT_BODY_CHARS: usize = 2000;
const OFFLINE_NOTICE: &str = "The agent is offline right now. Please try again later.";

/// How long Novu waits for a bridge.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Patience {
    /// In place of the release's own.
    pub timeout: Option<Duration>,
    /// The pause after the first attempt; the next is twice as long.
    pub pause: Duration,
}

impl Default for Patience {
    fn default() -> Self {
        Self { timeout: None, pause: Duration::from_millis(500) }
    }
}

pub(crate) struct Job {
    pub(super) id: u64,
    pub(super) target: Target,
    pub(super) agent_id: String,
    pub(super) event: String,
    pub(super) conversation_id: String,
    pub(super) body: Bytes,
}

/// Sends jobs side by side, in no promised order, until the future is dropped.
pub(crate) async fn send_all(
    shared: Arc<Shared>,
    mut jobs: mpsc::UnboundedReceiver<Job>,
    patience: Patience,
) {
    let mut sending = JoinSet::new();
    while let Some(job) = jobs.recv().await {
        sending.spawn(job.send(shared.clone(), patience));
        while sending.try_join_next().is_some() {}
    }
}

impl Job {
    async fn send(self, shared: Arc<Shared>, patience: Patience) {
        let seconds = if shared.lock().world.switches.is_3_19() { 30 } else { 60 };
        let timeout = patience.timeout.unwrap_or(Duration::from_secs(seconds));
        for number in 1..=ATTEMPTS {
            if shared.lock().caller.log.predates_reset(self.id) {
                return;
            }
            let (attempt, result) = self.attempt(&shared.secret_key, timeout).await;
            let is_last =
                number == ATTEMPTS || matches!(result, Ok(()) | Err(DeliveryFailure::Blocked { .. }));
            shared.lock().caller.log.add_attempt(self.id, attempt);
            if is_last {
                return self.conclude(&shared, result);
            }
            tokio::time::sleep(patience.pause.saturating_mul(number)).await;
        }
    }

    fn conclude(&self, shared: &Shared, result: Result<(), DeliveryFailure>) {
        let state = &mut *shared.lock();
        if result.is_err()
            && !state.caller.log.predates_reset(self.id)
            && let Ok(mut effects) = Effects::on(&mut state.world, &self.conversation_id, None)
        {
            effects.post_unsigned(Content::text(OFFLINE_NOTICE));
        }
        state.caller.log.conclude(self.id, result);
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

pub(crate) fn sign(secret_key: &str, body: &[u8]) -> String {
    let time = millis(SystemTime::now());
    let mac = Hmac::<Sha256>::new_from_slice(secret_key.as_bytes()).expect("HMAC takes a key of any length");
    let digest = mac.chain_update(format!("{time}.")).chain_update(body).finalize().into_bytes();
    format!("t={time},v1={digest:x}")
}

/// One call, and the redirects that it leads to. Without a body it is a GET.
pub(crate) async fn call(
    target: &Target,
    query: &[(&str, &str)],
    signature: String,
    mut body: Option<&Bytes>,
) -> Result<Response<Bytes>, DeliveryFailure> {
    let blocked = |reason: &str| DeliveryFailure::Blocked { reason: reason.to_owned() };
    let (mut url, mut signature) = (with_query(&target.url, query), Some(signature));
    for _ in 0..=REDIRECTS {
        let request = request(&url, signature.as_deref(), body)
            .map_err(|error| blocked(&format!("the bridge URL cannot be requested: {error}")))?;
        let response = target.exchange(&url, request).await?;
        let location = response.headers().get(LOCATION).and_then(|to| url.join(to.to_str().ok()?).ok());
        let (Some(next), status @ (301..=303 | 307 | 308)) = (location, response.status().as_u16()) else {
            return Ok(response);
        };
        let is_same_host = next.origin() == url.origin();
        if status >= 307 && !is_same_host {
            return Err(blocked("the bridge redirected to another host; give the final URL"));
        }
        (url, body) = (next, body.filter(|_| status >= 307));
        signature = signature.filter(|_| is_same_host);
    }
    Err(blocked("the bridge redirected more than 3 times; give the final URL"))
}

fn with_query(bridge: &Url, ours: &[(&str, &str)]) -> Url {
    let theirs = bridge.query_pairs().filter(|(name, _)| ours.iter().all(|(own, _)| own != name));
    let mut url = bridge.clone();
    url.query_pairs_mut().clear().extend_pairs(theirs).extend_pairs(ours);
    url
}

fn request(url: &Url, signature: Option<&str>, body: Option<&Bytes>) -> http::Result<Request<Bytes>> {
    let mut request = Request::builder()
        .uri(&url[Position::BeforePath..Position::AfterQuery])
        .header(HOST, &url[Position::BeforeHost..Position::AfterPort])
        .header(ACCEPT, "application/json, text/plain, */*")
        .header(USER_AGENT, "novu-safe-outbound/1.0");
    if let Some(signature) = signature {
        request = request.header("novu-signature", signature);
    }
    if let Some(body) = body {
        request = request
            .method(Method::POST)
            .header(CONTENT_TYPE, "application/json")
            .header(CONTENT_LENGTH, body.len());
    }
    request.body(body.cloned().unwrap_or_default())
}
