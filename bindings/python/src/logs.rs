//! A call's or a turn's log records wait until its own Python thread hands them to `logging`.

use std::io::Write;
use std::sync::Arc;

use novu_agents::host::{self, Detail, LogBuffer, Record, process_id};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyException;
use pyo3::prelude::*;

use crate::error::{Result, exception, guarded};
use crate::to_python::Json;

/// A client's or a bridge's `_logs.Log`.
#[derive(Clone)]
pub struct Log(Arc<Py<PyAny>>);

impl Log {
    pub fn new(log: Py<PyAny>) -> Self {
        Self(log.into())
    }

    /// For one call or turn. The logger's level may have changed since the last.
    pub fn open(&self, py: Python<'_>) -> PyResult<Logs> {
        self.0.call_method0(py, "follow_level")?;
        Ok(self.logs())
    }

    /// `open`, where Python has looked at the level.
    pub fn logs(&self) -> Logs {
        Logs { log: Some(self.clone()), ..Logs::new() }
    }
}

#[derive(Clone)]
pub struct Logs {
    pub buffer: LogBuffer,
    process: u32,
    log: Option<Log>,
}

impl Logs {
    /// For the `novu_agents` logger.
    pub fn new() -> Self {
        Self { buffer: LogBuffer::default(), process: process_id(), log: None }
    }

    /// Runs the core's code as [`guarded`] does, and then logs its records.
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
        // A forked child may find the buffer locked, and its records are the parent's.
        let records = if self.process == process_id() { self.buffer.take() } else { Vec::new() };
        for record in records {
            let target = match &self.log {
                Some(own) => own.0.bind(py).clone(),
                None => py.import("novu_agents._logs")?.getattr("DEFAULT")?,
            };
            log(&target, &to_tuple(py, record)?)?;
        }
        Ok(())
    }
}

/// As `_logs.Record` has it.
pub fn to_tuple(py: Python<'_>, record: Record) -> PyResult<Bound<'_, PyAny>> {
    let Record { level, name, line, fields, error } = record;
    (level, name, line, Json(fields.into()), error.map(|error| exception(py, error))).into_bound_py_any(py)
}

/// Gives a record to a `_logs.Log`. If a filter or handler raises, `sys.unraisablehook` gets that.
#[pyfunction]
pub fn log(target: &Bound<'_, PyAny>, record: &Bound<'_, PyAny>) -> PyResult<()> {
    let py = target.py();
    match target.call_method1("emit", (record,)) {
        Ok(has_logging) if has_logging.is_truthy()? => return Ok(()),
        Ok(_) => {}
        Err(failure) if failure.is_instance_of::<PyException>(py) => {
            failure.write_unraisable(py, Some(target));
        }
        Err(failure) => return Err(failure),
    }
    to_stderr(&record.get_item(0)?.to_string(), &record.get_item(2)?.to_string());
    Ok(())
}

/// What `logging` does with a line that nothing handles.
pub fn to_stderr(level: &str, line: &str) {
    if matches!(level, "error" | "warn") {
        _ = writeln!(std::io::stderr(), "{line}");
    }
}

/// From now on, the core makes every record at the debug level.
#[pyfunction]
pub fn log_debug() {
    host::log_also(Detail::Debug);
}

/// From now on, the core makes a record of each turn's end.
#[pyfunction]
pub fn log_reports() {
    host::log_also(Detail::Reports);
}
