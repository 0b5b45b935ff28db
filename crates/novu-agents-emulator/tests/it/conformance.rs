use serde_json::Value;

use crate::support::{Novu, REPLY, send};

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
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/conformance/reply.json");
    let cases: Vec<Value> = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    assert!(cases.len() > 100, "the cases are missing");
    let novu = Novu::start().await;
    let mut failures = Vec::new();
    for mut case in cases {
        expand(&mut case["body"]);
        novu.emulator.reset();
        let answer = send(novu.post(REPLY, &case["body"])).await;
        if case["serverStatus"] != answer.status {
            failures
                .push(format!("{}: expected {}, got {}", case["name"], case["serverStatus"], answer.body));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
