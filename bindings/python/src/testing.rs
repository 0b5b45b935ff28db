//! The core's test kit.

use std::sync::Arc;

use futures_util::FutureExt;
use novu_agents::testing::{self, TestError, json};
use pyo3::exceptions::PyAssertionError;
use pyo3::prelude::*;

use crate::bridge::{Handlers, agents};
use crate::call::Call;
use crate::error::{Result, catching_panics};
use crate::from_python;
use crate::steps::Steps;
use crate::to_python::Json;

/// A step that the kit could not take fails the test.
pub fn refusal(cause: impl ToString) -> PyErr {
    PyAssertionError::new_err(cause.to_string())
}

#[pyclass(frozen, module = "novu_agents._native")]
pub struct TestKit {
    kit: Arc<testing::TestKit>,
    steps: Steps,
}

#[pymethods]
impl TestKit {
    #[staticmethod]
    fn start(handlers: Handlers, options: &Bound<'_, PyAny>) -> Result<Call> {
        let (agents, options) = (agents(handlers)?, catching_panics(|| from_python::json(options))?);
        let (steps, extensions) = Steps::new();
        Ok(Call::fallible(async move {
            Ok(Self { kit: json::start(agents, options, extensions).await.map_err(refusal)?.into(), steps })
        }))
    }

    /// The steps of the turns that the action causes. Their end has the agent's new messages.
    fn act(&self, action: &Bound<'_, PyAny>) -> Result<Call> {
        let (kit, action) = (self.kit.clone(), catching_panics(|| from_python::large_json(action))?);
        let end = async move {
            match json::act(&kit, action).await {
                Err(TestError::Handler(error)) => Ok(Err(error)),
                result => Ok(Ok(result.map_err(refusal)?)),
            }
        };
        Ok(self.steps.clone().until(end.boxed()))
    }

    fn conversation(&self) -> Json {
        Json(json::conversation(&self.kit))
    }

    fn connection(&self) -> Json {
        Json(json::connection(&self.kit))
    }

    fn control(&self, method: String, path: String, body: Option<&Bound<'_, PyAny>>) -> Result<Call> {
        let (kit, body) = (self.kit.clone(), catching_panics(|| body.map(from_python::json).transpose())?);
        Ok(Call::fallible(async move {
            Ok(Json(kit.emulator().control(&method, &path, body).await.map_err(refusal)?))
        }))
    }

    fn close(&self) -> Call {
        let kit = self.kit.clone();
        Call::new(async move {
            kit.close().await;
            Ok(())
        })
    }
}
