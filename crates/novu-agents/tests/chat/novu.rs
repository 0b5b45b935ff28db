//! A small Novu on loopback: the subscriber's routes, and both sockets.

use std::collections::HashMap;
use std::sync::Arc;

use axum::extract::{Query, Request, State};
use axum::http::StatusCode;
use axum::{Json, Router};
use futures_util::{SinkExt, StreamExt};
use novu_agents::{Chat, ChatBuilder};
use serde_json::{Value, json};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{broadcast, watch};
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::handshake::server::{Request as Upgrade, Response};

#[derive(Default)]
pub struct Seen {
    pub sign_ins: usize,
    pub token: String,
    pub posts: Vec<Value>,
    pub events: Vec<Value>,
    pub opened: usize,
    pub open: usize,
    pub pings: usize,
    pub is_mute: bool,
    /// Whether a socket is closed as soon as one ping has been answered.
    pub hangs_up: bool,
    /// The answer to every sign-in, in place of a token.
    pub sign_in_refusal: Option<u16>,
    /// Whether a message gets a receipt with an id of the server's, and is then forgotten.
    pub drops_messages: bool,
    /// Answers to the next posts, in place of taking them.
    pub refusals: Vec<u16>,
}

#[derive(Clone)]
pub struct Novu {
    pub seen: Arc<watch::Sender<Seen>>,
    /// `None` cuts the sockets.
    live: broadcast::Sender<Option<Value>>,
}

impl Novu {
    pub async fn start(scheme: &str) -> (Self, ChatBuilder) {
        let novu = Self { seen: Arc::default(), live: broadcast::Sender::new(1024) };
        let bind = || TcpListener::bind("127.0.0.1:0");
        let (api, sockets) = (bind().await.unwrap(), bind().await.unwrap());
        let url = format!("http://{}", api.local_addr().unwrap());
        let credentials = crate::support::builder(&url).build().unwrap().chat_credentials("bot", "ada", None);
        let builder = Chat::builder("app", credentials.unwrap()).api_url(url).bypass_proxy();
        let builder = builder.socket_url(format!("{scheme}://{}", sockets.local_addr().unwrap()));
        tokio::spawn(axum::serve(api, Router::new().fallback(answer).with_state(novu.clone())).into_future());
        let server = novu.clone();
        tokio::spawn(async move {
            while let Ok((stream, _)) = sockets.accept().await {
                tokio::spawn(server.clone().socket(stream));
            }
        });
        (novu, builder)
    }

    pub fn emit(&self, event: Value) {
        self.seen.send_modify(|seen| {
            seen.events.push(json!({
                "version": 1, "conversationId": "1", "conversationIdentifier": "conv_1", "agentId": "bot",
                "runId": "r", "turnId": "t", "sequence": seen.events.len() * 2 + 2, "timestamp": "", "event": event,
            }));
            let _ = self.live.send(seen.events.last().cloned());
        });
    }

    pub fn say(&self, role: &str, id: &str) {
        self.emit(json!({ "type": "message", "role": role, "messageId": id, "content": { "markdown": id } }));
    }

    pub fn cut(&self) {
        let _ = self.live.send(None);
    }

    pub async fn until(&self, holds: impl FnMut(&Seen) -> bool) {
        tokio::time::timeout(crate::PATIENCE, self.seen.subscribe().wait_for(holds)).await.unwrap().unwrap();
    }

