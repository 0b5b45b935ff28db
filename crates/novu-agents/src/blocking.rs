//! The client for programs without an async runtime. Its calls panic inside one.

use serde_json::Value;

use crate::runtime::runtime;
use crate::turn::OwnTurn;
use crate::{CallOptions, ClientBuilder, ConversationRef, NovuError, Result, SentMessage, Turn, TurnOptions};

/// The blocking form of [`crate::Client`], whose documentation applies to each method.
#[derive(Clone, Debug)]
pub struct Client(crate::Client);

impl ClientBuilder {
    /// Checks the options, and makes a blocking client.
    pub fn build_blocking(self) -> Result<Client> {
        self.build().map(Client)
    }
}

impl Client {
    /// A client with every default, which reads `NOVU_SECRET_KEY` and `NOVU_API_URL`.
    pub fn new() -> Result<Self> {
        Self::builder().build_blocking()
    }

    /// Starts a client with options. End with [`ClientBuilder::build_blocking`].
    pub fn builder() -> ClientBuilder {
        ClientBuilder::default()
    }

    /// See [`crate::Client::send_reply`].
    pub fn send_reply(&self, agent_id: &str, request: impl Into<Value>) -> Result<Option<SentMessage>> {
        self.send_reply_with(agent_id, request, CallOptions::new())
    }

    /// See [`crate::Client::send_reply_with`].
    pub fn send_reply_with(
        &self,
        agent_id: &str,
        request: impl Into<Value>,
        options: CallOptions,
    ) -> Result<Option<SentMessage>> {
        self.0.transport.block_on(self.0.send_reply_with(agent_id, request, options))?
    }

    /// See [`crate::Client::turn`]. In place of awaiting a call such as `turn.reply(…)`, call
    /// [`wait`](crate::Pending::wait) on it.
    pub fn turn<T, E: From<NovuError>>(
        &self,
        conversation: ConversationRef,
        body: impl FnOnce(&Turn) -> Result<T, E>,
    ) -> Result<T, E> {
        self.turn_with(conversation, TurnOptions::new(), body)
    }

    /// See [`crate::Client::turn_with`].
    pub fn turn_with<T, E: From<NovuError>>(
        &self,
        conversation: ConversationRef,
        options: TurnOptions,
        body: impl FnOnce(&Turn) -> Result<T, E>,
    ) -> Result<T, E> {
        let own =
            runtime().block_on(async { OwnTurn::open(&self.0, serde_json::json!(conversation), options) })?;
        let result = body(&own.turn);
        runtime().block_on(own.end_with(result))
    }

    /// Runs any calls of the async client, such as those for management, and waits for them.
    pub fn block_on<T>(&self, calls: impl AsyncFnOnce(&crate::Client) -> T) -> T {
        runtime().block_on(calls(&self.0))
    }

    /// See [`crate::Client::raw_request`].
    pub fn raw_request(&self, method: &str, path: &str, json: Option<Value>) -> Result<Value> {
        runtime().block_on(self.0.raw_request(method, path, json))
    }

    /// See [`crate::Client::raw_request_with`].
    pub fn raw_request_with(
        &self,
        method: &str,
        path: &str,
        json: Option<Value>,
        options: CallOptions,
    ) -> Result<Value> {
        runtime().block_on(self.0.raw_request_with(method, path, json, options))
    }
}
