//! Errors on their way to JavaScript, where `lib/errors.ts` makes a `NovuError` of them.

use novu_agents::NovuError;
use novu_agents::bindings::error_json;

/// Node-API carries only a message, so the error's members travel in it as JSON after this mark.
const MARK: &str = "NovuError:";

pub(crate) fn to_js(error: impl Into<NovuError>) -> napi::Error {
    napi::Error::from_reason(marked(&error.into()))
}

pub(crate) fn marked(error: &NovuError) -> String {
    format!("{MARK}{}", error_json(error))
}
