//! The file helpers.

use novu_agents::OutgoingFile;
use novu_agents::host::limits;

use crate::error::Result;

#[uniffi::export]
fn inline_file_limit() -> u32 {
    limits::INLINE_FILE_BYTES as u32
}

#[uniffi::export]
fn native_file_from_bytes(filename: String, bytes: Vec<u8>) -> Result<OutgoingFile> {
    Ok(OutgoingFile::from_bytes(filename, bytes)?)
}

#[uniffi::export]
fn native_file_from_path(path: String) -> Result<OutgoingFile> {
    Ok(OutgoingFile::from_path(path)?)
}
