//! The core's bridge, over plain requests and responses.

use std::sync::Mutex;

use novu_agents::Agent;
use novu_agents::host::{self, AgentOutline, HostRequest, HostResponse};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use serde_json::json;

use crate::call::Call;
use crate::client::Client;
use crate::error::Result;
use crate::link::Link;
use crate::logs::Log;
use crate::options::Keywords;
use crate::to_python::Json;
use crate::{from_python, lock, option_sets};

/// A request whose body is being read.
#[pyclass(frozen, module = "novu_agents._native")]
pub struct Request(Mutex<Option<HostRequest>>);

#[pymethods]
impl Request {
    fn wants_more(&self) -> bool {
        lock(&self.0).as_ref().is_some_and(HostRequest::wants_more)
    }

    fn push(&self, chunk: &[u8]) {
        lock(&self.0).as_mut().map(|request| request.push(chunk));
    }

    fn set_trace(&self, parent: String, state: Option<String>) {
        if let Some(request) = lock(&self.0).as_mut() {
            request.set_trace(parent, state);
        }
    }
}

impl Request {
    fn take(&self) -> PyResult<HostRequest> {
        lock(&self.0).take().ok_or_else(|| PyRuntimeError::new_err("this request has been answered"))
    }
}

type Response = (u16, Vec<(String, String)>, Vec<u8>);
/// The response unless it is to come as a step, and if there is work, whether to start pulling.
type Received = (Option<Response>, Option<bool>);

pub fn to_tuple(HostResponse { status, headers, body }: HostResponse) -> Response {
    (status, headers, body)
}

#[pyclass(frozen, module = "novu_agents._native")]
pub struct Bridge(novu_agents::Bridge, Log);

#[pymethods]
impl Bridge {
    #[new]
    fn new(client: &Client, handlers: Handlers, options: &Keywords<'_>, log: Py<PyAny>) -> Result<Self> {
        let (py, options, log) = (options.py(), option_sets::bridge(options)?, Log::new(log));
        log.open(py)?.run(py, || Ok(Self(options.build(agents(handlers)?, client.0.clone())?, log.clone())))
    }

    fn has_database(&self) -> bool {
        self.0.has_database()
    }

    fn stats(&self) -> Json {
        Json(json!(self.0.stats()))
    }

    fn note_several_workers(&self, py: Python<'_>, sign: &str) -> Result<()> {
        self.1.logs().run(py, || {
            self.0.note_several_workers(sign);
            Ok(())
        })
    }

    fn request(&self, method: &str, query: &str, signature: Option<&str>, stated_length: f64) -> Request {
        Request(Some(HostRequest::new(&self.0, method, query, signature, stated_length)).into())
    }

    fn receive(
        &self,
        py: Python<'_>,
        request: &Request,
        has_hook: bool,
        link: &Link,
        ticket: u64,
    ) -> Result<Received> {
        let request = request.take()?;
        let receive = || link.0.receive(&self.0, request, ticket, has_hook);
        let received = self.1.logs().run_in_runtime(py, || Ok(py.detach(receive)))?;
        Ok((received.response.map(to_tuple), received.turn.map(|turn| turn.must_pull)))
    }

    fn accept(&self, py: Python<'_>, request: &Request) -> Result<(Response, Option<Json>)> {
        let request = request.take()?;
        let (response, delivery) =
            self.1.logs().run(py, || Ok(py.detach(|| host::accept(&self.0, request))))?;
        Ok((to_tuple(response), delivery.map(Json)))
    }

    /// Returns whether to start pulling.
    fn start(&self, py: Python<'_>, link: &Link, ticket: u64) -> Result<bool> {
        self.1.logs().run_in_runtime(py, || Ok(link.0.start(&self.0, ticket).must_pull))
    }

    fn forget(&self, conversation_id: String) -> Call {
        let bridge = self.0.clone();
        Call::sharing(&self.1.logs(), async move { Ok(bridge.forget(&conversation_id).await?) })
    }

    /// Returns whether to start pulling.
    fn run(&self, delivery: &Bound<'_, PyAny>, is_final: bool, link: &Link, ticket: u64) -> Result<bool> {
        let (py, delivery) = (delivery.py(), from_python::large_json(delivery)?);
        let run = || link.0.run(&self.0, delivery, is_final, ticket);
        self.1.logs().run_in_runtime(py, || Ok(py.detach(run).must_pull))
    }

    /// Refuses deliveries from now on.
    fn close(&self, timeout: Option<f64>) -> Call {
        let closed = self.0.close(timeout.map(host::duration));
        Call::sharing(&self.1.logs(), async move { Ok(Json(json!(closed.await))) })
    }
}

/// Each agent's id, the names of its handlers, its `overlap` and its `quiet`.
pub type Handlers = Vec<(String, Vec<String>, Option<String>, Option<f64>)>;

pub fn agents(handlers: Handlers) -> novu_agents::Result<Vec<Agent>> {
    let outline = |(id, handlers, overlap, quiet)| AgentOutline { id, handlers, overlap, quiet };
    handlers.into_iter().map(outline).map(host::agent).collect()
}
