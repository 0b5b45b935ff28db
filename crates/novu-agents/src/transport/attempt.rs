//! One request and its response, through the generated routes.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use bytes::Bytes;
use futures_util::StreamExt;
use http::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE};
use http::{HeaderName, HeaderValue, Method};
use novu_agents_protocol::rules::CheckedJson;
use progenitor_client::{ByteStream, ClientHooks, Error, OperationInfo, ResponseValue};
use tokio::time::sleep;
use url::Url;

use super::observed::Target;
use crate::routes;

const IDEMPOTENCY_KEY: HeaderName = HeaderName::from_static("idempotency-key");
const ENVIRONMENT_ID: HeaderName = HeaderName::from_static("novu-environment-id");
const JSON: HeaderValue = HeaderValue::from_static("application/json");
/// Far above any page that Novu serves. It bounds what a wrong URL can make us hold.
const RESPONSE_BYTES: usize = 64 * 1024 * 1024;

pub(crate) type RouteResult = Result<ResponseValue<ByteStream>, Error<()>>;

/// What the generated routes leave to us.
#[derive(Clone, Debug)]
pub(crate) struct Attempt {
    authorization: Option<HeaderValue>,
    environment_id: Option<HeaderValue>,
    idempotency_key: Option<HeaderValue>,
    url: Option<Url>,
    /// Only the route knows its method, so this is set as the request leaves.
    is_keyed: Arc<AtomicBool>,
    target: Option<Target>,
}

impl Attempt {
    pub(super) fn new(
        authorization: Option<HeaderValue>,
        environment_id: Option<&str>,
        idempotency_key: Option<&String>,
    ) -> Self {
        let environment_id = environment_id.map(|id| id.try_into().expect("an id is hexadecimal"));
        let idempotency_key = idempotency_key.map(|key| key.try_into().expect("a key is printable ASCII"));
        Self {
            authorization,
            environment_id,
            idempotency_key,
            url: None,
            is_keyed: Arc::default(),
            target: None,
        }
    }

    pub(super) fn reporting_to(self, target: Option<Target>) -> Self {
        Self { target, ..self }
    }

    /// Sends the request to this URL, whichever route it is for. The bridge has checked it.
    pub(super) fn at(self, url: Option<&str>) -> Self {
        Self { url: url.map(|url| url.parse().expect("a delivery with no web URL is refused")), ..self }
    }

    /// Whether Novu's idempotency, where it is on, covers the request: it does only POST and PATCH.
    pub(super) fn is_keyed(&self) -> bool {
        self.is_keyed.load(Ordering::Relaxed)
    }
}

impl ClientHooks<Attempt> for routes::Client {
    async fn exec(
        &self,
        mut request: reqwest::Request,
        _: &OperationInfo,
    ) -> reqwest::Result<reqwest::Response> {
        let is_covered = matches!(*request.method(), Method::POST | Method::PATCH);
        self.inner.is_keyed.store(is_covered && self.inner.idempotency_key.is_some(), Ordering::Relaxed);
        if let Some(url) = &self.inner.url {
            request.url_mut().clone_from(url);
        }
        if let Some(target) = &self.inner.target {
            target.get_or_init(|| (request.method().clone(), request.url().clone()));
        }
        let headers = request.headers_mut();
        // The generator's own convention, which means nothing to Novu.
        headers.remove("api-version");
        headers.insert(ACCEPT, JSON);
        headers.extend(self.inner.authorization.clone().map(|value| (AUTHORIZATION, value)));
        headers.extend(self.inner.environment_id.clone().map(|id| (ENVIRONMENT_ID, id)));
        headers.extend(self.inner.idempotency_key.clone().map(|key| (IDEMPOTENCY_KEY, key)));
        self.client.execute(request).await
    }
}

/// What the generated routes call in place of `json`.
pub(crate) trait WithCheckedJson {
    fn checked_json(self, body: &CheckedJson) -> Self;
}

impl WithCheckedJson for reqwest::RequestBuilder {
    fn checked_json(self, body: &CheckedJson) -> Self {
        self.header(CONTENT_TYPE, JSON).body(Bytes::from_owner(body.clone()))
    }
}

impl routes::Client {
    /// A route that the OpenAPI document does not have.
    pub(crate) async fn raw(&self, method: &Method, path: &str, body: Option<&CheckedJson>) -> RouteResult {
        let mut request = self.client.request(method.clone(), format!("{}{path}", self.baseurl));
        if let Some(body) = body {
            request = request.checked_json(body);
        }
        let response = self.exec(request.build()?, &OperationInfo { operation_id: "raw_request" }).await?;
        Ok(ResponseValue::stream(response))
    }
}

pub(super) struct Response {
    /// Its stream has been read into `body`.
    pub head: ResponseValue<ByteStream>,
    pub body: Result<Vec<u8>, ExchangeError>,
}

impl Response {
    pub fn echoes(&self, key: &str) -> bool {
        self.head.headers().get(IDEMPOTENCY_KEY).is_some_and(|echo| echo == key)
    }
}

/// Why there is no response, or no whole body.
pub(super) enum ExchangeError {
    TimedOut(Duration),
    /// It never left, as the most requests were in flight for this long.
    NoSlot(Duration),
    TooLarge,
    Network(reqwest::Error),
    /// The generated route could not form a request.
    NotBuilt(String),
}

pub(super) async fn exchange(
    call: impl Future<Output = RouteResult>,
    timeout: Duration,
) -> Result<Response, ExchangeError> {
    let mut deadline = pin!(sleep(timeout));
    let response = tokio::select! {
        biased;
        response = call => response,
        () = &mut deadline => return Err(ExchangeError::TimedOut(timeout)),
    };
    let mut head = match response {
        Ok(response) => response,
        Err(Error::UnexpectedResponse(response)) => ResponseValue::stream(response),
        Err(Error::CommunicationError(error)) => return Err(ExchangeError::Network(error)),
        Err(other) => return Err(ExchangeError::NotBuilt(other.to_string())),
    };
    let body = tokio::select! {
        biased;
        body = read(&mut head) => body,
        () = deadline => Err(ExchangeError::TimedOut(timeout)),
    };
    Ok(Response { head, body })
}

async fn read(stream: &mut ByteStream) -> Result<Vec<u8>, ExchangeError> {
    let mut body = Vec::new();
    while let Some(chunk) = stream.next().await {
        body.extend_from_slice(&chunk.map_err(ExchangeError::Network)?);
        if body.len() > RESPONSE_BYTES {
            return Err(ExchangeError::TooLarge);
        }
    }
    Ok(body)
}
