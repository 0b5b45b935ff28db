//! The client's calls.

use std::sync::Arc;

use napi::Result;
use napi::bindgen_prelude::{Function, Promise};
use napi_derive::napi;
use novu_agents::host::{self, ConnectionOptions, DashboardOptions, parse_json};
use serde_json::{Value, json};
use tokio::sync::Mutex;

use crate::convert::{in_core, read_options, to_js};
use crate::link::Work;

/// Never throws or rejects. It resolves to `true` and the token, or to `false` and why there is none.
type TokenProvider<'env> = Function<'env, (), Promise<(bool, String)>>;

/// An idempotency key, and a timeout in milliseconds.
type CallOptions = (Option<String>, Option<f64>);

/// The core's client.
#[napi]
pub struct Client(pub(crate) novu_agents::Client);

#[napi]
impl Client {
    /// `host` goes into the user agent.
    #[napi(constructor, catch_unwind)]
    pub fn new(options: String, host: String, provider: Option<TokenProvider>) -> Result<Self> {
        let builder = read_options::<ConnectionOptions>(&options)?.builder(&host);
        let dashboard: DashboardOptions = read_options(&options)?;
        let mut builder = dashboard.apply_to(builder.map_err(to_js)?);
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
        builder.build().map(Self).map_err(to_js)
    }

    /// The API URL that the client settled on.
    #[napi(catch_unwind)]
    pub fn api_url(&self) -> &str {
        self.0.api_url()
    }

    /// Ends with the sent message, or null. `long_strings` go where their JSON pointers say.
    #[napi(catch_unwind)]
    pub fn send_reply(
        &self,
        work: Work,
        agent_id: String,
        request: String,
        long_strings: Vec<(String, String)>,
        options: CallOptions,
    ) -> bool {
        let client = self.0.clone();
        work.start(async move {
            let mut request = take_json(request)?;
            for (pointer, text) in long_strings {
                *request.pointer_mut(&pointer).expect("`lib/json.ts` left a string there") = text.into();
            }
            Ok(json!(client.send_reply_with(&agent_id, request, for_core(options)).await?))
        })
    }

    /// Ends with the response.
    #[napi(catch_unwind)]
    pub fn raw_request(
        &self,
        work: Work,
        method: String,
        path: String,
        body: Option<String>,
        options: CallOptions,
    ) -> bool {
        let client = self.0.clone();
        work.start(async move {
            let body = body.map(take_json).transpose()?;
            Ok(client.raw_request_with(&method, &path, body, for_core(options)).await?)
        })
    }

    /// Calls a method such as `agents.setBridge`.
    #[napi(catch_unwind)]
    pub fn manage(&self, work: Work, method: String, arguments: String) -> bool {
        let client = self.0.clone();
        work.start(async move { Ok(host::manage(&client, &method, take_json(arguments)?).await?) })
    }

    /// A list such as `agents.list`. It fetches nothing yet.
    #[napi(catch_unwind)]
    pub fn list(&self, method: String, arguments: String) -> Result<Pages> {
        Ok(Pages(Arc::new(in_core(|| host::list(&self.0, &method, parse_json(&arguments)?))?.into())))
    }

    /// Sends nothing.
    #[napi(catch_unwind)]
    pub fn chat_credentials(&self, arguments: String) -> Result<String> {
        in_core(|| Ok(host::chat_credentials(&self.0, parse_json(&arguments)?)?.to_string()))
    }
}

/// The core's pages.
#[napi]
pub struct Pages(Arc<Mutex<Box<dyn host::Pages>>>);

#[napi]
impl Pages {
    /// Ends with an array, which is empty after the last page.
    #[napi(catch_unwind)]
    pub fn next_page(&self, work: Work) -> bool {
        let pages = Arc::clone(&self.0);
        work.start(async move { Ok(pages.lock().await.next_page().await?.into()) })
    }
}

fn for_core((idempotency_key, timeout_ms): CallOptions) -> novu_agents::CallOptions {
    host::call_options(idempotency_key, timeout_ms.map(|timeout| timeout / 1000.0))
}

/// Takes the text, so that it is freed before the request waits on the network.
fn take_json(text: String) -> novu_agents::Result<Value> {
    Ok(parse_json(&text)?)
}
