//! Tells the playground what Novu never sees of a turn. Only a signed delivery can ask for that, and only on loopback.
//!
//! A turn's notes are the body of one request. If that breaks off, the playground knows that the process is gone.

use std::convert::Infallible;
use std::error::Error;
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use novu_agents_protocol::playground::{Line, Note};
use serde_json::Value;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;
use url::Url;

use crate::sync::lock;
use crate::transport::Settings;
use crate::{ToolCall, ToolResult};

const TEXT_CHARS: usize = 20_000;
const VALUE_BYTES: usize = 64 * 1024;
/// A playground that is paused must not hold a conversation up.
const LAST_NOTE_TIMEOUT: Duration = Duration::from_secs(1);

pub(crate) struct Playground {
    url: Url,
    lines: mpsc::UnboundedSender<Line>,
    uploaded: CancellationToken,
    /// A host's own words for the exception that it last raised, and its traceback.
    explained: Mutex<Option<(String, String)>>,
}

impl Playground {
    pub fn open(url: Url) -> Self {
        let ((lines, queue), uploaded) = (mpsc::unbounded_channel(), CancellationToken::new());
        let (upload, done) = (upload(url.clone(), queue), uploaded.clone().drop_guard());
        tokio::spawn(async move {
            if let Err(error) = upload.await {
                tracing::debug!("the playground did not take this turn's notes: {}", error.without_url());
            }
            drop(done);
        });
        Self { url, lines, uploaded, explained: Mutex::default() }
    }

    /// For a delivery that gets no turn of its own.
    pub fn skip(url: Url, outcome: &str) {
        Self::open(url).end(outcome, None);
    }

    fn tell(&self, note: Note) {
        let _ = self.lines.send(Line { at: SystemTime::now(), note });
    }

    pub fn start(&self, attempt: u32, client: &Settings) {
        let is_here = |api: &Url| {
            api.port() == self.url.port()
                && (api.host() == self.url.host() || api.domain() == Some("localhost"))
        };
        let api = client.has_own_url.then(|| Url::parse(&client.base_url).ok()).flatten();
        let answers_at = api.filter(|api| !is_here(api)).map(|api| api.origin().ascii_serialization());
        self.tell(Note::Start { attempt, answers_at });
    }

    pub fn refused(&self, verb: &str, error: &dyn Error) {
        self.tell(Note::Refused { verb: verb.into(), message: shortened(&error.to_string()) });
    }

    pub fn warn(&self, message: &str) {
        self.tell(Note::Warning { message: shortened(message) });
    }

    pub fn tool_call(&self, call: &ToolCall, needs_approval: bool) {
        let (id, name, input) = (call.id.clone(), call.name.clone(), call.input.as_ref().map(shown));
        self.tell(Note::ToolCall { id, name, input, needs_approval });
    }

    pub fn tool_result(&self, result: &ToolResult, has_failed: bool) {
        let (id, name) = (result.tool_call_id.clone(), result.tool_name.clone());
        let output = result.output.as_ref().map(shown).unwrap_or_default();
        self.tell(Note::ToolResult { id, name, output, has_failed });
    }

    /// For a host whose descriptions have no traceback, since its logger prints one.
    #[cfg(feature = "bindings")]
    pub fn explain(&self, message: &str, traceback: &str) {
        *lock(&self.explained) = Some((shortened(message), shortened(traceback)));
    }

    /// A description of several lines is a stack trace, whose first has the message.
    pub fn failed(&self, handler: &str, error: &(dyn Error + 'static)) {
        let explained = lock(&self.explained).take().filter(|_| !error.is::<crate::NovuError>());
        let (message, traceback) = explained.unwrap_or_else(|| {
            let causes = std::iter::successors(Some(error), |error| (*error).source());
            let text = shortened(&Vec::from_iter(causes.map(ToString::to_string)).join("\nCaused by: "));
            (text.lines().next().unwrap_or_default().into(), text)
        });
        let traceback = (traceback != message).then_some(traceback);
        self.tell(Note::Failure { handler: handler.into(), message, traceback });
    }

    pub fn end(&self, outcome: &str, error: Option<String>) {
        self.tell(Note::End { outcome: outcome.into(), error: error.as_deref().map(shortened) });
    }

    /// Waits until the playground has the last note.
    pub async fn flush(&self) {
        let _ = tokio::time::timeout(LAST_NOTE_TIMEOUT, self.uploaded.cancelled()).await;
    }
}

/// It has a client of its own, so that no proxy and no redirect can take a note elsewhere.
async fn upload(url: Url, queue: mpsc::UnboundedReceiver<Line>) -> reqwest::Result<()> {
    let lines = futures_util::stream::unfold(Some(queue), async |queue| {
        let mut queue = queue?;
        let line = queue.recv().await?;
        let text = serde_json::to_string(&line).ok()? + "\n";
        Some((Ok::<_, Infallible>(text), (!matches!(line.note, Note::End { .. })).then_some(queue)))
    });
    let client = reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none());
    let request = client.tls_certs_only([]).build()?.post(url).body(reqwest::Body::wrap_stream(lines));
    request.send().await?.error_for_status().map(drop)
}

fn shortened(text: &str) -> String {
    text.chars().take(TEXT_CHARS).collect()
}

/// Whole or not at all, since the page hides a secret by its member's name.
fn shown(value: &Value) -> Value {
    match value.to_string().len() {
        ..=VALUE_BYTES => value.clone(),
        bytes => format!("({bytes} bytes, which is too long to show)").into(),
    }
}
