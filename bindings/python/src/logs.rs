//! A call's or a turn's log lines wait until its own Python thread hands them to `logging`.

use std::io::Write;

use novu_agents::host::{self, LogBuffer};
use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use pyo3::types::IntoPyDict;

use crate::error::{Result, guarded};

#[derive(Clone)]
pub struct Logs {
    pub buffer: LogBuffer,
    process: u32,
}

impl Logs {
    pub fn new() -> Self {
        Self { buffer: LogBuffer::default(), process: std::process::id() }
    }

    /// Runs the core's code as [`guarded`] does, and then logs its lines.
    pub fn run<T>(&self, py: Python<'_>, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let result = guarded(|| self.buffer.log().enter(work));
        self.hand_over(py)?;
        result
    }

    /// `run`, for code that may start a task.
    pub fn run_in_runtime<T>(&self, py: Python<'_>, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.run(py, || {
            let _runtime = host::runtime().enter();
            work()
        })
    }

    pub fn hand_over(&self, py: Python<'_>) -> PyResult<()> {
        // A forked child may find the buffer locked, and its lines are the parent's.
        let lines = if self.process == std::process::id() { self.buffer.take() } else { Vec::new() };
        lines.iter().try_for_each(|(level, line)| log(py, level, line, None))
    }
}

/// Writes to the `novu_agents` logger. If a filter or handler raises, `sys.unraisablehook` gets that.
#[pyfunction]
pub fn log(py: Python<'_>, level: &str, line: &str, error: Option<Bound<'_, PyAny>>) -> PyResult<()> {
    // Without `logging`, nobody has configured it. A fork during its import could hang the child.
    if !py.import("sys")?.getattr("modules")?.contains("logging")? {
        to_stderr(level, line);
        return Ok(());
    }
    let logger = py.import("logging")?.call_method1("getLogger", ("novu_agents",))?;
    let method = if level == "warn" { "warning" } else { level };
    match logger.call_method(method, (line,), Some(&[("exc_info", error)].into_py_dict(py)?)) {
        Err(failure) if failure.is_instance_of::<PyException>(py) => {
            to_stderr(level, line);
            failure.write_unraisable(py, Some(&logger));
            Ok(())
        }
        logged => logged.map(drop),
    }
}

/// What `logging` does with a line that nothing handles.
pub fn to_stderr(level: &str, line: &str) {
    if level != "info" {
        _ = writeln!(std::io::stderr(), "{line}");
    }
}

#[pyfunction]
pub fn hook_failed(py: Python<'_>, hook: &str, description: &str) -> Result<()> {
    Logs::new().run(py, || {
        host::hook_failed(hook, description);
        Ok(())
    })
}
