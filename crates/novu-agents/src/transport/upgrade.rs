//! Opens a WebSocket through the client's own connections, so that its TLS and proxy settings apply.

use std::time::Duration;

use http::StatusCode;
use http::header::{
    CONNECTION, RETRY_AFTER, SEC_WEBSOCKET_ACCEPT, SEC_WEBSOCKET_KEY, SEC_WEBSOCKET_VERSION, UPGRADE,
};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::handshake::client::generate_key;
use tokio_tungstenite::tungstenite::handshake::derive_accept_key;
use tokio_tungstenite::tungstenite::protocol::Role;
use url::Url;

use super::Transport;
use super::failure::root_cause;
use crate::{ErrorKind, NovuError, Result};

impl Transport {
    /// The token goes into the query, so no error quotes the URL or the response's body.
    pub async fn open_socket(&self, url: &Url) -> Result<WebSocketStream<reqwest::Upgraded>> {
        let origin = url.origin().ascii_serialization();
        let failed = |kind, cause: &str| {
            let advice = "Check the socket URL, the network and any proxy variables";
            NovuError::new(kind, format!("Cannot open the socket at {origin}: {cause}. {advice}."))
        };
        let broken = |error| failed(ErrorKind::Connection, &root_cause(error));
        let key = generate_key();
        let token = match &self.settings.bearer_token {
            Some(token) => Some(token.current(self.settings.timeout).await?),
            None => None,
        };
        let token = Vec::from_iter(token.iter().map(|token| ("token", token.expose())));
        let request = self.pool.client()?.get(url.clone()).query(&token).version(http::Version::HTTP_11);
        let request = request
            .header(CONNECTION, "Upgrade")
            .header(UPGRADE, "websocket")
            .header(SEC_WEBSOCKET_VERSION, "13")
            .header(SEC_WEBSOCKET_KEY, &key);
        let response = tokio::time::timeout(self.settings.timeout, request.send()).await;
        let response =
            response.map_err(|_| failed(ErrorKind::Timeout, "no answer in time"))?.map_err(broken)?;

        let (status, header) = (response.status(), |name| response.headers().get(name)?.to_str().ok());
        let accepted = derive_accept_key(key.as_bytes());
        if status != StatusCode::SWITCHING_PROTOCOLS || header(SEC_WEBSOCKET_ACCEPT) != Some(&accepted) {
            let kind =
                if status == StatusCode::UNAUTHORIZED { ErrorKind::Authentication } else { ErrorKind::Api };
            let mut error = failed(kind, &format!("it answered {} and not as a WebSocket", status.as_u16()));
            error.0.status = Some(status.as_u16());
            error.0.retry_after =
                header(RETRY_AFTER).and_then(|text| text.parse().ok()).map(Duration::from_secs);
            return Err(error);
        }
        let connection = response.upgrade().await.map_err(broken)?;
        Ok(WebSocketStream::from_raw_socket(connection, Role::Client, None).await)
    }
}
