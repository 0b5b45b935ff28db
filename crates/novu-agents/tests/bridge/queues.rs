//! Accepting a delivery in one place, and running it in another.

use futures_util::FutureExt;
use http::Request;
use novu_agents::{BoxError, Delivery, ErrorKind, HandlerError, NovuError};
use serde_json::{Value, json};

use crate::rig::{Notes, Rig, agent, changed, echo, gated, message, read, sent_events, signed, with};
use crate::support::{CONVERSATION, KEY, assert_mentions};

/// Queues hold deliveries across upgrades, so this file never changes. Python's `hmac` and `uuid`
/// computed its signature and id, and the id of its first message.
fn stored() -> Value {
    serde_json::from_str(include_str!("stored-delivery.json")).unwrap()
}
const STORED_MESSAGE_ID: &str = "msg_f901eb5c-2fb8-5dd7-adc5-8de27d578a86";

fn delivery(json: Value) -> Delivery {
    serde_json::from_value(json).unwrap()
}

fn accept(rig: &Rig, text: &str) -> Delivery {
    delivery(json!(rig.bridge.accept(&signed(message(text))).delivery.unwrap()))
}

fn kind(error: HandlerError) -> ErrorKind {
    error.downcast_ref::<NovuError>().unwrap().kind()
}

#[tokio::test]
async fn a_delivery_stored_long_ago_runs_and_running_it_again_doubles_nothing() {
    let rig = Rig::start(echo()).await;
    for _ in 0..2 {
        rig.bridge.run(&delivery(stored()), true).await.unwrap();
    }
    assert_eq!((rig.replies(), rig.novu.request_count()), (vec!["You said héllo".to_owned()], 2));
    assert_eq!(
        rig.novu.conversation(CONVERSATION).unwrap().messages[0].client_id.as_deref(),
        Some(STORED_MESSAGE_ID)
    );
}

#[tokio::test]
async fn accept_writes_the_stored_format_and_neither_runs_nor_remembers() {
    let rig = Rig::start(echo()).await;
    let request = signed(stored()["body"].as_str().unwrap());
    let signature = request.headers()["novu-signature"].to_str().unwrap();
    for _ in 0..2 {
        let accepted = rig.bridge.accept(&request);
        assert!(!format!("{accepted:?} {}", json!(accepted.delivery)).contains(KEY));
        assert_eq!(json!(accepted.delivery), changed(stored(), json!({ "signature": signature })));
        assert_eq!(read(accepted.response).await, (200, json!({ "status": "ack" })));
    }
    rig.drain().await;
    assert_eq!(rig.novu.request_count(), 0);
}

#[tokio::test]
async fn accept_gives_no_delivery_for_what_is_not_an_event_to_run() {
    let rig = Rig::start(echo()).await;
    for (request, status) in [
        (Request::get("/?action=discover").body(String::new()).unwrap(), 200),
        (signed(changed(message("hi"), json!({ "event": "onSomethingNew" }))), 200),
        (Request::post("/").body(message("hi").to_string()).unwrap(), 401),
    ] {
        let accepted = rig.bridge.accept(&request);
        assert_eq!((accepted.response.status().as_u16(), accepted.delivery), (status, None));
    }
}

#[tokio::test]
async fn run_refuses_a_changed_delivery_a_newer_format_and_a_closed_bridge() {
    let rig = Rig::start(echo()).await;
    let refusal =
        async |members: Value| rig.bridge.run(&delivery(changed(stored(), members)), true).await.unwrap_err();
    assert_eq!(
        kind(refusal(json!({ "body": message("other").to_string() })).await),
        ErrorKind::Authentication
    );
    assert_mentions(refusal(json!({ "version": 2 })).await, "Upgrade");
    rig.drain().await;
    assert_mentions(refusal(json!({})).await, "closed");
    assert_eq!(rig.novu.request_count(), 0);
}

#[tokio::test]
async fn only_a_final_attempt_uses_on_error_and_the_notice() {
    let recoveries = Notes::<()>::new();
    let agent = agent().on_error(with!(recoveries => |_, _| {
        recoveries.add(());
        Ok(())
    }));
    let rig = Rig::start(agent.on_message(|ctx| async move {
        ctx.reply("Looking").await?;
        Err::<(), BoxError>("no database".into())
    }))
    .await;
    let delivery = accept(&rig, "hi");
    assert_eq!(rig.bridge.run(&delivery, false).await.unwrap_err().to_string(), "no database");
    assert_eq!((rig.replies(), recoveries.all().len()), (vec!["Looking".to_owned()], 0));
    assert_eq!(sent_events(&rig.novu), ["run-start", "message", "aborted"]);
    assert_eq!(rig.bridge.run(&delivery, true).await.unwrap_err().to_string(), "no database");
    assert_eq!((rig.replies().len(), recoveries.all().len()), (2, 1));
    assert_eq!(sent_events(&rig.novu)[3..], ["run-start", "message", "run-error", "channel.typing"]);
}

#[tokio::test]
async fn dropping_run_cancels_its_turn_and_the_next_one_goes_ahead() {
    let (started, gate) = (Notes::new(), Notes::new());
    let rig = Rig::start(gated(&started, &gate)).await;
    let (first, second) = (accept(&rig, "first"), accept(&rig, "second"));
    let mut abandoned = Box::pin(rig.bridge.run(&first, false));
    assert!((&mut abandoned).now_or_never().is_none());
    started.reach(1).await;
    drop(abandoned);
    let (result, ()) =
        tokio::join!(rig.bridge.run(&second, true), started.reach(2).map(|_| gate.add("open")));
    result.unwrap();
    assert_eq!(rig.replies(), ["You said second"]);
}
