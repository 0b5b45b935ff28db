//! The test kit in JSON, for the bindings' own kits. Not part of the public API.
//!
//! Close a kit with [`TestKit::close`], and then drop it. [`TestError::Handler`] holds what the
//! host's handler failed with. `kit.emulator().control(method, path, body)` reaches the emulator.

use std::time::Duration;

use http::Extensions;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value, json};

use super::emulator::Release;
use super::{TestError, TestKit};
use crate::Agent;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
struct Options {
    #[serde(deserialize_with = "or_absent")]
    anonymous: bool,
    platform: Option<String>,
    subscriber: Option<Value>,
    context: Option<Value>,
    #[serde(deserialize_with = "or_absent")]
    metadata: Map<String, Value>,
    #[serde(deserialize_with = "or_absent")]
    human_interactions: bool,
    ingest: Option<bool>,
    turn_deadline_seconds: Option<f64>,
    release: Option<Release>,
    conversation_id: Option<String>,
}

fn or_absent<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(from: D) -> Result<T, D::Error> {
    Option::deserialize(from).map(Option::unwrap_or_default)
}

fn parse<T: DeserializeOwned>(what: &str, json: Value) -> Result<T, TestError> {
    serde_json::from_value(json).map_err(|error| TestError::kit(format!("cannot read the {what}: {error}")))
}

/// Starts a kit on the current runtime. Every option may be null or absent: `platform`, `subscriber`,
/// `anonymous`, `context`, `metadata`, `humanInteractions`, `ingest`, `turnDeadlineSeconds`, `release` and
/// `conversationId`.
pub async fn start(agents: Vec<Agent>, options: Value, extensions: Extensions) -> Result<TestKit, TestError> {
    let options = parse::<Option<Options>>("test kit's options", options)?.unwrap_or_default();
    let mut builder = TestKit::builder(agents)
        .extensions(extensions)
        .metadata(options.metadata)
        .human_interactions(options.human_interactions)
        .release(options.release.unwrap_or_default());
    if let Some(on) = options.ingest {
        builder = builder.ingest(on);
    }
    if let Some(id) = options.conversation_id {
        builder = builder.conversation_id(id);
    }
    if let Some(platform) = options.platform {
        builder = builder.platform(platform);
    }
    if let Some(subscriber) = options.anonymous.then_some(Value::Null).or(options.subscriber) {
        builder = builder.subscriber(subscriber);
    }
    if let Some(context) = options.context {
        builder = builder.context(context);
    }
    if let Some(seconds) = options.turn_deadline_seconds {
        let beyond_range = if seconds > 0.0 { Duration::MAX } else { Duration::ZERO };
        builder = builder.turn_deadline(Duration::try_from_secs_f64(seconds).unwrap_or(beyond_range));
    }
    builder.start().await
}

/// Performs one of the emulator's user actions, such as `{"type": "say", "text": "Hi"}`, in which
/// null counts as absent. Once its turn is over, returns the messages that the agent added.
pub async fn act(kit: &TestKit, mut action: Value) -> Result<Value, TestError> {
    if let Value::Object(members) = &mut action {
        members.retain(|_, value| !value.is_null());
    }
    Ok(json!(kit.act(parse("user's action", action)?).await?))
}

/// The conversation, as the emulator's controls give it.
pub fn conversation(kit: &TestKit) -> Value {
    json!(kit.conversation())
}

/// What a client of the emulator needs: `{url, secretKey, conversationRef}`.
pub fn connection(kit: &TestKit) -> Value {
    json!({
        "url": kit.emulator().url(),
        "secretKey": kit.emulator().secret_key(),
        "conversationRef": kit.conversation_ref(),
    })
}
