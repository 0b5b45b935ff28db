//! Records each request's time and response for the page.

use std::sync::Arc;
use std::time::Instant;

use axum::body::{Body, HttpBody, to_bytes};
use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::Response;

use crate::state::Shared;
use crate::trace::{Completion, Trace};

/// With the log's 10,000 requests, this bounds the memory.
const KEPT_RESPONSE_BYTES: usize = 8 * 1024;

/// Ends the trace when dropped, which is all that happens to a request whose caller gives up.
struct Stopwatch {
    shared: Arc<Shared>,
    trace: Arc<Trace>,
    started: Instant,
    response: Option<String>,
}

impl Drop for Stopwatch {
    fn drop(&mut self) {
        let completion = Completion { took: self.started.elapsed(), response: self.response.take() };
        let _ = self.trace.completion.set(completion);
        self.shared.touch();
    }
}

pub(super) async fn record(State(shared): State<Arc<Shared>>, mut request: Request, next: Next) -> Response {
    if request.uri().path().starts_with("/_") {
        return next.run(request).await;
    }
    let trace = Arc::new(Trace::start());
    request.extensions_mut().insert(trace.clone());
    let mut stopwatch = Stopwatch { shared, trace, started: Instant::now(), response: None };
    let response = next.run(request).await;
    let kept = stopwatch.response.insert(String::new());
    if response.body().size_hint().exact().is_none() {
        return response;
    }
    let (head, body) = response.into_parts();
    let body = to_bytes(body, usize::MAX).await.unwrap_or_default();
    *kept = String::from_utf8_lossy(&body[..body.len().min(KEPT_RESPONSE_BYTES)]).into_owned();
    Response::from_parts(head, Body::from(body))
}
