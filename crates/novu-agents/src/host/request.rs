//! A bridge's requests and responses, for a host that has its own HTTP types.

use futures_util::FutureExt;
use http::Request;
use http_body_util::BodyExt;
use novu_agents_protocol::signature;
use serde_json::{Value, json};

use crate::{Accepted, Bridge, ResponseBody};

/// All that the bridge reads of a request.
pub struct HostRequest<'a> {
    /// Such as `POST`.
    pub method: &'a str,
    /// What follows the `?`.
    pub query: &'a str,
    /// The `novu-signature` header.
    pub signature: Option<&'a str>,
    /// `None` if its stated length, or what has come of it, is over the bridge's `max_delivery_bytes`.
    pub body: Option<&'a [u8]>,
}

/// What to answer.
pub struct HostResponse {
    /// The HTTP status.
    pub status: u16,
    /// With names in lower case.
    pub headers: Vec<(String, String)>,
    /// JSON.
    pub body: Vec<u8>,
}

impl<'a> HostRequest<'a> {
    /// A part that HTTP does not allow is left out, which the bridge then refuses in its own words.
    pub(super) fn into_http(self) -> Option<Request<&'a [u8]>> {
        let mut request = Request::new(self.body?);
        *request.method_mut() = self.method.to_ascii_uppercase().parse().unwrap_or(http::Method::TRACE);
        *request.uri_mut() = format!("/?{}", self.query).parse().unwrap_or_default();
        if let Some(header) = self.signature.and_then(|header| header.parse().ok()) {
            request.headers_mut().insert(signature::HEADER, header);
        }
        Some(request)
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
    let Some(request) = request.into_http() else { return (bridge.too_large().into(), None) };
    let Accepted { response, delivery } = bridge.accept(&request);
    (response.into(), delivery.map(|delivery| json!(delivery)))
}
