//! How the core calls Python's handlers without the GIL: an event loop pulls a link's steps.

use futures_util::{FutureExt, TryFutureExt};
use novu_agents::Violation;
use novu_agents::host::{self, Failure, Returned, Thrown};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use crate::bridge::to_tuple;
use crate::call::Call;
use crate::error::{Error, Result, exception, guarded};
use crate::runs::RemoteRunner;
use crate::to_python::Json;
use crate::turn::Turn;
use crate::{from_python, logs};

#[pyclass(frozen, module = "novu_agents._native")]
pub struct Link(pub host::Link);

#[pymethods]
impl Link {
    #[new]
    fn new() -> Self {
        Self(host::Link::default())
    }

    /// Gives the next steps, and whether to pull again.
    fn next(&self) -> Call {
        let next = self.0.next();
        Call::new(next.map(|(steps, more)| Ok((Vec::from_iter(steps.into_iter().map(Step)), more))))
    }

    fn abandon(&self, ticket: u64) {
        self.0.abandon(ticket);
    }

    fn close(&self) {
        self.0.close();
    }
}

/// In Python, a tuple of its name, its ticket and its parts.
struct Step(host::Step);

impl<'py> IntoPyObject<'py> for Step {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        match self.0 {
            host::Step::Begin(ticket) => ("begin", ticket, ()).into_bound_py_any(py),
            host::Step::Respond(ticket, response) => {
                ("respond", ticket, to_tuple(response)).into_bound_py_any(py)
            }
            host::Step::Invoke(call) => ("invoke", call.ticket, Invocation(call)).into_bound_py_any(py),
            host::Step::Cancel(id) => ("cancel", None::<u64>, id).into_bound_py_any(py),
            host::Step::End(ticket, Ok(value)) => ("end", ticket, Json(value)).into_bound_py_any(py),
            host::Step::End(ticket, Err(error)) => {
                ("end", ticket, exception(py, error)).into_bound_py_any(py)
            }
            host::Step::Log(ticket, record) => {
                ("log", ticket, logs::to_tuple(py, record)?).into_bound_py_any(py)
            }
        }
    }
}

/// A call of a handler, and the event that it is for. The first answer counts.
#[pyclass(frozen, module = "novu_agents._native")]
pub struct Invocation(host::Invocation);

#[pymethods]
impl Invocation {
    /// Its id, its agent's id, its handler, the handler of its event, and its delivery's id.
    fn names(&self) -> (u64, &str, &str, &str, &str) {
        (self.0.id, self.0.agent_id(), self.0.handler, self.0.event(), self.0.context.delivery_id())
    }

    /// What `on_error` is called for.
    fn error<'py>(&self, py: Python<'py>) -> Option<Bound<'py, PyAny>> {
        self.0.error.clone().map(|failure| exception(py, failure))
    }

    fn turn(&self) -> Turn {
        Turn::of_handler(&self.0.context)
    }

    fn member(&self, name: &str) -> Result<Json> {
        guarded(|| Ok(Json(self.0.member(name))))
    }

    fn llm_messages(&self) -> Result<Json> {
        guarded(|| Ok(Json(self.0.llm_messages())))
    }

    fn run_input(&self, options: &Bound<'_, PyAny>) -> Result<Call> {
        Ok(Call::new(self.0.run_input(from_python::json(options)?).map_ok(Json).err_into()))
    }

    fn model_messages(&self, format: &str, options: &Bound<'_, PyAny>) -> Result<Call> {
        Ok(Call::new(self.0.model_messages(format, from_python::json(options)?).map_ok(Json).err_into()))
    }

    fn run_remote(&self, runner: &RemoteRunner) -> Call {
        Call::new(self.0.run_remote(&runner.0).err_into())
    }

    fn is_cancelled(&self) -> bool {
        self.0.context.is_cancelled()
    }

    fn cancel_reason(&self) -> Option<&'static str> {
        self.0.cancel_reason()
    }

    fn download(&self, url: Option<String>) -> Call {
        Call::new(self.0.download(url).err_into())
    }

    /// Gives the remembered result in a list, which is empty if the function must run.
    fn begin_once(&self, key: &str) -> Call {
        Call::new(self.0.begin_once(key).map_ok(Json).err_into())
    }

    /// Gives the result as a later attempt would get it.
    fn finish_once(&self, key: String, result: &Bound<'_, PyAny>) -> Result<Call> {
        let result = from_python::json(result)?;
        Ok(Call::new(self.0.finish_once(key, result.clone()).map(|()| Ok(Json(result)))))
    }

    fn answer(&self, content: &Bound<'_, PyAny>) -> Result<()> {
        self.0.finish(self.returned(content)?);
        Ok(())
    }

    /// For a middleware's `next`. The turn stays open.
    fn send_answer(&self, content: &Bound<'_, PyAny>) -> Result<Call> {
        Ok(Call::new(self.0.send_answer(self.returned(content)?).map_err(Error::Core)))
    }

    fn suppress(&self) {
        self.0.finish(Returned::Suppress);
    }

    fn fail(&self, number: u64, description: String) {
        self.0.finish(Returned::Threw(Thrown { number, description }));
    }
}

impl Invocation {
    fn returned(&self, content: &Bound<'_, PyAny>) -> Result<Returned> {
        from_python::json(content).map(Returned::Value).map_err(|error| {
            let Error::Core(Failure::Novu(refusal)) = error else { return error };
            let fix =
                "must be text, a card, an iterator of text or None; from a model's response, return its text";
            let violations = [refusal.violations(), &[Violation::new("wrong-type", "answer", fix)]].concat();
            host::refused(&self.0.context, violations.into()).into()
        })
    }
}
