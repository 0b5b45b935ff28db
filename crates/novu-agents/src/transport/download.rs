//! Fetches an attachment, from a host that must never see the secret key.

use std::time::Duration;

use http::header::LOCATION;
use url::Url;

use super::Transport;
use crate::{ErrorKind, NovuError, Result, Violation};

const ATTACHMENT_BYTES: usize = 25 * 1024 * 1024;
const REDIRECTS: usize = 3;
const TIMEOUT: Duration = Duration::from_secs(120);

impl Transport {
    pub async fn download(&self, url: Option<&str>) -> Result<Vec<u8>> {
        let mut url = url.and_then(|url| Url::parse(url).ok());
        for _ in 0..=REDIRECTS {
            let current = url.filter(|url| matches!(url.scheme(), "http" | "https"));
            let current = current.ok_or_else(|| {
                Violation::new("file-url", "$.url", "is no http(s) link, so there is nothing to download")
            })?;
            let timeout = TIMEOUT.max(self.settings.timeout);
            let response =
                self.outside()?.get(current.clone()).timeout(timeout).send().await.map_err(broken)?;
            match response.headers().get(LOCATION).filter(|_| response.status().is_redirection()) {
                Some(location) => {
                    url = location.to_str().ok().and_then(|location| current.join(location).ok())
                }
                None => return read(response).await,
            }
        }
        Err(NovuError::new(ErrorKind::Api, "The attachment's link redirects more than three times."))
    }
}

async fn read(mut response: reqwest::Response) -> Result<Vec<u8>> {
    let status = response.status().as_u16();
    if !response.status().is_success() {
        let expired = "It has probably expired: a link lasts 15 minutes, so download sooner";
        let (kind, advice) = match status {
            400 | 401 | 403 => (ErrorKind::Permission, expired),
            404 | 410 => (ErrorKind::NotFound, expired),
            _ => (ErrorKind::Api, "Try again"),
        };
        let mut error = NovuError::new(kind, format!("The attachment's link answered {status}. {advice}."));
        error.0.status = Some(status);
        return Err(error);
    }
    let mut bytes = Vec::new();
    let mut is_too_large = response.content_length().is_some_and(|length| length > ATTACHMENT_BYTES as u64);
    while !is_too_large {
        let Some(chunk) = response.chunk().await.map_err(broken)? else { return Ok(bytes) };
        bytes.extend_from_slice(&chunk);
        is_too_large = bytes.len() > ATTACHMENT_BYTES;
    }
    Err(NovuError::new(
        ErrorKind::Validation,
        "The attachment is over 25 MiB, the most that Novu passes on. The download was stopped.",
    ))
}

/// The link is itself a credential, so the error leaves it out.
fn broken(error: reqwest::Error) -> NovuError {
    let kind = if error.is_timeout() { ErrorKind::Timeout } else { ErrorKind::Connection };
    NovuError::new(kind, format!("Cannot download the attachment: {}.", super::failure::root_cause(error)))
}
