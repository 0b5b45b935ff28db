//! The bridge for a host language, which has its own HTTP types and its own handlers.

use futures_util::FutureExt;
use http::{Extensions, Request};
use http_body_util::BodyExt;
use novu_agents_protocol::signature;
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
    /// Stop reading one byte past `DELIVERY_BYTES`: that is enough to be refused.
    pub body: &'a [u8],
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
    fn into_http(self) -> Request<&'a [u8]> {
        let mut request = Request::new(self.body);
        *request.method_mut() = self.method.to_ascii_uppercase().parse().unwrap_or(http::Method::TRACE);
        *request.uri_mut() = format!("/?{}", self.query).parse().unwrap_or_default();
        if let Some(header) = self.signature.and_then(|header| header.parse().ok()) {
            request.headers_mut().insert(signature::HEADER, header);
        }
        *request.extensions_mut() = self.extensions;
        request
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
    let (response, done) = bridge.receive(&request.into_http());
    (response.into(), done)
}

/// The response, and the delivery as JSON.
pub fn accept(bridge: &Bridge, request: HostRequest) -> (HostResponse, Option<Value>) {
    let Accepted { response, delivery } = bridge.accept(&request.into_http());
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
    bridge.run_with_extensions(&delivery, final_attempt, extensions).await
}

/// Adds a handler. Its future is dropped when the turn is cut off. An answer converts from
/// `Option<Value>`, or is `SUPPRESS`.
pub fn on<F>(agent: Agent, event: Event, handler: impl Fn(Context) -> F + Send + Sync + 'static) -> Agent
where
    F: Future<Output = Result<Answer, BoxError>> + Send + 'static,
{
    agent.on(event, handler)
}

/// A context's data, each member in the form of its generated type, or null. What the event is
/// about is never null, and `decision` is `{approved, toolCall}`.
pub fn context_json(ctx: &Context) -> Value {
    let payload = &ctx.payload;
    let event = payload.event.as_str();
    json!({
        "message": payload.message.clone().or_else(|| event.starts_with("onMessage").then(Default::default)),
        "previousMessage": payload.previous_message,
        "action": payload.action.clone().or_else(|| (event == "onAction").then(Default::default)),
        "reaction": payload.reaction.clone().or_else(|| (event == "onReaction").then(Default::default)),
        "decision": payload.tool_decision(),
        "humanResponse": payload.human_response,
        "history": payload.history,
        "subscriber": payload.subscriber,
        "conversation": payload.conversation,
        "conversationRef": ctx.conversation_ref(),
        "context": payload.context,
        "notification": payload.notification,
        "platform": payload.platform,
        "platformContext": payload.platform_context,
    })
}

/// Downloads the attachment at `url`.
pub async fn download(ctx: &Context, url: Option<String>) -> Result<Vec<u8>> {
    let mut attachment = Attachment::default();
    attachment.url = url;
    ctx.download(&attachment).await
}
