//! Where every request leaves the process, and the loop that decides whether it leaves again.

mod attempt;
mod call_options;
mod caller;
mod download;
mod environment;
mod failure;
mod observed;
pub(crate) mod path;
mod platform;
mod pool;
mod route_group;
pub(crate) mod tls;
mod token;
#[cfg(feature = "chat")]
mod upgrade;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use novu_agents_protocol::replay::{Failure, Repeat, RetryPolicy, RetrySafety};
use serde_json::Value;
use tokio::time::Instant;
use tracing::{Instrument, Span};
use uuid::Uuid;

pub(crate) use attempt::{Attempt, RouteResult, WithCheckedJson};
pub use call_options::CallOptions;
pub(crate) use call_options::{Backoff, checked_timeout};
pub(crate) use failure::root_cause;
pub(crate) use pool::Network;
pub(crate) use route_group::RouteGroup;
pub(crate) use token::Token;

use crate::secret::Secret;
use crate::{NovuError, Outcome, Result, routes};
use attempt::{ExchangeError, Response};
use failure::{FailedAttempt, SentRequest};
use observed::Observed;
use pool::Pool;

/// No attempt starts later than this after the first.
const RETRY_BUDGET: Duration = Duration::from_secs(120);
const DEFAULT_MAX_RETRIES: u32 = 4;
const FIRST_BACKOFF: Duration = Duration::from_millis(250);
const LONGEST_BACKOFF: Duration = Duration::from_secs(8);

pub(crate) struct Settings {
    /// There is at least one of the two, except in a chat that has yet to sign in.
    pub secret_key: Option<Secret>,
    pub bearer_token: Option<Token>,
    pub environment_id: Option<String>,
    pub base_url: String,
    /// The caller chose it, so it also overrides the URLs that a delivery names.
    pub has_own_url: bool,
    pub timeout: Duration,
    pub max_retries: Option<u32>,
    pub resend_when_unsure: bool,
}

impl Settings {
    /// Whether a call may wait this long before an attempt.
    pub fn may_wait(&self, delay: Duration, options: &CallOptions) -> bool {
        delay < RETRY_BUDGET || self.rides_out(delay, options)
    }

    /// Unless retries were limited, a handler's turn waits for Novu until its deadline.
    fn rides_out(&self, delay: Duration, options: &CallOptions) -> bool {
        let is_in_time = |deadline: Instant| delay < deadline.saturating_duration_since(Instant::now());
        self.max_retries.is_none() && options.deadline.is_some_and(is_in_time)
    }

    pub fn secret_key(&self) -> Result<&Secret> {
        self.secret_key.as_ref().ok_or_else(NovuError::no_secret_key)
    }

    /// The bearer token, if it is the credential for this call.
    pub fn bearer_token_for(&self, options: &CallOptions) -> Option<&Token> {
        let wants_token = options.needs_token || self.secret_key.is_none();
        self.bearer_token.as_ref().filter(|_| wants_token)
    }
}

pub(crate) struct Transport {
    pub settings: Settings,
    pool: Arc<Pool>,
    /// Secrets beside the credential, which an error must not repeat.
    hidden: Vec<Secret>,
    /// Novu shows that idempotency is on only by echoing the key.
    server_honours_keys: AtomicBool,
    environment: environment::Lookup,
    /// This server has refused the key on a conversation route, and taken the token.
    pub conversations_need_token: AtomicBool,
}

impl Transport {
    pub fn new(settings: Settings, network: Network) -> Result<Self> {
        Ok(Self {
            pool: Arc::new(Pool::new(network, settings.timeout)?),
            hidden: Vec::new(),
            server_honours_keys: AtomicBool::new(false),
            environment: Default::default(),
            conversations_need_token: AtomicBool::new(false),
            settings,
        })
    }

