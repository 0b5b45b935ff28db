//! Values that cannot cross into Rust.
//!
//! UniFFI's converters recurse without a limit and cannot name a path, so each host walks a value
//! before it hands it over. The limits of that walk and the wording of its errors are here.

use novu_agents::host::{Path, limits, too_deep, too_large};
use novu_agents::{NovuError, Violation};

use crate::error::ErrorDetails;

#[derive(uniffi::Record)]
pub struct WalkLimits {
    depth: u32,
    /// Well above a body's limit, so that the rules see and explain whatever is near it.
    size: u32,
    /// What each value adds to the size, beside its text. As JSON it takes two bytes or more.
    value_size: u32,
}

#[uniffi::export]
fn walk_limits() -> WalkLimits {
    WalkLimits { depth: limits::JSON_DEPTH as u32, size: limits::JSON_TEXT_BYTES as u32, value_size: 8 }
}

#[derive(uniffi::Enum)]
pub enum InvalidJsonValue {
    TooDeep,
    TooLarge,
    Cycle,
    NotFinite,
    InexactNumber,
    NotJson,
    LoneSurrogate,
}

#[derive(uniffi::Enum)]
pub enum PathSegment {
    Member { name: String },
    Element { index: u32 },
}

/// The error for what a walk met, `segments` below `root`: `$` or the name of an argument.
#[uniffi::export]
fn invalid_json_error(problem: InvalidJsonValue, root: String, segments: Vec<PathSegment>) -> ErrorDetails {
    let path = path(&Path::Root, &segments).replacen('$', &root, 1);
    let at_path = |message: &str| Violation::new("json-value", &path, message);
    let at_root = |whole: Violation| Violation::new(whole.rule, &root, whole.message);
    let violation = match problem {
        InvalidJsonValue::TooDeep => at_root(too_deep()),
        InvalidJsonValue::TooLarge => at_root(too_large()),
        InvalidJsonValue::Cycle => at_path("contains itself, which JSON cannot express; break the cycle"),
        InvalidJsonValue::NotFinite => {
            at_path("is NaN or infinite, which JSON cannot express; send null or a string")
        }
        InvalidJsonValue::InexactNumber => {
            at_path("is a number that 64 bits cannot hold; send it as a string")
        }
        InvalidJsonValue::NotJson => at_path("is an unquoted literal that is not JSON; send it as a string"),
        InvalidJsonValue::LoneSurrogate => {
            at_path("holds half of a surrogate pair, which is not text; cut strings between characters")
        }
    };
    NovuError::from(violation).into()
}

fn path(parent: &Path, segments: &[PathSegment]) -> String {
    match segments {
        [] => parent.to_string(),
        [PathSegment::Member { name }, rest @ ..] => path(&parent.member(name), rest),
        [PathSegment::Element { index }, rest @ ..] => path(&parent.element(*index as usize), rest),
    }
}
