//! One socket: Novu Cloud's plain WebSocket, or the few Socket.IO packets that a self-hosted Novu sends.

use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use novu_agents_protocol::parse_response;
use serde_json::Value;
use tokio::time::{Instant, timeout, timeout_at};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use url::Url;

use crate::transport::Transport;
use crate::{ErrorKind, NovuError, Result};

/// Each cloud's API, its socket, and the name that Novu's own SDK takes for that socket.
const CLOUDS: [(&str, &str, &str); 2] = [
    ("https://api.novu.co", "wss://socket.novu.co", "https://ws.novu.co"),
    ("https://eu.api.novu.co", "wss://eu.socket.novu.co", "https://eu.ws.novu.co"),
];
const EVENT: &str = "agent_event";
const SESSION_EXPIRED: u16 = 4001;
const LONGEST_SILENCE: Duration = Duration::from_secs(600);

pub(super) struct Endpoint {
    /// As HTTP, and without the token.
    url: Url,
    is_socket_io: bool,
    keep_alive: Duration,
}

impl Endpoint {
    pub fn new(socket_url: Option<&str>, api_url: &str, keep_alive: Duration) -> Result<Self> {
        let own = socket_url.map(|url| url.trim().trim_end_matches('/'));
        let cloud = CLOUDS.iter().find(|(api, _, alias)| own.map_or(*api == api_url, |own| own == *alias));
        // No default here: the token of a self-hosted Novu must not go to the cloud.
        let text = cloud.map(|(_, socket, _)| *socket).or(own).ok_or_else(|| {
            NovuError::config(
                "A chat with an API URL of its own needs a socket URL too. Give that of your Novu's socket \
                 server, or the emulator's own URL.",
            )
        })?;
        let url = Url::parse(text).ok().filter(|url| {
            url.username().is_empty() && url.password().is_none() && url.query().or(url.fragment()).is_none()
        });
        let (mut url, scheme, is_socket_io) = match url {
            Some(url) if url.scheme() == "ws" => (url, "http", false),
            Some(url) if url.scheme() == "wss" => (url, "https", false),
            Some(url) if url.scheme() == "http" => (url, "http", true),
            Some(url) if url.scheme() == "https" => (url, "https", true),
            _ => {
                return Err(NovuError::config(
                    "The socket URL must start with wss:// or ws:// (for Socket.IO, https:// or http://), \
                     and have no user, query or fragment.",
                ));
            }
        };
        url.set_scheme(scheme).expect("these four schemes are interchangeable");
        if is_socket_io {
            let prefix = url.path().trim_end_matches("/socket.io").trim_end_matches('/');
            url.set_path(&format!("{prefix}/socket.io/"));
            url.set_query(Some("EIO=4&transport=websocket"));
        }
        Ok(Self { url, is_socket_io, keep_alive })
    }
}

pub(super) enum Received {
    /// From here on, no event is missed.
    Ready,
    Envelope(Value),
}

pub(super) struct Socket {
    stream: WebSocketStream<reqwest::Upgraded>,
    is_socket_io: bool,
    is_ready: bool,
    /// How long the server may be silent, and when that runs out or the next ping is due.
    patience: Duration,
    deadline: Instant,
    awaits_answer: bool,
}

impl Socket {
    /// An error of the kind `Authentication`, here or from `receive`, calls for a new token.
    pub async fn open(endpoint: &Endpoint, transport: &Transport) -> Result<Self> {
        let Endpoint { ref url, is_socket_io, keep_alive } = *endpoint;
        let stream = transport.open_socket(url).await?;
        let patience = if is_socket_io { transport.settings.timeout } else { keep_alive };
        // The first ping goes at once, so that a dead link is found within one `keep_alive`.
        let deadline = Instant::now() + if is_socket_io { patience } else { Duration::ZERO };
        Ok(Self { stream, is_socket_io, is_ready: false, patience, deadline, awaits_answer: false })
    }

