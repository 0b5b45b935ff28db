//! The core's client. Each method reads its arguments at once, and returns the work as a `Call`.

use std::sync::Arc;

use novu_agents::CallOptions;
use novu_agents::host::{self, Failure};
use pyo3::prelude::*;
use pyo3::types::PyString;
use serde_json::json;

use crate::call::Call;
use crate::error::{Error, Result, guarded};
use crate::logs::Log;
use crate::options::Keywords;
use crate::to_python::Json;
use crate::turn::Turn;
use crate::{from_python, option_sets, token};

type Text<'py> = Bound<'py, PyString>;
/// An idempotency key, and a timeout.
type PerCall<'py> = (Option<Text<'py>>, Option<f64>);

/// What `Client` and `AsyncClient` share.
#[pyclass(frozen, module = "novu_agents._native")]
pub struct Client(pub novu_agents::Client, Log);

#[pymethods]
impl Client {
    #[new]
    fn new(py: Python<'_>, options: &Keywords<'_>, asks_for_token: bool, log: Py<PyAny>) -> Result<Self> {
        let (connection, dashboard) = (option_sets::connection(options)?, option_sets::dashboard(options)?);
        let version = py.version_info();
        let host = format!("python/{}.{}.{}", version.major, version.minor, version.patch);
        let log = Log::new(log);
        log.open(py)?.run(py, || {
            let builder = dashboard.apply_to(connection.builder(&host)?);
            let builder = if asks_for_token { builder.bearer_token_provider(token::ask) } else { builder };
            Ok(Self(builder.build()?, log.clone()))
        })
    }

    #[getter]
    fn api_url(&self) -> &str {
        self.0.api_url()
    }

    fn send_reply(&self, agent_id: Text<'_>, request: &Bound<'_, PyAny>, options: PerCall) -> Result<Call> {
        let logs = self.1.open(request.py())?;
        let (agent_id, request) = (from_python::text("agentId", &agent_id)?, from_python::json(request)?);
        let (client, options) = (self.0.clone(), call_options(options));
        Ok(token::reply(logs, self.0.clone(), async move {
            Ok(json!(client.send_reply_with(&agent_id, request, options).await?))
        }))
    }

    fn turn(&self, conversation: &Bound<'_, PyAny>, options: &Keywords<'_>) -> Result<Turn> {
        let py = options.py();
        Turn::open(
            py,
            &self.0,
            self.1.open(py)?,
            from_python::json(conversation)?,
            option_sets::turn(options)?,
        )
    }

    fn raw_request(&self, method: Text, path: Text, json: &Bound<PyAny>, options: PerCall) -> Result<Call> {
        let logs = self.1.open(json.py())?;
        let (method, path) = (from_python::text("method", &method)?, from_python::text("path", &path)?);
        let json = Some(from_python::json(json)?).filter(|json| !json.is_null());
        let (client, options) = (self.0.clone(), call_options(options));
        Ok(token::call(logs, async move { client.raw_request_with(&method, &path, json, options).await }))
    }

    fn manage(&self, method: String, arguments: &Bound<'_, PyAny>) -> Result<Call> {
        let logs = self.1.open(arguments.py())?;
        let (client, arguments) = (self.0.clone(), from_python::json(arguments)?);
        Ok(token::call(logs, async move { host::manage(&client, &method, arguments).await }))
    }

    fn pages(&self, method: &str, arguments: &Bound<'_, PyAny>) -> Result<Pages> {
        let arguments = from_python::json(arguments)?;
        guarded(|| Ok(Pages(Arc::new(host::list(&self.0, method, arguments)?.into()), self.1.clone())))
    }

    fn chat_credentials(&self, arguments: &Bound<'_, PyAny>) -> Result<Json> {
        let arguments = from_python::json(arguments)?;
        guarded(|| Ok(Json(host::chat_credentials(&self.0, arguments)?)))
    }
}

#[pyclass(frozen, module = "novu_agents._native")]
pub struct Pages(Arc<tokio::sync::Mutex<Box<dyn host::Pages>>>, Log);

#[pymethods]
impl Pages {
    /// An empty page means the end.
    fn next_page(&self, py: Python<'_>) -> PyResult<Call> {
        let pages = self.0.clone();
        Ok(token::call(self.1.open(py)?, async move { Ok(pages.lock().await.next_page().await?.into()) }))
    }
}

/// Every violation, including those of a value that has no JSON form.
#[pyfunction]
pub fn validate_reply(request: &Bound<'_, PyAny>) -> Result<Json> {
    match from_python::json(request) {
        Ok(request) => guarded(|| Ok(Json(json!(novu_agents::validate_reply(request))))),
        Err(Error::Core(Failure::Novu(refusal))) => Ok(Json(json!(refusal.violations()))),
        Err(error) => Err(error),
    }
}

fn call_options((idempotency_key, timeout): PerCall) -> CallOptions {
    host::call_options(idempotency_key.map(|key| key.to_string_lossy().into_owned()), timeout)
}
