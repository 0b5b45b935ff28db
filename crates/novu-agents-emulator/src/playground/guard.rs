//! Keeps other sites out. The page's routes take no key, so the browser's own headers decide.

use axum::extract::{Request, State};
use axum::http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS};
use axum::http::{HeaderValue, Method};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use url::Url;

use crate::error::ControlError;

const OWN_NAMES: [&str; 2] = ["127.0.0.1", "localhost"];
/// For all but the page itself: opened in a tab, a response runs nothing and has no origin.
const INERT: &str = "default-src 'none'; frame-ancestors 'none'; sandbox";

/// Empty when it is not text, which then matches nothing.
pub(super) fn header<'a>(request: &'a Request, name: &str) -> Option<&'a str> {
    request.headers().get(name).map(|value| value.to_str().unwrap_or_default())
}

fn refuse(advice: impl ToString) -> Response {
    ControlError::new(403, advice).into_response()
}

/// Whether another site made the browser ask, other than by a link to the page.
fn is_from_another_site(request: &Request) -> bool {
    let opens_the_page = request.method() == Method::GET
        && request.uri().path() == "/"
        && header(request, "sec-fetch-dest") == Some("document");
    !opens_the_page && !matches!(header(request, "sec-fetch-site"), None | Some("same-origin" | "none"))
}

fn is_own_host(host: &str, port: u16) -> bool {
    let (name, given_port) = host.split_once(':').unwrap_or((host, "80"));
    OWN_NAMES.contains(&name) && given_port == port.to_string()
}

fn is_loopback_origin(origin: &str) -> bool {
    Url::parse(origin)
        .is_ok_and(|url| url.host_str().is_some_and(|name| name == "[::1]" || OWN_NAMES.contains(&name)))
}

/// For every route. `Host` stops a site that points its own name at 127.0.0.1. An app on another
/// port of this machine still reaches Novu's routes, as web chat needs.
pub(super) async fn only_this_machine(State(port): State<u16>, request: Request, next: Next) -> Response {
    let is_local = header(&request, "origin").map_or(!is_from_another_site(&request), is_loopback_origin);
    let mut response = if !header(&request, "host").is_some_and(|host| is_own_host(host, port)) {
        refuse(format!("this emulator answers only as 127.0.0.1:{port} or localhost:{port}; use one of them"))
    } else if is_local {
        next.run(request).await
    } else {
        refuse("this emulator does not answer pages of other sites")
    };
    let headers = response.headers_mut();
    headers.entry(CONTENT_SECURITY_POLICY).or_insert(HeaderValue::from_static(INERT));
    headers.insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.insert("cross-origin-resource-policy", HeaderValue::from_static("same-origin"));
    response
}

/// For the playground's routes, which no other origin may use, on this machine or off it.
pub(super) async fn only_the_page(request: Request, next: Next) -> Response {
    let is_own_origin = header(&request, "origin")
        .is_none_or(|origin| origin.strip_prefix("http://") == header(&request, "host"));
    if !is_own_origin || is_from_another_site(&request) {
        return refuse("only the playground's own page may use this; open its address in the browser");
    }
    let headers = [(CACHE_CONTROL, "no-store"), (REFERRER_POLICY, "same-origin")];
    (headers, next.run(request).await).into_response()
}

/// For a browser that sends neither of the headers above: no form or tag can add this one.
pub(super) async fn only_scripts(request: Request, next: Next) -> Response {
    if header(&request, "x-playground").is_none() {
        return refuse("this route is the playground page's own; use the controls under /_emulator");
    }
    next.run(request).await
}
