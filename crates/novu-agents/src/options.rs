//! The options of a client, with their defaults.

use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use novu_agents_protocol::text::{excerpt, is_database_id, is_space};
use url::Url;

use crate::secret::Secret;
use crate::transport::{Network, Settings, Token, Transport, checked_timeout};
use crate::{BoxError, Client, NovuError, Result};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

/// Where Novu's cloud keeps an organisation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Region {
    /// `https://api.novu.co`
    Us,
    /// `https://eu.api.novu.co`
    Eu,
}

impl Region {
    fn api_url(self) -> &'static str {
        match self {
            Self::Us => "https://api.novu.co",
            Self::Eu => "https://eu.api.novu.co",
        }
    }
}

impl FromStr for Region {
    type Err = NovuError;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_ascii_lowercase().as_str() {
            "us" => Ok(Self::Us),
            "eu" => Ok(Self::Eu),
            _ => Err(NovuError::config(format!(
                "There is no region `{}`; use `us` or `eu`.",
                excerpt(name, 16)
            ))),
        }
    }
}

/// Sets up a [`Client`]. Every option has a default.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ClientBuilder {
    pub(crate) secret_key: Option<Secret>,
    pub(crate) bearer_token: Option<Token>,
    /// A secret until it is checked: it may hold a password, or be the key in the wrong place.
    pub(crate) api_url: Option<Secret>,
    pub(crate) region: Option<Region>,
    pub(crate) timeout: Option<Duration>,
    pub(crate) max_retries: Option<u32>,
    pub(crate) resend_when_unsure: bool,
    pub(crate) network: Network,
    /// A secret until it is checked, as the API URL is.
    pub(crate) environment_id: Option<Secret>,
}

impl ClientBuilder {
    /// The environment's secret key. The default is `NOVU_SECRET_KEY`.
    pub fn secret_key(self, key: impl Into<String>) -> Self {
        Self { secret_key: Some(Secret::new(key.into())), ..self }
    }

    /// A dashboard user's token, for the routes that refuse a secret key. Without a secret key it
    /// is used for every route.
    pub fn bearer_token(self, token: impl Into<String>) -> Self {
        Self { bearer_token: Some(Token::Fixed(Secret::new(token.into()))), ..self }
    }

