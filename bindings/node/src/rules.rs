//! The rules, and what `lib/json.ts` needs to refuse a value as the core would.

use napi::Result;
use napi_derive::napi;
use novu_agents::Violation;
use novu_agents::bindings::{limits, parse_json};
use serde_json::json;

use crate::error::to_js;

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
    json!(parse_json(&request).map_or_else(|violation| vec![violation], novu_agents::validate_reply))
        .to_string()
}

/// Throws the core's error for a violation that only JavaScript can see.
#[napi(catch_unwind)]
pub fn refuse(rule: String, path: String, message: String) -> Result<()> {
    Err(to_js(Violation::new(rule, path, message)))
}
