//! Runs a model that lives behind an AG-UI endpoint.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use futures_util::{FutureExt, Stream, StreamExt, TryStreamExt, stream};
use http::header::{ACCEPT, CONTENT_TYPE};
use http::{HeaderMap, HeaderName, HeaderValue};
use novu_agents_protocol::limits::RUN_BYTES;
use novu_agents_protocol::text::excerpt;
use serde_json::Value;
use sse_stream::SseByteStream;
use tokio::time::timeout;
use url::Url;

use super::{Context, ModelRun};
use crate::secret::Secret;
use crate::transport::{checked_timeout, root_cause};
use crate::turn::relay::run_error;
use crate::{BoxError, NovuError, RelayWriter, Relayed, Result};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);
const EVENT_STREAM: &str = "text/event-stream";
/// Events take many times the size of the text in them.
const STREAM_BYTES: usize = 8 * RUN_BYTES;

type Runner = Box<dyn Fn(Context<ModelRun>) -> BoxFuture<'static, Result<Relayed, BoxError>> + Send + Sync>;

/// A handler for [`on_run`](crate::Agent::on_run) that posts each run's input to an AG-UI endpoint, and relays its events.
///
/// The turn fails if the endpoint sends nothing for `timeout`, which is two minutes by default. A request is never
/// resent, since the endpoint may have run a tool.
///
/// ```
/// use novu_agents::{Agent, remote_runner};
///
/// # fn main() -> novu_agents::Result<()> {
/// let runner = remote_runner("http://localhost:8000/agent", [("Authorization", "Bearer t0ken")], None)?;
/// let support = Agent::new("support").on_run(runner);
/// # Ok(()) }
/// ```
pub fn remote_runner<'a>(
    url: &str,
    headers: impl IntoIterator<Item = (&'a str, &'a str)>,
    timeout: Option<Duration>,
) -> Result<Runner> {
    let endpoint = Arc::new(Endpoint::new(url, headers, timeout)?);
    Ok(Box::new(move |ctx| {
        let endpoint = endpoint.clone();
        async move { Ok(endpoint.run(&ctx).await?) }.boxed()
    }))
}

pub(crate) struct Endpoint {
    url: Url,
    headers: HeaderMap,
    /// An error page may quote the request.
    secrets: Vec<Secret>,
    timeout: Duration,
}

