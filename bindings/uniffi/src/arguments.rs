//! Arguments and options, which cross by the names that `bindings/api.yaml` gives them.

use std::collections::HashMap;

use novu_agents::{NovuError, Violation};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::error::Result;
use crate::generated::argument::Argument;

/// What is absent is left out.
pub type Arguments = HashMap<String, Argument>;

pub fn to_json(arguments: Arguments) -> Result<Value> {
    arguments.into_iter().map(|(name, argument)| Ok((name, argument.into_json()?))).collect()
}

/// A whole number stays whole. An endless one becomes the largest, since as null it would mean the default.
pub fn number(value: f64) -> Value {
    let whole = value as i64;
    if whole as f64 == value { whole.into() } else { value.clamp(f64::MIN, f64::MAX).into() }
}

/// Reads options, or what the core gave, as a type. The message leaves the value out, which may be a key.
pub fn typed<T: DeserializeOwned>(json: Value) -> Result<T> {
    let message = || format!("does not fit `{}`; please report this", std::any::type_name::<T>());
    Ok(T::deserialize(json).map_err(|_| NovuError::from(Violation::new("wrong-type", "$", message())))?)
}
