//! The client's calls.

use std::sync::Arc;

use napi::bindgen_prelude::{Function, Object, Promise};
use napi::{Env, Result};
use napi_derive::napi;
use novu_agents::bindings::{self, call_options, parse_json};
use serde_json::json;

use crate::call::{Cancellation, spawn};
use crate::error::to_js;

/// The options of `lib/options.ts`, whose types are already checked.
#[napi(object, object_to_js = false)]
#[expect(missing_docs, reason = "documented in TypeScript")]
pub struct ClientOptions {
    pub secret_key: Option<String>,
    pub api_url: Option<String>,
    pub region: Option<String>,
    pub timeout_ms: Option<f64>,
    pub max_retries: Option<f64>,
    pub resend_when_unsure: Option<bool>,
    pub ca_file: Option<String>,
    pub bearer_token: Option<String>,
    pub environment_id: Option<String>,
}

/// The options of one call, less its signal.
#[napi(object, object_to_js = false)]
#[derive(Default)]
#[expect(missing_docs, reason = "documented in TypeScript")]
pub struct CallOptions {
    pub idempotency_key: Option<String>,
    pub timeout_ms: Option<f64>,
}

/// Never throws or rejects. It resolves to `true` and the token, or to `false` and why there is none.
type TokenProvider<'env> = Function<'env, (), Promise<(bool, String)>>;

/// The core's client.
#[napi]
pub struct Client {
    pub(crate) core: novu_agents::Client,
}

#[napi]
impl Client {
    /// `host` goes into the user agent.
    #[napi(constructor, catch_unwind)]
    pub fn new(options: ClientOptions, host: String, provider: Option<TokenProvider>) -> Result<Self> {
        let (bearer_token, environment_id) = (options.bearer_token, options.environment_id);
        let options = bindings::ClientOptions {
            secret_key: options.secret_key,
            api_url: options.api_url,
            region: options.region,
            timeout_seconds: options.timeout_ms.map(seconds),
            max_retries: options.max_retries,
            resend_when_unsure: options.resend_when_unsure.unwrap_or_default(),
            ca_file: options.ca_file.map(Into::into),
        };
        let mut builder = options.builder(&host).map_err(to_js)?;
        if let Some(token) = bearer_token {
            builder = builder.bearer_token(token);
        }
        if let Some(id) = environment_id {
            builder = builder.environment_id(id);
        }
        if let Some(provider) = provider {
            // Weak, so that an idle client does not keep the process alive.
            let provider =
                provider.build_threadsafe_function::<()>().callee_handled::<false>().weak::<true>();
            let provider = Arc::new(provider.build()?);
            builder = builder.bearer_token_provider(move || {
                let provider = Arc::clone(&provider);
                async move {
                    let (is_token, text) = provider.call_async(()).await?.await?;
                    if is_token { Ok(text) } else { Err(text.into()) }
                }
            });
        }
        Ok(Self { core: builder.build().map_err(to_js)? })
    }

    /// The API URL that the client settled on.
    #[napi(catch_unwind)]
    pub fn api_url(&self) -> &str {
        bindings::api_url(&self.core)
    }

    /// Resolves to the sent message as JSON text, or to null.
    #[napi(catch_unwind)]
    pub fn send_reply<'env>(
        &self,
        env: &'env Env,
        agent_id: String,
        request: String,
        options: Option<CallOptions>,
        cancellation: Option<&Cancellation>,
        long_strings: Option<Vec<(String, String)>>,
    ) -> Result<Object<'env>> {
        let core = self.core.clone();
        spawn(env, cancellation, async move {
            let mut request = parse(request)?;
            for (pointer, text) in long_strings.into_iter().flatten() {
                *request.pointer_mut(&pointer).expect("`lib/json.ts` left a string there") = text.into();
            }
            let sent = core.send_reply_with(&agent_id, request, core_options(options)).await?;
            Ok(sent.map(|sent| json!(sent).to_string()))
        })
    }

    /// Resolves to the response as JSON text.
    #[napi(catch_unwind)]
    pub fn raw_request<'env>(
        &self,
        env: &'env Env,
        method: String,
        path: String,
        body: Option<String>,
        options: Option<CallOptions>,
        cancellation: Option<&Cancellation>,
    ) -> Result<Object<'env>> {
        let core = self.core.clone();
        spawn(env, cancellation, async move {
            let body = body.map(parse).transpose()?;
            Ok(core.raw_request_with(&method, &path, body, core_options(options)).await?.to_string())
        })
    }
}

/// Takes the text, so that it is freed before the request waits on the network.
fn parse(text: String) -> novu_agents::Result<serde_json::Value> {
    Ok(parse_json(&text)?)
}

fn core_options(options: Option<CallOptions>) -> novu_agents::CallOptions {
    let CallOptions { idempotency_key, timeout_ms } = options.unwrap_or_default();
    call_options(idempotency_key, timeout_ms.map(seconds))
}

fn seconds(milliseconds: f64) -> f64 {
    milliseconds / 1000.0
}