    pub async fn receive(&mut self) -> Result<Received> {
        if !self.is_socket_io && !std::mem::replace(&mut self.is_ready, true) {
            return Ok(Received::Ready);
        }
        loop {
            let Ok(message) = timeout_at(self.deadline, self.stream.next()).await else {
                if self.is_socket_io || std::mem::replace(&mut self.awaits_answer, true) {
                    return Err(silent());
                }
                self.deadline = Instant::now() + self.patience;
                self.send("ping").await?;
                continue;
            };
            self.awaits_answer = false;
            let received = match message.transpose().map_err(|error| lost(&format!("broke: {error}")))? {
                Some(Message::Text(text)) if self.is_socket_io => self.read_packet(&text).await?,
                Some(Message::Text(text)) => read_frame(&text),
                Some(Message::Close(Some(close))) if u16::from(close.code) == SESSION_EXPIRED => {
                    return Err(expired());
                }
                Some(Message::Close(_)) | None => return Err(lost("was closed by the server")),
                Some(_) => None,
            };
            if let Some(received) = received {
                return Ok(received);
            }
        }
    }

    /// Engine.IO 4, with Socket.IO's main namespace inside its `4` packets.
    async fn read_packet(&mut self, packet: &str) -> Result<Option<Received>> {
        if let Some(handshake) = packet.strip_prefix('0') {
            let handshake = parse_response(handshake).unwrap_or_default();
            let millis = |name, default| Duration::from_millis(handshake[name].as_u64().unwrap_or(default));
            self.patience =
                (millis("pingInterval", 25_000) + millis("pingTimeout", 20_000)).min(LONGEST_SILENCE);
            return self.send("40").await.map(|()| None);
        }
        self.deadline = Instant::now() + self.patience;
        match packet.as_bytes() {
            [b'1', ..] => Err(lost("was closed by the server")),
            [b'2', ..] => self.send("3").await.map(|()| None),
            [b'4', b'0', ..] => Ok(Some(Received::Ready)),
            // Novu refuses a token by disconnecting the namespace.
            [b'4', b'1' | b'4', ..] => Err(expired()),
            [b'4', b'2', ..] => {
                let mut event = parse_response(&packet[2..]).unwrap_or_default();
                Ok(event.get_mut(1).map(Value::take).filter(|_| event[0] == EVENT).map(Received::Envelope))
            }
            _ => Ok(None),
        }
    }

    async fn send(&mut self, text: &'static str) -> Result<()> {
        let sent =
            timeout(self.patience, self.stream.send(Message::text(text))).await.map_err(|_| silent())?;
        sent.map_err(|error| lost(&format!("broke: {error}")))
    }
}

/// Anything else is `pong`, or an event of the inbox.
fn read_frame(text: &str) -> Option<Received> {
    let mut frame = parse_response(text).unwrap_or_default();
    frame.get_mut("data").map(Value::take).filter(|_| frame["event"] == EVENT).map(Received::Envelope)
}

fn lost(how: &str) -> NovuError {
    NovuError::new(ErrorKind::Connection, format!("The socket {how}."))
}

fn silent() -> NovuError {
    NovuError::new(ErrorKind::Timeout, "The socket has gone silent.")
}

fn expired() -> NovuError {
    NovuError::new(ErrorKind::Authentication, "The socket's token has expired or was refused.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_url_names_its_socket() {
        for (socket_url, api_url, expected) in [
            (None, "https://api.novu.co", "https://socket.novu.co/"),
            (None, "https://eu.api.novu.co", "https://eu.socket.novu.co/"),
            (Some("https://eu.ws.novu.co/"), "https://novu.example", "https://eu.socket.novu.co/"),
            (Some("wss://novu.example/ws"), "https://novu.example", "https://novu.example/ws"),
            (
                Some("http://novu.example/ws/"),
                "",
                "http://novu.example/ws/socket.io/?EIO=4&transport=websocket",
            ),
        ] {
            assert_eq!(Endpoint::new(socket_url, api_url, Duration::ZERO).unwrap().url.as_str(), expected);
        }
    }
}
