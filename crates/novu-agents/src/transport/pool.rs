//! The connections of a client, which a forked child must not share with its parent.

use std::path::PathBuf;
use std::sync::{PoisonError, RwLock};
use std::time::Duration;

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
    recipe: Recipe,
    /// The process that opened the connections, and the connections.
    current: RwLock<(u32, Option<reqwest::Client>)>,
}

struct Recipe {
    network: Network,
    tls: rustls::ClientConfig,
    connect_timeout: Duration,
}

impl Pool {
    pub fn new(network: Network, timeout: Duration) -> Result<Self> {
        // A connection that times out first is known to have sent nothing, so it can be tried again.
        let connect_timeout = CONNECT_TIMEOUT.min(timeout.mul_f64(0.9));
        let recipe =
            Recipe { tls: super::tls::config(network.ca_file.as_deref())?, network, connect_timeout };
        Ok(Self { current: RwLock::new((std::process::id(), Some(recipe.build()?))), recipe })
    }

    pub fn client(&self) -> Result<reqwest::Client> {
        let process = std::process::id();
        if let (owner, Some(client)) = &*self.current.read().unwrap_or_else(PoisonError::into_inner)
            && *owner == process
        {
            return Ok(client.clone());
        }
        let client = self.recipe.build()?;
        let mut current = self.current.write().unwrap_or_else(PoisonError::into_inner);
        leak_if_inherited(&mut current);
        *current = (process, Some(client.clone()));
        Ok(client)
    }
}

/// Dropping a parent's connections would wake its runtime, whose threads did not survive the fork.
fn leak_if_inherited((owner, client): &mut (u32, Option<reqwest::Client>)) {
    if *owner != std::process::id() {
        std::mem::forget(client.take());
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        leak_if_inherited(self.current.get_mut().unwrap_or_else(PoisonError::into_inner));
    }
}

impl Recipe {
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
