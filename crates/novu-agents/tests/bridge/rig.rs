//! A bridge that answers to the emulator, and deliveries that a test writes and signs itself.

use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use http::{Request, Response};
use http_body_util::BodyExt;
use novu_agents::{Agent, Bridge, BridgeBuilder, ResponseBody};
use novu_agents_emulator::{Emulator, Message, Release, Sender};
use novu_agents_protocol::signature;
use serde_json::{Value, json};
use tokio::sync::watch;

use crate::support::{CONVERSATION, KEY, emulator_client};

pub const AGENT: &str = "helpdesk";
/// Each generation of Novu, newest first, and whether it has the ingest route.
pub const SERVERS: [(Release, bool); 3] =
    [(Release::Later, true), (Release::V3_19, true), (Release::V3_19, false)];

pub fn agent() -> Agent {
    Agent::new(AGENT)
}

pub fn echo() -> Agent {
    agent().on_message(|ctx| async move { Ok(format!("You said {}", ctx.message().text)) })
}

/// Turns a hang into a failure.
pub async fn eventually<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(Duration::from_secs(120), future).await.expect("it never happened")
}

/// What handlers have noted, for a test or another handler to wait on.
#[derive(Clone)]
pub struct Notes<T = String>(Arc<watch::Sender<Vec<T>>>);

impl<T: Clone> Notes<T> {
    pub fn new() -> Self {
        Self(Arc::new(watch::Sender::new(Vec::new())))
    }

    pub fn add(&self, note: impl Into<T>) {
        self.0.send_modify(|notes| notes.push(note.into()));
    }

    pub fn all(&self) -> Vec<T> {
        self.0.borrow().clone()
    }

    pub async fn reach(&self, count: usize) -> Vec<T> {
        eventually(self.0.subscribe().wait_for(|notes| notes.len() >= count)).await.unwrap().clone()
    }
}

/// An async closure with its own clones of the named values.
macro_rules! with {
    ($($name:ident),* => |$($argument:pat_param),*| $body:expr) => {{
        $(let $name = $name.clone();)*
        move |$($argument),*| with!(@run [$($name)*] $body)
    }};
    (@run [$($name:ident)*] $body:expr) => {{
        $(let $name = $name.clone();)*
        async move { $body }
    }};
}
pub(crate) use with;

/// Notes each text as its turn starts, and echoes it once `gate` has a note.
pub fn gated(started: &Notes, gate: &Notes) -> Agent {
    agent().on_message(with!(started, gate => |ctx| {
        started.add(&ctx.message().text);
        gate.reach(1).await;
        Ok(format!("You said {}", ctx.message().text))
    }))
}

/// A message whose text is also its id.
pub fn message(text: &str) -> Value {
    json!({
        "version": 1,
        "timestamp": "2026-01-01T00:00:01.000Z",
        "deliveryId": format!("{CONVERSATION}:{text}"),
        "event": "onMessage",
        "agentId": AGENT,
        "conversationId": CONVERSATION,
        "integrationIdentifier": "slack-helpdesk",
        // A rig's client has its own URL, which wins over these.
        "replyUrl": "unused",
        "eventsUrl": "unused",
        "message": { "text": text, "platformMessageId": text, "timestamp": "2026-01-01T00:00:00.000Z" },
        "conversation": { "status": "active", "metadata": {} },
        "history": [entry("subscriber", text)],
        "platform": "slack",
    })
}

pub fn entry(role: &str, content: &str) -> Value {
    json!({ "role": role, "type": "message", "content": content, "createdAt": "2026-01-01T00:00:00.000Z" })
}

/// `payload` with these members in place of its own.
pub fn changed(mut payload: Value, members: Value) -> Value {
    payload.as_object_mut().unwrap().extend(members.as_object().unwrap().clone());
    payload
}

pub fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis() as u64
}

pub fn signed(body: impl ToString) -> Request<String> {
    let body = body.to_string();
    let header = signature::sign(KEY, now(), body.as_bytes());
    Request::post("/api/novu?action=agent-event").header("novu-signature", header).body(body).unwrap()
}

pub async fn read(response: Response<ResponseBody>) -> (u16, Value) {
    let status = response.status().as_u16();
    (status, serde_json::from_slice(&response.into_body().collect().await.unwrap().to_bytes()).unwrap())
}

/// Each message's text, or its card's title.
pub fn texts(messages: &[Message]) -> Vec<&str> {
    messages
        .iter()
        .map(|message| {
            message
                .markdown
                .as_deref()
                .or(message.card.as_ref().and_then(|card| card["title"].as_str()))
                .unwrap()
        })
        .collect()
}

/// The type of each ingest event that was sent, or a run's outcome.
pub fn sent_events(novu: &Emulator) -> Vec<String> {
    let bodies = novu.requests().into_iter().map(|request| request.body);
    let events = bodies.flat_map(|body| body["events"].as_array().cloned().unwrap_or_default());
    let name = |envelope: Value| {
        let event = &envelope["event"];
        event["outcome"].as_str().or(event["type"].as_str()).unwrap().to_owned()
    };
    events.map(name).collect()
}

pub struct Rig {
    pub novu: Emulator,
    pub bridge: Bridge,
}

impl Rig {
    pub async fn start(agent: Agent) -> Self {
        Self::with(agent, |builder| builder).await
    }

    pub async fn with(agent: Agent, options: impl FnOnce(BridgeBuilder) -> BridgeBuilder) -> Self {
        let novu = Emulator::builder().secret_key(KEY).start().await.unwrap();
        let client = emulator_client(&novu).build().unwrap();
        Self { bridge: options(Bridge::builder([agent]).client(client)).build().unwrap(), novu }
    }

    pub async fn post(&self, body: impl ToString) -> (u16, Value) {
        read(eventually(self.bridge.handle(signed(body))).await).await
    }

    pub async fn deliver(&self, body: impl ToString) {
        assert_eq!(self.post(body).await, (200, json!({ "status": "ack" })));
    }

    /// Closes the bridge, and returns what the agent has said in the seeded conversation.
    pub async fn drain(&self) -> Vec<String> {
        assert_eq!(eventually(self.bridge.close(None)).await, []);
        self.replies()
    }

    pub fn replies(&self) -> Vec<String> {
        let mut messages = self.novu.conversation(CONVERSATION).unwrap().messages;
        messages.retain(|message| message.sender == Sender::Agent);
        texts(&messages).into_iter().map(String::from).collect()
    }
}
