//! The client and its calls.

use std::sync::Arc;

use novu_agents::host::{ConnectionOptions, DashboardOptions, Log, call_options, parse_json};
use novu_agents::{Client, ReplyRequest, SentMessage, Violation};
use serde_json::Value;

use crate::arguments::{Arguments, to_json, typed};
use crate::error::Result;
use crate::logs::{LogSink, log_to};
use crate::task::{Cancellation, run};
use crate::token::{self, TokenHost};

#[derive(uniffi::Record)]
pub struct NativeCallOptions {
    idempotency_key: Option<String>,
    timeout_seconds: Option<f64>,
}

impl From<NativeCallOptions> for novu_agents::CallOptions {
    fn from(options: NativeCallOptions) -> Self {
        call_options(options.idempotency_key, options.timeout_seconds)
    }
}

/// A request for the reply route, in either of the forms that users may give.
#[derive(uniffi::Enum)]
#[expect(clippy::large_enum_variant, reason = "it is moved once")]
pub enum NativeRequest {
    Typed { request: ReplyRequest },
    Json { text: String },
}

impl NativeRequest {
    fn into_json(self) -> std::result::Result<Value, Violation> {
        match self {
            Self::Typed { request } => Ok(request.into()),
            Self::Json { text } => parse_json(&text),
        }
    }
}

#[uniffi::export]
fn native_validate_reply(request: NativeRequest) -> Result<Vec<Violation>> {
    Ok(novu_agents::validate_reply(request.into_json()?))
}

/// Never take one as an argument: Kotlin checks that an object is still open only when it is the receiver.
#[derive(uniffi::Object)]
pub struct NativeClient {
    pub(crate) client: Client,
    pub(crate) log: Log,
}

#[uniffi::export]
impl NativeClient {
    /// `options` are those of the connection and the dashboard. `host` goes into the user agent.
    #[uniffi::constructor(default(token_host = None, log_sink = None))]
    fn new(
        options: Arguments,
        host: String,
        token_host: Option<Arc<dyn TokenHost>>,
        log_sink: Option<Arc<dyn LogSink>>,
    ) -> Result<Self> {
        let options = to_json(options)?;
        let builder = typed::<ConnectionOptions>(options.clone())?.builder(&host)?;
        let mut builder = typed::<DashboardOptions>(options)?.apply_to(builder);
        if let Some(host) = token_host {
            builder = builder.bearer_token_provider(move || token::ask(host.clone()));
        }
        let log = log_to(log_sink);
        Ok(Self { client: log.enter(|| builder.build())?, log })
    }

    fn api_url(&self) -> String {
        self.client.api_url().into()
    }

    async fn send_reply(
        &self,
        agent_id: String,
        request: NativeRequest,
        options: NativeCallOptions,
        cancellation: Option<Arc<Cancellation>>,
    ) -> Result<Option<SentMessage>> {
        let (client, request) = (self.client.clone(), request.into_json()?);
        let call = async move { Ok(client.send_reply_with(&agent_id, request, options.into()).await?) };
        run(cancellation, self.log.scope(call)).await
    }

    /// Takes and returns JSON text.
    async fn raw_request(
        &self,
        method: String,
        path: String,
        json: Option<String>,
        options: NativeCallOptions,
        cancellation: Option<Arc<Cancellation>>,
    ) -> Result<String> {
        let (client, json) = (self.client.clone(), json.as_deref().map(parse_json).transpose()?);
        let call = async move { Ok(client.raw_request_with(&method, &path, json, options.into()).await?) };
        Ok(run(cancellation, self.log.scope(call)).await?.to_string())
    }
}
