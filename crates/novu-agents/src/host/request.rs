//! A bridge's requests and responses, for a host that has its own HTTP types.

use futures_util::FutureExt;
use http::Request;
use http_body_util::BodyExt;
use novu_agents_protocol::signature;
use serde_json::{Value, json};

use crate::bridge::Upload;
use crate::store::Trace;
use crate::{Accepted, Bridge, ResponseBody};

/// A request whose body the host is reading. The core holds what has come of it.
pub struct HostRequest(pub(super) Upload, pub(super) Option<Trace>);

/// What to answer.
pub struct HostResponse {
    /// The HTTP status.
    pub status: u16,
    /// With names in lower case.
    pub headers: Vec<(String, String)>,
    /// JSON.
    pub body: Vec<u8>,
}

impl HostRequest {
    /// `query` is what follows the `?`, and `signature` the `novu-signature` header. An unstated length is zero.
    ///
    /// A part that HTTP does not allow is left out, which the bridge then refuses in its own words.
    pub fn new(
        bridge: &Bridge,
        method: &str,
        query: &str,
        signature: Option<&str>,
        stated_length: f64,
    ) -> Self {
        let mut head = Request::new(());
        *head.method_mut() = method.to_ascii_uppercase().parse().unwrap_or(http::Method::TRACE);
        *head.uri_mut() = format!("/?{query}").parse().unwrap_or_default();
        if let Some(header) = signature.and_then(|header| header.parse().ok()) {
            head.headers_mut().insert(signature::HEADER, header);
        }
        Self(bridge.upload(head, stated_length as u64), None)
    }

    /// The W3C context of the request's span. Its turn's `turn.start` has it, in whichever process that runs.
    pub fn set_trace(&mut self, parent: String, state: Option<String>) {
        // W3C lets a longer state go, and the sender chose it.
        self.1 = Some(Trace { parent, state: state.filter(|state| state.len() <= 512) });
    }

    /// Once this is false, read no more of the body.
    pub fn wants_more(&self) -> bool {
        self.0.wants_more()
    }

    /// Adds a piece of the body, and says whether more is wanted.
    pub fn push(&mut self, chunk: &[u8]) -> bool {
        self.0.push(chunk);
        self.wants_more()
    }
}

impl From<http::Response<ResponseBody>> for HostResponse {
    fn from(response: http::Response<ResponseBody>) -> Self {
        let (head, body) = response.into_parts();
        let headers = head
            .headers
            .iter()
            .map(|(name, value)| (name.to_string(), value.to_str().unwrap_or_default().into()));
        let Ok(body) = body.collect().now_or_never().expect("every response is whole so far");
        Self { status: head.status.as_u16(), headers: headers.collect(), body: body.to_bytes().into() }
    }
}

/// [`Bridge::accept`]: the response, and the delivery as JSON.
pub fn accept(bridge: &Bridge, request: HostRequest) -> (HostResponse, Option<Value>) {
    let request = match request.0.finish() {
        Ok(request) => request,
        Err(rejection) => return (rejection.into_response().into(), None),
    };
    let Accepted { response, delivery } = bridge.accept(&request);
    (response.into(), delivery.map(|delivery| json!(delivery)))
}