impl Endpoint {
    pub fn new<'a>(
        url: &str,
        given: impl IntoIterator<Item = (&'a str, &'a str)>,
        timeout: Option<Duration>,
    ) -> Result<Self> {
        let url = Url::parse(url.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or_else(|| {
            NovuError::config("The AG-UI endpoint's URL must start with http:// or https://.")
        })?;
        let (mut headers, mut secrets) = (HeaderMap::new(), Vec::new());
        for (name, value) in given {
            // A name with a mistake in it may be the whole header, secret and all.
            let name = HeaderName::try_from(name.trim()).map_err(|_| {
                NovuError::config(
                    "A header's name for the AG-UI endpoint may hold only letters, digits and hyphens.",
                )
            })?;
            let mut header = HeaderValue::try_from(value.trim()).map_err(|_| {
                NovuError::config(format!(
                    "The header `{name}` has a line break or a control character. Remove it."
                ))
            })?;
            header.set_sensitive(true);
            headers.append(name, header);
            secrets.extend(value.split_whitespace().last().map(String::from));
        }
        secrets
            .extend(url.query_pairs().map(|(_, value)| value.into()).chain(url.password().map(String::from)));
        let (secrets, timeout) =
            (secrets.into_iter().map(Secret::new).collect(), timeout.unwrap_or(DEFAULT_TIMEOUT));
        Ok(Self { url, headers, secrets, timeout: checked_timeout(timeout)? })
    }

    pub async fn run<Subject>(&self, ctx: &Context<Subject>) -> Result<Relayed> {
        // Inside the relay, so that typing stays on and a Stop is noticed while the endpoint is silent.
        let events =
            stream::once(async { self.post(ctx).await.map(|response| self.events(response)) }).try_flatten();
        let events = events.map_err(|error| ctx.outbox().with_turn_outcome(error));
        RelayWriter::pump(ctx, events, true).await.map_err(|mut error| {
            error.0.message = self.redact(error.0.message);
            error
        })
    }

    async fn post<Subject>(&self, ctx: &Context<Subject>) -> Result<reqwest::Response> {
        let request = ctx.outbox().route.client.transport.outside()?.post(self.url.clone());
        let request = request
            .header(ACCEPT, EVENT_STREAM)
            .json(&ctx.run_input(None).await?)
            .headers(self.headers.clone());
        let mut response = self.in_time(request.send()).await?;
        let (status, content_type) = (response.status(), response.headers().get(CONTENT_TYPE));
        if status.is_success()
            && content_type.is_some_and(|kind| kind.as_bytes().starts_with(EVENT_STREAM.as_bytes()))
        {
            return Ok(response);
        }
        let start = self.in_time(response.chunk()).await.ok().flatten().unwrap_or_default();
        let start = excerpt(&self.redact(String::from_utf8_lossy(&start).into()), 300);
        let mut error = self.failed(&format!(
            "answered {status} and no event stream. Check its URL and headers. It said: {start}"
        ));
        error.0.status = Some(status.as_u16());
        Err(error)
    }

    /// They end with a failure, which the relay reaches only if no `RUN_FINISHED` has come.
    fn events(&self, response: reqwest::Response) -> impl Stream<Item = Result<Value>> {
        let chunks = stream::try_unfold((response, 0), move |(mut response, earlier)| async move {
            let Some(chunk) = self.in_time(response.chunk()).await? else { return Ok(None) };
            match earlier + chunk.len() {
                bytes if bytes > STREAM_BYTES => {
                    Err(self.failed("has sent over 512 MiB, so it was stopped."))
                }
                bytes => Ok(Some((chunk, (response, bytes)))),
            }
        });
        let read = |event: Result<sse_stream::Sse, _>| match event {
            Ok(event) => serde_json::from_str(event.data.as_deref().unwrap_or("null"))
                .map_err(|error| self.failed(&format!("sent an event that is not JSON: {error}."))),
            Err(sse_stream::Error::Body(error)) => {
                Err(error.downcast().map_or_else(|other| run_error(other.to_string()), |own| *own))
            }
            Err(error) => Err(self.failed(&format!("sent a broken event stream: {error}."))),
        };
        let early_end = async {
            Err(self.failed("ended its events before RUN_FINISHED, so its answer may be incomplete."))
        };
        SseByteStream::new(chunks).map(read).chain(stream::once(early_end))
    }

    async fn in_time<T>(&self, exchange: impl Future<Output = reqwest::Result<T>>) -> Result<T> {
        match timeout(self.timeout, exchange).await {
            Ok(Ok(result)) => Ok(result),
            Ok(Err(error)) if error.is_connect() => {
                Err(self
                    .failed(&format!("cannot be reached: {}. Check that it is running.", root_cause(error))))
            }
            Ok(Err(error)) => Err(self.failed(&format!("broke off: {}.", root_cause(error)))),
            Err(_) => Err(self.failed(&format!(
                "sent nothing for {:?}. If its tools take that long, raise the runner's timeout.",
                self.timeout
            ))),
        }
    }

    /// The rest of the URL may hold a secret.
    fn failed(&self, problem: &str) -> NovuError {
        run_error(format!("The AG-UI endpoint at {} {problem}", self.url.origin().ascii_serialization()))
    }

    /// A short value is no secret, and hiding it would garble the text.
    fn redact(&self, text: String) -> String {
        let secrets = self.secrets.iter().filter(|secret| secret.expose().len() >= 8);
        secrets.fold(text, |text, secret| secret.redact(&text))
    }
}
