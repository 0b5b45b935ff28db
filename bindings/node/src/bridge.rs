//! The bridge: requests in, responses and turns out.

use std::collections::HashMap;

use napi::{Error, Result};
use napi_derive::napi;
use novu_agents::host::{self, BridgeOptions, HostRequest, HostResponse, runtime, with_stack};
use serde_json::json;

use crate::client::Client;
use crate::convert::{in_core, read_options, to_js};
use crate::invocation::agents;
use crate::link::Work;
use crate::logs::{Record, loose_records};

/// A request whose body is being read.
#[napi]
pub struct Request(Option<HostRequest>);

#[napi]
impl Request {
    /// The W3C context of the request's span.
    #[napi(catch_unwind)]
    pub fn set_trace(&mut self, parent: String, state: Option<String>) {
        if let Some(request) = &mut self.0 {
            request.set_trace(parent, state);
        }
    }

    /// Once this is false, read no more.
    #[napi(catch_unwind)]
    pub fn wants_more(&self) -> bool {
        self.0.as_ref().is_some_and(HostRequest::wants_more)
    }

    /// Adds a piece of the body, and says whether more is wanted.
    #[napi(catch_unwind)]
    pub fn push(&mut self, chunk: &[u8]) -> bool {
        self.0.as_mut().is_some_and(|request| request.push(chunk))
    }

    fn take(&mut self) -> Result<HostRequest> {
        self.0.take().ok_or_else(|| Error::from_reason("this request has been answered"))
    }
}

/// What to answer.
#[napi(object, object_from_js = false)]
#[expect(missing_docs, reason = "documented in TypeScript")]
pub struct Response {
    pub status: u16,
    pub headers: HashMap<String, String>,
    pub body: String,
}

impl From<HostResponse> for Response {
    fn from(HostResponse { status, headers, body }: HostResponse) -> Self {
        Self { status, headers: headers.into_iter().collect(), body: String::from_utf8_lossy(&body).into() }
    }
}

/// The response, unless it is to come as a step; whether to pull, if there is work; and what was logged.
type Received = (Option<Response>, Option<bool>, Option<Vec<Record>>);

/// The core's bridge.
#[napi]
pub struct Bridge(novu_agents::Bridge);

#[napi]
impl Bridge {
    /// Checks the agents and the limits.
    #[napi(constructor, catch_unwind)]
    pub fn new(client: &Client, outlines: String, options: String) -> Result<Self> {
        let options: BridgeOptions = read_options(&options)?;
        options.build(agents(&outlines)?, client.0.clone()).map(Self).map_err(to_js)
    }

    /// Warns once, unless the bridge has a store.
    #[napi(catch_unwind)]
    pub fn note_several_workers(&self, sign: String) {
        self.0.note_several_workers(&sign);
    }

    /// What it is doing.
    #[napi(catch_unwind)]
    pub fn stats(&self) -> String {
        json!(self.0.stats()).to_string()
    }

    /// Starts to read a request.
    #[napi(catch_unwind)]
    pub fn request(&self, method: String, query: String, signature: Option<String>, length: f64) -> Request {
        Request(Some(HostRequest::new(&self.0, &method, &query, signature.as_deref(), length)))
    }

    /// Takes a request without blocking.
    #[napi(catch_unwind)]
    pub fn receive(&self, work: Work, request: &mut Request, has_hook: bool) -> Result<Received> {
        let request = request.take()?;
        let received = in_core(|| Ok(work.link().receive(&self.0, request, work.ticket(), has_hook)))?;
        Ok((received.response.map(Into::into), received.turn.map(|turn| turn.must_pull), loose_records()))
    }

    /// The response, and the delivery.
    #[napi(catch_unwind)]
    pub fn accept(&self, request: &mut Request) -> Result<(Response, Option<String>)> {
        let request = request.take()?;
        let (response, delivery) = with_stack(|| host::accept(&self.0, request));
        Ok((response.into(), delivery.map(|delivery| delivery.to_string())))
    }

    /// Takes work from the store.
    #[napi(catch_unwind)]
    pub fn start(&self, work: Work) -> Result<bool> {
        in_core(|| Ok(work.link().start(&self.0, work.ticket()).must_pull))
    }

    /// Erases a conversation.
    #[napi(catch_unwind)]
    pub fn forget(&self, work: Work, conversation_id: String) -> bool {
        let bridge = self.0.clone();
        work.start(async move { Ok(json!(bridge.forget(&conversation_id).await?)) })
    }

    /// Cuts every turn off, and blocks while their users are told. It is for a process that is exiting.
    #[napi(catch_unwind)]
    pub fn close_now(&self) {
        runtime().block_on(self.0.close(Some(std::time::Duration::ZERO)));
    }

    /// Runs a delivery.
    #[napi(catch_unwind)]
    pub fn run(&self, work: Work, delivery: String, is_final_attempt: bool) -> Result<bool> {
        // Not `parse_json`, whose limits are for requests. The core words the refusal of a null.
        let delivery = || serde_json::from_str(&delivery).unwrap_or_default();
        in_core(|| Ok(work.link().run(&self.0, delivery(), is_final_attempt, work.ticket()).must_pull))
    }

    /// Ends with the turns that were cut off.
    #[napi(catch_unwind)]
    pub fn close(&self, work: Work, timeout_ms: Option<f64>) -> bool {
        let closed = self.0.close(timeout_ms.map(|timeout| host::duration(timeout / 1000.0)));
        work.start(async move { Ok(json!(closed.await)) })
    }
}
