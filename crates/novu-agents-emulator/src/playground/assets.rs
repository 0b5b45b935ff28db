//! The page's files, which are part of the program.

use axum::extract::{Path, Request};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{Html, IntoResponse, Response};

use super::guard::header;

macro_rules! embedded {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("page/", $name)))),*]
    };
}

const FILES: &[(&str, &str)] = embedded![
    "api.mjs",
    "base.css",
    "card.mjs",
    "chat.css",
    "chat.mjs",
    "composer.mjs",
    "conversations.mjs",
    "details.mjs",
    "dom.mjs",
    "drafts.mjs",
    "entries.mjs",
    "faults.mjs",
    "format.mjs",
    "icon.svg",
    "inspector.css",
    "inspector.mjs",
    "layout.css",
    "list.mjs",
    "live.mjs",
    "main.mjs",
    "markdown.mjs",
    "message.css",
    "message.mjs",
    "picks.mjs",
    "plan.mjs",
    "reactions.mjs",
    "shell.mjs",
    "theme.mjs",
];

pub(super) async fn index(request: Request) -> Response {
    // Not 'self', which would take in the files that users and agents attach.
    let own = format!("http://{}/_playground/page/", header(&request, "host").unwrap_or_default());
    let policy = format!(
        "default-src 'none'; script-src {own}; style-src {own}; img-src 'self'; connect-src 'self'; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; \
         trusted-types 'none'"
    );
    let headers = [
        ("content-security-policy", policy.as_str()),
        ("x-frame-options", "DENY"),
        ("cross-origin-opener-policy", "same-origin"),
        ("x-dns-prefetch-control", "off"),
    ];
    (headers, Html(include_str!("page/index.html"))).into_response()
}

pub(super) async fn file(Path(name): Path<String>) -> Result<impl IntoResponse, StatusCode> {
    let (_, text) = FILES.iter().find(|(own, _)| *own == name).ok_or(StatusCode::NOT_FOUND)?;
    let media_type = match name.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    Ok(([(CONTENT_TYPE, media_type)], *text))
}
