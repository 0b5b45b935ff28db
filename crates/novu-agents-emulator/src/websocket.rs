//! What travels on a socket: Novu Cloud's plain frames, or a self-hosted Novu's Socket.IO packets.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use axum::Json;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::{CONNECTION, RETRY_AFTER, SEC_WEBSOCKET_ACCEPT, SEC_WEBSOCKET_KEY, UPGRADE};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use futures_util::{SinkExt, StreamExt};
use hyper::upgrade::{OnUpgrade, Upgraded};
use hyper_util::rt::TokioIo;
use serde_json::json;
use tokio::time::{Instant, interval_at};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::handshake::derive_accept_key;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};

use crate::api::Query;
use crate::chat::Subscription;
use crate::json::millis;
use crate::state::Shared;

const SOCKETS_PER_SUBSCRIBER: usize = 100;
const PING_INTERVAL_MS: u64 = 25_000;
const PING_TIMEOUT_MS: u64 = 20_000;
const INCOMING_BYTES: usize = 1_000_000;

#[derive(Clone, Copy, PartialEq)]
enum Protocol {
    Plain,
    SocketIo,
}

/// Takes the requests for a socket, and passes all others on.
pub(crate) async fn upgrade(State(shared): State<Arc<Shared>>, mut request: Request, next: Next) -> Response {
    let protocol = match request.uri().path() {
        "/" => Protocol::Plain,
        "/socket.io/" => Protocol::SocketIo,
        _ => return next.run(request).await,
    };
    let Some(key) = request.headers().get(SEC_WEBSOCKET_KEY) else { return next.run(request).await };
    let accept = derive_accept_key(key.as_bytes());
    let query = Query::of(request.uri());
    let query = |name| query.get(name).unwrap_or_default();
    if protocol == Protocol::SocketIo && (query("EIO") != "4" || query("transport") != "websocket") {
        return refusal(StatusCode::BAD_REQUEST, "Use EIO=4 and transport=websocket");
    }
    let (subscription, is_cut) = {
        let chat = &shared.lock().world.chat;
        let viewer = chat.session(query("token")).map(|session| session.viewer.clone());
        match &viewer {
            _ if protocol == Protocol::SocketIo => {}
            None => return refusal(StatusCode::UNAUTHORIZED, "Invalid or expired token"),
            Some(viewer) if chat.sockets.count_of(viewer) >= SOCKETS_PER_SUBSCRIBER => {
                let refusal = refusal(StatusCode::SERVICE_UNAVAILABLE, "Too many connections");
                return ([(RETRY_AFTER, "60")], refusal).into_response();
            }
            Some(_) => {}
        }
        // Before the response, so that a client which has seen that misses no event.
        chat.sockets.add(viewer)
    };
    let upgraded = hyper::upgrade::on(&mut request);
    tokio::spawn(async move {
        tokio::select! {
            biased;
            _ = is_cut => {}
            _ = serve(upgraded, protocol, subscription) => {}
        }
    });
    let headers = [(CONNECTION, "Upgrade"), (UPGRADE, "websocket"), (SEC_WEBSOCKET_ACCEPT, &accept)];
    (StatusCode::SWITCHING_PROTOCOLS, headers).into_response()
}

fn refusal(status: StatusCode, error: &str) -> Response {
    (status, Json(json!({"error": error}))).into_response()
}

/// Here and below, `None` means that the socket has ended.
async fn serve(upgraded: OnUpgrade, protocol: Protocol, mut subscription: Subscription) -> Option<()> {
    let config = WebSocketConfig::default().max_message_size(Some(INCOMING_BYTES));
    let stream = TokioIo::new(upgraded.await.ok()?);
    let mut socket = Socket(WebSocketStream::from_raw_socket(stream, Role::Server, Some(config)).await);
    if protocol == Protocol::SocketIo {
        socket.join_namespace(subscription.has_viewer()).await?;
    }
    subscription.mark_ready();
    let period = Duration::from_millis(PING_INTERVAL_MS);
    let mut pings = interval_at(Instant::now() + period, period);
    loop {
        tokio::select! {
            biased;
            envelope = subscription.envelopes.recv() => match envelope {
                Some(envelope) => socket.send(frame(protocol, &envelope)).await?,
                None => break,
            },
            text = socket.receive() => match (protocol, text?.as_str()) {
                (Protocol::Plain, "ping") => socket.send("pong").await?,
                (Protocol::SocketIo, "1" | "41") => return None,
                _ => {}
            },
            _ = pings.tick(), if protocol == Protocol::SocketIo => socket.send("2").await?,
        }
    }
    // Silenced. Reading beneath the WebSocket keeps it from answering even a protocol ping.
    tokio::io::copy(socket.0.get_mut(), &mut tokio::io::sink()).await.ok().map(drop)
}

fn frame(protocol: Protocol, envelope: &str) -> String {
    match protocol {
        Protocol::Plain => {
            format!(
                r#"{{"event":"agent_event","data":{envelope},"timestamp":{}}}"#,
                millis(SystemTime::now())
            )
        }
        Protocol::SocketIo => format!(r#"42["agent_event",{envelope}]"#),
    }
}

struct Socket(WebSocketStream<TokioIo<Upgraded>>);

impl Socket {
    /// Socket.IO lets anyone connect, and then Novu disconnects those whose token is bad.
    async fn join_namespace(&mut self, has_good_token: bool) -> Option<()> {
        let sid = uuid::Uuid::new_v4().simple().to_string();
        let open = json!({
            "sid": sid, "upgrades": [], "pingInterval": PING_INTERVAL_MS, "pingTimeout": PING_TIMEOUT_MS,
            "maxPayload": INCOMING_BYTES,
        });
        self.send(format!("0{open}")).await?;
        self.receive().await.filter(|packet| packet.starts_with("40"))?;
        self.send(format!("40{}", json!({"sid": sid}))).await?;
        if !has_good_token {
            self.send("41").await?;
            self.0.close(None).await.ok()?;
        }
        has_good_token.then_some(())
    }

    async fn send(&mut self, text: impl Into<String>) -> Option<()> {
        self.0.send(Message::text(text.into())).await.ok()
    }

    async fn receive(&mut self) -> Option<String> {
        loop {
            if let Message::Text(text) = self.0.next().await?.ok()? {
                return Some(text.as_str().to_owned());
            }
        }
    }
}
