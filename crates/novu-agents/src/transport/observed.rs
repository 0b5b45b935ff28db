//! Tells `tracing` of each attempt at a request, in the names that OpenTelemetry gives an HTTP client's.

use std::sync::{Arc, OnceLock};
use std::time::{Instant, SystemTime, UNIX_EPOCH};

use http::{Method, StatusCode};
use tracing::field::Empty;
use tracing::{Level, Span};
use url::Url;

use super::attempt::{ExchangeError, Response};

/// Only the generated route knows these, so they are set as the request leaves.
pub(super) type Target = Arc<OnceLock<(Method, Url)>>;

/// An attempt that is reported when it is dropped, since its turn may be cut off first.
pub(super) struct Observed {
    pub span: Span,
    pub target: Target,
    resends: u32,
    started: (SystemTime, Instant),
    status: Option<StatusCode>,
    failure: Option<&'static str>,
}

impl Observed {
    /// `None` while nobody listens.
    pub fn start(resends: u32) -> Option<Self> {
        let span = tracing::info_span!(
            "novu.request",
            otel.kind = "client",
            otel.status_code = Empty,
            http.request.method = Empty,
            url.full = Empty,
            server.address = Empty,
            server.port = Empty,
            http.request.resend_count = Empty,
            http.response.status_code = Empty,
            "error.type" = Empty,
        );
        (!span.is_disabled() || tracing::enabled!(Level::DEBUG)).then(|| Self {
            span,
            target: Target::default(),
            resends,
            started: (SystemTime::now(), Instant::now()),
            status: None,
            failure: Some("cancelled"),
        })
    }

    pub fn end(mut self, exchange: &Result<Response, ExchangeError>) {
        self.status = exchange.as_ref().ok().map(|response| response.head.status());
        self.failure = match exchange.as_ref().map(|response| &response.body) {
            Ok(Ok(_)) => None,
            Ok(Err(ExchangeError::TimedOut(_))) | Err(ExchangeError::TimedOut(_)) => Some("timeout"),
            _ => Some("connection"),
        };
    }
}

impl Drop for Observed {
    fn drop(&mut self) {
        let Some((method, url)) = self.target.get() else { return };
        let (method, path, address, port) =
            (method.as_str(), url.path(), url.host_str(), url.port_or_known_default());
        // The query may hold what a user wrote.
        let full = format!("{}{path}", url.origin().ascii_serialization());
        let (status, resends) =
            (self.status.map(|status| status.as_u16()), Some(self.resends).filter(|count| *count > 0));
        let refusal = self.status.as_ref().filter(|status| !status.is_success()).map(StatusCode::as_str);
        let error = self.failure.or(refusal);
        self.span
            .record("otel.status_code", error.map(|_| "error"))
            .record("http.request.method", method)
            .record("url.full", &full)
            .record("server.address", address)
            .record("server.port", port)
            .record("http.request.resend_count", resends)
            .record("http.response.status_code", status)
            .record("error.type", error);
        let duration = self.started.1.elapsed();
        tracing::event!(
            name: "request",
            Level::DEBUG,
            started = self.started.0.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64(),
            duration = duration.as_secs_f64(),
            http.request.method = method,
            url.full = full,
            server.address = address,
            server.port = port,
            http.request.resend_count = resends,
            http.response.status_code = status,
            "error.type" = error,
            "{method} {path} ended with {} after {} ms",
            self.failure.or(self.status.as_ref().map(StatusCode::as_str)).unwrap_or_default(),
            duration.as_millis(),
        );
    }
}
