use std::fs::File;
use std::io::Read;
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::limits::INLINE_FILE_BYTES;
use crate::text::excerpt;
use crate::types::{OutgoingFile, Violation};

impl OutgoingFile {
    /// A file that travels inside the request. Its media type follows from `filename`.
    ///
    /// Fails when `bytes` is empty or over 5 MiB.
    pub fn from_bytes(filename: impl Into<String>, bytes: impl AsRef<[u8]>) -> Result<Self, Violation> {
        let (filename, bytes) = (filename.into(), bytes.as_ref());
        let shown = excerpt(&filename, 200);
        if bytes.is_empty() {
            let message = format!("`{shown}` is empty, and Novu refuses an empty file; leave it out");
            return Err(Violation::new("file-one-source", "$", message));
        }
        if bytes.len() > INLINE_FILE_BYTES {
            let message = format!("`{shown}` is over 5 MiB, the most that Novu takes inline; send it by URL");
            return Err(Violation::new("file-inline-size", "$", message));
        }
        let mime_type = mime_guess::from_path(&filename).first_raw().map(String::from);
        Ok(Self { mime_type, ..Self::new(filename).with_data(STANDARD.encode(bytes)) })
    }

    /// Reads a file now, and names the attachment after it.
    ///
    /// Fails when it cannot be read, is empty or is over 5 MiB.
    pub fn from_path(path: impl AsRef<Path>) -> Result<Self, Violation> {
        let path = path.as_ref();
        let bytes = read_up_to(path, INLINE_FILE_BYTES)?;
        Self::from_bytes(path.file_name().unwrap_or_default().to_string_lossy(), bytes)
    }

    /// A file that Novu downloads from a public URL.
    pub fn from_url(filename: impl Into<String>, url: impl Into<String>) -> Self {
        Self::new(filename).with_url(url)
    }
}

/// One byte past the limit is enough to refuse a file, however long it is.
pub(super) fn read_up_to(path: &Path, limit: usize) -> Result<Vec<u8>, Violation> {
    let mut bytes = Vec::new();
    File::open(path).and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes)).map_err(
        |error| {
            let shown = excerpt(&path.to_string_lossy(), 1000);
            Violation::new("file-unreadable", "$", format!("cannot read `{shown}`: {error}; check the path"))
        },
    )?;
    Ok(bytes)
}
