//! The recordings of `@novu/framework` in `tests/conformance`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use novu_agents::{Agent, Bridge};
use novu_agents_protocol::signature;
use serde_json::{Value, json};

use crate::rig::{Notes, eventually, read, signed, with};
use crate::steps::Script;
use crate::support::logs;
use crate::support::server::{Server, Step};

fn cases() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/conformance")
}

fn load(path: &Path) -> Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

#[test]
fn every_signature_gets_its_verdict() {
    let file = load(&cases().join("signatures.json"));
    let vectors = file["vectors"].as_array().unwrap();
    assert_eq!(vectors.len(), 32);
    for vector in vectors {
        let text = |member: &str| vector[member].as_str().unwrap_or_default();
        let verdict = signature::verify(
            text("secret"),
            vector["header"].as_str(),
            text("rawBody").as_bytes(),
            vector["nowMs"].as_u64(),
        );
        assert_eq!(verdict.is_ok(), text("rawBytesAnyV1") == "accept", "{}", text("name"));
    }
}

fn agent(script: &Script) -> Agent {
    let mut agent = Agent::new("helper");
    for handler in script.case["handlers"].as_object().unwrap().keys() {
        agent = match handler.as_str() {
            "onMessage" => agent.on_message(with!(script => |ctx| {
                let seen = json!({ "message": ctx.message() });
                script.perform("onMessage", ctx, seen, None).await
            })),
            "onAction" => agent.on_action(with!(script => |ctx| {
                let seen = json!({ "action": { "id": ctx.action().action_id, "value": ctx.action().value } });
                script.perform("onAction", ctx, seen, None).await
            })),
            "onToolApproval" => agent.on_tool_approval(with!(script => |ctx| {
                let (seen, card) = (json!({ "decision": ctx.decision() }), ctx.approval_message());
                script.perform("onToolApproval", ctx, seen, card).await
            })),
            "onError" => agent.on_error(with!(script => |error, ctx| {
                script.perform("onError", ctx, json!({ "error": { "message": error.to_string() } }), None).await
            })),
            other => panic!("there is no handler `{other}`"),
        };
    }
    agent
}

/// Ingest's events or the reply route's bodies, less the closing typing-off.
fn flatten(bodies: impl Iterator<Item = Value>) -> Vec<Value> {
    let parts = |body: Value| match body["events"].as_array() {
        Some(envelopes) => envelopes.iter().map(|envelope| envelope["event"].clone()).collect(),
        None => vec![body],
    };
    let mut events: Vec<_> = bodies.flat_map(parts).collect();
    events.pop_if(|event| *event == json!({ "type": "channel.typing", "state": "off" }));
    events
}

/// Numbers the ids that a run mints, as the recordings do.
fn number_ids(json: &mut Value, minted: &mut HashMap<&str, Vec<String>>) {
    match json {
        Value::Array(values) => values.iter_mut().for_each(|value| number_ids(value, minted)),
        Value::Object(members) => members.values_mut().for_each(|value| number_ids(value, minted)),
        Value::String(id) => {
            if let Some(kind) = ["msg", "hr"].into_iter().find(|kind| id.starts_with(&format!("{kind}_"))) {
                let known = minted.entry(kind).or_default();
                if !known.contains(id) {
                    known.push(id.clone());
                }
                *id = format!("{{{{{kind}:{}}}}}", known.iter().position(|other| other == id).unwrap() + 1);
            }
        }
        _ => {}
    }
}

