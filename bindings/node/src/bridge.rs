//! The bridge: requests in, responses and turns out.

use std::collections::HashMap;

use napi::Result;
use napi::bindgen_prelude::Uint8Array;
use napi_derive::napi;
use novu_agents::host::{self, BridgeOptions, HostRequest, HostResponse, with_stack};
use serde_json::json;

use crate::client::Client;
use crate::convert::{in_core, read_options, to_js};
use crate::invocation::agents;
use crate::link::Work;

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

impl<'a> From<&'a Request> for HostRequest<'a> {
    fn from(Request { method, query, signature, body }: &'a Request) -> Self {
        Self { method, query, signature: signature.as_deref(), body: body.as_deref() }
    }
}

impl From<HostResponse> for Response {
    fn from(HostResponse { status, headers, body }: HostResponse) -> Self {
        Self { status, headers: headers.into_iter().collect(), body: String::from_utf8_lossy(&body).into() }
    }
}

/// The core's bridge.
#[napi]
pub struct Bridge(novu_agents::Bridge);

#[napi]
impl Bridge {
    /// Checks the agents and the limits.
    #[napi(constructor, catch_unwind)]
    pub fn new(client: &Client, outlines: Vec<(String, Vec<String>)>, options: String) -> Result<Self> {
        let options: BridgeOptions = read_options(&options)?;
        options.build(agents(outlines)?, client.0.clone()).map(Self).map_err(to_js)
    }

    /// The largest delivery.
    #[napi(catch_unwind)]
    pub fn max_delivery_bytes(&self) -> f64 {
        self.0.max_delivery_bytes() as f64
    }

    /// The response; whether to pull, if a turn is not over yet; and whether to answer only after that turn.
    #[napi(catch_unwind)]
    pub fn receive(&self, work: &Work, request: Request) -> Result<(Response, Option<bool>, bool)> {
        let received = in_core(|| Ok(work.link.receive(&self.0, (&request).into(), work.ticket)))?;
        Ok((received.response.into(), received.turn.map(|turn| turn.must_pull), received.waits_for_turn))
    }

    /// The response, and the delivery.
    #[napi(catch_unwind)]
    pub fn accept(&self, request: Request) -> (Response, Option<String>) {
        let (response, delivery) = with_stack(|| host::accept(&self.0, (&request).into()));
        (response.into(), delivery.map(|delivery| delivery.to_string()))
    }

    /// Runs a delivery.
    #[napi(catch_unwind)]
    pub fn run(&self, work: &Work, delivery: String, is_final_attempt: bool) -> Result<bool> {
        // Not `parse_json`, whose limits are for requests. The core words the refusal of a null.
        let delivery = || serde_json::from_str(&delivery).unwrap_or_default();
        in_core(|| Ok(work.link.run(&self.0, delivery(), is_final_attempt, work.ticket).must_pull))
    }

    /// Ends with the turns that were cut off.
    #[napi(catch_unwind)]
    pub fn close(&self, work: &Work, timeout_ms: Option<f64>) -> bool {
        let closed = self.0.close(timeout_ms.map(|timeout| host::duration(timeout / 1000.0)));
        work.start(async move { Ok(json!(closed.await)) })
    }
}
