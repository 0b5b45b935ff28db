//! A turn's verbs, its streams, and the end of a turn that Python started.

use std::sync::Mutex;

use novu_agents::bindings::{self, Started, runtime};
use novu_agents::{Context, StreamWriter};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::PyString;
use serde_json::json;

use crate::call::Call;
use crate::error::{Result, catching_panics};
use crate::to_python::Json;
use crate::{from_python, lock};

/// Runs code that may spawn a task.
pub fn in_runtime<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let _context = runtime().enter();
    catching_panics(work)
}

#[pyclass(frozen, module = "novu_agents._native")]
pub struct Turn(pub novu_agents::Turn);

#[pymethods]
impl Turn {
    /// Checks a verb and takes its place in the order. The `Call` only waits, so it may be dropped.
    fn call(&self, verb: &str, arguments: &Bound<'_, PyAny>) -> Result<(Json, Option<Call>)> {
        let arguments = catching_panics(|| from_python::json(arguments))?;
        let Started { value, pending } = in_runtime(|| Ok(bindings::call(&self.0, verb, arguments)?))?;
        Ok((Json(value), pending.map(Call::new)))
    }

    fn stream(&self) -> Result<Stream> {
        in_runtime(|| Ok(Stream(Mutex::new(Some(self.0.stream_writer()?)))))
    }

    fn metadata_value(&self, key: &str) -> Option<Json> {
        self.0.metadata().get(key).map(Json)
    }

    fn metadata(&self) -> Json {
        Json(self.0.metadata().current().into())
    }

    fn conversation_ref(&self) -> Json {
        Json(json!(self.0.conversation_ref()))
    }
}

#[pyclass(frozen, module = "novu_agents._native")]
pub struct Stream(Mutex<Option<StreamWriter>>);

#[pymethods]
impl Stream {
    fn push(&self, chunk: &Bound<'_, PyString>) -> Result<()> {
        let text = from_python::text("chunks", chunk)?;
        catching_panics(|| Ok(lock(&self.0).as_ref().ok_or_else(ended)?.push(&text)?))
    }

    /// Gives the last message's id, if there is one.
    fn finish(&self) -> PyResult<Call> {
        let finished = lock(&self.0).take().ok_or_else(ended)?.finish();
        Ok(Call::new(async move { Ok(finished.await?.map(|message| message.id().to_owned())) }))
    }

    /// Waits until the text so far is shown. Dropping the `Call` ends the stream without waiting.
    fn interrupt(&self) -> Call {
        let writer = lock(&self.0).take();
        Call::new(async move {
            if let Some(writer) = writer {
                bindings::interrupt(writer).await;
            }
            Ok(())
        })
    }
}

/// The end of a turn that `Client.turn` opened.
#[pyclass(frozen, module = "novu_agents._native")]
pub struct OwnTurn(pub Mutex<Option<bindings::OwnTurn>>);

#[pymethods]
impl OwnTurn {
    fn finish(&self) -> PyResult<Call> {
        Ok(Call::new(lock(&self.0).take().ok_or_else(ended)?.finish()))
    }

    fn fail(&self) -> PyResult<Call> {
        let own = lock(&self.0).take().ok_or_else(ended)?;
        Ok(Call::new(async move {
            own.fail().await;
            Ok(())
        }))
    }

    /// Does nothing once the turn has ended.
    fn cancel(&self) -> Result<()> {
        in_runtime(|| {
            lock(&self.0).take();
            Ok(())
        })
    }
}

fn ended() -> PyErr {
    PyRuntimeError::new_err("this has already ended")
}

/// What a handler's context has beyond its turn.
#[pyclass(frozen, module = "novu_agents._native")]
pub struct Event {
    pub ctx: Context,
}

#[pymethods]
impl Event {
    fn turn(&self) -> Turn {
        Turn(novu_agents::Turn::clone(&self.ctx))
    }

    /// Python pays only for the members that a handler reads.
    fn member(&self, name: &str) -> Result<Json> {
        catching_panics(|| Ok(Json(bindings::context_member(&self.ctx, name))))
    }

    fn llm_messages(&self) -> Result<Json> {
        catching_panics(|| Ok(Json(json!(self.ctx.llm_messages()))))
    }

    fn is_cancelled(&self) -> bool {
        self.ctx.is_cancelled()
    }

    fn download(&self, url: Option<String>) -> Call {
        let ctx = self.ctx.clone();
        Call::new(async move { bindings::download(&ctx, url).await })
    }
}
