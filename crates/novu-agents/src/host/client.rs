//! Making a client or a bridge from a host's options, and the client's calls by name.

use std::time::Duration;

use serde_json::{Value, json};

use super::arguments::Arguments;
use super::{BridgeOptions, ConnectionOptions, DashboardOptions, Pages, dispatch};
use crate::secret::Secret;
use crate::transport::Network;
use crate::{Agent, Bridge, CallOptions, Client, ClientBuilder, NovuError, Result, SkillSource, Violation};

impl ConnectionOptions {
    /// `host` goes into the user agent, as in `python/3.12.1`.
    pub fn builder(self, host: &str) -> Result<ClientBuilder> {
        Ok(ClientBuilder {
            secret_key: self.secret_key.map(Secret::new),
            api_url: self.api_url.map(Secret::new),
            region: self.region.map(|name| name.parse()).transpose()?,
            timeout: self.timeout.map(duration),
            max_retries: self.max_retries.map(retry_count).transpose()?,
            resend_when_unsure: self.resend_when_unsure.unwrap_or(false),
            network: Network { ca_file: self.ca_file, bypass_proxy: false, host: Some(host.into()) },
            ..ClientBuilder::default()
        })
    }

    /// Gives a chat these options in place of its own. It takes no notice of a secret key.
    #[cfg(feature = "chat")]
    pub fn apply_to_chat(self, mut chat: crate::ChatBuilder, host: &str) -> Result<crate::ChatBuilder> {
        chat.http = self.builder(host)?;
        Ok(chat)
    }
}

impl DashboardOptions {
    /// A token that is a function goes to [`ClientBuilder::bearer_token_provider`] instead.
    pub fn apply_to(self, mut client: ClientBuilder) -> ClientBuilder {
        if let Some(token) = self.bearer_token {
            client = client.bearer_token(token);
        }
        ClientBuilder { environment_id: self.environment_id.map(Secret::new), ..client }
    }
}

impl BridgeOptions {
    /// Each agent comes from [`agent`](super::agent).
    pub fn build(self, agents: Vec<Agent>, client: Client) -> Result<Bridge> {
        let finishes_first = self.finish_before_response.unwrap_or(false);
        let mut bridge = Bridge::builder(agents).client(client).finish_before_response(finishes_first);
        if let Some(seconds) = self.turn_deadline {
            bridge = bridge.turn_deadline(duration(seconds));
        }
        if let Some(bytes) = self.max_delivery_bytes {
            // A negative number or NaN becomes zero, which is refused.
            bridge = bridge.max_delivery_bytes(bytes as usize);
        }
        if let Some(turns) = self.max_concurrent_turns {
            bridge = bridge.max_concurrent_turns(turns as usize);
        }
        if let Some(deliveries) = self.max_waiting_per_conversation {
            bridge = bridge.max_waiting_per_conversation(deliveries as usize);
        }
        if let Some(seconds) = self.shutdown_timeout {
            bridge = bridge.shutdown_timeout(pause(seconds, "The shutdown timeout")?);
        }
        if let Some(url) = self.store {
            bridge = bridge.store(url);
        }
        if let Some(seconds) = self.retention {
            bridge = bridge.retention(duration(seconds));
        }
        if let Some(keys) = self.previous_secret_keys {
            bridge = bridge.previous_secret_keys(keys);
        }
        bridge.build()
    }
}

/// The options of `send_reply_with` and `raw_request_with`.
pub fn call_options(idempotency_key: Option<String>, timeout_seconds: Option<f64>) -> CallOptions {
    CallOptions { idempotency_key, timeout: timeout_seconds.map(duration), ..CallOptions::new() }
}

/// A negative number or NaN becomes zero, which is refused where it is used.
pub fn duration(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds).unwrap_or(if seconds > 0.0 { Duration::MAX } else { Duration::ZERO })
}

/// A time that may be zero.
pub(super) fn pause(seconds: f64, what: &str) -> Result<Duration> {
    (seconds >= 0.0)
        .then(|| duration(seconds))
        .ok_or_else(|| NovuError::config(format!("{what} must be zero or more.")))
}

fn retry_count(count: f64) -> Result<u32> {
    let is_whole = count >= 0.0 && count.fract() == 0.0;
    is_whole
        .then_some(count as u32)
        .ok_or_else(|| NovuError::config("The number of retries must be 0, 1, 2 and so on."))
}

/// Calls a management method such as `agents.setBridge`. A connector's `provider` and options are
/// arguments of their own. The result has the form of its generated type, or is null.
pub async fn manage(client: &Client, method: &str, arguments: Value) -> Result<Value> {
    let mut arguments = Arguments(arguments);
    dispatch::manage(&timed(client, &mut arguments)?, method, &mut arguments).await
}

/// Every management method takes a `timeout`, in seconds.
fn timed(client: &Client, arguments: &mut Arguments) -> Result<Client> {
    let timeout = arguments.get::<Option<f64>>("timeout")?.map(duration);
    Ok(timeout.map_or_else(|| client.clone(), |timeout| client.with_timeout(timeout)))
}

/// Starts a management method that returns pages.
pub fn list(client: &Client, method: &str, arguments: Value) -> Result<Box<dyn Pages>> {
    let mut arguments = Arguments(arguments);
    dispatch::list(&timed(client, &mut arguments)?, method, &mut arguments)
}

/// Reads a `SKILL.md`, as the JSON of a skill's source.
pub fn read_skill(path: &std::path::Path) -> Result<Value> {
    Ok(SkillSource::from_path(path)?.into())
}

/// `Client::chat_credentials` for `{agentId, subscriberId, context?}`. The result has those members,
/// with `subscriberHash`, `agentHash` and, with a context, `contextHash`.
pub fn chat_credentials(client: &Client, mut arguments: Value) -> Result<Value> {
    let context = arguments.get_mut("context").map(Value::take);
    let text = |name| {
        arguments[name]
            .as_str()
            .ok_or_else(|| Violation::new("wrong-type", name, "is missing, or not a string"))
    };
    Ok(json!(client.chat_credentials(text("agentId")?, text("subscriberId")?, context)?))
}

/// Drives one of `client`'s replies on this thread. A reply that has begun here must go on here.
pub fn block_on<T>(client: &Client, call: impl Future<Output = T>) -> Result<T> {
    client.transport.block_on(call)
}
