//! Values that cannot cross into Rust.
//!
//! UniFFI's converters recurse without a limit and cannot name a path, so each host walks a value
//! before it hands it over. The limits of that walk and the wording of its errors are here.

use std::fmt::Write;

use novu_agents::bindings::limits;
use novu_agents::{NovuError, Violation};
use novu_agents_protocol::text::excerpt;

use crate::error::Failure;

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
pub enum Obstacle {
    TooDeep,
    TooLarge,
    Cycle,
    NotFinite,
    InexactNumber,
    NotJson,
    LoneSurrogate,
}

#[derive(uniffi::Enum)]
pub enum PathStep {
    Member { name: String },
    Element { index: u32 },
}

/// The error for what a walk met, `steps` below `root`: `$` or the name of an argument.
#[uniffi::export]
fn describe_obstacle(obstacle: Obstacle, root: String, steps: Vec<PathStep>) -> Failure {
    let at_path = |message: &str| Violation::new("json-value", path(&root, &steps), message);
    let violation = match obstacle {
        Obstacle::TooDeep => {
            let message = format!("is nested {} levels deep or more; flatten it", limits::JSON_DEPTH);
            Violation::new("json-depth", &root, message)
        }
        Obstacle::TooLarge => Violation::new(
            "body-size",
            &root,
            "is over 8 MiB as JSON, the most that Novu takes; shorten it, or send large files by URL",
        ),
        Obstacle::Cycle => at_path("contains itself, which JSON cannot express; break the cycle"),
        Obstacle::NotFinite => {
            at_path("is NaN or infinite, which JSON cannot express; send null or a string")
        }
        Obstacle::InexactNumber => at_path("is a number that 64 bits cannot hold; send it as a string"),
        Obstacle::NotJson => at_path("is an unquoted literal that is not JSON; send it as a string"),
        Obstacle::LoneSurrogate => {
            at_path("holds half of a surrogate pair, which is not text; cut strings between characters")
        }
    };
    NovuError::from(violation).into()
}

fn path(root: &str, steps: &[PathStep]) -> String {
    let is_plain = |name: &str| {
        (1..=64).contains(&name.len())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    };
    steps.iter().fold(root.to_owned(), |mut path, step| {
        let _ = match step {
            PathStep::Member { name } if is_plain(name) => write!(path, ".{name}"),
            PathStep::Member { name } => write!(path, "[\"{}\"]", excerpt(name, 64)),
            PathStep::Element { index } => write!(path, "[{index}]"),
        };
        path
    })
}