    /// The same connections with a subscriber's token, or with no credential in order to sign in.
    #[cfg(feature = "chat")]
    pub fn for_subscriber(&self, token: Option<Secret>, hidden: impl IntoIterator<Item = Secret>) -> Self {
        let base_url = self.settings.base_url.clone();
        let bearer_token = token.map(Token::Fixed);
        Self {
            settings: Settings {
                secret_key: None,
                bearer_token,
                environment_id: None,
                base_url,
                ..self.settings
            },
            pool: self.pool.clone(),
            hidden: self.hidden.iter().cloned().chain(hidden).collect(),
            server_honours_keys: AtomicBool::new(false),
            environment: Default::default(),
            conversations_need_token: AtomicBool::new(false),
        }
    }

    /// Runs a call on this thread, with connections of its own. The call must leave no task behind.
    #[cfg_attr(not(feature = "blocking"), expect(dead_code, reason = "only a blocking client calls it"))]
    pub fn block_on<T>(&self, call: impl Future<Output = T>) -> Result<T> {
        self.pool.block_on(call)
    }

    /// For a request that is not to Novu. It has no credential, and follows no redirect.
    pub fn outside(&self) -> Result<reqwest::Client> {
        self.pool.client()
    }

    /// Calls `route` until it succeeds or may not be repeated, and returns the response's JSON.
    pub async fn send<Call: Future<Output = RouteResult>>(
        &self,
        safety: RetrySafety,
        options: &CallOptions,
        route: impl Fn(routes::Client) -> Call,
    ) -> Result<Value> {
        let is_subscriber = matches!(options.group, RouteGroup::SignIn | RouteGroup::Chat);
        let environment_id = match self.settings.bearer_token_for(options) {
            // Boxed, so that the lookup's state does not make every other call's future larger.
            Some(_) if !is_subscriber => Some(Box::pin(self.environment_id(options)).await?),
            _ => None,
        };
        self.attempts(safety, options, environment_id, route).await
    }

    async fn attempts<Call: Future<Output = RouteResult>>(
        &self,
        safety: RetrySafety,
        options: &CallOptions,
        environment_id: Option<&str>,
        route: impl Fn(routes::Client) -> Call,
    ) -> Result<Value> {
        let timeout = checked_timeout(options.timeout.unwrap_or(self.settings.timeout))?;
        let mut key = options.checked_key()?.map_or_else(|| Uuid::new_v4().to_string(), String::from);
        let url = options.url.as_ref().unwrap_or(&self.settings.base_url);
        let started = Instant::now();
        let mut outcome = Outcome::NotApplied;
        let mut retries = 0;
        loop {
            let token = match self.settings.bearer_token_for(options) {
                Some(token) => {
                    Some(token.current(timeout).await.map_err(|error| error.with_outcome(outcome))?)
                }
                None => None,
            };
            let authorization = match &token {
                _ if options.group == RouteGroup::SignIn => None,
                Some(token) => Some(token.authorization("Bearer")),
                None => Some(self.settings.secret_key()?.authorization("ApiKey")),
            };
            let is_write = safety.repeat != Repeat::Read;
            // Novu answers 500 to a subscriber's request that has a key.
            let is_keyed = is_write && options.group != RouteGroup::Chat;
            let attempt = Attempt::new(authorization, environment_id, is_keyed.then_some(&key))
                .at(options.url.as_deref());
            let exchange = self
                .exchange(safety, options, &attempt, timeout, retries, &route)
                .await
                .map_err(|error| error.with_outcome(outcome))?;
            let echoed = exchange.as_ref().is_ok_and(|response| response.echoes(&key));
            if exchange.as_ref().is_ok_and(|response| echoed || response.head.status().is_success())
                && self.is_covered(&attempt, options)
            {
                self.server_honours_keys.store(echoed, Ordering::Relaxed);
            }
            let sent = SentRequest { url, is_write, token: token.as_ref(), transport: self, options };
            let FailedAttempt { failure, error } = match failure::interpret(exchange, &sent) {
                Ok(json) => return Ok(json),
                Err(failed) => failed,
            };
            // A later attempt cannot take back what an earlier one may have done.
            outcome = outcome.max(safety.outcome(failure));

            let delay = backoff(retries, LONGEST_BACKOFF).max(error.retry_after().unwrap_or_default());
            let in_budget = retries < self.settings.max_retries.unwrap_or(DEFAULT_MAX_RETRIES)
                && delay < RETRY_BUDGET.saturating_sub(started.elapsed());
            // A platform's own failure may be for good, as when it refuses an edit.
            let is_outage = failure != Failure::PostUnsure && self.settings.rides_out(delay, options);
            if !(in_budget || is_outage) || !safety.may_resend(failure, self.policy(&attempt, options)) {
                return Err(error.with_outcome(outcome));
            }
            if echoed && failure != Failure::InProgress {
                key = next_key(&key);
            }
            retries += 1;
            if retries == DEFAULT_MAX_RETRIES + 1 && is_outage {
                tracing::warn!("the turn will wait for Novu until its deadline: {error}");
            }
            tracing::info!(retry = retries, ?delay, "resending after: {error}");
            match &options.backoff {
                Some(Backoff(sleep)) if outcome == Outcome::NotApplied => (sleep.0)(delay).await?,
                _ => tokio::time::sleep(delay).await,
            }
        }
    }

