//! A Rust future as a Python object. One method of the core serves both the sync and the async client.

use std::panic::AssertUnwindSafe;
use std::sync::Mutex;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use novu_agents::Client;
use novu_agents::host::{block_on, panicked, process_id, runtime};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyDict;
use tokio::time::timeout;

use crate::error::{Result, guarded};
use crate::lock;
use crate::logs::Logs;
use crate::waiting::poll_for;

/// How long Ctrl-C can go unnoticed.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

static MODULES: PyOnceLock<Py<PyDict>> = PyOnceLock::new();

/// A future's result. The thread that asked for it turns it into a Python value.
pub type Output = Box<dyn FnOnce(Python<'_>) -> PyResult<Py<PyAny>> + Send>;

pub trait ForPython: for<'py> IntoPyObject<'py> + Send + 'static {}
impl<T: for<'py> IntoPyObject<'py> + Send + 'static> ForPython for T {}

/// Work that has not started. Either `wait` for it, or hand it to a `Mailbox`.
#[pyclass(frozen, module = "novu_agents._native")]
pub struct Call {
    future: Mutex<Option<BoxFuture<'static, Output>>>,
    pub logs: Logs,
    pub process: u32,
    /// For a reply, whose I/O the waiting thread does itself.
    pub sender: Option<Client>,
}

impl Call {
    /// `future` runs without the GIL, so it must not touch Python.
    pub fn new<T: ForPython>(future: impl Future<Output = Result<T>> + Send + 'static) -> Self {
        Self::sharing(&Logs::new(), future)
    }

    /// `new`, for a call that also hands over the lines of its turn.
    pub fn sharing<T: ForPython>(
        logs: &Logs,
        work: impl Future<Output = Result<T>> + Send + 'static,
    ) -> Self {
        let future = AssertUnwindSafe(logs.buffer.log().scope(work.boxed())).catch_unwind();
        let future = future.map(|caught| -> Output {
            let result = caught.unwrap_or_else(|panic| Err(panicked(panic).into()));
            Box::new(|py| result?.into_py_any(py))
        });
        Self {
            future: Mutex::new(Some(future.boxed())),
            logs: logs.clone(),
            process: process_id(),
            sender: None,
        }
    }

    pub fn take(&self) -> PyResult<BoxFuture<'static, Output>> {
        if self.process != process_id() {
            return Err(PyRuntimeError::new_err("Only the process that made this call can wait for it."));
        }
        lock(&self.future).take().ok_or_else(|| PyRuntimeError::new_err("this call has already started"))
    }
}

#[pymethods]
impl Call {
    /// Runs on this thread with the GIL released. An exception from a signal handler drops the work.
    /// Under gevent, that would stall every greenlet, so the hub does the waiting.
    fn wait(slf: &Bound<'_, Self>) -> PyResult<Py<PyAny>> {
        let py = slf.py();
        if has_gevent(py)? {
            let module = py.import("novu_agents._lazy")?.call_method1("load", ("_gevent",))?;
            if module.call_method0("is_active")?.is_truthy()? {
                return Ok(module.call_method1("wait", (slf,))?.unbind());
            }
        }
        slf.get().block(py)
    }
}

impl Call {
    fn block(&self, py: Python<'_>) -> PyResult<Py<PyAny>> {
        let mut future = self.take()?;
        // Asked for under the GIL, so that no other thread can fork while the runtime's lock is held.
        let runtime = runtime();
        loop {
            let finished = py.detach(|| {
                guarded(|| match &self.sender {
                    Some(client) => {
                        Ok(block_on(client, async { timeout(SIGNAL_INTERVAL, &mut future).await.ok() })?)
                    }
                    None => {
                        let _runtime = runtime.enter();
                        Ok(poll_for(SIGNAL_INTERVAL, &mut future))
                    }
                })
            });
            self.logs.hand_over(py)?;
            match finished? {
                Some(output) => return output(py),
                None => {
                    if let Err(error) = py.check_signals() {
                        drop(future);
                        // Its connection closes only when its runtime next runs.
                        py.detach(|| self.sender.as_ref().map(|client| block_on(client, async {})));
                        return Err(error);
                    }
                }
            }
        }
    }
}

/// The module's start-up calls this first, so that no fork can catch `MODULES` half set.
pub fn has_gevent(py: Python<'_>) -> PyResult<bool> {
    MODULES.import(py, "sys", "modules")?.contains("gevent.monkey")
}
