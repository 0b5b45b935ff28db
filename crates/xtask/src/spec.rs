//! Reading an OpenAPI document.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

pub const METHODS: [&str; 5] = ["get", "post", "put", "patch", "delete"];

/// Our own document.
pub fn ours() -> Result<Value> {
    read(&crate::root().join("openapi/agents.yaml"))
}

/// Reads YAML, and so JSON.
pub fn read(path: &Path) -> Result<Value> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    serde_norway::from_str(&text).with_context(|| format!("{} is not JSON or YAML", path.display()))
}

/// The members of an object, or none.
pub fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// The elements of an array, or none.
pub fn elements(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// Every operation, as its path, method and definition.
pub fn operations(document: &Value) -> impl Iterator<Item = (&str, &'static str, &Value)> {
    entries(&document["paths"]).flat_map(|(path, item)| {
        METHODS.into_iter().filter_map(move |method| Some((path.as_str(), method, item.get(method)?)))
    })
}

/// The schema of a JSON request body or response.
pub fn json_schema(body: &Value) -> &Value {
    &body["content"]["application/json"]["schema"]
}
