//! A bridge's options.

use std::fmt;
use std::sync::{Arc, Once};
use std::time::Duration;

use futures_util::future::BoxFuture;
use novu_agents_protocol::limits;
use novu_agents_protocol::text::excerpt;

use super::middleware::{self, Middleware};
use super::{Agent, Answer, Bridge, Context, Next, TurnReport};
use crate::options::from_environment;
use crate::secret::Secret;
use crate::store::{Database, Location};
use crate::transport::checked_timeout;
use crate::transport::path::check_id;
use crate::{BoxError, Client, NovuError, Result};

const LONGEST_QUIET: Duration = Duration::from_secs(60 * 60);

type WaitUntil = Box<dyn Fn(BoxFuture<'static, ()>) + Send + Sync>;
type OnTurnEnd = Box<dyn Fn(&TurnReport) + Send + Sync>;

/// Sets up a [`Bridge`].
#[must_use]
pub struct BridgeBuilder {
    agents: Vec<Arc<Agent>>,
    client: Option<Client>,
    /// It may hold a password.
    store: Option<Secret>,
    retention: Duration,
    previous_secret_keys: Option<Vec<Secret>>,
    options: Options,
}

pub(super) struct Options {
    pub turn_deadline: Duration,
    pub finish_before_response: bool,
    pub wait_until: Option<WaitUntil>,
    pub max_delivery_bytes: usize,
    pub max_concurrent_turns: usize,
    pub max_waiting_per_conversation: usize,
    pub shutdown_timeout: Option<Duration>,
    pub middleware: Vec<Middleware>,
    pub on_turn_end: Option<OnTurnEnd>,
}

/// What a bridge was built with.
pub(super) struct Setup {
    pub agents: Vec<Arc<Agent>>,
    pub agent_ids: Arc<[String]>,
    pub client: Client,
    /// The client's, and then the previous ones.
    pub secret_keys: Vec<Secret>,
    pub database: Option<Database>,
    pub options: Options,
    /// The warning that a delivery named a host that is not Novu's.
    pub foreign_host: Once,
}

impl BridgeBuilder {
    pub(super) fn new(agents: Vec<Arc<Agent>>) -> Self {
        let options = Options {
            turn_deadline: Duration::from_secs(10 * 60),
            finish_before_response: false,
            wait_until: None,
            max_delivery_bytes: limits::DELIVERY_BYTES,
            max_concurrent_turns: 10_000,
            max_waiting_per_conversation: 100,
            shutdown_timeout: None,
            middleware: Vec::new(),
            on_turn_end: None,
        };
        let retention = Duration::from_secs(30 * 24 * 60 * 60);
        Self { agents, client: None, store: None, retention, previous_secret_keys: None, options }
    }

    /// The client whose key verifies deliveries, and which answers them. The default is [`Client::new`].
    ///
    /// Turns answer at the URLs in each delivery, unless the client was given an API URL.
    pub fn client(self, client: Client) -> Self {
        Self { client: Some(client), ..self }
    }

    /// How long a turn may run before it is cancelled. The default is ten minutes.
    pub fn turn_deadline(mut self, turn_deadline: Duration) -> Self {
        self.options.turn_deadline = turn_deadline;
        self
    }

    /// Answer Novu's request only once the turn is over, for a host that freezes after the response. Novu
    /// gives up after about 90 seconds.
    pub fn finish_before_response(mut self, finish_before_response: bool) -> Self {
        self.options.finish_before_response = finish_before_response;
        self
    }

    /// Is given the end of each turn, for a host that stays awake until such a future resolves.
    pub fn wait_until(mut self, hook: impl Fn(BoxFuture<'static, ()>) + Send + Sync + 'static) -> Self {
        self.options.wait_until = Some(Box::new(hook));
        self
    }

    /// The largest request to take from Novu. The default is 64 MiB, since Novu 3.19.0 repeats a
    /// conversation's inline files in each of its deliveries.
    pub fn max_delivery_bytes(mut self, max_delivery_bytes: usize) -> Self {
        self.options.max_delivery_bytes = max_delivery_bytes;
        self
    }

    /// How many turns this process runs at once. Further ones wait. The default is 10,000.
    pub fn max_concurrent_turns(mut self, max_concurrent_turns: usize) -> Self {
        self.options.max_concurrent_turns = max_concurrent_turns;
        self
    }

    /// How many deliveries may wait behind a conversation's turn. Past that, the bridge answers that
    /// conversation's deliveries with 503. The default is 100.
    pub fn max_waiting_per_conversation(mut self, max_waiting_per_conversation: usize) -> Self {
        self.options.max_waiting_per_conversation = max_waiting_per_conversation;
        self
    }

    /// How long [`Bridge::close`] waits for open turns when it is given no timeout. By default it has no limit.
    pub fn shutdown_timeout(mut self, shutdown_timeout: Duration) -> Self {
        self.options.shutdown_timeout = Some(shutdown_timeout);
        self
    }

    /// Where deliveries wait: `sqlite:agent.db` for the processes of one machine, or `postgres://…` for any
    /// number of machines. Each needs the crate's feature of its name. The default is `NOVU_AGENTS_STORE`,
    /// or else `memory`.
    pub fn store(self, url: impl Into<String>) -> Self {
        Self { store: Some(Secret::new(url.into())), ..self }
    }

    /// How long a database store keeps what has finished. The default is 30 days.
    pub fn retention(self, retention: Duration) -> Self {
        Self { retention, ..self }
    }

    /// Other keys that a delivery may be signed with, while you change the key. Answers use the client's.
    /// The default is `NOVU_PREVIOUS_SECRET_KEYS`, in which commas separate them.
    pub fn previous_secret_keys(self, keys: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            previous_secret_keys: Some(keys.into_iter().map(|key| Secret::new(key.into())).collect()),
            ..self
        }
    }

    /// Runs `middleware` around each handler but `on_error`. The first that is added is the outermost.
    ///
    /// It returns and fails as a handler does, so it can answer in place of running `next`.
    ///
    /// ```
    /// use novu_agents::{Agent, Bridge};
    ///
    /// let bridge = Bridge::builder([Agent::new("support")]).middleware(|ctx, next| async move {
    ///     if ctx.subscriber().is_none() {
    ///         return Ok(Some("Please sign in first."));
    ///     }
    ///     next.run().await?;
    ///     Ok(None)
    /// });
    /// ```
    pub fn middleware<R: Into<Answer>, F: Future<Output = Result<R, BoxError>> + Send + 'static>(
        mut self,
        middleware: impl Fn(Context, Next) -> F + Send + Sync + 'static,
    ) -> Self {
        self.options.middleware.push(middleware::boxed(middleware));
        self
    }

    /// Is called once for each turn, however it ended. It must not block. A panic in it is logged, and harms no turn.
    pub fn on_turn_end(mut self, hook: impl Fn(&TurnReport) + Send + Sync + 'static) -> Self {
        self.options.on_turn_end = Some(Box::new(hook));
        self
    }

    /// Checks the options. A store is not opened until the bridge starts.
    pub fn build(self) -> Result<Bridge> {
        self.setup().map(Bridge::over)
    }

    pub(super) fn setup(self) -> Result<Setup> {
        let Self { agents, client, store, retention, previous_secret_keys, mut options } = self;
        for (is_zero, what) in [
            (options.max_delivery_bytes == 0, "The largest delivery must be a number of bytes"),
            (options.max_concurrent_turns == 0, "The most concurrent turns must be a number"),
            (
                options.max_waiting_per_conversation == 0,
                "The most that wait in a conversation must be a number",
            ),
            (options.turn_deadline.is_zero(), "The turn deadline must be a number"),
            (retention.is_zero(), "The retention must be a number"),
        ] {
            if is_zero {
                return Err(NovuError::config(format!("{what} above zero.")));
            }
        }
        options.turn_deadline = checked_timeout(options.turn_deadline)?;
        for (index, agent) in agents.iter().enumerate() {
            check_agent(agent, &agents[..index])?;
        }
        let store = store.filter(|url| !url.expose().trim().is_empty());
        let store = store.or_else(|| from_environment("NOVU_AGENTS_STORE"));
        let location = store.map_or(Ok(None), |url| Location::parse(url.expose()))?;
        let client = client.map_or_else(Client::new, Ok)?;
        Ok(Setup {
            secret_keys: secret_keys(&client, previous_secret_keys)?,
            agent_ids: agents.iter().map(|agent| agent.id.clone()).collect(),
            database: location.map(|location| Database::new(location, Some(retention))),
            foreign_host: Once::new(),
            agents,
            client,
            options,
        })
    }
}

