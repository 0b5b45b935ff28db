//! What a caller may put into a URL.

use crate::Violation;

const ID_BYTES: usize = 1024;
const PATH_BYTES: usize = 8192;

/// The generated routes escape an id, but a URL parser still resolves `.` and `..`, and reads `\` as `/`.
pub(crate) fn check_id(name: &str, id: &str) -> Result<(), Violation> {
    let message = match id {
        "" => "is empty; give it a value",
        _ if id.len() > ID_BYTES => "is too long to be an identifier; use the one that Novu shows",
        _ if matches!(id, "." | "..") || id.contains('\\') => {
            "would change the route; use the identifier that Novu shows"
        }
        _ => return Ok(()),
    };
    Err(Violation::new("path-id", name, message))
}

/// A raw path must stay below the API URL, which the secret key is meant for.
pub(crate) fn check_raw_path(path: &str) -> Result<(), Violation> {
    let route = path.split('?').next().unwrap_or_default();
    let climbs =
        |segment: &str| matches!(segment.to_ascii_lowercase().replace("%2e", ".").as_str(), "." | "..");
    let message = if !path.starts_with('/') || path.starts_with("//") {
        "must be a path that starts with one `/`, as in `/v1/agents`"
    } else if path.len() > PATH_BYTES {
        "is over 8192 bytes; shorten it"
    } else if path.contains(|c: char| c.is_control() || c == '#')
        || path.ends_with(' ')
        || route.contains('\\')
    {
        "has a character that a URL would drop or reinterpret; percent-encode it"
    } else if route.split('/').any(climbs) {
        "has a `.` or `..` segment; write the route out in full"
    } else {
        return Ok(());
    };
    Err(Violation::new("path-id", "path", message))
}
