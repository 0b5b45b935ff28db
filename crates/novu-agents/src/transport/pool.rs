//! The connections of a client, which a forked child must not share with its parent.

use std::path::PathBuf;
use std::time::Duration;

use crate::per_process::PerProcess;
use crate::{NovuError, Result};

/// Novu closes a connection after 61 idle seconds. A request that met that close would be unsure.
const IDLE_TIMEOUT: Duration = Duration::from_secs(50);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone, Debug, Default)]
pub(crate) struct Network {
    pub ca_file: Option<PathBuf>,
    pub bypass_proxy: bool,
    /// The language that calls, for the user agent.
    pub host: Option<String>,
}

pub(super) struct Pool {
    config: PoolConfig,
    client: PerProcess<Result<reqwest::Client>>,
}

struct PoolConfig {
    network: Network,
    tls: rustls::ClientConfig,
    connect_timeout: Duration,
}

impl Pool {
    pub fn new(network: Network, timeout: Duration) -> Result<Self> {
        // A connection that times out first is known to have sent nothing, so it can be tried again.
        let connect_timeout = CONNECT_TIMEOUT.min(timeout.mul_f64(0.9));
        let config =
            PoolConfig { tls: super::tls::config(network.ca_file.as_deref())?, network, connect_timeout };
        Ok(Self { client: PerProcess::new(Ok(config.build()?)), config })
    }

    pub fn client(&self) -> Result<reqwest::Client> {
        self.client.get_or_make(|| self.config.build()).clone()
    }
}

impl PoolConfig {
    fn build(&self) -> Result<reqwest::Client> {
        let host = self.network.host.as_deref().unwrap_or("rust");
        let mut builder = reqwest::Client::builder()
            .user_agent(format!("novu-agents/{} ({host})", env!("CARGO_PKG_VERSION")))
            .tls_backend_preconfigured(self.tls.clone())
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never())
            .connect_timeout(self.connect_timeout)
            .pool_idle_timeout(IDLE_TIMEOUT);
        if self.network.bypass_proxy {
            builder = builder.no_proxy();
        }
        builder.build().map_err(|error| NovuError::config(format!("Cannot set up HTTP: {error}.")))
    }
}
