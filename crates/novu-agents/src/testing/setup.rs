//! The options of a test kit, and wiring its emulator to its bridge.

use std::time::Duration;

use bytes::Bytes;
use http::{Extensions, Request, Response};
use http_body_util::BodyExt;
use novu_agents_emulator::{Builder, Emulator, NewConversation, Release};
use serde_json::{Map, Value};
use uuid::Uuid;

use super::{TestError, TestKit, Turns, dispatch_of};
use crate::bridge::Worker;
use crate::{Agent, Bridge, BridgeBuilder, Client};

const DEFAULT_TURN_DEADLINE: Duration = Duration::from_secs(30);

/// Sets up a [`TestKit`].
#[derive(Debug)]
#[must_use]
pub struct TestKitBuilder {
    agent_ids: Vec<String>,
    bridge: BridgeBuilder,
    emulator: Builder,
    conversation_id: String,
    platform: String,
    subscriber: Option<Value>,
    context: Option<Value>,
    metadata: Map<String, Value>,
    turn_deadline: Duration,
    extensions: Extensions,
}

impl TestKitBuilder {
    pub(super) fn new(agents: Vec<Agent>) -> Self {
        Self {
            agent_ids: agents.iter().map(|agent| agent.id().into()).collect(),
            bridge: Bridge::builder(agents),
            // A bridge in this process that refuses once will refuse again.
            emulator: Emulator::builder().bridge_retry_pause(Duration::ZERO),
            // What an agent keeps for one kit's conversation must not reach the next.
            conversation_id: Uuid::new_v4().simple().to_string()[..24].into(),
            platform: "slack".into(),
            subscriber: None,
            context: None,
            metadata: Map::new(),
            turn_deadline: DEFAULT_TURN_DEADLINE,
            extensions: Extensions::new(),
        }
    }

    /// The conversation's id, of 24 hexadecimal digits. By default each kit has its own.
    pub fn conversation_id(self, id: impl Into<String>) -> Self {
        Self { conversation_id: id.into(), ..self }
    }

    /// Where the conversation is, such as `telegram` or `web_chat`. The default is `slack`.
    pub fn platform(self, platform: impl Into<String>) -> Self {
        Self { platform: platform.into(), ..self }
    }

    /// The user as Novu sends it: `subscriberId`, `firstName` and so on, or null for one who is not linked.
    pub fn subscriber(self, subscriber: Value) -> Self {
        Self { subscriber: Some(subscriber), ..self }
    }

    /// What handlers get as their `context`.
    pub fn context(self, context: Value) -> Self {
        Self { context: Some(context), ..self }
    }

    /// The metadata that the conversation starts with.
    pub fn metadata(self, metadata: Map<String, Value>) -> Self {
        Self { metadata, ..self }
    }

    /// Whether the questions of [`ask`](crate::Turn::ask) and its like reach the user. Off by default, as at
    /// Novu.
    pub fn human_interactions(self, on: bool) -> Self {
        Self { emulator: self.emulator.human_interactions(on), ..self }
    }

    /// Which Novu to test against: release 3.19, or the later server, which is the default.
    pub fn release(self, release: Release) -> Self {
        Self { emulator: self.emulator.release(release), ..self }
    }

    /// Whether the server has Novu's ingest route, `/v1/agents/events/ingest`, which takes a turn's events in
    /// batches. Without it, turns answer over the older reply route, which cannot tell a repeat. On by
    /// default, but off on release 3.19.
    pub fn ingest(self, on: bool) -> Self {
        Self { emulator: self.emulator.ingest(on), ..self }
    }

    /// How long a turn may run before it fails the test. The default is 30 seconds.
    pub fn turn_deadline(self, turn_deadline: Duration) -> Self {
        Self { turn_deadline, ..self }
    }

    /// What handlers get as their `extensions`, in place of your middleware's.
    pub fn extensions(self, extensions: Extensions) -> Self {
        Self { extensions, ..self }
    }

    /// Sets up the kit's bridge as your own is, as with its middleware.
    pub fn bridge(mut self, set_up: impl FnOnce(BridgeBuilder) -> BridgeBuilder) -> Self {
        self.bridge = set_up(self.bridge);
        self
    }

    /// Starts the emulator and the bridge on the current runtime.
    pub async fn start(self) -> Result<TestKit, TestError> {
        let ids = self.agent_ids;
        let first = ids.first().ok_or_else(|| TestError::kit("a test kit needs at least one agent"))?;
        let emulator = self.emulator.agent_id(first).start().await.map_err(TestError::kit)?;
        let client = Client::builder().secret_key(emulator.secret_key()).api_url(emulator.url());
        let client = client.bypass_proxy().build().map_err(TestError::kit)?;
        let bridge = self.bridge.client(client.clone()).turn_deadline(self.turn_deadline).store("memory");
        let link = Link {
            bridge: bridge.build().map_err(TestError::kit)?,
            turns: Turns::default(),
            extensions: self.extensions,
        };
        for id in &ids {
            if id != first {
                emulator.add_agent(id).map_err(TestError::kit)?;
            }
            let link = link.clone();
            emulator
                .set_bridge_fn(id, move |request| link.clone().deliver(request))
                .map_err(TestError::kit)?;
        }

        let mut conversation =
            NewConversation::on(self.platform).id(self.conversation_id).metadata(self.metadata);
        conversation = match self.subscriber {
            Some(Value::Null) => conversation.anonymous(true),
            Some(subscriber) => conversation.subscriber(subscriber),
            None => conversation,
        };
        if let Some(context) = self.context {
            conversation = conversation.context(context);
        }
        let conversation_id = emulator.open_conversation_with(conversation).map_err(TestError::kit)?;
        Ok(TestKit { emulator, client, bridge: link.bridge, conversation_id, turns: link.turns })
    }
}

/// Stands in for a web server between the emulator and the bridge.
#[derive(Clone)]
struct Link {
    bridge: Bridge,
    turns: Turns,
    extensions: Extensions,
}

impl Link {
    async fn deliver(self, mut request: Request<Bytes>) -> Response<Bytes> {
        *request.extensions_mut() = self.extensions;
        let (response, turn) = self.bridge.receive(&request, Worker::own, false);
        let response = response.await;
        if response.status().is_success() {
            let dispatch = dispatch_of(&serde_json::from_slice(request.body()).unwrap_or_default());
            self.turns.send_modify(|turns| _ = turns.entry(dispatch).or_insert(turn));
        }
        let (head, body) = response.into_parts();
        let Ok(body) = body.collect().await;
        Response::from_parts(head, body.to_bytes())
    }
}
