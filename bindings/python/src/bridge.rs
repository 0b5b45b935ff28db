//! The core's bridge, over plain requests and responses.

use futures_util::FutureExt;
use novu_agents::Agent;
use novu_agents::bindings::{self, Event, Extensions, HostRequest, HostResponse, duration};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use serde_json::{Value, json};

use crate::call::Call;
use crate::client::Client;
use crate::error::{Result, catching_panics};
use crate::steps::{Steps, invoke};
use crate::to_python::Json;
use crate::turn::in_runtime;
use crate::{from_python, logs};

/// The method, the query, the signature header, and the body unless it is too large.
#[derive(FromPyObject)]
struct Request(String, String, Option<String>, Option<PyBackedBytes>);

impl Request {
    fn with(&self, extensions: Extensions) -> HostRequest<'_> {
        let Self(method, query, signature, body) = self;
        HostRequest { method, query, signature: signature.as_deref(), body: body.as_deref(), extensions }
    }
}

type Response = (u16, Vec<(String, String)>, Vec<u8>);

fn response(HostResponse { status, headers, body }: HostResponse) -> Response {
    (status, headers, body)
}

#[pyclass(frozen, module = "novu_agents._native")]
pub struct Bridge(novu_agents::Bridge);

#[pymethods]
impl Bridge {
    #[new]
    fn new(
        client: &Client,
        handlers: Handlers,
        turn_deadline: Option<f64>,
        max_delivery_bytes: Option<f64>,
    ) -> Result<Self> {
        catching_panics(|| {
            let mut builder = novu_agents::Bridge::builder(agents(handlers)?).client(client.0.clone());
            if let Some(seconds) = turn_deadline {
                builder = builder.turn_deadline(duration(seconds));
            }
            if let Some(bytes) = max_delivery_bytes {
                builder = builder.max_delivery_bytes(bytes as usize);
            }
            Ok(Self(builder.build()?))
        })
    }

    fn max_delivery_bytes(&self) -> usize {
        self.0.max_delivery_bytes()
    }

    /// The response, and the steps of a turn that is not over yet.
    fn receive(&self, py: Python<'_>, request: Request) -> Result<(Response, Option<Call>)> {
        let (steps, extensions) = Steps::new();
        let (answer, done) =
            in_runtime(|| Ok(py.detach(|| bindings::receive(&self.0, request.with(extensions)))))?;
        logs::hand_over(py)?;
        Ok((
            response(answer),
            done.map(|done| steps.until(done.wait().map(|()| Ok(Ok(Value::Null))).boxed())),
        ))
    }

    fn accept(&self, py: Python<'_>, request: Request) -> Result<(Response, Option<Json>)> {
        let (answer, delivery) =
            catching_panics(|| Ok(py.detach(|| bindings::accept(&self.0, request.with(Extensions::new())))))?;
        logs::hand_over(py)?;
        Ok((response(answer), delivery.map(Json)))
    }

    /// The steps of the delivery's turn.
    fn run(&self, delivery: &Bound<'_, PyAny>, final_attempt: bool) -> Result<Call> {
        let delivery: Value = catching_panics(|| from_python::large_json(delivery))?;
        let (bridge, (steps, extensions)) = (self.0.clone(), Steps::new());
        let end = async move {
            Ok(bindings::run(&bridge, delivery, final_attempt, extensions).await.map(|()| Value::Null))
        };
        Ok(steps.until(end.boxed()))
    }

    /// Refuses deliveries from now on.
    fn close(&self, timeout: Option<f64>) -> Call {
        let closed = self.0.close(timeout.map(duration));
        Call::new(async move { Ok(Json(json!(closed.await))) })
    }
}

/// Each agent's id, and the names of its handlers.
pub type Handlers = Vec<(String, Vec<String>)>;

pub fn agents(handlers: Handlers) -> PyResult<Vec<Agent>> {
    handlers.into_iter().map(|(id, names)| names.into_iter().try_fold(Agent::new(id), add)).collect()
}

fn add(agent: Agent, name: String) -> PyResult<Agent> {
    let event = match name.as_str() {
        "on_message" => Event::Message,
        "on_action" => Event::Action,
        "on_reaction" => Event::Reaction,
        "on_resolve" => Event::Resolve,
        "on_tool_approval" => Event::ToolApproval,
        "on_message_updated" => Event::MessageUpdated,
        "on_message_deleted" => Event::MessageDeleted,
        "on_error" => return Ok(agent.on_error(move |error, ctx| invoke(name.clone(), ctx, Some(error)))),
        _ => return Err(PyValueError::new_err(format!("an agent has no handler `{name}`"))),
    };
    Ok(bindings::on(agent, event, move |ctx| invoke(name.clone(), ctx, None)))
}
