//! The core's file helpers. Each returns an `OutgoingFile` or an `InlineSkill` as JSON.

use std::path::PathBuf;

use novu_agents::{NovuError, OutgoingFile, Violation, host};
use pyo3::prelude::*;
use pyo3::types::PyString;
use serde_json::json;

use crate::error::{Result, guarded};
use crate::from_python;
use crate::to_python::Json;

#[pyfunction]
pub fn file_from_bytes(filename: &Bound<'_, PyString>, data: &[u8]) -> Result<Json> {
    let filename = from_python::text("filename", filename)?;
    guarded(|| to_json(OutgoingFile::from_bytes(filename, data)))
}

#[pyfunction]
pub fn file_from_path(py: Python<'_>, path: PathBuf) -> Result<Json> {
    guarded(|| to_json(py.detach(|| OutgoingFile::from_path(path))))
}

#[pyfunction]
pub fn read_skill(py: Python<'_>, path: PathBuf) -> Result<Json> {
    guarded(|| Ok(Json(py.detach(|| host::read_skill(&path))?)))
}

/// Serialising would copy the data.
fn to_json(file: std::result::Result<OutgoingFile, Violation>) -> Result<Json> {
    let mut file = file.map_err(NovuError::from)?;
    let (data, mut json) = (file.data.take(), json!(file));
    json["data"] = data.into();
    Ok(Json(json))
}
