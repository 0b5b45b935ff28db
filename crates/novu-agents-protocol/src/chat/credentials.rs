//! The hashes by which a server vouches for a subscriber, so that no app holds the secret key.

use std::fmt;

use hmac::{Hmac, Mac};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::Sha256;

use super::requests::check_identity;
use crate::effect::Checked;
use crate::rules::{Path, Violation};

/// Above this, JavaScript would round a number before Novu hashed it.
const SAFE_INTEGER: f64 = ((1u64 << 53) - 1) as f64;

/// Who chats with which agent. A server mints them and hands them to its app, as JSON for instance.
///
/// The hashes never expire, so keep them as you would the user's password.
#[derive(Clone, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "uniffi", derive(uniffi::Record))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ChatCredentials {
    /// The agent's identifier.
    pub agent_id: String,
    /// Your id for the person.
    pub subscriber_id: String,
    /// Needed when HMAC is on for the in-app integration.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub subscriber_hash: Option<String>,
    /// Needed when HMAC is on for the web chat integration.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub agent_hash: Option<String>,
    /// For each type of context, such as `tenant`, an id or `{id, data}`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub context: Option<Value>,
    /// Needed with a context, when HMAC is on for the in-app integration.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "uniffi", uniffi(default))]
    pub context_hash: Option<String>,
}

impl ChatCredentials {
    /// Credentials with no hashes, for an environment that has HMAC turned off.
    pub fn new(agent_id: impl Into<String>, subscriber_id: impl Into<String>) -> Self {
        Self {
            agent_id: agent_id.into(),
            subscriber_id: subscriber_id.into(),
            subscriber_hash: None,
            agent_hash: None,
            context: None,
            context_hash: None,
        }
    }
}

impl fmt::Debug for ChatCredentials {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("ChatCredentials")
            .field("agent_id", &self.agent_id)
            .field("subscriber_id", &self.subscriber_id)
            .field("context", &self.context)
            .finish_non_exhaustive()
    }
}

/// Makes the credentials, with every hash that Novu can ask for.
pub fn mint(
    secret_key: &str,
    agent_id: &str,
    subscriber_id: &str,
    context: Option<Value>,
) -> Checked<ChatCredentials> {
    let context = context.filter(|context| !context.is_null());
    let mut credentials = ChatCredentials { context, ..ChatCredentials::new(agent_id, subscriber_id) };
    check_identity(&credentials)?;
    for (path, id) in [("$.agentId", agent_id), ("$.subscriberId", subscriber_id)] {
        if crate::signature::could_be_signed(id) {
            let message =
                "has the form of a signed delivery, so its hash would pass as a signature; use another id";
            return Err(vec![Violation::new("chat-identity", path, message)]);
        }
    }
    let hash = |message: &str| {
        let mac = Hmac::<Sha256>::new_from_slice(secret_key.as_bytes()).expect("HMAC takes any key");
        Some(hex::encode(mac.chain_update(message).finalize().into_bytes()))
    };
    if let Some(context) = &credentials.context {
        let mut canonical = String::new();
        write_canonical(context, &Path::Root.member("context"), &mut canonical)
            .map_err(|found| vec![found])?;
        credentials.context_hash = hash(&canonical);
    }
    Ok(ChatCredentials { subscriber_hash: hash(subscriber_id), agent_hash: hash(agent_id), ..credentials })
}

/// The canonical JSON of OLPC as `@tufjs/canonical-json` writes it: names in JavaScript's order, whole
/// numbers only, and no escape but for `\` and `"`.
fn write_canonical(value: &Value, path: &Path, out: &mut String) -> Result<(), Violation> {
    let quoted = |text: &str| format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""));
    let comma = |index| if index == 0 { "" } else { "," };
    match value {
        Value::Null | Value::Bool(_) => *out += &value.to_string(),
        Value::String(text) => *out += &quoted(text),
        Value::Number(number) => {
            let whole =
                number.as_f64().filter(|number| number.fract() == 0.0 && number.abs() <= SAFE_INTEGER);
            let message = "must be a whole number below 2^53, or Novu cannot hash it; give it as a string";
            let whole = whole.ok_or_else(|| Violation::new("chat-context", path.to_string(), message))?;
            *out += &(whole as i64).to_string();
        }
        Value::Array(elements) => {
            out.push('[');
            for (index, element) in elements.iter().enumerate() {
                *out += comma(index);
                write_canonical(element, &path.element(index), out)?;
            }
            out.push(']');
        }
        Value::Object(members) => {
            let mut members = Vec::from_iter(members);
            members.sort_by(|(a, _), (b, _)| a.encode_utf16().cmp(b.encode_utf16()));
            out.push('{');
            for (index, (name, member)) in members.into_iter().enumerate() {
                *out += &format!("{}{}:", comma(index), quoted(name));
                write_canonical(member, &path.member(name), out)?;
            }
            out.push('}');
        }
    }
    Ok(())
}