fn secret_keys(client: &Client, previous: Option<Vec<Secret>>) -> Result<Vec<Secret>> {
    let split = |list: Secret| list.expose().split(',').map(|key| Secret::new(key.into())).collect();
    let mut keys = vec![client.transport.settings.secret_key()?.clone()];
    for key in
        previous.or_else(|| from_environment("NOVU_PREVIOUS_SECRET_KEYS").map(split)).unwrap_or_default()
    {
        keys.extend(key.tidied("ApiKey", "previous secret key")?);
    }
    Ok(keys)
}

fn check_agent(agent: &Agent, earlier: &[Arc<Agent>]) -> Result<()> {
    let shown = excerpt(&agent.id, 100);
    check_id("id", &agent.id)
        .map_err(|violation| NovuError::config(format!("The agent id `{shown}` {}.", violation.message)))?;
    if earlier.iter().any(|earlier| earlier.id == agent.id) {
        return Err(NovuError::config(format!(
            "Two agents have the id `{shown}`; give the bridge one of them."
        )));
    }
    if agent.quiet > LONGEST_QUIET {
        return Err(NovuError::config(format!(
            "The agent `{shown}` would wait over an hour for a pause. Check the unit of `quiet`."
        )));
    }
    Ok(())
}

impl fmt::Debug for BridgeBuilder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("BridgeBuilder").field("agents", &self.agents).finish_non_exhaustive()
    }
}
