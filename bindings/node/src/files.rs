//! The file helpers.

use napi::Result;
use napi_derive::napi;
use novu_agents::{OutgoingFile, Violation, host};

use crate::convert::to_js;

/// An `OutgoingFile` as JSON text. Its data crosses beside it, so that megabytes are copied once.
type File = (String, Option<String>);

/// A file that travels inside the request.
#[napi(catch_unwind)]
pub fn file_from_bytes(filename: String, bytes: &[u8]) -> Result<File> {
    to_parts(OutgoingFile::from_bytes(filename, bytes))
}

/// Reads a file now.
#[napi(catch_unwind)]
pub fn file_from_path(path: String) -> Result<File> {
    to_parts(OutgoingFile::from_path(path))
}

/// A file that Novu downloads.
#[napi(catch_unwind)]
pub fn file_from_url(filename: String, url: String) -> Result<File> {
    to_parts(Ok(OutgoingFile::from_url(filename, url)))
}

/// Reads a `SKILL.md` now.
#[napi(catch_unwind)]
pub fn read_skill(path: String) -> Result<String> {
    Ok(host::read_skill(path.as_ref()).map_err(to_js)?.to_string())
}

fn to_parts(file: std::result::Result<OutgoingFile, Violation>) -> Result<File> {
    let mut file = file.map_err(to_js)?;
    let data = file.data.take();
    Ok((serde_json::to_string(&file).expect("a record of strings serialises"), data))
}
