//! A credential that no log, error or `Debug` output shows.

use std::fmt;

use http::HeaderValue;

use crate::{NovuError, Result};

#[derive(Clone)]
pub(crate) struct Secret(String);

impl Secret {
    pub fn new(text: String) -> Self {
        Self(text)
    }

    /// Takes a secret key as people paste it: with whitespace, a byte-order mark or its header's prefix.
    pub fn into_api_key(self) -> Result<Self> {
        let key = match self.0.trim_start_matches('\u{feff}').split_whitespace().collect::<Vec<_>>()[..] {
            [prefix, key] if prefix.eq_ignore_ascii_case("ApiKey") => key,
            [key] if !key.eq_ignore_ascii_case("ApiKey") => key,
            [] | [_] => {
                return Err(NovuError::config(
                    "No secret key: set NOVU_SECRET_KEY, or pass one to the client.",
                ));
            }
            _ => "\n",
        };
        if !key.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(NovuError::config(
                "The secret key has a space or a character that no key has. Copy it again from Novu's API Keys page.",
            ));
        }
        Ok(Self(key.into()))
    }

    pub fn expose(&self) -> &str {
        &self.0
    }

    pub fn authorization(&self, scheme: &str) -> HeaderValue {
        let mut header =
            HeaderValue::try_from(format!("{scheme} {}", self.0)).expect("a secret is visible ASCII");
        header.set_sensitive(true);
        header
    }

    /// For what a server wrote: a proxy's error page may quote the request's headers.
    pub fn redact(&self, text: &str) -> String {
        text.replace(&self.0, "[secret]")
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("[secret]")
    }
}
