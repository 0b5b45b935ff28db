//! `cargo xtask spec-diff`: where our document and Novu's name different routes or members.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::spec::{self, elements, entries, json_schema, operations};

/// Each entry explains every difference that starts with one of its prefixes.
const KNOWN: &str = include_str!("../../../openapi/known-differences.yaml");

pub fn run(file: &Path) -> Result<()> {
    let theirs = spec::read(file)?;
    ensure!(theirs["paths"].is_object(), "{} has no `paths`, so it is no OpenAPI document", file.display());
    let mut unexplained = differences(&spec::ours()?, &theirs);
    let known: Value = serde_norway::from_str(KNOWN)?;
    for entry in elements(&known) {
        let prefixes: Vec<_> = elements(&entry["differences"]).filter_map(Value::as_str).collect();
        let is_explained = |line: &mut String| prefixes.iter().any(|prefix| is_covered(line, prefix));
        let explained: Vec<_> = unexplained.extract_if(.., is_explained).collect();
        if !explained.is_empty() {
            println!("{}\n  {}", entry["reason"].as_str().unwrap_or_default(), explained.join("\n  "));
        }
    }
    ensure!(
        unexplained.is_empty(),
        "follow these in openapi/agents.yaml, or give a reason in openapi/known-differences.yaml:\n  {}",
        unexplained.join("\n  ")
    );
    println!("Every difference is a known one.");
    Ok(())
}

fn differences(ours: &Value, theirs: &Value) -> Vec<String> {
    let (ours, theirs) = (outline(ours), outline(theirs));
    let mut lines = Vec::new();
    for (side, here, there) in [("only ours", &ours, &theirs), ("only Novu's", &theirs, &ours)] {
        let missing: Vec<_> = here.difference(there).collect();
        let outermost =
            |name: &&&String| !missing.iter().any(|outer| outer != *name && is_within(name, outer));
        lines.extend(missing.iter().filter(outermost).map(|name| format!("{side}: {name}")));
    }
    lines
}

fn is_covered(line: &str, known: &str) -> bool {
    match known.split_once('*') {
        Some((start, end)) => line.starts_with(start) && line.ends_with(end),
        None => is_within(line, known),
    }
}

fn is_within(name: &str, outer: &str) -> bool {
    name.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', ' ']))
}

/// Every route, query parameter and member, such as `POST /v1/agents/{}/reply request.edit.messageId`.
fn outline(document: &Value) -> BTreeSet<String> {
    let mut outline = Outline { document, names: BTreeSet::new(), open_references: Vec::new() };
    for (path, method, operation) in operations(document).filter(|(path, ..)| path.starts_with("/v1/")) {
        let segments: Vec<_> =
            path.split('/').map(|part| if part.starts_with('{') { "{}" } else { part }).collect();
        let route = format!("{} {}", method.to_uppercase(), segments.join("/"));
        for parameter in elements(&operation["parameters"]).map(|parameter| resolve(document, parameter)) {
            if let (Some("query"), Some(name)) = (parameter["in"].as_str(), parameter["name"].as_str()) {
                outline.names.insert(format!("{route} query.{name}"));
            }
        }
        outline.add(&format!("{route} request"), json_schema(&operation["requestBody"]));
        for (_, response) in entries(&operation["responses"]).filter(|(status, _)| status.starts_with('2')) {
            outline.add(&format!("{route} response"), without_envelope(json_schema(response)));
        }
        outline.names.insert(route);
    }
    outline.names
}

/// Novu's document leaves out the `{"data": …}` that its server wraps around a result.
fn without_envelope(schema: &Value) -> &Value {
    match entries(&schema["properties"]).collect::<Vec<_>>()[..] {
        [(name, data)] if name == "data" => data,
        _ => schema,
    }
}

fn resolve<'a>(document: &'a Value, value: &'a Value) -> &'a Value {
    let target = value["$ref"].as_str().and_then(|pointer| document.pointer(pointer.trim_start_matches('#')));
    target.unwrap_or(value)
}

struct Outline<'a> {
    document: &'a Value,
    names: BTreeSet<String>,
    /// A section holds sections, so a reference is not followed inside itself.
    open_references: Vec<&'a str>,
}

impl<'a> Outline<'a> {
    fn add(&mut self, prefix: &str, schema: &'a Value) {
        if let Some(reference) = schema["$ref"].as_str() {
            if !self.open_references.contains(&reference) {
                self.open_references.push(reference);
                self.add(prefix, resolve(self.document, schema));
                self.open_references.pop();
            }
            return;
        }
        for (name, member) in entries(&schema["properties"]) {
            let name = format!("{prefix}.{name}");
            self.add(&name, member);
            self.names.insert(name);
        }
        let parts = ["allOf", "anyOf", "oneOf"].into_iter().flat_map(|keyword| elements(&schema[keyword]));
        for part in parts.chain(schema.get("items")) {
            self.add(prefix, part);
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn document(path: &str, properties: Value) -> Value {
        let body = json!({ "content": { "application/json": { "schema": { "properties": properties } } } });
        json!({ "paths": { path: { "post": { "requestBody": body } } } })
    }

    #[test]
    fn names_the_outermost_member_that_one_side_lacks() {
        let ours = document("/v1/a/{id}", json!({ "same": {}, "old": {} }));
        let theirs = document("/v1/a/{key}", json!({ "same": {}, "new": { "properties": { "inner": {} } } }));
        assert_eq!(
            differences(&ours, &theirs),
            ["only ours: POST /v1/a/{} request.old", "only Novu's: POST /v1/a/{} request.new"]
        );
    }

    #[test]
    fn a_missing_route_is_one_difference() {
        let theirs = document("/v1/b", json!({ "member": {} }));
        assert_eq!(differences(&json!({}), &theirs), ["only Novu's: POST /v1/b"]);
    }
}
