//! The core's test kit.

use std::sync::Arc;

use futures_util::{FutureExt, TryFutureExt};
use novu_agents::host::Failure;
use novu_agents::testing::{self, json};
use pyo3::prelude::*;

use crate::bridge::{Handlers, agents};
use crate::call::Call;
use crate::error::{Error, Result, guarded};
use crate::from_python;
use crate::link::Link;
use crate::to_python::Json;

#[pyclass(frozen, module = "novu_agents._native")]
pub struct TestKit(Arc<testing::TestKit>);

#[pymethods]
impl TestKit {
    #[staticmethod]
    fn start(handlers: Handlers, options: &Bound<'_, PyAny>, link: &Link) -> Result<Call> {
        let starting = json::start(agents(handlers)?, from_python::json(options)?, link.0.extensions(None));
        Ok(Call::new(async move { Ok(Self(starting.await.map_err(refusal)?.into())) }))
    }

    /// Returns whether to start pulling. The action's end has the agent's new messages.
    fn act(&self, action: &Bound<'_, PyAny>, link: &Link, ticket: u64) -> Result<bool> {
        let (kit, action) = (self.0.clone(), from_python::large_json(action)?);
        guarded(|| Ok(link.0.track(ticket, async move { Ok(json::act(&kit, action).await?) }).must_pull))
    }

    fn conversation(&self) -> Result<Json> {
        guarded(|| Ok(Json(json::conversation(&self.0))))
    }

    fn connection(&self) -> Json {
        Json(json::connection(&self.0))
    }

    fn control(&self, method: String, path: String, body: Option<&Bound<'_, PyAny>>) -> Result<Call> {
        let (kit, body) = (self.0.clone(), body.map(from_python::json).transpose()?);
        let answer = async move { kit.emulator().control(&method, &path, body).await };
        Ok(Call::new(answer.map_ok(Json).map_err(refusal)))
    }

    fn close(&self) -> Call {
        let kit = self.0.clone();
        Call::new(async move { kit.close().map(Ok).await })
    }
}

fn refusal(cause: impl ToString) -> Error {
    Error::Core(Failure::Kit(cause.to_string()))
}
