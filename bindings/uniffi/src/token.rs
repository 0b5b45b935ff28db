//! The bearer token's function, which the host runs.

use std::sync::{Arc, Mutex};

use novu_agents::BoxError;
use tokio::sync::oneshot;

use crate::task::take;

/// Is called on the core's only thread, and must neither block nor throw.
#[uniffi::export(with_foreign)]
pub trait TokenHost: Send + Sync {
    fn start(&self, request: Arc<TokenRequest>);
}

#[derive(uniffi::Object)]
pub struct TokenRequest(Mutex<Option<oneshot::Sender<Result<String, String>>>>);

#[uniffi::export]
impl TokenRequest {
    /// `text` is the token, or else why there is none.
    fn answer(&self, is_token: bool, text: String) {
        if let Some(answer) = take(&self.0) {
            _ = answer.send(if is_token { Ok(text) } else { Err(text) });
        }
    }
}

pub async fn ask(host: Arc<dyn TokenHost>) -> Result<String, BoxError> {
    let (answer, answered) = oneshot::channel();
    host.start(Arc::new(TokenRequest(Some(answer).into())));
    Ok(answered.await??)
}
