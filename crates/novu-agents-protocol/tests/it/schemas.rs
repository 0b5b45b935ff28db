//! The JSON Schemas, as another library reads them, against the rules and against serde.

use std::cell::Cell;
use std::sync::LazyLock;

use jsonschema::Validator;
use novu_agents_protocol::delivery::BridgePayload;
use novu_agents_protocol::schema::{card_schema, reply_schema};
use novu_agents_protocol::types::*;
use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Serialize;
use serde_json::{Value, json};

use crate::arbitrary::{instance_of, mutated, mutated_request, valid_card, valid_request};
use crate::conformance::{cases, expanded};
use crate::support::{request, seeded, violations};

static CARD: LazyLock<Validator> = LazyLock::new(|| validator(&card_schema()));
static REPLY: LazyLock<Validator> = LazyLock::new(|| validator(&reply_schema()));

/// The rules that the reply request's schema states in full.
const STATED_RULES: [&str; 11] = [
    "card-element",
    "card-type",
    "content-exactly-one",
    "files-max-count",
    "human-kind",
    "human-ttl",
    "metadata-action",
    "signal-type",
    "typing-shape",
    "unknown-field",
    "wrong-type",
];

fn validator(schema: &Value) -> Validator {
    jsonschema::draft202012::new(schema).unwrap()
}

/// `value` and all that is inside it.
fn nodes(value: &Value) -> Vec<&Value> {
    let members = value.as_object().into_iter().flat_map(|members| members.values());
    let inner = members.chain(value.as_array().into_iter().flatten());
    std::iter::once(value).chain(inner.flat_map(nodes)).collect()
}

fn conformance_files(folder: &str) -> Vec<Value> {
    let folder = format!("{}/../../tests/conformance/{folder}", env!("CARGO_MANIFEST_DIR"));
    let files = std::fs::read_dir(folder).unwrap().map(|entry| std::fs::read(entry.unwrap().path()).unwrap());
    files.map(|file| serde_json::from_slice(&file).unwrap()).collect()
}

/// Runs `check` on seeded values, and returns how many of them it found valid.
fn count_valid(cases: u32, values: impl Strategy<Value = Value>, check: fn(&Value) -> bool) -> u32 {
    let valid = Cell::new(0);
    let result = TestRunner::new(seeded(88, cases)).run(&values, |value| {
        valid.set(valid.get() + u32::from(check(&value)));
        Ok(())
    });
    result.unwrap_or_else(|failure| panic!("{failure}"));
    valid.get()
}

/// Checks that the schema and the rules agree, and gives the verdict of the rules.
fn judge_card(card: &Value) -> bool {
    let is_section = |node: &&Value| node["type"] == "section";
    let nests = |section: &Value| nodes(&section["children"]).iter().any(is_section);
    let has_nested_sections = nodes(card).into_iter().filter(is_section).any(nests);
    let found = violations(request(json!({ "reply": { "card": card } })));
    assert_eq!(CARD.is_valid(card), found.is_empty() && !has_nested_sections, "{card} {found:?}");
    found.is_empty()
}

/// Checks that the schema takes whatever the rules take, and nothing that breaks a rule which it states.
fn judge_request(request: &Value) -> bool {
    let found = violations(request.clone());
    let broken = found.iter().find(|violation| STATED_RULES.contains(&violation.rule.as_str()));
    match REPLY.validate(request) {
        Ok(()) => assert_eq!(broken, None),
        Err(error) => assert!(!found.is_empty(), "{}: {error}", error.instance_path),
    }
    found.is_empty()
}

#[test]
fn the_schema_and_the_rules_agree_on_the_cards_of_the_conformance_cases() {
    let all = Value::from([cases(), conformance_files("turns"), conformance_files("chat")].concat());
    let cards = nodes(&all).into_iter().filter_map(|node| node.get("card"));
    let verdicts = Vec::from_iter(cards.map(judge_card));
    let valid = verdicts.iter().filter(|is_valid| **is_valid).count();
    assert!(valid >= 5 && verdicts.len() - valid >= 3, "{verdicts:?}");
}

#[test]
fn the_schema_and_the_rules_agree_on_arbitrary_cards_and_on_damaged_ones() {
    assert_eq!(count_valid(300, valid_card(), judge_card), 300);
    let valid = count_valid(2000, mutated(valid_card()), judge_card);
    assert!((200..1800).contains(&valid), "{valid}");
}

#[test]
fn whatever_a_model_may_write_under_the_schema_is_a_valid_card() {
    let schema = card_schema();
    assert_eq!(count_valid(500, instance_of(&schema, &schema["$defs"]), judge_card), 500);
}

