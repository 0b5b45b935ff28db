//! Reads `lifecycle.json`, sets up each run and checks how it ended.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use novu_agents::{Bridge, BridgeBuilder, Client, ConversationRef, Delivery, NovuError, TurnReport};
use novu_agents_emulator::{Emulator, Sender};
use serde_json::{Value, json};
use tokio::sync::mpsc;

use crate::support::{emulator_client, logs, pause_time};

const NOTICE: &str = "The agent could not finish that. Please try again.";
pub const BRIEFLY: Duration = Duration::from_millis(50);

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub async fn pause(chunk: &Value) {
    tokio::time::sleep(Duration::from_millis(chunk["pauseMs"].as_u64().unwrap())).await;
}

pub async fn control(novu: &Emulator, step: &Value) {
    novu.control("POST", text(&step["path"]), step.get("body").cloned()).await.unwrap();
}

pub fn sorted_keys(metadata: novu_agents::Metadata) -> String {
    let mut keys = Vec::from_iter(metadata.current().into_iter().map(|(key, _)| key));
    keys.sort();
    keys.join(",")
}

/// Has the user write, and gives what the bridge accepts of it.
pub async fn accept(novu: &Emulator, bridge: &Bridge) -> Delivery {
    let (bridge, (sender, mut deliveries)) = (bridge.clone(), mpsc::unbounded_channel());
    novu.set_bridge_fn(novu.agent_id(), move |request| {
        let accepted = bridge.accept(&request);
        sender.send(accepted.delivery.unwrap()).unwrap();
        std::future::ready(accepted.response.map(|_| r#"{"status":"ack"}"#.into()))
    })
    .unwrap();
    novu.user().say("hi").unwrap();
    deliveries.recv().await.unwrap()
}

/// What a run ended with.
#[derive(Debug)]
pub enum Error {
    Thrown,
    Novu(NovuError),
}

/// One scenario in one place.
#[derive(Clone)]
pub struct Run {
    pub scenario: &'static Value,
    pub novu: Arc<Emulator>,
    pub client: Client,
    reports: Arc<Mutex<Vec<TurnReport>>>,
}

impl Run {
    async fn start(scenario: &'static Value) -> Self {
        let novu = Emulator::start().await.unwrap();
        let timeout = Duration::from_secs(scenario["timeoutSeconds"].as_u64().unwrap_or(30));
        let client = emulator_client(&novu).max_retries(0).timeout(timeout).build().unwrap();
        Self { scenario, novu: novu.into(), client, reports: Arc::default() }
    }

    pub fn conversation(&self) -> ConversationRef {
        ConversationRef::new(self.novu.agent_id(), self.novu.conversation_id()).with_platform("slack")
    }

    /// The scenario's bridge, and a delivery to run on it.
    pub async fn bridge(&self, bridge: BridgeBuilder) -> (Bridge, Delivery) {
        let deadline = Duration::from_secs(self.scenario["deadlineSeconds"].as_u64().unwrap_or(600));
        let bridge = bridge.client(self.client.clone()).turn_deadline(deadline);
        let reports = self.reports.clone();
        let bridge =
            bridge.on_turn_end(move |report| reports.lock().unwrap().push(report.clone())).build().unwrap();
        let delivery = accept(&self.novu, &bridge).await;
        if self.scenario["closed"] == true {
            bridge.close(None).await;
        }
        (bridge, delivery)
    }

    /// How the run ended, in the form of `expect`.
    fn observed(&self, error: Option<Error>) -> Value {
        let seen = self.novu.conversation(self.novu.conversation_id()).unwrap();
        let agents = seen.messages.into_iter().filter(|message| message.sender == Sender::Agent);
        let (notices, messages): (Vec<_>, Vec<_>) =
            agents.map(|message| message.markdown).partition(|text| text.as_deref() == Some(NOTICE));
        let error = error.map(|error| match error {
            Error::Thrown => json!("thrown"),
            Error::Novu(error) if self.scenario["expect"]["error"]["outcome"].is_null() => {
                json!({ "kind": error.kind().as_str() })
            }
            Error::Novu(error) => json!({ "kind": error.kind().as_str(), "outcome": error.outcome() }),
        });
        let reports = Value::from_iter(self.reports.lock().unwrap().iter().map(|report| {
            let requests = self.scenario["report"]["requests"].is_number().then_some(report.requests);
            json!({ "outcome": report.outcome.as_str(), "requests": requests, "hasError": report.error.is_some() })
        }));
        json!({
            "messages": messages, "notices": notices.len(), "triggers": seen.triggers.len(), "error": error,
            "reports": reports,
        })
    }
}

/// Runs each scenario that `can_run` picks, in each of its places, and reports all that fail.
pub async fn run_all(can_run: fn(&Value) -> bool, run_in: impl AsyncFn(Run, &str) -> Result<(), Error>) {
    pause_time();
    let scenarios: Vec<Value> =
        serde_json::from_str(include_str!("../../../../tests/scenarios/lifecycle.json")).unwrap();
    let mut failures = Vec::new();
    for scenario in scenarios.leak().iter().filter(|scenario| can_run(scenario)) {
        let mut expected = json!({ "notices": 0, "triggers": 0, "error": null });
        expected.as_object_mut().unwrap().extend(scenario["expect"].as_object().unwrap().clone());
        let (stated, has_error) = (&scenario["report"], !expected["error"].is_null());
        let outcome = stated["outcome"].as_str().unwrap_or(if has_error { "failed" } else { "completed" });
        let report = json!({ "outcome": outcome, "requests": stated["requests"], "hasError": has_error });
        for place in list(&scenario["in"]) {
            let has_report = place == "handler" && scenario["closed"] != true;
            expected["reports"] = has_report.then(|| report.clone()).into_iter().collect();
            let (run, name) = (Run::start(scenario).await, &scenario["name"]);
            let result = tokio::time::timeout(Duration::from_secs(120), run_in(run.clone(), text(place)));
            match result.await.map(|result| run.observed(result.err())) {
                Ok(observed) if observed == expected => {}
                Ok(observed) => failures.push(format!("{name} in {place}:\n  {observed}\n  not {expected}")),
                Err(_) => failures.push(format!("{name} in {place} never ended")),
            }
            logs::take();
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
