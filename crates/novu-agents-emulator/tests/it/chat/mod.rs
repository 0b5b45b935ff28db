//! Web chat, driven as a subscriber's device would.

mod events;
mod releases;
mod routes;
mod sign_in;
mod sockets;

use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::{Error, Message};

use crate::support::{Answer, Novu, send};

const CONVERSATIONS: &str = "/v1/web-chat/conversations";

async fn sign_in(novu: &Novu, body: Value) -> Answer {
    send(novu.http.post(format!("{}/v1/inbox/session", novu.emulator.url())).json(&body)).await
}

struct Device {
    http: reqwest::Client,
    url: String,
    token: String,
}

impl Device {
    async fn of(novu: &Novu, subscriber: &str) -> Self {
        Self::in_context(novu, subscriber, Value::Null).await
    }

    async fn in_context(novu: &Novu, subscriber: &str, context: Value) -> Self {
        let body =
            json!({"applicationIdentifier": "emulator-app", "subscriber": subscriber, "context": context});
        let token = sign_in(novu, body).await.body["data"]["token"].as_str().unwrap().to_owned();
        Self { http: novu.http.clone(), url: novu.emulator.url().to_owned(), token }
    }

    async fn get(&self, rest: &str) -> Answer {
        send(self.http.get(format!("{}{CONVERSATIONS}{rest}", self.url)).bearer_auth(&self.token)).await
    }

    /// To the seeded agent, unless `body` names another.
    async fn post(&self, mut body: Value) -> Answer {
        body.as_object_mut().unwrap().entry("agentId").or_insert("helpdesk".into());
        send(self.http.post(format!("{}{CONVERSATIONS}", self.url)).bearer_auth(&self.token).json(&body))
            .await
    }

    /// Starts a conversation, in which `novu` then speaks as the agent. Returns its identifier.
    async fn begin(&self, novu: &mut Novu, text: &str) -> String {
        let answer = self.post(json!({"text": text})).await;
        novu.conversation_id = novu.emulator.deliveries().pop().unwrap().conversation_id;
        answer.body["data"]["identifier"].as_str().unwrap().to_owned()
    }

    async fn envelopes(&self, identifier: &str) -> Vec<Value> {
        self.get(&format!("/{identifier}/events")).await.body["data"]["events"].as_array().unwrap().clone()
    }

    async fn open(&self, path: &str) -> Result<Socket, Error> {
        let address = self.url.strip_prefix("http://").unwrap();
        let stream = TcpStream::connect(address).await.unwrap();
        let url = format!("ws://{address}{path}token={}", self.token);
        Ok(Socket(tokio_tungstenite::client_async(url, stream).await?.0))
    }

    async fn plain_socket(&self) -> Socket {
        self.open("/?").await.unwrap()
    }

    async fn socket_io(&self) -> Socket {
        let mut socket = self.open("/socket.io/?EIO=4&transport=websocket&").await.unwrap();
        assert!(socket.next().await.unwrap().starts_with("0{"));
        socket.send("40").await;
        assert!(socket.next().await.unwrap().starts_with(r#"40{"sid":"#));
        socket
    }
}

struct Socket(WebSocketStream<TcpStream>);

impl Socket {
    async fn send(&mut self, text: &str) {
        self.0.send(Message::text(text)).await.unwrap();
    }

    /// None once it has ended.
    async fn next(&mut self) -> Option<String> {
        match self.0.next().await? {
            Ok(Message::Text(text)) => Some(text.as_str().to_owned()),
            _ => None,
        }
    }

    async fn envelope(&mut self) -> Value {
        let text = self.next().await.unwrap();
        let frame: Value = serde_json::from_str(text.trim_start_matches("42")).unwrap();
        let (name, envelope) =
            if frame.is_array() { (&frame[0], &frame[1]) } else { (&frame["event"], &frame["data"]) };
        assert_eq!(name, "agent_event");
        envelope.clone()
    }

    async fn events(&mut self, count: usize) -> Vec<Value> {
        let mut events = Vec::new();
        while events.len() < count {
            events.push(self.envelope().await["event"].take());
        }
        events
    }
}

/// An emulator whose agent acknowledges every event and does nothing.
async fn quiet_novu() -> Novu {
    let builder = novu_agents_emulator::Emulator::builder().secret_key("test-secret");
    Novu::with(builder.bridge_fn(|_| async { http::Response::default() })).await
}