/// Applies the differences that `tests/conformance/README.md` lists.
fn as_we_differ(name: &str, mut events: Vec<Value>) -> Vec<Value> {
    let pick = |order: &[usize]| order.iter().map(|index| events[*index].clone()).collect::<Vec<_>>();
    let post = |number: u8, content: Value| json!({ "type": "message", "role": "assistant", "messageId": format!("{{{{msg:{number}}}}}"), "content": content });
    let finish = json!({ "type": "run-finish", "outcome": "completed" });
    let failure = json!({ "type": "run-error", "message": "The agent could not finish this turn." });
    match name {
        "emit-custom" => return pick(&[0, 2, 1, 3, 4]),
        "queued-order" => return pick(&[0, 5, 4, 3, 2, 1, 7, 6, 8]),
        "tool-approval-default" => return pick(&[0, 2, 1, 3]),
        "throw" => return [pick(&[0, 1]), vec![failure]].concat(),
        "file-too-large" => events[1] = failure,
        "unknown-event" => events.clear(),
        "triggers" => events[4]["signal"]["to"] = json!([events[4]["signal"]["to"]]),
        "human-requests" => {
            for signal in events.iter_mut().filter_map(|event| event.get_mut("signal")) {
                signal["card"] = json!({ "title": signal["prompt"] });
                if let Some(options) = signal.get("options").cloned() {
                    signal["card"]["options"] = options;
                }
            }
        }
        "tool-approval-card-overrides" => {
            events[1].as_object_mut().unwrap().remove("deliverCard");
            let buttons = json!([
                { "type": "button", "id": "tool-approval:approve:call_1", "label": "Pay", "style": "primary" },
                { "type": "button", "id": "tool-approval:deny:call_1", "label": "Deny" },
            ]);
            let card = json!({
                "type": "card",
                "title": "Refund?",
                "subtitle": r#"issueRefund {"orderId":"1042","cents":1250}"#,
                "children": [{ "type": "actions", "children": buttons }],
            });
            events.insert(2, post(1, json!({ "card": card })));
        }
        // The run's end rides with a returned answer, so each attempt holds it.
        "ingest-retry" => return [0; 3].iter().flat_map(|_| pick(&[0, 1, 6])).collect(),
        // The refused batch goes again singly, and its message is refused again.
        "ingest-rejects" => {
            return [pick(&[0, 1, 0, 1]), vec![post(2, json!({ "markdown": "Sorry" })), finish]].concat();
        }
        _ => {}
    }
    events
}

async fn replay(case: Value) {
    let (name, recorded) = (case["name"].as_str().unwrap(), case["requests"].as_array().unwrap());
    let step = |request: &Value| {
        Step::json(
            request["response"]["status"].as_u64().unwrap() as u16,
            request["response"]["body"].clone(),
        )
    };
    let mut responses: Vec<_> = recorded.iter().map(step).collect();
    if name == "ingest-rejects" {
        responses.extend([Step::sent(), step(&recorded[0])]);
    }
    let server = Server::start(responses).await;
    let script = Script { case: case.clone(), mismatches: Notes::new() };
    let bridge = Bridge::builder([agent(&script)]).client(server.client()).build().unwrap();

    let (status, body) =
        read(bridge.handle(signed(case["inbound"].to_string().replace("{{api}}", &server.url))).await).await;
    assert_eq!(json!({ "status": status, "body": body }), case["bridgeResponse"], "{name}");
    eventually(bridge.close(None)).await;
    assert_eq!(script.mismatches.all(), [""; 0], "{name}");

    let mut bodies = Vec::new();
    for request in server.requests() {
        assert_eq!(request.line, format!("POST {}", recorded[0]["path"].as_str().unwrap()), "{name}");
        let body: Value = serde_json::from_str(&request.body).unwrap();
        for envelope in body["events"].as_array().into_iter().flatten() {
            for member in ["version", "conversationId", "agentId", "turnId"] {
                assert_eq!(envelope[member], recorded[0]["body"]["events"][0][member], "{name}");
            }
        }
        bodies.push(body);
    }
    let mut actual = json!(flatten(bodies.into_iter()));
    number_ids(&mut actual, &mut HashMap::new());
    let expected = json!(as_we_differ(name, flatten(recorded.iter().map(|request| request["body"].clone()))));
    assert!(actual == expected, "{name}\n    sent {actual}\nexpected {expected}");
    assert_eq!(logs::take().contains("cannot carry `emit`"), name == "legacy-reply", "{name}");
}

#[tokio::test]
async fn every_recorded_turn_sends_the_same_events() {
    let files = std::fs::read_dir(cases().join("turns")).unwrap();
    let mut passed = 0;
    for file in files {
        passed += usize::from(tokio::spawn(replay(load(&file.unwrap().path()))).await.is_ok());
    }
    assert_eq!(passed, 28);
}
