//! The scenarios that every adapter runs, and the races between decisions that only the core meets.

use novu_agents::Overlap;
use novu_agents_emulator::{Release, UserAction, UserFile};
use serde_json::{Value, json};

use super::model::{Model, list, times};
use super::talk::{NOTICE, Talk, decision};
use crate::rig::{Notes, SERVERS, with};
use crate::support::assert_mentions;

/// A file's bytes, and the same in base64.
const FILE: (&str, &str) = ("parcel", "cGFyY2Vs");

fn action(step: &Value) -> UserAction {
    match (step["say"].as_str(), step["approve"].as_str(), step["deny"].as_str()) {
        (Some(text), ..) => {
            let file =
                step["file"].as_str().map(|media_type| UserFile::new("file", FILE.0).mime_type(media_type));
            UserAction::Say { text: text.into(), attachments: Vec::from_iter(file) }
        }
        (_, Some(id), _) => decision(true, id),
        (_, _, id) => decision(false, id.unwrap()),
    }
}

async fn play(scenario: &Value, release: Release, ingest: bool) {
    let (name, model) =
        (format!("{} on {release:?}, ingest {ingest}", scenario["name"]), Model::new(&scenario["model"]));
    let overlap = if scenario["overlap"] == "interrupt" { Overlap::Interrupt } else { Overlap::Queue };
    let platform = scenario["platform"].as_str().unwrap_or("slack");
    let talk = Talk::on(platform, release, ingest, model.agent().overlap(overlap)).await;
    let mut bridge = talk.restart(model.agent().overlap(overlap));
    for step in list(&scenario["user"]).iter().flat_map(|step| vec![step; times(step)]) {
        if step["restart"] == true {
            bridge.close(None).await;
            bridge = talk.restart(model.agent());
        } else if step["stop"] == true {
            talk.user.stop().unwrap();
            model.cancellations.reach(1).await;
        } else if step["hangs"] == true {
            talk.user.act(action(step)).unwrap();
            model.hangs.reach(1).await;
        } else {
            talk.act(action(step)).await;
        }
    }
    bridge.close(None).await;

    let expect = &scenario["expect"];
    let count = |member: &str| expect[member].as_u64().unwrap_or(0) as usize;
    let is_notice = |text: &String| text == NOTICE || text.starts_with("Something went wrong");
    let (notices, texts): (Vec<_>, Vec<_>) = talk.texts().into_iter().partition(is_notice);
    assert_eq!(model.failures.all(), vec!["the provider is down"; count("failures")], "{name}");
    assert_eq!(json!(texts[count("earlierMessages")..]), expect["messages"], "{name}");
    assert_eq!(
        (notices.len(), model.cancellations.all().len()),
        (count("failures"), count("cancellations")),
        "{name}"
    );
    assert_eq!(list(&json!(model.tools.all())), list(&expect["tools"]), "{name}");
    if let Some(steps) = expect.get("steps").filter(|_| ingest) {
        assert_eq!(
            &Value::from_iter(talk.seen().plan.unwrap().steps.into_iter().map(|step| step.name)),
            steps,
            "{name}"
        );
    }
    if let Some(outcomes) = expect.get("cards") {
        let cards = talk.seen().messages.into_iter().filter_map(|message| message.card);
        let shown = cards.map(|card| list(&card["children"]).last().unwrap()["content"].clone());
        assert_eq!(&Value::from_iter(shown), outcomes, "{name}");
    }
    assert!(model.responses.lock().unwrap().is_empty(), "{name}");
    for (response, messages) in model.asked.all() {
        let said =
            Vec::from_iter(list(&messages).iter().map(|message| message["content"].to_string())).concat();
        let found = |text: &Value| said.matches(text.as_str().unwrap()).count();
        assert!(
            list(&response["sees"]).iter().all(|text| found(text) == 1),
            "{name}: {response} {messages:#}"
        );
        assert!(list(&response["lacks"]).iter().all(|text| found(text) == 0), "{name}: {messages:#}");
        for media_type in list(&response["files"]) {
            assert_mentions(
                &said,
                &json!({ "type": "data", "value": FILE.1, "mimeType": media_type }).to_string(),
            );
        }
    }
}

#[tokio::test]
async fn every_scenario_passes_on_each_generation_and_route() {
    let scenarios: Value =
        serde_json::from_str(include_str!("../../../../../tests/scenarios/runs.json")).unwrap();
    let plays = list(&scenarios).iter().flat_map(|scenario| {
        let count = if scenario["release"] == "later" { 1 } else { SERVERS.len() };
        SERVERS[..count].iter().map(move |(release, ingest)| play(scenario, *release, *ingest))
    });
    futures_util::future::join_all(plays).await;
}

