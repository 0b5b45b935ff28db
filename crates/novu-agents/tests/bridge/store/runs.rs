//! A model's runs across processes and crashes.

use serde_json::{Value, json};

use super::site::{Process, Site, until};
use crate::rig::{AGENT, Notes, agent, with};
use crate::runs::model::{Model, call_event, paused_event};
use crate::runs::talk::serve;
use crate::support::assert_mentions;

on_stores!(sqlite postgres: [
    another_process_resumes_an_approval_and_remembers_every_call,
    an_approved_call_that_a_crash_cut_off_is_unknown,
    an_approved_call_that_had_returned_keeps_its_result,
    a_second_attempt_keeps_the_cards_of_the_first,
    a_second_attempt_keeps_the_state_of_the_first,
]);

fn call(id: &str, name: &str, order: u64) -> Value {
    json!({ "calls": [{ "id": id, "name": name, "input": { "order": order } }] })
}

/// Gives `process` the delivery of what the user does next.
async fn deliver(site: &Site, process: &Process, act: impl FnOnce(novu_agents_emulator::User)) {
    let bodies = Notes::<Value>::new();
    let hold = with!(bodies => |request| {
        let request: http::Request<bytes::Bytes> = request;
        bodies.add(serde_json::from_slice::<Value>(request.body()).unwrap());
        http::Response::new(bytes::Bytes::from(r#"{"status":"ack"}"#))
    });
    site.novu.set_bridge_fn(AGENT, hold).unwrap();
    act(site.novu.user());
    process.deliver(bodies.reach(1).await.remove(0)).await;
}

async fn idle(site: &Site) {
    until(async || site.admin().status().await.unwrap().unfinished == 0).await;
}

async fn another_process_resumes_an_approval_and_remembers_every_call(site: Site) {
    let model = Model::new(
        &json!([call("a", "lookup", 88), call("b", "refund", 88), { "text": ["Done."], "times": 31 }]),
    );
    for step in 0..3 {
        let bridge = site.started(model.agent()).await;
        serve(&site.novu, bridge.clone());
        let user = site.novu.user();
        for _ in 0..if step == 2 { 30 } else { 1 } {
            if step == 1 { user.approve() } else { user.say("Go on") }.unwrap().wait().await.unwrap();
        }
        site.settled(&bridge).await;
    }
    assert_eq!(model.tools.all(), ["lookup 88", "refund 88"]);
    let counts =
        ["has shipped", "is refunded", "Done.", "Go on"].map(|text| model.last_input().matches(text).count());
    assert_eq!(counts, [1, 1, 30, 31]);
}

/// The model's input once the first process has hung, crashed and been replaced.
async fn after_a_crash(site: Site, model: &Model, has_settled: &str) -> String {
    let process = site.process(model.agent()).await;
    deliver(&site, &process, |user| drop(user.say("Refund"))).await;
    idle(&site).await;
    deliver(&site, &process, |user| drop(user.approve())).await;
    model.hangs.reach(1).await;
    until(async || !site.sql(has_settled).await.is_empty()).await;
    site.crash(process).await;
    let replies = site.settled(&site.started(model.agent()).await).await;
    assert_eq!((replies.last().unwrap().as_str(), model.tools.all().len()), ("Again.", 1));
    model.last_input()
}

async fn an_approved_call_that_a_crash_cut_off_is_unknown(site: Site) {
    let model = Model::new(&json!([call("c", "refund", 13), { "text": ["Again."] }]));
    assert_mentions(after_a_crash(site, &model, "SELECT 'any'").await, "The result of this call is unknown");
}

async fn an_approved_call_that_had_returned_keeps_its_result(site: Site) {
    let model = Model::new(&json!([call("c", "refund", 88), { "then": "hang" }, { "text": ["Again."] }]));
    let has_result = "SELECT step FROM novu_agents_journal WHERE result LIKE '%is refunded%'";
    assert_mentions(after_a_crash(site, &model, has_result).await, "order 88 is refunded");
}

async fn a_second_attempt_keeps_the_cards_of_the_first(site: Site) {
    let model = Model::new(
        &json!([call("first", "refund", 88), call("second", "refund", 99), { "text": ["Done."] }]),
    );
    let process = site.process(model.clone().hanging_after_its_run().agent()).await;
    deliver(&site, &process, |user| drop(user.say("Refund"))).await;
    model.hangs.reach(1).await;
    site.crash(process).await;

    let bridge = site.started(model.agent()).await;
    idle(&site).await;
    serve(&site.novu, bridge.clone());
    site.novu.user().approve().unwrap().wait().await.unwrap();
    assert_eq!(site.settled(&bridge).await.len(), 2);
    assert_eq!(model.tools.all(), ["refund 88"]);
    assert!(!model.last_input().contains("second"));
}

/// LangGraph's adapter keeps its place in the state, and runs an approved call only if the state names it.
async fn a_second_attempt_keeps_the_state_of_the_first(site: Site) {
    let (hangs, resumed_with) = (Notes::<()>::new(), Notes::<Value>::new());
    let agent = || {
        agent().on_run(with!(hangs, resumed_with => |ctx| {
            let input = ctx.run_input(None).await?;
            if !input["resume"].is_null() {
                resumed_with.add(input["state"].clone());
                return Ok(());
            }
            let id = format!("call-{}", ctx.attempt());
            let run = ctx.relay_writer()?;
            run.push(call_event(&id, "refund", &json!({})))?;
            run.push(json!({ "type": "STATE_SNAPSHOT", "snapshot": { "asked": id } }))?;
            run.push(paused_event(json!([{ "id": id, "reason": "tool_call", "toolCallId": id }])))?;
            run.finish().await?;
            if ctx.attempt() == 1 {
                hangs.add(());
                std::future::pending::<()>().await;
            }
            Ok(())
        }))
    };
    let process = site.process(agent()).await;
    deliver(&site, &process, |user| drop(user.say("Refund"))).await;
    hangs.reach(1).await;
    site.crash(process).await;

    let bridge = site.started(agent()).await;
    idle(&site).await;
    serve(&site.novu, bridge);
    site.novu.user().approve().unwrap().wait().await.unwrap();
    assert_eq!(resumed_with.all(), [json!({ "asked": "call-1" })]);
}