    async fn socket(self, stream: TcpStream) -> Option<()> {
        let (mut live, mut is_socket_io) = (self.live.subscribe(), false);
        let judge = |request: &Upgrade, response: Response| {
            is_socket_io = request.uri().path() == "/socket.io/";
            match request.uri().to_string().ends_with(&format!("token={}", self.seen.borrow().token)) {
                true => Ok(response),
                false => Err(Response::builder().status(401).body(Some(request.uri().to_string())).unwrap()),
            }
        };
        let mut socket = tokio_tungstenite::accept_hdr_async(stream, judge).await.ok()?;
        self.seen.send_modify(|seen| (seen.opened, seen.open) = (seen.opened + 1, seen.open + 1));
        let mut replies =
            Vec::from_iter(is_socket_io.then(|| r#"0{"pingInterval":200,"pingTimeout":200}"#.into()));
        let mut is_answered = false;
        loop {
            for reply in std::mem::take(&mut replies).into_iter().filter(|_| !self.seen.borrow().is_mute) {
                let _ = socket.send(Message::Text(reply)).await;
            }
            if is_answered && self.seen.borrow().hangs_up {
                break;
            }
            tokio::select! {
                () = tokio::time::sleep(std::time::Duration::from_millis(200)), if is_socket_io => replies.push("2".into()),
                frame = socket.next() => match frame {
                    Some(Ok(Message::Text(text))) if text == "40" => replies.push(r#"40{"sid":"s"}"#.into()),
                    Some(Ok(Message::Text(text))) => {
                        self.seen.send_modify(|seen| seen.pings += 1);
                        is_answered = true;
                        replies.extend((text == "ping").then(|| "pong".into()));
                    }
                    _ => break,
                },
                envelope = live.recv() => replies.push(match envelope {
                    Ok(Some(envelope)) if is_socket_io => format!("42{}", json!(["agent_event", envelope])).into(),
                    Ok(Some(envelope)) => json!({ "event": "agent_event", "data": envelope }).to_string().into(),
                    _ => break,
                }),
            }
        }
        self.seen.send_modify(|seen| seen.open -= 1);
        None
    }
}

async fn answer(
    State(novu): State<Novu>,
    Query(query): Query<HashMap<String, usize>>,
    request: Request,
) -> (StatusCode, Json<Value>) {
    let (head, body) = request.into_parts();
    let body =
        serde_json::from_slice(&axum::body::to_bytes(body, usize::MAX).await.unwrap()).unwrap_or(Value::Null);
    let authorization = head.headers.get("authorization").map(|value| value.to_str().unwrap());
    let mut refusal = None;
    let row = |id, agent| json!({ "identifier": id, "agentIdentifier": agent, "status": "active" });
    let data = match (head.method.as_str(), head.uri.path()) {
        (_, "/v1/inbox/session") => {
            assert_eq!((authorization, &body["subscriber"]["subscriberId"]), (None, &json!("ada")));
            novu.seen.send_modify(|seen| {
                seen.sign_ins += 1;
                seen.token = format!("made.up.jwt{}", seen.sign_ins);
                refusal = seen.sign_in_refusal;
            });
            json!({ "token": novu.seen.borrow().token })
        }
        _ if authorization != Some(&format!("Bearer {}", novu.seen.borrow().token)) => {
            refusal = Some(401);
            Value::Null
        }
        ("POST", _) if novu.seen.borrow().drops_messages => {
            novu.seen.send_modify(|seen| seen.posts.push(body.clone()));
            json!({ "identifier": "conv_1", "messageId": "msg_serversownid" })
        }
        ("POST", _) => {
            novu.seen.send_modify(|seen| {
                seen.posts.push(body.clone());
                refusal = seen.refusals.pop();
            });
            if let (None, Some(id)) = (refusal, body["messageId"].as_str()) {
                novu.say("user", id);
            }
            json!({ "identifier": "conv_1", "messageId": body["messageId"] })
        }
        (_, "/v1/web-chat/conversations") => json!([row("conv_2", "other"), row("conv_1", "bot")]),
        (_, "/v1/web-chat/conversations/conv_1") => row("conv_1", "bot"),
        _ => {
            let events = &novu.seen.borrow().events;
            let end = query.get("before").copied().unwrap_or(events.len());
            let start = end.saturating_sub(3);
            json!({ "events": events[start..end], "olderCursor": (start > 0).then(|| start.to_string()) })
        }
    };
    let echo = json!({ "message": format!("{authorization:?} {}", body["agentHash"]) });
    match refusal {
        Some(status) => (StatusCode::from_u16(status).unwrap(), Json(echo)),
        None => (StatusCode::OK, Json(json!({ "data": data }))),
    }
}
