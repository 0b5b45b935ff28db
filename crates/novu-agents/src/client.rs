//! The client's calls.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use http::Method;
use novu_agents_protocol::replay::{Repeat, RetrySafety};
use novu_agents_protocol::rules::{check_raw, check_reply};
use novu_agents_protocol::text::excerpt;
use serde::Deserialize;
use serde_json::Value;
use tracing::Instrument;

use crate::transport::Transport;
use crate::transport::path::{check_id, check_raw_path};
use crate::turn::inline_files::{self, InlineFiles};
use crate::{CallOptions, ClientBuilder, NovuError, Result, SentMessage, Violation};

/// A client of one Novu environment. Clones are cheap, and share their connections.
#[derive(Clone)]
pub struct Client {
    pub(crate) transport: Arc<Transport>,
    pub(crate) inline_files: Arc<InlineFiles>,
    /// In place of the transport's own.
    timeout: Option<Duration>,
}

/// Everything that is wrong with a request for [`Client::send_reply`]. Nothing is sent.
///
/// `request` is a [`ReplyRequest`](crate::ReplyRequest) or Novu's own JSON.
pub fn validate_reply(request: impl Into<Value>) -> Vec<Violation> {
    check_reply(request.into()).err().unwrap_or_default()
}

impl Client {
    /// A client with every default, which reads `NOVU_SECRET_KEY` and `NOVU_API_URL`.
    pub fn new() -> Result<Self> {
        Self::builder().build()
    }

    /// Starts a client with options.
    pub fn builder() -> ClientBuilder {
        ClientBuilder::default()
    }

    /// The API URL that the client settled on.
    #[doc(hidden)]
    pub fn api_url(&self) -> &str {
        &self.transport.settings.base_url
    }

    /// The signature that Novu would put on a delivery, if the client has a secret key.
    #[doc(hidden)]
    pub fn sign(&self, millis: u64, body: &[u8]) -> Option<String> {
        let key = self.transport.settings.secret_key.as_ref()?;
        Some(novu_agents_protocol::signature::sign(key.expose(), millis, body))
    }

    pub(crate) fn over(transport: Transport) -> Self {
        Self { transport: Arc::new(transport), inline_files: Arc::default(), timeout: None }
    }

    /// A clone whose attempts may take this long, as in `client.with_timeout(limit).agents().list(None)`.
    #[must_use]
    pub fn with_timeout(&self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self.clone() }
    }

    /// `options`, with this client's timeout unless they have one.
    pub(crate) fn timed(&self, options: CallOptions) -> CallOptions {
        CallOptions { timeout: options.timeout.or(self.timeout), ..options }
    }

    /// Checks a request and sends it to `POST /v1/agents/{agentId}/reply`. Returns the message, if one was
    /// posted or edited.
    ///
    /// `request` is a [`ReplyRequest`](crate::ReplyRequest) or Novu's own JSON.
    pub async fn send_reply(&self, agent_id: &str, request: impl Into<Value>) -> Result<Option<SentMessage>> {
        self.send_reply_with(agent_id, request, CallOptions::new()).await
    }

    /// [`send_reply`](Self::send_reply), with options for this call.
    pub async fn send_reply_with(
        &self,
        agent_id: &str,
        request: impl Into<Value>,
        options: CallOptions,
    ) -> Result<Option<SentMessage>> {
        let request = request.into();
        let files = inline_files::in_reply(&request);
        let (body, safety) = match (check_id("agentId", agent_id), check_reply(request)) {
            (Ok(()), Ok(checked)) => checked,
            (id, body) => {
                return Err(
                    Vec::from_iter(id.err().into_iter().chain(body.err().into_iter().flatten())).into()
                );
            }
        };
        if let Some((conversation, bytes)) = &files {
            self.inline_files.check(conversation, *bytes, false)?;
        }
        let (body, options) = (&body, self.timed(options));
        let call = self
            .transport
            .send(safety, &options, |routes| async move { routes.send_reply(agent_id, body).await });
        let response = call.instrument(tracing::info_span!("novu.send_reply", agent_id)).await?;
        if let Some((conversation, bytes)) = &files {
            self.inline_files.sent(conversation, *bytes);
        }
        Ok(SentMessage::deserialize(&response["data"]).ok())
    }

    /// Calls a route that this client has no method for, and returns the response's whole JSON.
    ///
    /// `path` starts with `/v1/` and may have a query. The body is checked for size only, and only
    /// a `GET` is taken to be safe to repeat.
    pub async fn raw_request(&self, method: &str, path: &str, json: Option<Value>) -> Result<Value> {
        self.raw_request_with(method, path, json, CallOptions::new()).await
    }

    /// [`raw_request`](Self::raw_request), with options for this call.
    pub async fn raw_request_with(
        &self,
        method: &str,
        path: &str,
        json: Option<Value>,
        options: CallOptions,
    ) -> Result<Value> {
        let known = [Method::GET, Method::POST, Method::PUT, Method::PATCH, Method::DELETE];
        let method =
            known.iter().find(|known| known.as_str().eq_ignore_ascii_case(method)).ok_or_else(|| {
                let message =
                    format!("must be GET, POST, PUT, PATCH or DELETE, not `{}`", excerpt(method, 16));
                NovuError::from(Violation::new("http-method", "method", message))
            })?;
        check_raw_path(path)?;
        let body = json.map(check_raw).transpose()?;
        let (body, options) = (body.as_ref(), self.timed(options));
        let safety = RetrySafety::opaque(if method == Method::GET { Repeat::Read } else { Repeat::Doubles });
        let call = self
            .transport
            .send(safety, &options, |routes| async move { routes.raw(method, path, body).await });
        call.instrument(tracing::info_span!("novu.raw_request", %method)).await
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Client")
            .field("api_url", &self.transport.settings.base_url)
            .finish_non_exhaustive()
    }
}
