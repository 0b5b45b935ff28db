//! A Rust future as a Python object. One method of the core serves both the sync and the async client.

use std::panic::AssertUnwindSafe;
use std::sync::Mutex;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use novu_agents::bindings::runtime;
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::error::{Error, Result};
use crate::waiting::poll_for;
use crate::{lock, logs};

/// How long Ctrl-C can go unnoticed.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// A future's result. The thread that asked for it turns it into a Python value.
pub type Output = Box<dyn FnOnce(Python<'_>) -> PyResult<Py<PyAny>> + Send>;

/// Work that has not started. Either `wait` for it, or hand it to a `Mailbox`.
#[pyclass(frozen, module = "novu_agents._native")]
pub struct Call(Mutex<Option<BoxFuture<'static, Output>>>);

impl Call {
    /// `future` runs without the GIL, so it must not touch Python.
    pub fn new<T>(future: impl Future<Output = novu_agents::Result<T>> + Send + 'static) -> Self
    where
        T: for<'py> IntoPyObject<'py> + Send + 'static,
    {
        Self::fallible(future.map(|result| Ok(result?)))
    }

    /// `new`, for a future that can fail with more than the core's errors.
    pub fn fallible<T>(future: impl Future<Output = Result<T>> + Send + 'static) -> Self
    where
        T: for<'py> IntoPyObject<'py> + Send + 'static,
    {
        let future = AssertUnwindSafe(future).catch_unwind().map(|caught| -> Output {
            let result: Result<T> = caught.map_err(Error::from_panic).flatten();
            Box::new(|py| result?.into_py_any(py))
        });
        Self(Mutex::new(Some(future.boxed())))
    }

    pub fn take(&self) -> PyResult<BoxFuture<'static, Output>> {
        let future = lock(&self.0).take();
        future.ok_or_else(|| PyRuntimeError::new_err("this call has already started"))
    }
}

#[pymethods]
impl Call {
    /// Runs on this thread with the GIL released. An exception from a signal handler drops the work.
    fn wait(&self, py: Python<'_>) -> PyResult<Py<PyAny>> {
        let mut future = self.take()?;
        // Asked for under the GIL, so that no other thread can fork while the runtime's lock is held.
        let runtime = runtime();
        loop {
            let finished = py.detach(|| {
                let _runtime = runtime.enter();
                poll_for(SIGNAL_INTERVAL, &mut future)
            });
            logs::hand_over(py)?;
            match finished {
                Some(output) => return output(py),
                None => py.check_signals()?,
            }
        }
    }
}
