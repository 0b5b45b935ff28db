//! The options of a chat.

use std::path::PathBuf;
use std::time::Duration;

use super::Chat;
use super::session::Session;
use super::socket::Endpoint;
use crate::secret::Secret;
use crate::transport::checked_timeout;
use crate::{ChatCredentials, ClientBuilder, Region, Result};

const DEFAULT_KEEP_ALIVE: Duration = Duration::from_secs(25);

/// Sets up a [`Chat`]. Every option has a default.
#[derive(Clone, Debug)]
#[must_use]
pub struct ChatBuilder {
    application_identifier: String,
    credentials: ChatCredentials,
    pub(crate) http: ClientBuilder,
    /// A secret until it is checked, as the API URL is.
    socket_url: Option<Secret>,
    conversation_id: Option<String>,
    keep_alive: Duration,
}

impl ChatBuilder {
    pub(super) fn new(application_identifier: String, credentials: ChatCredentials) -> Self {
        Self {
            application_identifier,
            credentials,
            http: ClientBuilder::default(),
            socket_url: None,
            conversation_id: None,
            keep_alive: DEFAULT_KEEP_ALIVE,
        }
    }

    /// The conversation to open. Without one, the first message starts a new one.
    pub fn conversation_id(self, id: impl Into<String>) -> Self {
        Self { conversation_id: Some(id.into()), ..self }
    }

    /// Where Novu is, if you host it yourself. The default is `NOVU_API_URL`, or else the US region.
    pub fn api_url(self, url: impl Into<String>) -> Self {
        Self { http: self.http.api_url(url), ..self }
    }

    /// Where Novu's socket is, which a self-hosted Novu needs. `ws://` and `wss://` mean a plain
    /// WebSocket, `http://` and `https://` Socket.IO.
    pub fn socket_url(self, url: impl Into<String>) -> Self {
        Self { socket_url: Some(Secret::new(url.into())), ..self }
    }

    /// Which of Novu's clouds to use, in place of the two URLs.
    pub fn region(self, region: Region) -> Self {
        Self { http: self.http.region(region), ..self }
    }

    /// How long one attempt at a request or a socket may take. The default is 30 seconds.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { http: self.http.timeout(timeout), ..self }
    }

    /// How often a request may be resent within two minutes. The default is 4.
    pub fn max_retries(self, max_retries: u32) -> Self {
        Self { http: self.http.max_retries(max_retries), ..self }
    }

    /// How often a plain WebSocket is pinged, and how long it has to answer. The default is 25
    /// seconds. A Socket.IO server sets its own pace.
    pub fn keep_alive(self, keep_alive: Duration) -> Self {
        Self { keep_alive, ..self }
    }

    /// A PEM file of certificates to trust in place of the system's and `SSL_CERT_FILE`.
    pub fn ca_file(self, path: impl Into<PathBuf>) -> Self {
        Self { http: self.http.ca_file(path), ..self }
    }

    /// Ignores the proxy variables, for a chat with an emulator in this process.
    #[doc(hidden)]
    pub fn bypass_proxy(self) -> Self {
        Self { http: self.http.bypass_proxy(), ..self }
    }

    /// Signs in and loads the conversation's newest page. The socket opens in the background, on the
    /// Tokio runtime that this is called on.
    pub async fn connect(self) -> Result<Chat> {
        let session = Session::new(self.http, &self.application_identifier, self.credentials)?;
        let socket_url = self.socket_url.as_ref().map(Secret::expose);
        let endpoint = Endpoint::new(socket_url, session.api_url(), checked_timeout(self.keep_alive)?)?;
        session.signed_in().await?;
        let chat = Chat::over(session, endpoint);
        chat.open(self.conversation_id.as_deref()).await?;
        chat.resume();
        Ok(chat)
    }
}
