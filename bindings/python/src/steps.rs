//! How the core calls a Python handler without the GIL: Python awaits a delivery's steps, one by one.

use std::fmt;
use std::sync::{Arc, Mutex};

use futures_util::future::BoxFuture;
use novu_agents::bindings::Extensions;
use novu_agents::{Answer, BoxError, Context, HandlerError, NovuError, SUPPRESS};
use pyo3::prelude::*;
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};

use crate::call::Call;
use crate::error::{Error, Result, catching_panics};
use crate::to_python::Json;
use crate::turn::Event;
use crate::{from_python, lock};

/// A handler failed. Python keeps the exception itself.
#[derive(Debug)]
struct Raised(String);

impl fmt::Display for Raised {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Raised {}

#[derive(IntoPyObject)]
enum Step {
    Invoke(Invocation),
    /// The turn was cut off, so its handler must stop.
    Cancel(Option<bool>),
    End(End),
}

#[derive(Clone)]
struct ToPython(mpsc::UnboundedSender<Step>);

type Outcome = std::result::Result<Value, HandlerError>;

/// The steps of one delivery, or of a test kit's conversation.
#[derive(Clone)]
pub struct Steps(Arc<tokio::sync::Mutex<mpsc::UnboundedReceiver<Step>>>);

impl Steps {
    /// The extensions go with the delivery's request.
    pub fn new() -> (Self, Extensions) {
        let (sender, receiver) = mpsc::unbounded_channel();
        let mut extensions = Extensions::new();
        extensions.insert(ToPython(sender));
        (Self(Arc::new(receiver.into())), extensions)
    }

    /// Gives the next step, and the `Call` for the one after. Dropping that drops `end`.
    pub fn until(self, mut end: BoxFuture<'static, Result<Outcome>>) -> Call {
        Call::fallible(async move {
            Ok(tokio::select! {
                biased;
                Some(step) = async { self.0.lock().await.recv().await } => (step, Some(self.until(end))),
                outcome = &mut end => (Step::End(End(outcome?)), None),
            })
        })
    }
}

/// The handler that the core is given for each of Python's.
pub async fn invoke(
    handler: String,
    ctx: Context,
    error: Option<HandlerError>,
) -> std::result::Result<Answer, BoxError> {
    let gone = || Raised("the event loop of its handler has stopped".into());
    let mut waiting = CancelOnDrop(ctx.extensions().get::<ToPython>().cloned());
    let (sender, answer) = oneshot::channel();
    let invocation = Invocation { handler, ctx, error, answer: Mutex::new(Some(sender)) };
    waiting.0.as_ref().and_then(|python| python.0.send(Step::Invoke(invocation)).ok()).ok_or_else(gone)?;
    let answer = answer.await;
    waiting.0 = None;
    Ok(answer.map_err(|_| gone())??)
}

struct CancelOnDrop(Option<ToPython>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        if let Some(python) = &self.0 {
            _ = python.0.send(Step::Cancel(None));
        }
    }
}

/// The core's error as an exception, or `None` for what a Python handler raised.
fn exception(py: Python<'_>, error: Option<&HandlerError>) -> Option<Py<PyAny>> {
    let error = error.filter(|error| !error.is::<Raised>())?;
    let error =
        error.downcast_ref::<NovuError>().cloned().map_or(Error::Panic(error.to_string()), Error::Novu);
    Some(PyErr::from(error).into_value(py).into_any())
}

/// A call of a handler. The first answer counts.
#[pyclass(frozen, module = "novu_agents._native")]
pub struct Invocation {
    #[pyo3(get)]
    handler: String,
    ctx: Context,
    error: Option<HandlerError>,
    answer: Mutex<Option<oneshot::Sender<std::result::Result<Answer, Raised>>>>,
}

impl Invocation {
    fn settle(&self, answer: std::result::Result<Answer, Raised>) {
        if let Some(sender) = lock(&self.answer).take() {
            _ = sender.send(answer);
        }
    }
}

#[pymethods]
impl Invocation {
    #[getter]
    fn agent_id(&self) -> &str {
        &self.ctx.conversation_ref().agent_id
    }

    fn event(&self) -> Event {
        Event { ctx: self.ctx.clone() }
    }

    /// What `on_error` is called for, unless a Python handler raised it.
    fn error(&self, py: Python<'_>) -> Option<Py<PyAny>> {
        exception(py, self.error.as_ref())
    }

    fn answer(&self, content: Option<&Bound<'_, PyAny>>) -> Result<()> {
        self.settle(Ok(catching_panics(|| content.map(from_python::json).transpose())?.into()));
        Ok(())
    }

    fn suppress(&self) {
        self.settle(Ok(SUPPRESS));
    }

    fn fail(&self, reason: String) {
        self.settle(Err(Raised(reason)));
    }
}

/// How a delivery's turn ended.
#[pyclass(frozen, module = "novu_agents._native")]
pub struct End(Outcome);

#[pymethods]
impl End {
    fn has_failed(&self) -> bool {
        self.0.is_err()
    }

    fn value(&self) -> Json {
        Json(self.0.clone().unwrap_or_default())
    }

    /// What it failed with, unless a Python handler raised it.
    fn error(&self, py: Python<'_>) -> Option<Py<PyAny>> {
        exception(py, self.0.as_ref().err())
    }
}
