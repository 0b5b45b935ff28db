//! What a model's run needs beside its turn: an AG-UI endpoint, and the schema of a card.

use novu_agents::host;
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::error::{Result, guarded};
use crate::to_python::Json;

#[pyclass(frozen, module = "novu_agents._native")]
pub struct RemoteRunner(pub host::RemoteRunner);

#[pymethods]
impl RemoteRunner {
    #[new]
    fn new(
        url: Bound<'_, PyString>,
        headers: Vec<(Bound<'_, PyString>, Bound<'_, PyString>)>,
        timeout: Option<f64>,
    ) -> Result<Self> {
        // A `UnicodeEncodeError` would hold the string, which may be a secret.
        let text = |string: &Bound<'_, PyString>| string.to_string_lossy().into_owned();
        let url = text(&url);
        let headers = Vec::from_iter(headers.iter().map(|(name, value)| (text(name), text(value))));
        guarded(|| Ok(Self(host::RemoteRunner::new(&url, &headers, timeout)?)))
    }
}

#[pyfunction]
pub fn card_schema() -> Result<Json> {
    guarded(|| Ok(Json(novu_agents::card_schema())))
}
