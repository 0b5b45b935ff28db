use serde_json::{Value, json};

use crate::support::{normalised, request, sent, spec_errors, spec_examples, violations};

pub fn cases() -> Vec<Value> {
    serde_json::from_str(include_str!("../../../../tests/conformance/reply.json")).unwrap()
}

pub fn expanded(value: &Value) -> Value {
    match value {
        Value::Object(members) if members.contains_key("$repeat") => {
            value["$repeat"].as_str().unwrap().repeat(value["times"].as_u64().unwrap() as usize).into()
        }
        Value::Object(members) => members.iter().map(|(name, member)| (name, expanded(member))).collect(),
        Value::Array(elements) => elements.iter().map(expanded).collect(),
        scalar => scalar.clone(),
    }
}

#[test]
fn every_refused_case_breaks_its_rule_at_its_path() {
    let refused: Vec<_> = cases().into_iter().filter(|case| !case["clientRule"].is_null()).collect();
    assert!(refused.len() > 70);
    for case in refused {
        let found = violations(expanded(&case["body"]));
        let is_reported = found.iter().any(|violation| {
            case["clientRule"] == violation.rule && case.get("path").is_none_or(|at| *at == violation.path)
        });
        assert!(is_reported, "{}: {found:?}", case["name"]);
    }
}

#[test]
fn every_accepted_case_goes_out_with_its_meaning_as_the_spec_describes() {
    let accepted: Vec<_> = cases().into_iter().filter(|case| case["clientRule"].is_null()).collect();
    assert!(accepted.len() > 30);
    for case in accepted {
        let body = expanded(&case["body"]);
        let wire = sent(body.clone());
        // Not `assert_eq`, which would print megabytes.
        assert!(wire == normalised(&body), "{} was altered", case["name"]);
        assert_eq!(spec_errors(&wire), [""; 0], "{}", case["name"]);
    }
}

#[test]
fn the_named_examples_of_the_spec_pass_unchanged() {
    assert!(spec_examples().count() >= 8);
    for (name, example) in spec_examples() {
        assert_eq!(sent(example.clone()).to_string(), example.to_string(), "{name}");
        assert_eq!(spec_errors(example), [""; 0], "{name}");
    }
}

#[test]
fn the_validator_that_judges_these_tests_reads_the_whole_spec() {
    let with_child = |child| request(json!({ "reply": { "card": { "type": "card", "children": [child] } } }));
    assert!(spec_errors(&with_child(json!({ "type": "text", "content": "Hi" }))).is_empty());
    assert!(!spec_errors(&with_child(json!({ "type": "text", "content": 1 }))).is_empty());
    assert!(!spec_errors(&request(json!({ "resolve": { "summary": null } }))).is_empty());
}
