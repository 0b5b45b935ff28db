//! The bearer token's function, which only a Python thread may call. A call that needs a token ends
//! early with a `TokenRequest`, and the answer to that is a call for the rest of the work.

use std::sync::Mutex;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use novu_agents::{BoxError, Client};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::PyString;
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};

use crate::call::Call;
use crate::lock;
use crate::logs::Logs;
use crate::to_python::Json;

type Answer = oneshot::Sender<Result<String, String>>;

tokio::task_local! {
    static REQUESTS: mpsc::Sender<Answer>;
}

/// The core's provider of tokens.
pub async fn ask() -> Result<String, BoxError> {
    let requests = REQUESTS.try_with(Clone::clone);
    let requests = requests.map_err(|_| "a turn cannot call it, so give the client a secret key")?;
    let (answer, answered) = oneshot::channel();
    requests.send(answer).await?;
    Ok(answered.await??)
}

/// A call that may end with a `TokenRequest`.
pub fn call(logs: Logs, future: impl Future<Output = novu_agents::Result<Value>> + Send + 'static) -> Call {
    Work::new(logs, future.boxed(), None).into_call()
}

/// `call`, for one of `sender`'s replies.
pub fn reply(
    logs: Logs,
    sender: Client,
    future: impl Future<Output = novu_agents::Result<Value>> + Send + 'static,
) -> Call {
    Work::new(logs, future.boxed(), Some(sender)).into_call()
}

struct Work {
    future: BoxFuture<'static, novu_agents::Result<Value>>,
    requests: mpsc::Receiver<Answer>,
    logs: Logs,
    sender: Option<Client>,
}

#[derive(IntoPyObject)]
enum Progress {
    Done(Json),
    Paused(TokenRequest),
}

impl Work {
    fn new(
        logs: Logs,
        future: BoxFuture<'static, novu_agents::Result<Value>>,
        sender: Option<Client>,
    ) -> Self {
        let (asker, requests) = mpsc::channel(1);
        Self { future: REQUESTS.scope(asker, future).boxed(), requests, logs, sender }
    }

    fn into_call(mut self) -> Call {
        let sender = self.sender.clone();
        let mut call = Call::sharing(&self.logs.clone(), async move {
            tokio::select! {
                biased;
                result = &mut self.future => Ok(Progress::Done(Json(result?))),
                Some(answer) = self.requests.recv() => Ok(Progress::Paused(TokenRequest(Some((self, answer)).into()))),
            }
        });
        call.sender = sender;
        call
    }
}

#[pyclass(frozen, module = "novu_agents._native")]
pub struct TokenRequest(Mutex<Option<(Work, Answer)>>);

#[pymethods]
impl TokenRequest {
    /// `text` is the token, or else why there is none.
    fn answer(&self, is_token: bool, text: &Bound<'_, PyString>) -> PyResult<Call> {
        let (work, answer) =
            lock(&self.0).take().ok_or_else(|| PyRuntimeError::new_err("already answered"))?;
        let text = text.to_string_lossy().into_owned();
        _ = answer.send(if is_token { Ok(text) } else { Err(text) });
        Ok(work.into_call())
    }
}
