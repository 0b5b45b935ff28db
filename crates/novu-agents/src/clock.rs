//! The wall clock, in the two forms that requests and stores take.

use std::time::{SystemTime, UNIX_EPOCH};

/// Since 1970.
pub(crate) fn now_millis() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64
}

/// As Novu writes a time, such as `2026-01-31T09:00:00.000Z`.
pub(crate) fn now_timestamp() -> String {
    humantime::format_rfc3339_millis(SystemTime::now()).to_string()
}
