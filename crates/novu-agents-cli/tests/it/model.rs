//! A model's server on loopback, whose event streams the test writes as it goes.

use std::convert::Infallible;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, Uri};
use futures_util::stream;
use novu_agents_emulator::{Delivery, Emulator, Sender};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use crate::support::eventually;

pub const NOTICE: &str = "The agent could not finish that. Please try again.";

pub struct Model {
    pub url: String,
    requests: UnboundedReceiver<Request>,
}

/// Its response ends when it is dropped.
pub struct Request {
    pub uri: Uri,
    pub headers: HeaderMap,
    pub body: Value,
    events: UnboundedSender<String>,
}

impl Model {
    pub async fn start() -> Self {
        Self::on(TcpListener::bind("127.0.0.1:0").await.unwrap())
    }

    pub fn on(listener: TcpListener) -> Self {
        let (url, (sender, requests)) =
            (format!("http://{}", listener.local_addr().unwrap()), unbounded_channel());
        let respond = move |uri, headers, body: Bytes| async move {
            let (events, mut written) = unbounded_channel();
            let _ =
                sender.send(Request { uri, headers, body: serde_json::from_slice(&body).unwrap(), events });
            let body = stream::poll_fn(move |context| {
                written.poll_recv(context).map(|event| event.map(Ok::<_, Infallible>))
            });
            ([("content-type", "text/event-stream")], Body::from_stream(body))
        };
        tokio::spawn(axum::serve(listener, Router::new().fallback(respond)).into_future());
        Self { url, requests }
    }

    pub async fn next(&mut self) -> Request {
        eventually(self.requests.recv()).await.unwrap()
    }

    pub fn is_idle(&self) -> bool {
        self.requests.is_empty()
    }
}

impl Request {
    pub fn send(&self, event: impl std::fmt::Display) {
        self.events.send(format!("data: {event}\n\n")).unwrap();
    }

    /// Waits until the caller has closed its connection.
    pub async fn cancelled(&self) {
        eventually(self.events.closed()).await;
    }

    /// In a channel, the speaker's name comes before the text.
    pub fn assert_only_message(&self, text: &str) {
        let contents = self.contents();
        assert!(matches!(&contents[..], [Value::String(only)] if only.ends_with(text)), "{contents:?}");
    }

    /// The content of each message that the model was given.
    pub fn contents(&self) -> Vec<Value> {
        self.body["messages"].as_array().unwrap().iter().map(|message| message["content"].clone()).collect()
    }
}

/// AG-UI's events.
impl Request {
    pub fn answer(self, text: &str) {
        self.run(
            [json!({"type": "TEXT_MESSAGE_CHUNK", "messageId": "m1", "delta": text})],
            json!({"type": "success"}),
        );
    }

    pub fn ask_to_refund(self) {
        let call = json!({
            "type": "TOOL_CALL_CHUNK", "toolCallId": "c1", "toolCallName": "refund", "delta": r#"{"order":"88"}"#,
        });
        let interrupts = json!([{"id": "i1", "reason": "tool_call", "toolCallId": "c1"}]);
        self.run([call], json!({"type": "interrupt", "interrupts": interrupts}));
    }

    pub fn refund_as_approved(self) {
        let approval = json!({"interruptId": "i1", "status": "resolved", "payload": {"approved": true}});
        assert_eq!(self.body["resume"], json!([approval]));
        let call = &self.body["messages"].as_array().unwrap().last().unwrap()["toolCalls"][0];
        assert_eq!(call["function"], json!({"name": "refund", "arguments": r#"{"order":"88"}"#}));
        let events = [
            json!({"type": "TOOL_CALL_RESULT", "messageId": "r1", "toolCallId": "c1", "content": "done"}),
            json!({"type": "TEXT_MESSAGE_CHUNK", "messageId": "m2", "delta": "Refunded."}),
        ];
        self.run(events, json!({"type": "success"}));
    }

    fn run(self, events: impl IntoIterator<Item = Value>, outcome: Value) {
        let (thread, run) = (&self.body["threadId"], &self.body["runId"]);
        self.send(json!({"type": "RUN_STARTED", "threadId": thread, "runId": run}));
        events.into_iter().for_each(|event| self.send(event));
        self.send(json!({"type": "RUN_FINISHED", "threadId": thread, "runId": run, "outcome": outcome}));
    }
}

/// The agent's messages that are no cards, once this delivery's turn has ended.
pub async fn texts_after(novu: &Emulator, delivery: Delivery) -> Vec<String> {
    delivery.wait().await.unwrap();
    texts(novu)
}

pub fn texts(novu: &Emulator) -> Vec<String> {
    let messages = novu.user().conversation().unwrap().messages.into_iter();
    messages
        .filter(|message| message.sender == Sender::Agent)
        .filter_map(|message| message.markdown)
        .collect()
}
