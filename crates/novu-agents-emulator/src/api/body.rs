//! Reading a request's body as Novu's JavaScript server does.

use axum::body::Body;
use axum::http::HeaderMap;
use axum::http::header::CONTENT_TYPE;
use http_body_util::BodyExt;
use novu_agents_protocol::limits::BODY_BYTES;
use serde_json::{Value, json};

use crate::api_error::ApiError;

/// Members that Novu's object mapper leaves out, at any depth.
const VANISHING_MEMBERS: [&str; 13] = [
    "__proto__",
    "constructor",
    "prototype",
    "toString",
    "toLocaleString",
    "valueOf",
    "hasOwnProperty",
    "isPrototypeOf",
    "propertyIsEnumerable",
    "__defineGetter__",
    "__defineSetter__",
    "__lookupGetter__",
    "__lookupSetter__",
];

/// The body, or `None` when it is over the limit. An oversized one is still read to its end,
/// because closing early would turn the caller's 413 into a broken connection.
pub(super) async fn read(mut body: Body) -> Result<Option<Vec<u8>>, axum::Error> {
    let mut bytes = Some(Vec::new());
    while let Some(frame) = body.frame().await {
        let Ok(data) = frame?.into_data() else { continue };
        bytes = bytes.filter(|bytes| bytes.len() + data.len() <= BODY_BYTES);
        if let Some(bytes) = &mut bytes {
            bytes.extend_from_slice(&data);
        }
    }
    Ok(bytes)
}

/// An empty body, or one of another type, counts as an object with no members.
pub(super) fn parse(headers: &HeaderMap, bytes: Option<&[u8]>) -> Result<Value, ApiError> {
    let bytes = bytes.ok_or_else(|| ApiError::new(413, "request entity too large"))?;
    let media_type = headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok()?.split(';').next());
    if bytes.is_empty()
        || !media_type.is_some_and(|name| name.trim().eq_ignore_ascii_case("application/json"))
    {
        return Ok(json!({}));
    }
    match serde_json::from_slice(bytes) {
        Ok(mut body @ (Value::Object(_) | Value::Array(_))) => {
            lose_what_javascript_loses(&mut body);
            Ok(body)
        }
        Ok(_) => Err(ApiError::new(400, "The body must be a JSON object")),
        Err(error) => Err(ApiError::new(400, format!("The body is not valid JSON: {error}"))),
    }
}

fn lose_what_javascript_loses(value: &mut Value) {
    match value {
        // Every number is a double: large integers are rounded, and 60.0 is the integer 60.
        Value::Number(number) => {
            if let Some(double) = number.as_f64() {
                let is_integer = double.fract() == 0.0 && double.abs() < i64::MAX as f64;
                *value = if is_integer { (double as i64).into() } else { double.into() };
            }
        }
        Value::Array(items) => items.iter_mut().for_each(lose_what_javascript_loses),
        Value::Object(members) => {
            members.retain(|name, _| !VANISHING_MEMBERS.contains(&name.as_str()));
            members.values_mut().for_each(lose_what_javascript_loses);
        }
        _ => {}
    }
}