#[test]
fn the_card_schema_has_the_shape_that_providers_take() {
    const KEYWORDS: &str = "$defs $ref additionalProperties anyOf description enum items minLength properties required title type";
    fn check(schema: &Value, definitions: &Value, depth: usize) {
        assert!(depth < 20, "it refers to itself");
        let keywords = schema.as_object().unwrap();
        assert!(keywords.keys().all(|name| KEYWORDS.split(' ').any(|known| known == name)), "{schema}");
        let mut inner = Vec::from_iter(schema["anyOf"].as_array().into_iter().flatten());
        inner.extend(schema.get("items"));
        if let Some(name) = schema["$ref"].as_str() {
            assert_eq!(keywords.len(), 1, "{schema}");
            inner.push(&definitions[name.strip_prefix("#/$defs/").unwrap()]);
        }
        if let Some(properties) = schema["properties"].as_object() {
            assert!(schema["additionalProperties"] == false && schema["description"].is_string(), "{schema}");
            let is_described = |member: &Value| member["description"].is_string();
            assert!(properties.iter().all(|(name, member)| name == "type" || is_described(member)));
            assert!(properties.keys().skip(1).all(|name| name != "type"), "`type` is not first in {schema}");
            inner.extend(properties.values());
        }
        inner.into_iter().for_each(|schema| check(schema, definitions, depth + 1));
    }
    let schema = card_schema();
    assert!(schema["type"] == "object" && schema.get("anyOf").is_none());
    check(&schema, &schema["$defs"], 0);
}

#[test]
fn the_reply_schema_follows_the_conformance_cases() {
    for case in cases() {
        let is_valid = REPLY.is_valid(&expanded(&case["body"]));
        match case["clientRule"].as_str() {
            None => assert!(is_valid, "{}", case["name"]),
            Some(rule) if STATED_RULES.contains(&rule) || rule == "conversation-id-format" => {
                assert!(!is_valid, "{}", case["name"]);
            }
            Some(_) => {}
        }
    }
}

#[test]
fn the_reply_schema_and_the_rules_agree_on_arbitrary_requests_and_on_damaged_ones() {
    assert_eq!(count_valid(300, valid_request(), judge_request), 300);
    let valid = count_valid(2000, mutated_request(), judge_request);
    assert!((100..1800).contains(&valid), "{valid}");
}

fn written<T: JsonSchema>() -> Validator {
    validator(SchemaSettings::default().for_serialize().into_generator().root_schema_for::<T>().as_value())
}

fn read<T: JsonSchema>() -> Validator {
    validator(schemars::schema_for!(T).as_value())
}

#[track_caller]
fn assert_fits(schema: &Validator, value: &impl Serialize) {
    let value = json!(value);
    schema.validate(&value).unwrap_or_else(|error| panic!("{}: {error}", error.instance_path));
}

#[test]
fn a_deliverys_types_describe_what_serde_reads_and_writes() {
    fn check<T: JsonSchema + Serialize>(values: impl Iterator<Item = T>) {
        let (read, written, values) = (read::<T>(), written::<T>(), Vec::from_iter(values));
        assert!(!values.is_empty() && !read.is_valid(&json!("text")));
        for value in values {
            assert_fits(&read, &value);
            assert_fits(&written, &value);
        }
    }
    let inbound = conformance_files("turns").into_iter().map(|mut case| case["inbound"].take());
    let payloads = Vec::from_iter(inbound.map(|json| serde_json::from_value::<BridgePayload>(json).unwrap()));
    check(payloads.iter().filter_map(|payload| payload.message.clone()));
    check(payloads.iter().filter_map(|payload| payload.action.clone()));
    check(payloads.iter().filter_map(|payload| payload.subscriber.clone()));
    check(payloads.iter().filter_map(|payload| payload.human_response.clone()));
    check(payloads.iter().flat_map(|payload| payload.history.clone()));
    check(payloads.iter().map(BridgePayload::conversation_ref));
}

#[test]
fn a_snapshots_schema_describes_the_conformance_cases() {
    let schema = written::<ChatSnapshot>();
    for case in conformance_files("chat") {
        for step in case["steps"].as_array().unwrap() {
            let mut snapshot = step["expected"].clone();
            assert!(!schema.is_valid(&snapshot), "it has no `connection`");
            snapshot["connection"] = "connected".into();
            assert_fits(&schema, &snapshot);
        }
    }
}

#[test]
fn a_type_that_writes_its_own_json_has_that_jsons_schema() {
    let card = Card::titled("Order").text("Shipped").actions([CardButton::new("ok", "OK")]);
    assert_fits(&written::<Card>(), &card);
    assert_fits(&written::<Content>(), &Content::from(card.clone()));
    assert!(!written::<Card>().is_valid(&json!({ "children": [] })));
    assert!(!written::<DeleteMetadata>().is_valid(&json!({ "type": "metadata", "key": "k" })));
    assert_fits(&written::<DeleteMetadata>(), &DeleteMetadata::new("k"));
    for typing in [Typing::Start, Typing::Status("Busy".into()), Typing::Stop] {
        assert_fits(&written::<Typing>(), &typing);
    }
    assert!(!written::<Typing>().is_valid(&json!("Stop")));
    let reply = Reply::new(card).with_file(OutgoingFile::from_url("a", "b")).with_typing(Typing::Stop);
    assert_fits(&written::<ReplyRequest>(), &Value::from(ReplyRequest::new("c", "i", reply)));
}

#[test]
fn a_types_own_schema_leaves_room_for_what_novu_adds_as_serde_does() {
    let newer = json!({ "type": "card", "theme": "dark", "children": [
        { "type": "chart" }, { "type": "text", "content": "Hi", "style": "loud" },
    ] });
    assert_eq!(serde_json::from_value::<Card>(newer.clone()).unwrap().children.len(), 2);
    assert!(read::<Card>().is_valid(&newer) && !CARD.is_valid(&newer));
    assert!(read::<TextStyle>().is_valid(&json!("loud")));
}
