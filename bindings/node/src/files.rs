//! The file helpers. Each returns an `OutgoingFile` as JSON text.

use napi::Result;
use napi_derive::napi;
use novu_agents::{OutgoingFile, Violation};

use crate::error::to_js;

/// A file that travels inside the request.
#[napi(catch_unwind)]
pub fn file_from_bytes(filename: String, bytes: &[u8]) -> Result<String> {
    to_json(OutgoingFile::from_bytes(filename, bytes))
}

/// Reads a file now.
#[napi(catch_unwind)]
pub fn file_from_path(path: String) -> Result<String> {
    to_json(OutgoingFile::from_path(path))
}

/// A file that Novu downloads.
#[napi(catch_unwind)]
pub fn file_from_url(filename: String, url: String) -> Result<String> {
    to_json(Ok(OutgoingFile::from_url(filename, url)))
}

fn to_json(file: std::result::Result<OutgoingFile, Violation>) -> Result<String> {
    Ok(serde_json::to_string(&file.map_err(to_js)?).expect("a record of strings serialises"))
}
