//! The latest requests, as they arrived.

use std::collections::VecDeque;
use std::sync::Arc;

use axum::http::header::USER_AGENT;
use axum::http::request::Parts;
use serde::Serialize;
use serde_json::Value;
use tokio::sync::watch;

use crate::fault::Fault;
use crate::trace::Trace;

const KEPT_REQUESTS: usize = 10_000;
const KEPT_BODY_BYTES: usize = 64 * 1024 * 1024;

/// A request to one of Novu's routes. It holds no secret key.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct RecordedRequest {
    /// The HTTP method.
    pub method: String,
    /// The path and query, still percent-encoded.
    pub path: String,
    /// The `Idempotency-Key` header.
    pub idempotency_key: Option<String>,
    /// The `User-Agent` header.
    pub user_agent: Option<String>,
    /// The body as sent; null when it was empty, too large or not JSON.
    pub body: Value,
    /// The status of the response; none while there has been no response.
    pub status: Option<u16>,
    /// The fault that it drew.
    pub fault: Option<Fault>,
    /// Present while there is a playground.
    #[serde(skip)]
    pub(crate) trace: Option<Arc<Trace>>,
}

impl RecordedRequest {
    pub(crate) fn from_head(head: &Parts) -> Self {
        let header = |name: &str| {
            head.headers.get(name).map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned())
        };
        Self {
            method: head.method.to_string(),
            path: head.uri.path_and_query().map_or("/", |path| path.as_str()).to_owned(),
            idempotency_key: header("idempotency-key"),
            user_agent: header(USER_AGENT.as_str()),
            body: Value::Null,
            status: None,
            fault: None,
            trace: head.extensions.get().cloned(),
        }
    }
}

/// Bodies stay as bytes until someone looks, so that their size bounds the log's.
#[derive(Default)]
pub(crate) struct RequestLog {
    entries: VecDeque<(RecordedRequest, Vec<u8>)>,
    body_bytes: usize,
    arrived: watch::Sender<usize>,
}

impl RequestLog {
    /// Returns the request's number, for `set_status`.
    pub fn record(&mut self, request: RecordedRequest, body: Vec<u8>) -> usize {
        self.body_bytes += body.len();
        self.entries.push_back((request, body));
        while self.entries.len() > KEPT_REQUESTS || self.body_bytes > KEPT_BODY_BYTES {
            self.body_bytes -= self.entries.pop_front().map_or(0, |(_, body)| body.len());
        }
        self.arrived.send_modify(|count| *count += 1);
        self.count() - 1
    }

    pub fn set_status(&mut self, number: usize, status: u16) {
        let forgotten = self.count() - self.entries.len();
        if let Some((request, _)) = number.checked_sub(forgotten).and_then(|at| self.entries.get_mut(at)) {
            request.status = Some(status);
        }
    }

    /// How many have arrived, forgotten ones included.
    pub fn count(&self) -> usize {
        *self.arrived.borrow()
    }

    pub fn watch_count(&self) -> watch::Receiver<usize> {
        self.arrived.subscribe()
    }

    pub fn list(&self) -> Vec<RecordedRequest> {
        let with_body = |(request, body): &(RecordedRequest, Vec<u8>)| RecordedRequest {
            body: serde_json::from_slice(body).unwrap_or_default(),
            ..request.clone()
        };
        self.entries.iter().map(with_body).collect()
    }

    /// Each with its number and its body's bytes, oldest first.
    pub fn numbered(&self) -> impl DoubleEndedIterator<Item = (usize, &RecordedRequest, &[u8])> {
        let numbers = self.count() - self.entries.len()..self.count();
        numbers.zip(&self.entries).map(|(number, (request, body))| (number, request, body.as_slice()))
    }

    pub fn clear(&mut self) {
        self.entries.clear();
        self.body_bytes = 0;
        self.arrived.send_replace(0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn request() -> RecordedRequest {
        RecordedRequest::from_head(&axum::http::Request::new(()).into_parts().0)
    }

    #[test]
    fn the_oldest_requests_are_forgotten_but_still_counted() {
        let mut log = RequestLog::default();
        for number in 0..10_005 {
            log.record(request(), number.to_string().into_bytes());
        }
        log.set_status(2, 500);
        log.set_status(6, 200);
        let kept = log.list();
        assert_eq!((log.count(), kept.len()), (10_005, 10_000));
        assert_eq!((&kept[0].body, kept[0].status, kept[1].status), (&Value::from(5), None, Some(200)));
    }

    #[test]
    fn large_bodies_are_forgotten_sooner() {
        let mut log = RequestLog::default();
        for _ in 0..10 {
            log.record(request(), vec![0; 8 * 1024 * 1024]);
        }
        assert_eq!(log.list().len(), 8);
    }
}
