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

    /// Takes a credential as people paste it: with whitespace, a byte-order mark or its header's `scheme`.
    /// A blank one is `None`. `name` is what to call it in an error.
    pub fn tidied(self, scheme: &str, name: &str) -> Result<Option<Self>> {
        let mut words = self.0.trim_start_matches('\u{feff}').split_whitespace().peekable();
        words.next_if(|word| word.eq_ignore_ascii_case(scheme));
        match (words.next(), words.next()) {
            (None, _) => Ok(None),
            (Some(word), None) if word.bytes().all(|byte| byte.is_ascii_graphic()) => {
                Ok(Some(Self(word.into())))
            }
            _ => Err(NovuError::config(format!(
                "The {name} has a space or a character that none has. Copy it again from Novu."
            ))),
        }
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
        if self.0.is_empty() { text.into() } else { text.replace(&self.0, "[secret]") }
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("[secret]")
    }
}