fn two_refunds(rest: Value) -> Model {
    let call =
        |order: u64| json!({ "id": format!("call_{order}"), "name": "refund", "input": { "order": order } });
    Model::new(&[&[json!({ "calls": [call(88), call(89)] })], list(&rest)].concat().into())
}

#[tokio::test]
async fn decisions_that_come_together_resume_the_run_once_whichever_process_gets_each() {
    let model = two_refunds(json!([{ "text": ["Done."] }]));
    let talk = Talk::start(model.agent()).await;
    talk.say("Refund both").await;
    // Each click finds the other's decision in its history, and meets a bridge that knows nothing.
    let requests = Notes::<(http::request::Parts, bytes::Bytes)>::new();
    let hold = with!(requests => |request| {
        let request: http::Request<bytes::Bytes> = request;
        requests.add(request.into_parts());
        http::Response::new(bytes::Bytes::from(r#"{"status":"ack"}"#))
    });
    talk.novu.set_bridge_fn(crate::rig::AGENT, hold).unwrap();
    talk.user.act(decision(true, "call_88")).unwrap();
    talk.user.act(decision(true, "call_89")).unwrap();
    let mut bodies = Vec::from_iter(
        requests.reach(2).await.iter().map(|(_, body)| serde_json::from_slice::<Value>(body).unwrap()),
    );
    let longest =
        bodies.iter().map(|body| body["history"].clone()).max_by_key(|history| list(history).len()).unwrap();
    for body in bodies.iter_mut().rev() {
        body["history"] = longest.clone();
        let bridge = talk.restart(model.agent());
        bridge.handle(crate::rig::signed(&body)).await;
        bridge.close(None).await;
    }
    assert_eq!(
        (model.tools.all(), talk.texts()),
        (vec!["refund 88".into(), "refund 89".into()], vec!["Done.".into()])
    );
}

#[tokio::test]
async fn a_message_between_two_decisions_cancels_both_calls() {
    let model = two_refunds(json!([{ "text": ["Left."] }]));
    let talk = Talk::start(model.agent()).await;
    talk.say("Refund both").await;
    talk.act(decision(true, "call_88")).await;
    talk.say("No, wait").await;
    assert_eq!(model.last_input().matches("has not approved this call").count(), 2);
    assert_eq!((model.tools.all(), talk.texts()), (vec![], vec!["Left.".into()]));
    assert_eq!(talk.seen().metadata, serde_json::Map::new());
}

#[tokio::test]
async fn a_call_that_a_restart_cut_off_is_unknown_and_is_not_run_again() {
    let refund = json!({ "id": "call_1", "name": "refund", "input": { "order": 13 } });
    let model = Model::new(&json!([{ "calls": [refund] }, { "text": ["Let me check."] }]));
    let talk = Talk::start(model.agent()).await;
    talk.say("Refund 13").await;
    talk.user.approve().unwrap();
    model.hangs.reach(1).await;
    talk.restart(model.agent());
    talk.act(decision(true, "call_1")).await;
    talk.say("Well?").await;
    assert_mentions(model.last_input(), "The result of this call is unknown");
    assert_eq!((model.tools.all(), talk.texts()), (vec!["refund 13".into()], vec!["Let me check.".into()]));
}

#[tokio::test]
async fn a_more_specific_handler_takes_precedence_except_over_a_runs_own_card() {
    let model = two_refunds(json!([{ "text": ["Done."] }]));
    let card = json!({ "type": "card", "children": [{ "type": "actions", "children": [{ "type": "button", "id": "b", "label": "B" }] }] });
    let agent = model.agent().on_action(
        with!(card => |ctx| Ok(if ctx.action().action_id == "b" { json!("Clicked.") } else { card })),
    );
    let talk = Talk::start(agent.clone()).await;
    talk.say("Refund both").await;
    talk.act(decision(false, "call_88")).await;
    talk.act(decision(false, "call_89")).await;
    talk.restart(agent.on_message(with!(card => |_| Ok(card))));
    talk.say("A card").await;
    talk.user.click("b").unwrap().wait().await.unwrap();
    assert_eq!((model.asked.all().len(), talk.texts()), (2, vec!["Done.".into(), "Clicked.".into()]));
}