    /// A function in place of [`bearer_token`](Self::bearer_token), for a token that expires, as Novu
    /// Cloud's does after about a minute. It is called before each attempt that sends the token, and
    /// may take as long as an attempt.
    pub fn bearer_token_provider<Fresh>(self, provider: impl Fn() -> Fresh + Send + Sync + 'static) -> Self
    where
        Fresh: Future<Output = Result<String, BoxError>> + Send + 'static,
    {
        Self { bearer_token: Some(Token::provided(provider)), ..self }
    }

    /// The environment that the bearer token acts in. The default is `NOVU_ENVIRONMENT_ID`, or else the
    /// secret key's environment, or else the only one that the token sees.
    pub fn environment_id(self, id: impl Into<String>) -> Self {
        Self { environment_id: Some(Secret::new(id.into())), ..self }
    }

    /// Where Novu is, if you host it yourself. The default is `NOVU_API_URL`, or else the US region.
    pub fn api_url(self, url: impl Into<String>) -> Self {
        Self { api_url: Some(Secret::new(url.into())), ..self }
    }

    /// Which of Novu's clouds to use, in place of [`api_url`](Self::api_url).
    pub fn region(self, region: Region) -> Self {
        Self { region: Some(region), ..self }
    }

    /// How long one attempt may take. The default is 30 seconds.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    /// How often a request may be resent, where that is safe, within two minutes. The default is 4,
    /// but a handler's turn goes on until its deadline.
    pub fn max_retries(self, max_retries: u32) -> Self {
        Self { max_retries: Some(max_retries), ..self }
    }

    /// Resend even a request that may have taken effect, at the risk of posting twice.
    pub fn resend_when_unsure(self, resend_when_unsure: bool) -> Self {
        Self { resend_when_unsure, ..self }
    }

    /// A PEM file of certificates to trust in place of the system's and `SSL_CERT_FILE`.
    pub fn ca_file(mut self, path: impl Into<PathBuf>) -> Self {
        self.network.ca_file = Some(path.into());
        self
    }

    /// Ignores the proxy variables, for a client of an emulator in this process.
    #[doc(hidden)]
    pub fn bypass_proxy(mut self) -> Self {
        self.network.bypass_proxy = true;
        self
    }

    /// Checks the options. Nothing is sent until the first call.
    pub fn build(self) -> Result<Client> {
        let key = self.secret_key.or_else(|| from_environment("NOVU_SECRET_KEY"));
        let secret_key = key.map_or(Ok(None), |key| key.tidied("ApiKey", "secret key"))?;
        let bearer_token = self.bearer_token.map_or(Ok(None), Token::tidied)?;
        if secret_key.is_none() && bearer_token.is_none() {
            return Err(NovuError::no_secret_key());
        }
        // Only a token uses it, so a client without one has no reason to fail over it.
        let environment_id = self.environment_id.or_else(|| from_environment("NOVU_ENVIRONMENT_ID"));
        let environment_id = environment_id.filter(|_| bearer_token.is_some());
        let environment_id = environment_id.map_or(Ok(None), |id| checked_environment_id(id.expose()))?;
        let own_url = match (self.api_url, self.region) {
            (Some(_), Some(_)) => {
                return Err(NovuError::config("Give the client an API URL or a region, not both."));
            }
            (None, Some(_)) => None,
            (url, None) => url.or_else(|| from_environment("NOVU_API_URL")),
        };
        let own_url = own_url.map(|url| base_url(url.expose())).transpose()?;
        let settings = Settings {
            secret_key,
            bearer_token,
            environment_id,
            has_own_url: own_url.is_some(),
            base_url: own_url.unwrap_or_else(|| self.region.unwrap_or(Region::Us).api_url().into()),
            timeout: checked_timeout(self.timeout.unwrap_or(DEFAULT_TIMEOUT))?,
            max_retries: self.max_retries,
            resend_when_unsure: self.resend_when_unsure,
        };
        Ok(Client::over(Transport::new(settings, self.network)?))
    }
}

/// A value that is not Unicode still counts as set, or the key would go to the default URL.
/// Docker's env files keep the quotes around a value, and none of ours starts with one.
pub(crate) fn from_environment(name: &str) -> Option<Secret> {
    let value = std::env::var_os(name)?.to_string_lossy().into_owned();
    let unquoted =
        ['"', '\''].into_iter().find_map(|quote| value.trim().strip_prefix(quote)?.strip_suffix(quote));
    let value = unquoted.unwrap_or(&value);
    (!value.trim().is_empty()).then(|| Secret::new(value.into()))
}

/// A blank one is `None`.
fn checked_environment_id(text: &str) -> Result<Option<String>> {
    match text.trim_matches(is_space) {
        "" => Ok(None),
        id if is_database_id(id) => Ok(Some(id.to_ascii_lowercase())),
        _ => Err(NovuError::config(
            "The environment id (or NOVU_ENVIRONMENT_ID) must be 24 hexadecimal digits, and not the \
             environment's name or application identifier. Leave it out, and the client finds it or lists the ids.",
        )),
    }
}

/// The URL that `/v1/…` is appended to.
fn base_url(text: &str) -> Result<String> {
    let url = Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or_else(|| {
        NovuError::config(
            "The API URL (or NOVU_API_URL) must start with https:// or http://, as in https://api.novu.co.",
        )
    })?;
    if !url.username().is_empty()
        || url.password().is_some()
        || url.query().is_some()
        || url.fragment().is_some()
    {
        return Err(NovuError::config(
            "The API URL (or NOVU_API_URL) has a user, a query or a fragment; remove it.",
        ));
    }
    let path = url.path().trim_end_matches('/');
    Ok(format!("{}{}", url.origin().ascii_serialization(), path.strip_suffix("/v1").unwrap_or(path)))
}
