//! What the page shows of a request beyond the request log: its time and its response.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant, SystemTime};

use axum::body::{Body, HttpBody, to_bytes};
use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::Response;

use super::views::traffic::Subject;
use crate::state::Shared;

/// With the log's 10,000 requests, this bounds the memory.
const KEPT_RESPONSE_BYTES: usize = 8 * 1024;

/// It travels to the request log among the request's extensions.
#[derive(Debug, PartialEq)]
pub(crate) struct Trace {
    pub(super) arrived: SystemTime,
    /// Read from the body when the page first lists the request.
    pub(super) subject: OnceLock<Subject>,
    pub(super) ending: OnceLock<Ending>,
}

#[derive(Debug, PartialEq)]
pub(super) struct Ending {
    pub took: Duration,
    /// The start of the response's body.
    pub response: String,
}

/// Ends the trace when dropped, which is all that happens to a request whose caller gives up.
struct Stopwatch {
    shared: Arc<Shared>,
    trace: Arc<Trace>,
    started: Instant,
    response: String,
}

impl Drop for Stopwatch {
    fn drop(&mut self) {
        let ending = Ending { took: self.started.elapsed(), response: std::mem::take(&mut self.response) };
        let _ = self.trace.ending.set(ending);
        self.shared.touch();
    }
}

pub(super) async fn follow(State(shared): State<Arc<Shared>>, mut request: Request, next: Next) -> Response {
    if request.uri().path().starts_with("/_") {
        return next.run(request).await;
    }
    let trace =
        Arc::new(Trace { arrived: SystemTime::now(), subject: OnceLock::new(), ending: OnceLock::new() });
    request.extensions_mut().insert(trace.clone());
    let mut stopwatch = Stopwatch { shared, trace, started: Instant::now(), response: String::new() };
    let response = next.run(request).await;
    if response.body().size_hint().exact().is_none() {
        return response;
    }
    let (head, body) = response.into_parts();
    let body = to_bytes(body, usize::MAX).await.unwrap_or_default();
    stopwatch.response = String::from_utf8_lossy(&body[..body.len().min(KEPT_RESPONSE_BYTES)]).into_owned();
    Response::from_parts(head, Body::from(body))
}
