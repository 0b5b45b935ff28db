//! A bearer token: one text, or a function that gives a fresh one for each attempt.

use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use novu_agents_protocol::text::excerpt;

use crate::secret::Secret;
use crate::{BoxError, ErrorKind, NovuError, Result};

type Provider = dyn Fn() -> BoxFuture<'static, Result<String, BoxError>> + Send + Sync;

#[derive(Clone)]
pub(crate) enum Token {
    Fixed(Secret),
    /// The wrapper keeps `ClientBuilder` unwind safe.
    Provided(Arc<AssertUnwindSafe<Box<Provider>>>),
}

impl Token {
    pub fn provided<Fresh>(provider: impl Fn() -> Fresh + Send + Sync + 'static) -> Self
    where
        Fresh: Future<Output = Result<String, BoxError>> + Send + 'static,
    {
        Self::Provided(Arc::new(AssertUnwindSafe(Box::new(move || provider().boxed()))))
    }

    /// A blank text is `None`.
    pub fn tidied(self) -> Result<Option<Self>> {
        match self {
            Self::Fixed(token) => Ok(token.tidied("Bearer", "bearer token")?.map(Self::Fixed)),
            provided => Ok(Some(provided)),
        }
    }

    pub fn fixed(&self) -> Option<&Secret> {
        if let Self::Fixed(token) = self { Some(token) } else { None }
    }

    /// The token to send now.
    pub async fn current(&self, timeout: Duration) -> Result<Secret> {
        let provider = match self {
            Self::Fixed(token) => return Ok(token.clone()),
            Self::Provided(provider) => &provider.0,
        };
        let problem = match tokio::time::timeout(timeout, provider()).await {
            Ok(Ok(text)) => match Secret::new(text).tidied("Bearer", "bearer token") {
                Ok(Some(token)) => return Ok(token),
                _ => "returned a text that is blank or is no token. Return the token alone".into(),
            },
            Ok(Err(error)) => format!("failed: {}", quote(&error.to_string()).trim_end_matches('.')),
            Err(_) => format!("did not return within the timeout of {timeout:?}"),
        };
        Err(NovuError::new(ErrorKind::Authentication, format!("The bearer token's function {problem}.")))
    }
}

/// The function's own error may hold a token that we never saw. Every JSON Web Token starts `eyJ`.
fn quote(error: &str) -> String {
    let is_of_token = |character: char| character.is_ascii_alphanumeric() || "-_.".contains(character);
    let parts = error.split("eyJ").enumerate().map(|(index, part)| match index {
        0 => part.to_owned(),
        _ => format!("[secret]{}", part.trim_start_matches(is_of_token)),
    });
    excerpt(&parts.collect::<String>(), 300)
}

impl fmt::Debug for Token {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("[secret]")
    }
}
