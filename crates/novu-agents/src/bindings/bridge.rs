//! The bridge for a host language, which has its own HTTP types and its own handlers.

use futures_util::FutureExt;
use http::{Extensions, Request};
use http_body_util::BodyExt;
use novu_agents_protocol::delivery::BridgePayload;
use novu_agents_protocol::signature;
use serde::Serialize;
use serde_json::{Value, json};

use crate::bridge::{Done, Event};
use crate::{
    Accepted, Agent, Answer, Attachment, BoxError, Bridge, Context, Delivery, HandlerError, NovuError,
    ResponseBody, Result, Violation,
};

/// All that the bridge reads of a request.
pub struct HostRequest<'a> {
    pub method: &'a str,
    /// What follows the `?`.
    pub query: &'a str,
    /// The `novu-signature` header.
    pub signature: Option<&'a str>,
    /// `None` if its stated length, or what has come of it, is over the bridge's limit.
    pub body: Option<&'a [u8]>,
    /// Reaches the handler as `Context::extensions`, for the host's event loop or context variables.
    pub extensions: Extensions,
}

pub struct HostResponse {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

impl<'a> HostRequest<'a> {
    /// A part that HTTP does not allow is left out, which the bridge then refuses in its own words.
    fn into_http(self) -> Option<Request<&'a [u8]>> {
        let mut request = Request::new(self.body?);
        *request.method_mut() = self.method.to_ascii_uppercase().parse().unwrap_or(http::Method::TRACE);
        *request.uri_mut() = format!("/?{}", self.query).parse().unwrap_or_default();
        if let Some(header) = self.signature.and_then(|header| header.parse().ok()) {
            request.headers_mut().insert(signature::HEADER, header);
        }
        *request.extensions_mut() = self.extensions;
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

/// Answers a request without blocking, in a runtime's context. The host applies `wait_until` and
/// `finish_before_response` to the turn's end.
pub fn receive(bridge: &Bridge, request: HostRequest) -> (HostResponse, Option<Done>) {
    let Some(request) = request.into_http() else { return (bridge.too_large().into(), None) };
    let (response, done) = bridge.receive(&request);
    (response.into(), done)
}

/// The response, and the delivery as JSON.
pub fn accept(bridge: &Bridge, request: HostRequest) -> (HostResponse, Option<Value>) {
    let Some(request) = request.into_http() else { return (bridge.too_large().into(), None) };
    let Accepted { response, delivery } = bridge.accept(&request);
    (response.into(), delivery.map(|delivery| json!(delivery)))
}

/// Dropping the future cancels the turn.
pub async fn run(
    bridge: &Bridge,
    delivery: Value,
    final_attempt: bool,
    extensions: Extensions,
) -> Result<(), HandlerError> {
    let delivery: Delivery = serde_json::from_value(delivery).map_err(|_| {
        let violation =
            Violation::new("wrong-type", "$", "is not a delivery; pass what `accept` gave, unchanged");
        std::sync::Arc::new(NovuError::from(violation)) as HandlerError
    })?;
    let _ = extensions;
    bridge.run(&delivery, final_attempt).await
}

/// Adds a handler. Its future is dropped when the turn is cut off. An answer converts from
/// `Option<Value>`, or is `SUPPRESS`.
pub fn on<F>(agent: Agent, event: Event, handler: impl Fn(Context) -> F + Send + Sync + 'static) -> Agent
where
    F: Future<Output = Result<Answer, BoxError>> + Send + 'static,
{
    agent.on(event, handler)
}

type Member = (&'static str, fn(&BridgePayload) -> Value);

/// Each is in the form of its generated type, or null. What the event is about is never null, and
/// `decision` is `{approved, toolCall}`.
const MEMBERS: [Member; 13] = [
    ("message", |payload| subject(&payload.message, payload.event.starts_with("onMessage"))),
    ("previousMessage", |payload| json!(payload.previous_message)),
    ("action", |payload| subject(&payload.action, payload.event == "onAction")),
    ("reaction", |payload| subject(&payload.reaction, payload.event == "onReaction")),
    ("decision", |payload| json!(payload.tool_decision())),
    ("humanResponse", |payload| json!(payload.human_response)),
    ("history", |payload| json!(payload.history)),
    ("subscriber", |payload| json!(payload.subscriber)),
    ("conversation", |payload| json!(payload.conversation)),
    ("context", |payload| json!(payload.context)),
    ("notification", |payload| json!(payload.notification)),
    ("platform", |payload| json!(payload.platform)),
    ("platformContext", |payload| json!(payload.platform_context)),
];

fn subject<T: Default + Serialize>(given: &Option<T>, is_needed: bool) -> Value {
    if is_needed && given.is_none() { json!(T::default()) } else { json!(given) }
}

/// One member of a context's data.
pub fn context_member(ctx: &Context, name: &str) -> Value {
    MEMBERS.iter().find(|(known, _)| *known == name).map_or(Value::Null, |(_, read)| read(&ctx.payload))
}

/// Every member but the history, which is long and often goes unread.
pub fn context_json(ctx: &Context) -> Value {
    let short = MEMBERS.iter().filter(|(name, _)| *name != "history");
    short.map(|(name, read)| (*name, read(&ctx.payload))).collect()
}

/// Downloads the attachment at `url`.
pub async fn download(ctx: &Context, url: Option<String>) -> Result<Vec<u8>> {
    let mut attachment = Attachment::default();
    attachment.url = url;
    ctx.download(&attachment).await
}
