//! What the bridge answers over HTTP.

use std::convert::Infallible;
use std::pin::Pin;
use std::task::{Context, Poll};

use bytes::Bytes;
use http::{HeaderValue, StatusCode};
use http_body::{Body, Frame, SizeHint};
use http_body_util::Full;
use novu_agents_protocol::signature::Refusal;
use serde_json::{Value, json};

/// The version of Novu's bridge protocol that we speak.
pub(super) const FRAMEWORK_VERSION: &str = "2024-06-26";

/// Novu's dashboard calls a local bridge from the browser. Nothing here depends on a cookie.
const HEADERS: [(&str, &str); 6] = [
    ("content-type", "application/json"),
    ("novu-framework-version", FRAMEWORK_VERSION),
    ("access-control-allow-origin", "*"),
    ("access-control-allow-methods", "GET, POST"),
    ("access-control-allow-headers", "*"),
    ("access-control-allow-private-network", "true"),
];

pub(crate) type Response = http::Response<ResponseBody>;

/// The body of a bridge's response. Read it as a stream: it need not always be one piece.
#[derive(Debug)]
pub struct ResponseBody(Full<Bytes>);

impl Body for ResponseBody {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        Pin::new(&mut self.0).poll_frame(context)
    }

    fn is_end_stream(&self) -> bool {
        self.0.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.0.size_hint()
    }
}

pub(super) fn ok(body: &Value) -> Response {
    let mut response = Response::new(ResponseBody(body.to_string().into()));
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

/// Why a request is not taken. The codes are those of Novu's own runtime, where it has one.
pub(crate) struct Rejection {
    pub status: StatusCode,
    pub code: &'static str,
    pub message: String,
}

impl Rejection {
    pub fn new(status: StatusCode, code: &'static str, message: impl Into<String>) -> Self {
        Self { status, code, message: message.into() }
    }

    pub fn invalid_body(problem: &str) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "InvalidBodyError", format!("The body {problem}."))
    }

    pub fn unavailable(message: &str) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "BridgeUnavailableError", message)
    }

    pub fn too_large(limit: usize) -> Self {
        const MIB: usize = 1024 * 1024;
        let limit =
            if limit.is_multiple_of(MIB) { format!("{} MiB", limit / MIB) } else { format!("{limit} bytes") };
        let message = format!(
            "The body is over {limit}, the most that a delivery may be. If its conversation has inline files, \
             raise the bridge's `max_delivery_bytes`, and send files by URL."
        );
        Self::new(StatusCode::PAYLOAD_TOO_LARGE, "BodyTooLargeError", message)
    }

    pub fn into_response(self) -> Response {
        let Self { status, code, message } = self;
        tracing::warn!(status = status.as_u16(), "the bridge refused a request. {message}");
        let mut response = ok(&json!({ "code": code, "message": message }));
        *response.status_mut() = status;
        response
    }
}

impl From<Refusal> for Rejection {
    fn from(refusal: Refusal) -> Self {
        let (code, message) = match refusal {
            Refusal::Missing => ("SignatureNotFoundError", "There is no novu-signature header."),
            Refusal::Malformed => {
                ("SignatureInvalidError", "The novu-signature header lacks its time or its digest.")
            }
            Refusal::Expired => (
                "SignatureExpiredError",
                "The signature is over five minutes from now. Check this machine's clock.",
            ),
            Refusal::Mismatch => (
                "SignatureMismatchError",
                "The signature does not match. Check that the secret key is this environment's, \
                 and that the bridge gets the raw body, not one that was parsed and written again.",
            ),
        };
        Self::new(StatusCode::UNAUTHORIZED, code, message)
    }
}
