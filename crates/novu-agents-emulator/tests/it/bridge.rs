//! A bridge for tests, which passes on what it gets and leaves the answering to the test.

use std::time::Duration;

use bytes::Bytes;
use http::{Request, Response};
use novu_agents_emulator::{Builder, ControlError, Delivery, Emulator, WaitError};
use serde_json::{Value, json};
use tokio::sync::mpsc;

use crate::support::{INGEST, Novu, send};

pub struct Bridge(mpsc::UnboundedReceiver<Request<Bytes>>);

impl Bridge {
    pub fn answering(novu: &Novu, status: u16) -> Self {
        let (sender, received) = mpsc::unbounded_channel();
        let bridge = move |request| {
            drop(sender.send(request));
            async move { Response::builder().status(status).body(Bytes::from("said the bridge")).unwrap() }
        };
        novu.emulator.set_bridge_fn(novu.emulator.agent_id(), bridge).unwrap();
        Self(received)
    }

    pub async fn request(&mut self) -> Request<Bytes> {
        self.0.recv().await.unwrap()
    }

    pub async fn payload(&mut self) -> Value {
        serde_json::from_slice(self.request().await.body()).unwrap()
    }
}

pub fn impatient() -> Builder {
    Emulator::builder().bridge_retry_pause(Duration::ZERO)
}

pub async fn bridged(builder: Builder) -> (Novu, Bridge) {
    let novu = Novu::with(builder).await;
    let bridge = Bridge::answering(&novu, 200);
    (novu, bridge)
}

/// Sends events as a run of the payload's turn, and returns the response's body.
pub async fn run(novu: &Novu, payload: &Value, run_id: &str, events: &[Value]) -> Value {
    let mut batch = novu.batch(events);
    for envelope in batch["events"].as_array_mut().unwrap() {
        (envelope["turnId"], envelope["runId"]) = (payload["deliveryId"].clone(), run_id.into());
    }
    send(novu.post(INGEST, &batch)).await.body
}

pub fn finish() -> Value {
    json!({"type": "run-finish", "outcome": "completed"})
}

pub async fn is_unfinished(delivery: &Delivery) -> bool {
    matches!(delivery.wait_up_to(Duration::ZERO).await, Err(WaitError::Timeout { .. }))
}

pub fn payload(acted: Result<Delivery, ControlError>) -> Value {
    acted.unwrap().record().unwrap().payload
}

/// A delivery's history, without the times.
pub fn rows(payload: &Value) -> Vec<Value> {
    let mut rows = payload["history"].as_array().unwrap().clone();
    rows.iter_mut().for_each(|row| assert!(row.as_object_mut().unwrap().remove("createdAt").is_some()));
    rows
}