    async fn exchange<Call: Future<Output = RouteResult>>(
        &self,
        safety: RetrySafety,
        options: &CallOptions,
        attempt: &Attempt,
        timeout: Duration,
        resends: u32,
        route: &impl Fn(routes::Client) -> Call,
    ) -> Result<Result<Response, ExchangeError>> {
        let slot = self.pool.slot(safety.repeat != Repeat::Doubles);
        let Ok(slot) = tokio::time::timeout(timeout, slot).await else {
            return Ok(Err(ExchangeError::NoSlot(timeout)));
        };
        let slot = slot?;
        if let Some(requests) = &options.requests {
            requests.fetch_add(1, Ordering::Relaxed);
        }
        let observed = Observed::start(resends);
        let attempt = attempt.clone().reporting_to(observed.as_ref().map(|observed| observed.target.clone()));
        let routes = routes::Client::new_with_client(&self.settings.base_url, slot.client.clone(), attempt);
        let span = observed.as_ref().map_or_else(Span::none, |observed| observed.span.clone());
        let exchange = attempt::exchange(route(routes), timeout).instrument(span).await;
        if let Some(observed) = observed {
            observed.end(&exchange);
        }
        match &exchange {
            Err(ExchangeError::Network(error)) if error.is_connect() => {}
            Err(_) => self.pool.distrust(&slot),
            Ok(_) => {}
        }
        Ok(exchange)
    }

    /// Idempotency is a feature of secret keys, so an echo says nothing of a call with a bearer token.
    fn is_covered(&self, attempt: &Attempt, options: &CallOptions) -> bool {
        attempt.is_keyed() && self.settings.bearer_token_for(options).is_none()
    }

    fn policy(&self, attempt: &Attempt, options: &CallOptions) -> RetryPolicy {
        RetryPolicy {
            server_honours_keys: self.is_covered(attempt, options)
                && self.server_honours_keys.load(Ordering::Relaxed),
            // A caller who would rather have a message twice has not asked for an agent twice.
            resend_when_unsure: self.settings.resend_when_unsure && options.group == RouteGroup::Messages,
        }
    }
}

/// A pause that doubles with each retry up to `longest`, less a random part of up to half.
pub(crate) fn backoff(retries: u32, longest: Duration) -> Duration {
    let ceiling = FIRST_BACKOFF.saturating_mul(2u32.saturating_pow(retries)).min(longest);
    ceiling.mul_f64(0.5 + fastrand::f64() / 2.0)
}

/// Novu replays a key's error for a day, so a resend needs another key. It derives from the last one,
/// so that a caller who repeats the call with a key of their own meets the same keys again.
fn next_key(key: &str) -> String {
    Uuid::new_v5(&Uuid::NAMESPACE_OID, key.as_bytes()).to_string()
}
