//! A stream that the turn's own code pushes text into.

use std::sync::Mutex;

use novu_agents::StreamWriter;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::call::Call;
use crate::error::{Result, guarded};
use crate::logs::Logs;
use crate::{from_python, lock};

#[pyclass(frozen, module = "novu_agents._native")]
pub struct Writer(pub Mutex<Option<StreamWriter>>, pub Logs);

#[pymethods]
impl Writer {
    fn push(&self, text: &Bound<'_, PyString>) -> Result<()> {
        let text = from_python::text("text", text)?;
        guarded(|| Ok(lock(&self.0).as_ref().ok_or_else(ended)?.push(&text)?))
    }

    fn is_open(&self) -> bool {
        lock(&self.0).is_some()
    }

    /// Gives the last message's id, if there is one.
    fn finish(&self) -> PyResult<Call> {
        let shown = lock(&self.0).take().ok_or_else(ended)?.finish();
        Ok(Call::sharing(&self.1, async move { Ok(shown.await?.map(|message| message.id().to_owned())) }))
    }

    /// The text so far stays.
    fn interrupt(&self) {
        lock(&self.0).take();
    }
}

fn ended() -> PyErr {
    PyRuntimeError::new_err("This stream has ended. Open another with `stream_writer()`.")
}
