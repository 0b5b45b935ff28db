//! The connections of a client, which a forked child must not share with its parent.

use std::path::PathBuf;
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, SystemTime};

use tokio::sync::{Semaphore, SemaphorePermit};

use super::caller::CallerRuntime;
use crate::options::from_environment;
use crate::per_process::PerProcess;
use crate::sync::lock;
use crate::{NovuError, Result};

/// Novu closes a connection after 61 idle seconds, and a request that met that close would be unsure. This is
/// also under a request's default timeout, which would otherwise be the runtime's next timer and wake it.
const IDLE_TIMEOUT: Duration = Duration::from_secs(20);
/// After this long, a balancer may have forgotten a connection, or a frozen process missed its close.
const TRUSTED_IDLE: Duration = Duration::from_secs(2);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Well under the 1,024 descriptors that a process usually has.
pub(super) const REQUESTS_IN_FLIGHT: usize = 256;
const IDLE_CONNECTIONS: usize = 64;

#[derive(Clone, Debug, Default)]
pub(crate) struct Network {
    pub ca_file: Option<PathBuf>,
    pub bypass_proxy: bool,
    /// The language that calls, for the user agent.
    pub host: Option<String>,
}

pub(super) struct Pool {
    config: PoolConfig,
    shared: PerProcess<Shared>,
}

struct Shared {
    in_flight: Semaphore,
    current: Mutex<Connections>,
    /// A connection works only while the runtime that opened it runs, so blocking calls have their own.
    blocking: OnceLock<(CallerRuntime, Mutex<Connections>)>,
}

/// Dropping reqwest's client closes its idle connections, so that is how they are replaced.
struct Connections {
    client: Result<reqwest::Client>,
    generation: u64,
    /// By the wall clock, which also runs while a host is frozen.
    last_used: SystemTime,
}

/// The right to have one request in flight.
pub(super) struct Slot<'a> {
    pub client: reqwest::Client,
    generation: u64,
    connections: &'a Mutex<Connections>,
    _permit: SemaphorePermit<'a>,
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
        Ok(Self { shared: PerProcess::new(Shared::new(Ok(config.build()?))), config })
    }

    fn shared(&self) -> &Shared {
        self.shared.get_or_make(|| Shared::new(self.config.build()))
    }

    pub fn block_on<T>(&self, call: impl Future<Output = T>) -> Result<T> {
        let blocking = &self.shared().blocking;
        let (runtime, _) = match blocking.get() {
            Some(made) => made,
            None => {
                let runtime = CallerRuntime::new()?;
                blocking.get_or_init(|| (runtime, Connections::new(self.config.build()).into()))
            }
        };
        Ok(runtime.block_on(call))
    }

    /// For a download or a socket, which must not keep a request to Novu waiting.
    pub fn client(&self) -> Result<reqwest::Client> {
        lock(&self.shared().current).client.clone()
    }

    /// Waits for a slot. A request that cannot be resent is not risked on a connection that has been idle.
    pub async fn slot(&self, can_be_resent: bool) -> Result<Slot<'_>> {
        let Shared { in_flight, current, blocking } = self.shared();
        let blocking = blocking.get().filter(|(runtime, _)| runtime.is_current());
        let connections = blocking.map_or(current, |(_, own)| own);
        let permit = in_flight.acquire().await.expect("it is never closed");
        let (mut current, now) = (lock(connections), SystemTime::now());
        if !can_be_resent && now.duration_since(current.last_used).is_ok_and(|idle| idle > TRUSTED_IDLE) {
            self.replace(&mut current);
        }
        current.last_used = now;
        Ok(Slot {
            client: current.client.clone()?,
            generation: current.generation,
            connections,
            _permit: permit,
        })
    }

    /// A connection broke or stalled. Those that were idle beside it are likely to be dead too.
    pub fn distrust(&self, slot: &Slot) {
        let mut current = lock(slot.connections);
        if current.generation == slot.generation {
            self.replace(&mut current);
        }
    }

    fn replace(&self, current: &mut Connections) {
        current.client = self.config.build();
        current.generation += 1;
    }
}

impl Shared {
    fn new(client: Result<reqwest::Client>) -> Self {
        let current = Connections::new(client).into();
        Self { in_flight: Semaphore::new(REQUESTS_IN_FLIGHT), current, blocking: OnceLock::new() }
    }
}

impl Connections {
    fn new(client: Result<reqwest::Client>) -> Self {
        Self { client, generation: 0, last_used: SystemTime::now() }
    }
}

/// reqwest takes `*` to mean every name, and no IP address.
fn exempts_every_host() -> bool {
    let hosts = from_environment("NO_PROXY").or_else(|| from_environment("no_proxy"));
    hosts.is_some_and(|hosts| hosts.expose().split(',').any(|host| host.trim() == "*"))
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
            .pool_max_idle_per_host(IDLE_CONNECTIONS)
            .pool_idle_timeout(IDLE_TIMEOUT);
        if self.network.bypass_proxy || exempts_every_host() {
            builder = builder.no_proxy();
        }
        builder.build().map_err(|error| NovuError::config(format!("Cannot set up HTTP: {error}.")))
    }
}
