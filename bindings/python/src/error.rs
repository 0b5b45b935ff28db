//! Failures on their way to becoming Python exceptions.

use std::panic::{AssertUnwindSafe, catch_unwind};

use novu_agents::NovuError;
use novu_agents::host::{Failure, Unseen, error_json, panicked, with_stack};
use pyo3::exceptions::PyAssertionError;
use pyo3::prelude::*;

use crate::to_python::Json;

pub type Result<T> = std::result::Result<T, Error>;

/// Any thread may make one. It meets the interpreter only when it is raised.
pub enum Error {
    Core(Failure),
    /// It counts as seen once it is raised.
    Unseen(Unseen),
    Python(PyErr),
}

/// Runs the core's code on enough stack. Left to PyO3, a panic would pass by `except Exception`.
///
/// `work` must run no Python code, which expects the thread's own stack.
pub fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let caught = with_stack(|| catch_unwind(AssertUnwindSafe(work)));
    caught.unwrap_or_else(|panic| Err(panicked(panic).into()))
}

impl From<NovuError> for Error {
    fn from(error: NovuError) -> Self {
        Self::Core(error.into())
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
            Error::Core(failure) => Python::attach(|py| PyErr::from_value(exception(py, failure))),
            Error::Unseen(unseen) => Error::Core(unseen.see()).into(),
            Error::Python(error) => error,
        }
    }
}

pub fn exception(py: Python<'_>, failure: Failure) -> Bound<'_, PyAny> {
    let made = py.import("novu_agents._failures").and_then(|failures| match failure {
        Failure::Novu(error) => failures.call_method1("from_json", (Json(error_json(&error)),)),
        Failure::Thrown(number) => failures.call_method1("kept", (number,)),
        Failure::Kit(refusal) => Err(PyAssertionError::new_err(refusal)),
    });
    made.unwrap_or_else(|error| error.into_value(py).into_bound(py).into_any())
}

/// Only in debug builds: panics at once, or else inside the `Call`.
#[cfg(debug_assertions)]
#[pyfunction]
pub fn panic_for_tests(at_once: bool) -> Result<crate::call::Call> {
    guarded(|| {
        assert!(!at_once, "on purpose");
        Ok(crate::call::Call::new::<()>(async { panic!("on purpose") }))
    })
}
