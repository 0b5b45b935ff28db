//! The bridge: requests in, responses and turns out.

use std::collections::HashMap;
use std::time::Duration;

use napi::bindgen_prelude::{Object, Uint8Array};
use napi::{Env, Result};
use napi_derive::napi;
use novu_agents::bindings::{self, Extensions, HostRequest, HostResponse, runtime};
use serde_json::json;

use crate::call::{Cancellation, cancellable, spawn};
use crate::client::Client;
use crate::dispatch::Dispatch;
use crate::error::to_js;
use crate::handlers::{self, AgentOutline};

/// All that the bridge reads of a request.
#[napi(object, object_to_js = false)]
#[expect(missing_docs, reason = "documented in TypeScript")]
pub struct Request {
    pub method: String,
    pub query: String,
    pub signature: Option<String>,
    pub body: Option<Uint8Array>,
}

/// What to answer.
#[napi(object, object_from_js = false)]
#[expect(missing_docs, reason = "documented in TypeScript")]
pub struct Response {
    pub status: u16,
    pub headers: HashMap<String, String>,
    pub body: String,
}

impl Request {
    fn for_core(&self, extensions: Extensions) -> HostRequest<'_> {
        let Self { method, query, signature, body } = self;
        HostRequest { method, query, signature: signature.as_deref(), body: body.as_deref(), extensions }
    }
}

impl From<HostResponse> for Response {
    fn from(HostResponse { status, headers, body }: HostResponse) -> Self {
        Self { status, headers: headers.into_iter().collect(), body: String::from_utf8_lossy(&body).into() }
    }
}

/// The core's bridge.
#[napi]
pub struct Bridge {
    core: novu_agents::Bridge,
}

#[napi]
impl Bridge {
    /// Checks the agents and the limits.
    #[napi(constructor, catch_unwind)]
    pub fn new(
        client: &Client,
        agents: Vec<AgentOutline>,
        turn_deadline_ms: Option<f64>,
        max_delivery_bytes: Option<f64>,
    ) -> Result<Self> {
        let agents = agents.into_iter().map(handlers::agent);
        let mut builder = novu_agents::Bridge::builder(agents).client(client.core.clone());
        if let Some(milliseconds) = turn_deadline_ms {
            builder = builder.turn_deadline(duration(milliseconds));
        }
        if let Some(bytes) = max_delivery_bytes {
            builder = builder.max_delivery_bytes(bytes as usize);
        }
        Ok(Self { core: builder.build().map_err(to_js)? })
    }

    /// The largest delivery.
    #[napi(catch_unwind)]
    pub fn max_delivery_bytes(&self) -> f64 {
        self.core.max_delivery_bytes() as f64
    }

    /// The response, and the turn if one is not over yet.
    #[napi(catch_unwind)]
    pub fn receive(&self, request: Request) -> (Response, Option<Dispatch>) {
        let _runtime = runtime().enter();
        let (dispatch, line) = Dispatch::new();
        let extensions = line.extensions(request.body.as_deref().map_or(0, <[u8]>::len));
        let (response, done) = bindings::receive(&self.core, request.for_core(extensions));
        let dispatch = done.map(|done| {
            line.end_after(async move {
                done.wait().await;
                Ok(())
            });
            dispatch
        });
        (response.into(), dispatch)
    }

    /// The response, and the delivery as JSON text.
    #[napi(catch_unwind)]
    pub fn accept(&self, request: Request) -> (Response, Option<String>) {
        let (response, delivery) = bindings::accept(&self.core, request.for_core(Extensions::new()));
        (response.into(), delivery.map(|delivery| delivery.to_string()))
    }

    /// Runs a delivery, given as JSON text.
    #[napi(catch_unwind)]
    pub fn run(
        &self,
        delivery: String,
        is_final_attempt: bool,
        cancellation: Option<&Cancellation>,
    ) -> Dispatch {
        let (dispatch, line) = Dispatch::new();
        let (core, extensions) = (self.core.clone(), line.extensions(delivery.len()));
        // Not `parse_json`, whose limits are for requests. The core words the refusal of a null.
        let delivery = serde_json::from_str(&delivery).unwrap_or_default();
        line.end_after(cancellable(cancellation, async move {
            let ended = bindings::run(&core, delivery, is_final_attempt, extensions).await;
            ended.map_err(|error| napi::Error::from_reason(handlers::describe(&error)))
        }));
        dispatch
    }

    /// Resolves to the turns that were cut off, as JSON text.
    #[napi(catch_unwind)]
    pub fn close<'env>(&self, env: &'env Env, timeout_ms: Option<f64>) -> Result<Object<'env>> {
        let closed = self.core.close(timeout_ms.map(duration));
        spawn(env, None, async move { Ok(json!(closed.await).to_string()) })
    }
}

/// A negative number or NaN is no time at all.
fn duration(milliseconds: f64) -> Duration {
    Duration::from_millis(milliseconds.ceil() as u64)
}
