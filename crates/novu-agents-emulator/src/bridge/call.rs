//! One signed call to a bridge, with the redirects that Novu follows.

use std::time::SystemTime;

use bytes::Bytes;
use hmac::{Hmac, Mac};
use http::header::{ACCEPT, CONTENT_LENGTH, CONTENT_TYPE, HOST, LOCATION, USER_AGENT};
use http::{Method, Request, Response};
use sha2::Sha256;
use url::{Position, Url};

use super::{DeliveryFailure, Target};
use crate::json::millis;

const REDIRECTS: usize = 3;

pub(crate) fn sign(secret_key: &str, body: &[u8]) -> String {
    let time = millis(SystemTime::now());
    let mac = Hmac::<Sha256>::new_from_slice(secret_key.as_bytes()).expect("HMAC takes a key of any length");
    let digest = mac.chain_update(format!("{time}.")).chain_update(body).finalize().into_bytes();
    format!("t={time},v1={digest:x}")
}

/// One call, and the redirects that it leads to. Without a body it is a GET.
pub(crate) async fn call(
    target: &Target,
    query: &[(&str, &str)],
    signature: String,
    mut body: Option<&Bytes>,
) -> Result<Response<Bytes>, DeliveryFailure> {
    let blocked = |reason: &str| DeliveryFailure::Blocked { reason: reason.to_owned() };
    let (mut url, mut signature) = (with_query(&target.url, query), Some(signature));
    for _ in 0..=REDIRECTS {
        let request = request(&url, signature.as_deref(), body)
            .map_err(|error| blocked(&format!("the bridge URL cannot be requested: {error}")))?;
        let response = target.exchange(&url, request).await?;
        let location = response.headers().get(LOCATION).and_then(|to| url.join(to.to_str().ok()?).ok());
        let (Some(next), status @ (301..=303 | 307 | 308)) = (location, response.status().as_u16()) else {
            return Ok(response);
        };
        let is_same_host = next.origin() == url.origin();
        if status >= 307 && !is_same_host {
            return Err(blocked("the bridge redirected to another host; give the final URL"));
        }
        (url, body) = (next, body.filter(|_| status >= 307));
        signature = signature.filter(|_| is_same_host);
    }
    Err(blocked("the bridge redirected more than 3 times; give the final URL"))
}

fn with_query(bridge: &Url, ours: &[(&str, &str)]) -> Url {
    let theirs = bridge.query_pairs().filter(|(name, _)| ours.iter().all(|(own, _)| own != name));
    let mut url = bridge.clone();
    url.query_pairs_mut().clear().extend_pairs(theirs).extend_pairs(ours);
    url
}

fn request(url: &Url, signature: Option<&str>, body: Option<&Bytes>) -> http::Result<Request<Bytes>> {
    let mut request = Request::builder()
        .uri(&url[Position::BeforePath..Position::AfterQuery])
        .header(HOST, &url[Position::BeforeHost..Position::AfterPort])
        .header(ACCEPT, "application/json, text/plain, */*")
        .header(USER_AGENT, "novu-safe-outbound/1.0");
    if let Some(signature) = signature {
        request = request.header("novu-signature", signature);
    }
    if let Some(body) = body {
        request = request
            .method(Method::POST)
            .header(CONTENT_TYPE, "application/json")
            .header(CONTENT_LENGTH, body.len());
    }
    request.body(body.cloned().unwrap_or_default())
}
