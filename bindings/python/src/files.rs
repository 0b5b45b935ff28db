//! The core's file helpers. Each returns an `OutgoingFile` or an `InlineSkill` as JSON.

use std::path::PathBuf;

use novu_agents::{NovuError, OutgoingFile, host};
use pyo3::prelude::*;
use pyo3::types::PyString;
use serde_json::json;

use crate::error::{Result, guarded};
use crate::from_python;
use crate::to_python::Json;

#[pyfunction]
pub fn file_from_bytes(filename: &Bound<'_, PyString>, data: &[u8]) -> Result<Json> {
    let filename = from_python::text("filename", filename)?;
    guarded(|| Ok(Json(json!(OutgoingFile::from_bytes(filename, data).map_err(NovuError::from)?))))
}

#[pyfunction]
pub fn file_from_path(py: Python<'_>, path: PathBuf) -> Result<Json> {
    guarded(|| Ok(Json(json!(py.detach(|| OutgoingFile::from_path(path)).map_err(NovuError::from)?))))
}

#[pyfunction]
pub fn read_skill(py: Python<'_>, path: PathBuf) -> Result<Json> {
    guarded(|| Ok(Json(py.detach(|| host::read_skill(&path))?)))
}
