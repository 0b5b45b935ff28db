use std::sync::LazyLock;

use jsonschema::Validator;
use novu_agents_protocol::rules::{Violation, check_reply};
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

pub const CONVERSATION: &str = "6710f3a2c4b5d6e7f8091a2b";

pub static SPEC: LazyLock<Value> =
    LazyLock::new(|| serde_norway::from_str(include_str!("../../../../openapi/agents.yaml")).unwrap());

static VALIDATOR: LazyLock<Validator> = LazyLock::new(|| {
    let request = json!({ "$ref": "#/components/schemas/ReplyRequest" });
    jsonschema::draft7::new(&json!({ "allOf": [request], "components": SPEC["components"] })).unwrap()
});

/// What a validator that knows only the OpenAPI document objects to.
pub fn spec_errors(request: &Value) -> Vec<String> {
    VALIDATOR.iter_errors(request).map(|error| format!("{}: {error}", error.instance_path)).collect()
}

pub fn spec_examples() -> impl Iterator<Item = (&'static String, &'static Value)> {
    let body = &SPEC["paths"]["/v1/agents/{agentId}/reply"]["post"]["requestBody"];
    let examples = body["content"]["application/json"]["examples"].as_object().unwrap();
    examples.iter().map(|(name, example)| (name, &example["value"]))
}

/// The same cases on every run.
pub fn seeded(seed: u64, cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(seed), failure_persistence: None, ..Config::default() }
}

/// A request with these actions and valid ids.
pub fn request(actions: Value) -> Value {
    let mut request = json!({ "conversationId": CONVERSATION, "integrationIdentifier": "slack" });
    let Value::Object(actions) = actions else { panic!("actions are an object") };
    request.as_object_mut().unwrap().extend(actions);
    request
}

pub fn signal(signal: Value) -> Value {
    request(json!({ "signals": [signal] }))
}

/// The JSON that would go out.
#[track_caller]
pub fn sent(request: Value) -> Value {
    serde_json::from_str(check_reply(request).unwrap().0.as_str()).unwrap()
}

pub fn violations(request: Value) -> Vec<Violation> {
    check_reply(request).err().unwrap_or_default()
}

/// Each violation as `rule path`, sorted.
pub fn broken(request: Value) -> Vec<String> {
    let mut found: Vec<_> = violations(request).iter().map(|v| format!("{} {}", v.rule, v.path)).collect();
    found.sort();
    found
}

/// The only changes that `docs/reference/rules.md` allows between a request and what goes out.
pub fn normalised(value: &Value) -> Value {
    const FREE_FORM: [&str; 6] = ["value", "output", "input", "payload", "data", "channels"];
    let members = match value {
        Value::Array(elements) => return elements.iter().map(normalised).collect(),
        Value::Object(members) => members,
        scalar => return scalar.clone(),
    };
    let mut result = json!({});
    for (name, member) in members.iter().filter(|(name, member)| !member.is_null() || *name == "output") {
        result[name] = if FREE_FORM.contains(&name.as_str()) { member.clone() } else { normalised(member) };
    }
    if result["type"] == "card" && result["children"].is_null() {
        result["children"] = json!([]);
    }
    if result["type"] == "human" && result["card"].is_null() {
        result["card"] = match result["kind"].as_str() {
            Some("choose") => json!({ "title": result["prompt"], "options": result["options"] }),
            _ => json!({ "title": result["prompt"] }),
        };
    }
    result
}
