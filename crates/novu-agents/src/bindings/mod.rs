//! What the Python, Node, Swift and Kotlin bindings share. Not part of the public API.

mod bridge;
mod chat;
mod logs;
mod manage;
mod verbs;

use std::path::PathBuf;
use std::time::Duration;

pub use novu_agents_protocol::limits;
pub use novu_agents_protocol::rules::{Path, parse_json, too_deep, too_large};
use serde_json::{Value, json};

pub use crate::bridge::{DELIVERY_BYTES, Done, Event};
pub use crate::runtime::runtime;
use crate::secret::Secret;
use crate::transport::Network;
use crate::{CallOptions, Client, ClientBuilder, NovuError, Result};
pub use bridge::{
    HostRequest, HostResponse, accept, context_json, context_member, download, on, receive, run,
};
pub use chat::chat_credentials;
pub use http::Extensions;
pub use logs::{LogSink, forward_logs};
pub use manage::{Pages, list, manage, read_skill};
pub use verbs::{OwnTurn, Started, call, interrupt};

/// A client's options as a host language has them, before any is checked.
#[derive(Default)]
pub struct ClientOptions {
    pub secret_key: Option<String>,
    pub api_url: Option<String>,
    pub region: Option<String>,
    pub timeout_seconds: Option<f64>,
    pub max_retries: Option<f64>,
    pub resend_when_unsure: bool,
    pub ca_file: Option<PathBuf>,
}

impl ClientOptions {
    /// `host` goes into the user agent, as in `python/3.12.1`.
    pub fn build(self, host: &str) -> Result<Client> {
        self.builder(host)?.build()
    }

    /// For the options that only a server has, such as the bearer token.
    pub fn builder(self, host: &str) -> Result<ClientBuilder> {
        Ok(ClientBuilder {
            secret_key: self.secret_key.map(Secret::new),
            bearer_token: None,
            api_url: self.api_url.map(Secret::new),
            region: self.region.map(|name| name.parse()).transpose()?,
            timeout: self.timeout_seconds.map(duration),
            max_retries: self.max_retries.map(retry_count).transpose()?,
            resend_when_unsure: self.resend_when_unsure,
            network: Network { ca_file: self.ca_file, bypass_proxy: false, host: Some(host.into()) },
            environment_id: None,
        })
    }
}

pub fn call_options(idempotency_key: Option<String>, timeout_seconds: Option<f64>) -> CallOptions {
    CallOptions { idempotency_key, timeout: timeout_seconds.map(duration), ..CallOptions::new() }
}

/// A negative number or NaN becomes zero, which is refused where it is used.
pub fn duration(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds).unwrap_or(if seconds > 0.0 { Duration::MAX } else { Duration::ZERO })
}

fn retry_count(count: f64) -> Result<u32> {
    let is_whole = count >= 0.0 && count.fract() == 0.0;
    is_whole
        .then_some(count as u32)
        .ok_or_else(|| NovuError::config("The number of retries must be 0, 1, 2 and so on."))
}

/// The API URL that a client settled on, for its `repr`.
pub fn api_url(client: &Client) -> &str {
    client.api_url()
}

/// An error's members, for a host that builds its own exception from them.
pub fn error_json(error: &NovuError) -> Value {
    json!({
        "kind": error.kind().as_str(),
        "outcome": error.outcome(),
        "message": error.to_string(),
        "status": error.status(),
        "errorId": error.error_id(),
        "retryAfterSeconds": error.retry_after().map(|delay| delay.as_secs_f64()),
        "violations": error.violations(),
        "failedEffects": Value::from_iter(error.failed_effects().iter().map(|failed| json!({
            "verb": failed.verb,
            "subject": failed.subject,
            "kind": failed.kind.as_str(),
            "outcome": failed.outcome,
            "message": failed.message,
        }))),
    })
}
