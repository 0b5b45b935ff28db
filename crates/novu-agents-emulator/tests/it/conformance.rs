use novu_agents_emulator::Emulator;
use serde_json::Value;

use crate::support::{Novu, REPLY, release_3_19, send};

fn expand(value: &mut Value) {
    if let (Some(text), Some(times)) = (value["$repeat"].as_str(), value["times"].as_u64()) {
        *value = text.repeat(usize::try_from(times).unwrap()).into();
    }
    match value {
        Value::Array(items) => items.iter_mut().for_each(expand),
        Value::Object(members) => members.values_mut().for_each(expand),
        _ => {}
    }
}

#[tokio::test]
async fn every_reply_case_gets_novus_status() {
    check_cases(Novu::with(Emulator::builder()).await, |_| None).await;
}

/// Release 3.19.0 itself gave these statuses, and each case's own for the rest.
#[tokio::test]
async fn every_reply_case_gets_the_status_of_release_3_19() {
    check_cases(Novu::with(release_3_19()).await, |name| match name {
        "card-without-children-on-slack" => Some(502),
        "metadata-value-null" => Some(200),
        _ if name.starts_with("human-") => Some(422),
        _ => None,
    })
    .await;
}

async fn check_cases(novu: Novu, other_status: impl Fn(&str) -> Option<u16>) {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/conformance/reply.json");
    let cases: Vec<Value> = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    assert!(cases.len() > 100, "the cases are missing");
    let mut failures = Vec::new();
    for mut case in cases {
        expand(&mut case["body"]);
        if let Some(status) = other_status(case["name"].as_str().unwrap()) {
            case["serverStatus"] = status.into();
        }
        novu.emulator.reset();
        let answer = send(novu.post(REPLY, &case["body"])).await;
        if case["serverStatus"] != answer.status {
            failures
                .push(format!("{}: expected {}, got {}", case["name"], case["serverStatus"], answer.body));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
