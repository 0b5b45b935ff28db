//! A loopback server that follows a script, for responses that the emulator would never give.

use std::collections::HashMap;
use std::sync::Arc;

use novu_agents::Client;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio::task::{JoinHandle, JoinSet};
use tokio_rustls::TlsAcceptor;

/// What the server does with one request.
#[derive(Clone, Default)]
pub struct Step {
    /// Without one, nothing is written.
    status: Option<u16>,
    headers: String,
    body: String,
    echoes_key: bool,
    is_cut_short: bool,
    hangs: bool,
}

impl Step {
    pub fn text(status: u16, body: impl Into<String>) -> Self {
        Self { status: Some(status), body: body.into(), ..Self::default() }
    }

    pub fn json(status: u16, body: Value) -> Self {
        Self::text(status, body.to_string()).header("Content-Type", "application/json")
    }

    pub fn sent() -> Self {
        Self::json(200, json!({ "data": { "messageId": "m1", "platformThreadId": "t1" } }))
    }

    pub fn error(status: u16, message: &str) -> Self {
        Self::json(status, json!({ "statusCode": status, "message": message }))
    }

    pub fn delivery_failed(status: u16) -> Self {
        Self::json(status, json!({ "error": "delivery_failed", "message": "The platform said no" }))
    }

    /// Closes the connection with no response.
    pub fn close() -> Self {
        Self::default()
    }

    /// Holds the connection, with no response, until the client closes it.
    pub fn hang() -> Self {
        Self { hangs: true, ..Self::default() }
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers += &format!("{name}: {value}\r\n");
        self
    }

    /// Repeats the request's `Idempotency-Key`, as Novu does where idempotency is on.
    pub fn echo(self) -> Self {
        Self { echoes_key: true, ..self }
    }

    /// Closes the connection halfway through the body.
    pub fn cut_short(self) -> Self {
        Self { is_cut_short: true, ..self }
    }
}

#[derive(Clone, Debug)]
pub struct Request {
    /// The method and the target, as in `GET /v1/agents`.
    pub line: String,
    /// By lower-case name.
    pub headers: HashMap<String, String>,
    pub body: String,
}

impl Request {
    pub fn key(&self) -> &str {
        &self.headers["idempotency-key"]
    }
}

#[derive(Default)]
struct Seen {
    requests: Vec<Request>,
    connections: usize,
    hang_ups: usize,
}

pub struct Server {
    pub url: String,
    seen: watch::Sender<Seen>,
    task: JoinHandle<()>,
}

impl Server {
    /// Takes the steps in order, and then answers [`Step::sent`], so that a wrong resend shows as a success.
    pub async fn start(script: impl IntoIterator<Item = Step>) -> Self {
        Self::serve(script.into_iter().collect(), None).await
    }

    pub async fn start_tls(acceptor: TlsAcceptor) -> Self {
        Self::serve(Arc::new([]), Some(acceptor)).await
    }

    async fn serve(script: Arc<[Step]>, tls: Option<TlsAcceptor>) -> Self {
        Self::accept(TcpListener::bind("127.0.0.1:0").await.unwrap(), script, tls)
    }

    pub fn on(listener: TcpListener) -> Self {
        Self::accept(listener, Arc::new([]), None)
    }

    fn accept(listener: TcpListener, script: Arc<[Step]>, tls: Option<TlsAcceptor>) -> Self {
        let url =
            format!("{}://{}", if tls.is_some() { "https" } else { "http" }, listener.local_addr().unwrap());
        let seen = watch::Sender::new(Seen::default());
        let shared = seen.clone();
        let task = tokio::spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok((stream, _)) = listener.accept().await {
                shared.send_modify(|seen| seen.connections += 1);
                let (script, tls, seen) = (script.clone(), tls.clone(), shared.clone());
                connections.spawn(async move {
                    match tls {
                        Some(tls) => converse(tls.accept(stream).await.ok()?, &script, &seen).await,
                        None => converse(stream, &script, &seen).await,
                    }
                });
            }
        });
        Self { url, seen, task }
    }

    pub fn client(&self) -> Client {
        super::builder(&self.url).build().unwrap()
    }

    pub fn requests(&self) -> Vec<Request> {
        self.seen.borrow().requests.clone()
    }

    pub fn connections(&self) -> usize {
        self.seen.borrow().connections
    }

    pub async fn wait_for_requests(&self, count: usize) {
        self.seen.subscribe().wait_for(|seen| seen.requests.len() >= count).await.unwrap();
    }

    /// Waits until the client closes a connection that met [`Step::hang`].
    pub async fn wait_for_hang_up(&self) {
        self.seen.subscribe().wait_for(|seen| seen.hang_ups > 0).await.unwrap();
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn converse(
    stream: impl AsyncRead + AsyncWrite + Unpin,
    script: &[Step],
    seen: &watch::Sender<Seen>,
) -> Option<()> {
    let mut stream = BufReader::new(stream);
    loop {
        let request = read_request(&mut stream).await?;
        let mut step = Step::sent();
        seen.send_modify(|seen| {
            step = script.get(seen.requests.len()).unwrap_or(&step).clone();
            seen.requests.push(request.clone());
        });
        if step.hangs {
            stream.read_u8().await.unwrap_err();
            seen.send_modify(|seen| seen.hang_ups += 1);
        }
        if step.echoes_key {
            step = step.header("Idempotency-Key", request.key());
        }
        let Step { status, headers, body, is_cut_short, .. } = step;
        let head =
            format!("HTTP/1.1 {} Scripted\r\nContent-Length: {}\r\n{headers}\r\n", status?, body.len());
        let written = if is_cut_short { body.len() / 2 } else { body.len() };
        stream.write_all(&[head.as_bytes(), &body.as_bytes()[..written]].concat()).await.ok()?;
        stream.flush().await.ok()?;
        if is_cut_short {
            return None;
        }
    }
}

async fn read_request(stream: &mut BufReader<impl AsyncRead + Unpin>) -> Option<Request> {
    let mut lines = stream.lines();
    let line = lines.next_line().await.ok()??.strip_suffix(" HTTP/1.1")?.to_owned();
    let mut headers = HashMap::new();
    while let Some((name, value)) = lines.next_line().await.ok()??.split_once(": ") {
        headers.insert(name.to_lowercase(), value.to_owned());
    }
    let mut body = vec![0; headers.get("content-length").map_or(0, |length| length.parse().unwrap())];
    stream.read_exact(&mut body).await.ok()?;
    Some(Request { line, headers, body: String::from_utf8(body).unwrap() })
}
