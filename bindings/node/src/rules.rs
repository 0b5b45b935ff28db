//! The rules, and what `lib/json.ts` needs to refuse a value as the core would.

use napi::Result;
use napi::bindgen_prelude::Either;
use napi_derive::napi;
use novu_agents::Violation;
use novu_agents::host::{Path, limits, parse_json, too_deep, too_large, with_stack};
use serde_json::json;

use crate::convert::to_js;

/// The depth at which JSON is refused.
#[napi]
pub const JSON_DEPTH: u32 = limits::JSON_DEPTH as u32;
/// The largest request body.
#[napi]
pub const BODY_BYTES: u32 = limits::BODY_BYTES as u32;
/// The longest JSON text that the core reads.
#[napi]
pub const JSON_TEXT_BYTES: u32 = limits::JSON_TEXT_BYTES as u32;

/// The request's violations, as JSON text.
#[napi(catch_unwind)]
pub fn validate_reply(request: String) -> String {
    let check = || parse_json(&request).map_or_else(|violation| vec![violation], novu_agents::validate_reply);
    json!(with_stack(check)).to_string()
}

/// A card's JSON Schema, as JSON text.
#[napi(catch_unwind)]
pub fn card_schema() -> String {
    with_stack(|| novu_agents::card_schema().to_string())
}

/// Throws the core's error for a violation that only JavaScript can see.
#[napi(catch_unwind)]
pub fn refuse(rule: String, path: String, message: String) -> Result<()> {
    Err(to_js(Violation::new(rule, path, message)))
}

/// Throws the core's error for JSON that is nested too deeply, or else too large.
#[napi(catch_unwind)]
pub fn refuse_limit(is_too_deep: bool) -> Result<()> {
    Err(to_js(if is_too_deep { too_deep() } else { too_large() }))
}

/// The place that these member names and indexes lead to, as the core writes it.
#[napi(catch_unwind)]
pub fn json_path(steps: Vec<Either<String, u32>>) -> String {
    fn follow(path: &Path, steps: &[Either<String, u32>]) -> String {
        match steps {
            [] => path.to_string(),
            [Either::A(name), rest @ ..] => follow(&path.member(name), rest),
            [Either::B(index), rest @ ..] => follow(&path.element(*index as usize), rest),
        }
    }
    follow(&Path::Root, &steps)
}
