//! A turn's verbs, its streams, and the end of a turn that Python started.

use std::sync::Mutex;

use futures_util::{FutureExt, TryFutureExt};
use novu_agents::Client;
use novu_agents::host::{self, Failure, OwnTurn, Started, Thrown, TurnOptions};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::PyString;
use serde_json::{Value, json};

use crate::call::Call;
use crate::error::{Error, Result, guarded};
use crate::logs::Logs;
use crate::to_python::Json;
use crate::writer::Writer;
use crate::{from_python, lock};

#[pyclass(frozen, module = "novu_agents._native")]
pub struct Turn {
    turn: novu_agents::Turn,
    /// A handler's turn logs over its link instead.
    logs: Logs,
    own: Mutex<Option<OwnTurn>>,
}

#[derive(IntoPyObject)]
enum Verb {
    /// With the id of a human request.
    Queued(Option<String>),
    /// It gives the id of any message that was posted. It only waits, so it may be dropped.
    Sent(Call),
}

impl Turn {
    pub fn open(
        py: Python<'_>,
        client: &Client,
        logs: Logs,
        to: Value,
        options: TurnOptions,
    ) -> Result<Self> {
        let own = logs.run_in_runtime(py, || Ok(OwnTurn::open(client, to, options)?))?;
        Ok(Self { turn: own.turn().clone(), logs, own: Some(own).into() })
    }

    pub fn of_handler(turn: &novu_agents::Turn) -> Self {
        Self { turn: turn.clone(), logs: Logs::new(), own: None.into() }
    }

    fn take_own(&self) -> PyResult<OwnTurn> {
        lock(&self.own).take().ok_or_else(|| PyRuntimeError::new_err("this turn has already ended"))
    }
}

#[pymethods]
impl Turn {
    /// Checks a verb, and takes its place in the order.
    fn call(&self, py: Python<'_>, verb: &str, arguments: &Bound<'_, PyAny>) -> Result<Verb> {
        let arguments = from_python::json(arguments).map_err(|error| match error {
            Error::Core(Failure::Novu(refusal)) => host::refused(&self.turn, refusal).into(),
            other => other,
        })?;
        Ok(match self.logs.run_in_runtime(py, || Ok(host::call(&self.turn, verb, arguments)?))? {
            Started::Queued(request_id) => Verb::Queued(request_id),
            Started::Sent(wait) => Verb::Sent(Call::sharing(&self.logs, wait.map_err(Error::Unseen))),
        })
    }

    fn stream(&self, py: Python<'_>) -> Result<Stream> {
        self.logs.run_in_runtime(py, || Ok(Stream(host::Stream::open(&self.turn)?, self.logs.clone())))
    }

    fn stream_writer(&self, py: Python<'_>) -> Result<Writer> {
        self.logs
            .run_in_runtime(py, || Ok(Writer(Some(self.turn.stream_writer()?).into(), self.logs.clone())))
    }

    /// A stream that also takes a run's events.
    fn relay(&self, py: Python<'_>) -> Result<Stream> {
        self.logs.run_in_runtime(py, || Ok(Stream(host::Stream::open_run(&self.turn)?, self.logs.clone())))
    }

    /// Calls `describe` for an exception's message and traceback, if the turn came from the playground.
    fn explain(&self, describe: &Bound<'_, PyAny>) -> PyResult<()> {
        host::explain(&self.turn, || {
            let (message, traceback): (Bound<'_, PyString>, Bound<'_, PyString>) =
                describe.call0()?.extract()?;
            Ok((message.to_string_lossy().into(), traceback.to_string_lossy().into()))
        })
    }

    /// One value, or else all of them.
    fn metadata(&self, key: Option<&str>) -> Result<Json> {
        let metadata = self.turn.metadata();
        guarded(|| Ok(Json(key.map_or_else(|| metadata.current().into(), |key| metadata.get(key).into()))))
    }

    fn conversation_ref(&self) -> Json {
        Json(json!(self.turn.conversation_ref()))
    }

    fn finish(&self) -> PyResult<Call> {
        Ok(Call::sharing(&self.logs, self.take_own()?.finish().map_err(Error::Core)))
    }

    fn fail(&self) -> PyResult<Call> {
        Ok(Call::sharing(&self.logs, self.take_own()?.fail().map(Ok)))
    }

    /// Does nothing once the turn has ended.
    fn cancel(&self, py: Python<'_>) -> PyResult<()> {
        drop(self.take_own());
        self.logs.hand_over(py)
    }
}

/// Of `finish`, `fail` and `interrupt`, the first counts.
#[pyclass(frozen, module = "novu_agents._native")]
pub struct Stream(host::Stream, Logs);

#[pymethods]
impl Stream {
    fn push(&self, chunk: Option<&Bound<'_, PyString>>) -> Result<()> {
        let Some(halves) = chunk.filter(|chunk| chunk.to_str().is_err()) else {
            return guarded(|| Ok(self.0.push(chunk.and_then(|chunk| chunk.to_str().ok()))?));
        };
        // JSON that was cut inside a surrogate pair decodes to its halves.
        let bytes: Vec<u8> = halves.call_method1("encode", ("utf-16-le", "surrogatepass"))?.extract()?;
        let units = Vec::from_iter(bytes.as_chunks().0.iter().map(|unit| u16::from_le_bytes(*unit)));
        guarded(|| Ok(self.0.push_utf16(&units)?))
    }

    fn push_event(&self, py: Python<'_>, event: &Bound<'_, PyAny>) -> Result<()> {
        let event = from_python::large_json(event)?;
        self.1.run_in_runtime(py, || Ok(self.0.push_event(event)?))
    }

    /// All the text of a run so far.
    fn text(&self) -> String {
        self.0.text()
    }

    fn finish(&self) {
        self.0.finish();
    }

    fn fail(&self, number: u64, description: String) {
        self.0.fail(Thrown { number, description });
    }

    fn interrupt(&self) {
        self.0.interrupt();
    }

    /// Gives the last message's id, if there is one.
    fn wait(&self) -> Call {
        Call::sharing(&self.1, self.0.wait().map_err(Error::Unseen))
    }

    /// Waits likewise, but leaves any failure unseen.
    fn ended(&self) -> Call {
        Call::new(self.0.wait().map(|_| Ok(())))
    }
}
