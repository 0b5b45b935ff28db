//! The core's bridge, over plain requests and responses.

use novu_agents::Agent;
use novu_agents::host::{self, HostRequest, HostResponse};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use serde_json::json;

use crate::call::Call;
use crate::client::Client;
use crate::error::Result;
use crate::link::Link;
use crate::logs::Logs;
use crate::options::Keywords;
use crate::to_python::Json;
use crate::{from_python, option_sets};

/// The method, the query, the signature header, and the body unless it is too large.
#[derive(FromPyObject)]
struct Request(String, String, Option<String>, Option<PyBackedBytes>);

impl Request {
    fn parts(&self) -> HostRequest<'_> {
        let Self(method, query, signature, body) = self;
        HostRequest { method, query, signature: signature.as_deref(), body: body.as_deref() }
    }
}

type Response = (u16, Vec<(String, String)>, Vec<u8>);
/// The response, whether to send it only after the turn, and if there is a turn, whether to start pulling.
type Received = (Response, bool, Option<bool>);

fn to_tuple(HostResponse { status, headers, body }: HostResponse) -> Response {
    (status, headers, body)
}

#[pyclass(frozen, module = "novu_agents._native")]
pub struct Bridge(novu_agents::Bridge);

#[pymethods]
impl Bridge {
    #[new]
    fn new(py: Python<'_>, client: &Client, handlers: Handlers, options: &Keywords<'_>) -> Result<Self> {
        let options = option_sets::bridge(options)?;
        Logs::new().run(py, || Ok(Self(options.build(agents(handlers)?, client.0.clone())?)))
    }

    fn max_delivery_bytes(&self) -> usize {
        self.0.max_delivery_bytes()
    }

    fn receive(&self, py: Python<'_>, request: Request, link: &Link, ticket: u64) -> Result<Received> {
        let receive = || link.0.receive(&self.0, request.parts(), ticket);
        let received = Logs::new().run_in_runtime(py, || Ok(py.detach(receive)))?;
        Ok((to_tuple(received.response), received.waits_for_turn, received.turn.map(|turn| turn.must_pull)))
    }

    fn accept(&self, py: Python<'_>, request: Request) -> Result<(Response, Option<Json>)> {
        let (response, delivery) =
            Logs::new().run(py, || Ok(py.detach(|| host::accept(&self.0, request.parts()))))?;
        Ok((to_tuple(response), delivery.map(Json)))
    }

    /// Returns whether to start pulling.
    fn run(&self, delivery: &Bound<'_, PyAny>, is_final: bool, link: &Link, ticket: u64) -> Result<bool> {
        let (py, delivery) = (delivery.py(), from_python::large_json(delivery)?);
        let run = || link.0.run(&self.0, delivery, is_final, ticket);
        Logs::new().run_in_runtime(py, || Ok(py.detach(run).must_pull))
    }

    /// Refuses deliveries from now on.
    fn close(&self, timeout: Option<f64>) -> Call {
        let closed = self.0.close(timeout.map(host::duration));
        Call::new(async move { Ok(Json(json!(closed.await))) })
    }
}

/// Each agent's id, and the names of its handlers.
pub type Handlers = Vec<(String, Vec<String>)>;

pub fn agents(handlers: Handlers) -> novu_agents::Result<Vec<Agent>> {
    handlers.into_iter().map(|(id, names)| host::agent(id, &names)).collect()
}
