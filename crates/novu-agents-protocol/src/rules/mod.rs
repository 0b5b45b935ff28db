//! What makes a request valid. The rules read raw JSON, because a typed parse would hide mistakes.
//!
//! `walk` checks members and types against the table that is generated from the OpenAPI document.
//! `checks` holds what a schema cannot say.

mod body;
pub(crate) mod checks;
mod json;
mod report;
pub(crate) mod shape;
mod walk;

use serde_json::Value;

pub use body::CheckedJson;
pub use json::{parse_json, too_deep, too_large};
pub use report::{Path, Violation};

use crate::generated::shapes;
use crate::limits;
use crate::replay::RetrySafety;
use report::Report;
use shape::Shape;

/// Checks a request for the reply route, and says what it can leave behind when it fails.
///
/// The result means the same as `request`, in the form that the server takes: null members are
/// left out, a card has `children`, and a human request has a `card`.
pub fn check_reply(mut request: Value) -> Result<(CheckedJson, RetrySafety), Vec<Violation>> {
    let (report, fits) = examine(&shapes::REPLY_REQUEST, &mut request)?;
    let safety = RetrySafety::of_reply(&request);
    Ok((verdict(report, fits.then(|| CheckedJson::of_reply(request)))?, safety))
}

/// Checks only the depth and size of a body for a route that we know nothing about.
pub fn check_raw(mut body: Value) -> Result<CheckedJson, Vec<Violation>> {
    check(&Shape::Json, &mut body)
}

/// Checks one signal outside a request.
pub(crate) fn check_signal(signal: &mut Value) -> Result<(), Vec<Violation>> {
    check(&shapes::SIGNAL, signal)?;
    let mut report = Report::default();
    checks::metadata_size(std::slice::from_ref(signal), &Path::Root.member("value"), &mut report);
    if report.violations.is_empty() { Ok(()) } else { Err(report.violations) }
}

pub(crate) fn check(shape: &Shape, value: &mut Value) -> Result<CheckedJson, Vec<Violation>> {
    let (report, fits) = examine(shape, value)?;
    verdict(report, fits.then(|| CheckedJson::of_checked_parts(value)))
}

/// What the rules find, and whether the value is small enough to be worth writing out.
fn examine(shape: &Shape, value: &mut Value) -> Result<(Report, bool), Vec<Violation>> {
    // Everything below recurses, so depth comes first.
    let least_size = json::least_size(value).ok_or_else(|| vec![json::too_deep()])?;
    let mut report = Report::default();
    walk::walk(shape, value, &Path::Root, None, &mut report);
    Ok((report, least_size <= limits::BODY_BYTES))
}

fn verdict(
    report: Report,
    body: Option<Result<CheckedJson, Vec<Violation>>>,
) -> Result<CheckedJson, Vec<Violation>> {
    match body.unwrap_or_else(|| Err(vec![json::too_large()])) {
        Ok(body) if report.violations.is_empty() => Ok(body),
        body => Err(report.violations.into_iter().chain(body.err().unwrap_or_default()).collect()),
    }
}
