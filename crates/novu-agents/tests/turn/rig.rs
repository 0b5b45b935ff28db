//! An emulator, a client and a conversation. Whatever a test sends is checked against the spec.

use std::sync::LazyLock;

use jsonschema::Validator;
use novu_agents::{Client, ConversationRef, NovuError, Outcome, Result, Turn, TurnOptions};
use novu_agents_emulator::{Conversation, Emulator};
use serde_json::{Value, json};

use crate::support::emulator_client;

static INGEST_REQUEST: LazyLock<Validator> = LazyLock::new(|| {
    let spec: Value = serde_norway::from_str(include_str!("../../../../openapi/agents.yaml")).unwrap();
    let request = json!({ "$ref": "#/components/schemas/IngestRequest" });
    jsonschema::draft7::new(&json!({ "allOf": [request], "components": spec["components"] })).unwrap()
});

pub struct Rig {
    pub novu: Emulator,
    pub client: Client,
    pub conversation: ConversationRef,
}

impl Rig {
    pub async fn on(platform: &str) -> Self {
        let novu = Emulator::start().await.unwrap();
        let id = if platform == "slack" {
            novu.conversation_id().into()
        } else {
            novu.open_conversation(platform)
        };
        let conversation = ConversationRef::new(novu.agent_id(), id).with_platform(platform);
        Self { client: emulator_client(&novu).build().unwrap(), novu, conversation }
    }

    /// So that one queued fault is one failed effect.
    pub fn without_retries(mut self) -> Self {
        self.client = emulator_client(&self.novu).max_retries(0).build().unwrap();
        self
    }

    pub async fn turn<T>(&self, body: impl AsyncFnOnce(Turn) -> Result<T>) -> Result<T> {
        self.client.turn(self.conversation.clone(), |turn| body(turn)).await
    }

    pub async fn keyed<T>(&self, key: &str, body: impl AsyncFnOnce(Turn) -> Result<T>) -> Result<T> {
        self.client.turn_with(self.conversation.clone(), TurnOptions::new().key(key), |turn| body(turn)).await
    }

    pub fn seen(&self) -> Conversation {
        self.novu.conversation(&self.conversation.conversation_id).unwrap()
    }

    /// The markdown that the user sees.
    pub fn texts(&self) -> Vec<String> {
        self.seen().messages.into_iter().filter_map(|message| message.markdown).collect()
    }

    pub fn envelopes(&self) -> Vec<Value> {
        self.novu
            .requests()
            .iter()
            .flat_map(|request| request.body["events"].as_array().unwrap().clone())
            .collect()
    }

    pub fn events(&self) -> Vec<Value> {
        self.envelopes().into_iter().map(|mut envelope| envelope["event"].take()).collect()
    }

    /// Each request, as the names of its events.
    pub fn batches(&self) -> Vec<String> {
        let name = |envelope: &Value| {
            let event = &envelope["event"];
            let name = [&event["signal"]["type"], &event["state"], &event["type"]]
                .into_iter()
                .find_map(Value::as_str);
            name.unwrap().trim_start_matches("channel.").to_owned()
        };
        let names = |body: &Value| body["events"].as_array().unwrap().iter().map(name).collect::<Vec<_>>();
        self.novu.requests().iter().map(|request| names(&request.body).join(" ")).collect()
    }

    /// How many entries of this type Novu's history has.
    pub fn recorded(&self, kind: &str) -> usize {
        self.seen().history.iter().filter(|activity| json!(activity)["type"] == kind).count()
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        for request in self.novu.requests().iter().filter(|_| !std::thread::panicking()) {
            assert!(INGEST_REQUEST.is_valid(&request.body), "against the spec: {}", request.body);
        }
    }
}

pub fn failed(error: &NovuError) -> Vec<(&str, &str, Outcome)> {
    error.failed_effects().iter().map(|effect| (&*effect.verb, &*effect.subject, effect.outcome)).collect()
}

#[test]
fn the_spec_check_can_fail() {
    let request = |event: Value| {
        json!({ "events": [{
            "version": 1, "conversationId": crate::support::CONVERSATION, "agentId": "a", "runId": "r",
            "turnId": "t", "sequence": 1, "timestamp": "2026-10-01T09:30:00.000Z", "event": event,
        }] })
    };
    assert!(INGEST_REQUEST.is_valid(&request(json!({ "type": "channel.delete", "messageId": "m" }))));
    assert!(!INGEST_REQUEST.is_valid(&request(json!({ "type": "channel.delete" }))));
    assert!(!INGEST_REQUEST.is_valid(&request(json!({ "type": "channel.deleet", "messageId": "m" }))));
}
