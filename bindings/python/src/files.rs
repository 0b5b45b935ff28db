//! The core's file helpers. Each returns an `OutgoingFile` or an `InlineSkill` as JSON.

use std::path::PathBuf;

use novu_agents::{OutgoingFile, bindings};
use pyo3::prelude::*;
use pyo3::types::PyString;
use serde_json::json;

use crate::error::{Result, catching_panics};
use crate::from_python;
use crate::to_python::Json;

#[pyfunction]
pub fn file_from_bytes(filename: &Bound<'_, PyString>, data: &[u8]) -> Result<Json> {
    let filename = from_python::text("filename", filename)?;
    catching_panics(|| Ok(to_json(OutgoingFile::from_bytes(filename, data)?)))
}

#[pyfunction]
pub fn file_from_path(py: Python<'_>, path: PathBuf) -> Result<Json> {
    catching_panics(|| Ok(to_json(py.detach(|| OutgoingFile::from_path(path))?)))
}

#[pyfunction]
pub fn read_skill(py: Python<'_>, path: PathBuf) -> Result<Json> {
    catching_panics(|| Ok(Json(py.detach(|| bindings::read_skill(&path))?)))
}

/// Serialising would copy the data.
fn to_json(mut file: OutgoingFile) -> Json {
    let data = file.data.take();
    let mut json = json!(file);
    json["data"] = data.into();
    Json(json)
}
