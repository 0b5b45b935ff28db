//! Failures on their way to becoming Python exceptions.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use novu_agents::bindings::error_json;
use novu_agents::{ErrorKind, NovuError, Outcome, Violation};
use pyo3::prelude::*;
use serde_json::{Value, json};

use crate::to_python::Json;

pub type Result<T> = std::result::Result<T, Error>;

/// Any thread may make one. It meets the interpreter only when it is raised.
pub enum Error {
    Novu(NovuError),
    Panic(String),
    Python(PyErr),
}

impl Error {
    pub fn from_panic(payload: Box<dyn Any + Send>) -> Self {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        Self::Panic(text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message").into())
    }
}

/// Left to PyO3, a panic would be a `BaseException`, which passes by `except Exception`.
pub fn catching_panics<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| Err(Error::from_panic(payload)))
}

impl From<NovuError> for Error {
    fn from(error: NovuError) -> Self {
        Self::Novu(error)
    }
}

impl From<Violation> for Error {
    fn from(violation: Violation) -> Self {
        Self::Novu(violation.into())
    }
}

impl From<PyErr> for Error {
    fn from(error: PyErr) -> Self {
        Self::Python(error)
    }
}

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        match error {
            Error::Novu(error) => exception(error_json(&error)),
            Error::Panic(message) => exception(json!({
                "kind": ErrorKind::Api.as_str(),
                "outcome": Outcome::Unknown,
                "message": format!("A bug in novu-agents ended the call; please report it: {message}"),
            })),
            Error::Python(error) => error,
        }
    }
}

fn exception(members: Value) -> PyErr {
    Python::attach(|py| {
        py.import("novu_agents._errors")
            .and_then(|errors| errors.call_method1("error_from_json", (Json(members),)))
            .map_or_else(|failure| failure, PyErr::from_value)
    })
}

/// Only in debug builds: panics at once, or else inside the `Call`.
#[cfg(debug_assertions)]
#[pyfunction]
pub fn panic_for_tests(at_once: bool) -> Result<crate::call::Call> {
    catching_panics(|| {
        assert!(!at_once, "on purpose");
        Ok(crate::call::Call::new::<()>(async { panic!("on purpose") }))
    })
}
