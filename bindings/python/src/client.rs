//! The core's client. Each method reads its arguments at once, and returns the work as a `Call`.

use std::path::PathBuf;

use novu_agents::CallOptions;
use novu_agents::bindings::{self, ClientOptions};
use pyo3::prelude::*;
use pyo3::types::PyString;
use serde_json::json;

use crate::call::Call;
use crate::error::{Error, Result, catching_panics};
use crate::pages::Pages;
use crate::to_python::Json;
use crate::turn::{OwnTurn, Turn, in_runtime};
use crate::{from_python, token};

type Text<'py> = Bound<'py, PyString>;

/// What `Client` and `AsyncClient` share.
#[pyclass(frozen, module = "novu_agents._native")]
pub struct Client(pub novu_agents::Client);

#[pymethods]
impl Client {
    #[new]
    #[pyo3(signature = (
        secret_key, api_url, region, timeout, max_retries, resend_when_unsure, ca_file, bearer_token,
        environment_id = None, asks_for_token = false,
    ))]
    #[expect(clippy::too_many_arguments, reason = "they are keywords in Python")]
    fn new(
        py: Python<'_>,
        secret_key: Option<Text<'_>>,
        api_url: Option<Text<'_>>,
        region: Option<Text<'_>>,
        timeout: Option<f64>,
        max_retries: Option<f64>,
        resend_when_unsure: bool,
        ca_file: Option<PathBuf>,
        bearer_token: Option<Text<'_>>,
        environment_id: Option<Text<'_>>,
        asks_for_token: bool,
    ) -> Result<Self> {
        let options = ClientOptions {
            secret_key: option_text(secret_key),
            api_url: option_text(api_url),
            region: option_text(region),
            timeout_seconds: timeout,
            max_retries,
            resend_when_unsure,
            ca_file,
        };
        let version = py.version_info();
        let host = format!("python/{}.{}.{}", version.major, version.minor, version.patch);
        catching_panics(|| {
            let mut builder = options.builder(&host)?;
            if let Some(token) = option_text(bearer_token) {
                builder = builder.bearer_token(token);
            }
            if let Some(id) = option_text(environment_id) {
                builder = builder.environment_id(id);
            }
            if asks_for_token {
                builder = builder.bearer_token_provider(token::ask);
            }
            Ok(Self(builder.build()?))
        })
    }

    #[getter]
    fn api_url(&self) -> &str {
        bindings::api_url(&self.0)
    }

    fn send_reply(
        &self,
        agent_id: Text<'_>,
        request: &Bound<'_, PyAny>,
        idempotency_key: Option<Text<'_>>,
        timeout: Option<f64>,
    ) -> Result<Call> {
        catching_panics(|| {
            let (agent_id, request) = (from_python::text("agentId", &agent_id)?, from_python::json(request)?);
            let (client, options) = (self.0.clone(), call_options(idempotency_key, timeout));
            Ok(token::call(async move {
                Ok(Json(json!(client.send_reply_with(&agent_id, request, options).await?)))
            }))
        })
    }

    fn turn(
        &self,
        conversation: &Bound<'_, PyAny>,
        key: Option<Text<'_>>,
        allow_reply_route: bool,
    ) -> Result<(Turn, OwnTurn)> {
        let conversation = catching_panics(|| from_python::json(conversation))?;
        let key = key.map(|key| from_python::text("key", &key)).transpose()?;
        let own = in_runtime(|| {
            Ok(bindings::OwnTurn::open(&self.0, conversation, key.into(), allow_reply_route)?)
        })?;
        Ok((Turn(own.turn().clone()), OwnTurn(Some(own).into())))
    }

    fn raw_request(
        &self,
        method: Text<'_>,
        path: Text<'_>,
        json: Option<&Bound<'_, PyAny>>,
        idempotency_key: Option<Text<'_>>,
        timeout: Option<f64>,
    ) -> Result<Call> {
        catching_panics(|| {
            let (method, path) = (from_python::text("method", &method)?, from_python::text("path", &path)?);
            let json = json.map(from_python::json).transpose()?;
            let (client, options) = (self.0.clone(), call_options(idempotency_key, timeout));
            Ok(token::call(
                async move { client.raw_request_with(&method, &path, json, options).await.map(Json) },
            ))
        })
    }

    fn manage(&self, method: String, arguments: &Bound<'_, PyAny>) -> Result<Call> {
        let (client, arguments) = (self.0.clone(), catching_panics(|| from_python::json(arguments))?);
        Ok(token::call(async move { bindings::manage(&client, &method, arguments).await.map(Json) }))
    }

    fn pages(&self, method: &str, arguments: &Bound<'_, PyAny>) -> Result<Pages> {
        catching_panics(|| Ok(bindings::list(&self.0, method, from_python::json(arguments)?)?.into()))
    }

    fn chat_credentials(&self, arguments: &Bound<'_, PyAny>) -> Result<Json> {
        catching_panics(|| Ok(Json(bindings::chat_credentials(&self.0, from_python::json(arguments)?)?)))
    }
}

/// Every violation, including those of a value that has no JSON form.
#[pyfunction]
pub fn validate_reply(request: &Bound<'_, PyAny>) -> Result<Json> {
    catching_panics(|| match from_python::json(request) {
        Ok(request) => Ok(Json(json!(novu_agents::validate_reply(request)))),
        Err(Error::Novu(refusal)) => Ok(Json(json!(refusal.violations()))),
        Err(error) => Err(error),
    })
}

fn call_options(idempotency_key: Option<Text<'_>>, timeout: Option<f64>) -> CallOptions {
    bindings::call_options(option_text(idempotency_key), timeout)
}

/// A `UnicodeEncodeError` would hold the string, which may be a secret, so the core judges it instead.
fn option_text(text: Option<Text<'_>>) -> Option<String> {
    text.map(|text| text.to_string_lossy().into_owned())
}
