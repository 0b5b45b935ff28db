use std::net::Ipv4Addr;
use std::time::Duration;

use axum::Router;
use axum::response::Redirect;
use axum::routing::post;
use novu_agents_emulator::{DeliveryFailure, DeliveryStatus, Emulator, NewConversation, WaitError};
use novu_agents_protocol::signature::verify;
use serde_json::json;
use tokio::net::TcpListener;

use crate::bridge::{Bridge, bridged, finish, impatient, is_unfinished, run};
use crate::support::{Novu, message, signal};

fn failure(error: WaitError) -> DeliveryFailure {
    let WaitError::Undelivered { failure, .. } = error else { panic!("{error}") };
    failure
}

#[tokio::test]
async fn a_message_is_signed_and_addressed_as_novu_does_it() {
    let (novu, mut bridge) = bridged(Emulator::builder().agent_id("sales")).await;
    novu.emulator.user().say("Héllo").unwrap();
    let request = bridge.request().await;
    assert_eq!(request.uri(), "/?action=agent-event&agentId=sales&event=onMessage");
    assert_eq!(request.headers()["user-agent"], "novu-safe-outbound/1.0");
    let signature = request.headers()["novu-signature"].to_str().ok();
    assert_eq!(verify(novu.emulator.secret_key(), signature, request.body(), None), Ok(()));

    let payload: serde_json::Value = serde_json::from_slice(request.body()).unwrap();
    assert_eq!(payload["deliveryId"], "6710f3a2c4b5d6e7f8091a2b:1740000000.000001");
    assert_eq!(payload["replyUrl"], format!("{}/v1/agents/sales/reply", novu.emulator.url()));
    assert_eq!(payload["integrationIdentifier"], "slack-sales");
    assert_eq!(payload["platformContext"]["channelId"], "slack:C042");
    assert_eq!(payload["subscriber"]["subscriberId"], "subscriber-1");
    let entry = &payload["history"][0];
    assert_eq!((&entry["role"], &entry["content"]), (&json!("subscriber"), &json!("Héllo")));
}

#[tokio::test]
async fn a_body_is_written_as_javascript_writes_it() {
    let (novu, mut bridge) = bridged(Emulator::builder()).await;
    let numbers = json!([1.0, -0.0, 1e20, 1e21, 1.5e-7, 0.000001, 9_007_199_254_740_993_u64, u64::MAX]);
    let metadata = json!({"b": numbers, "10": "é\u{1}", "2": 0, "02": 0, "4294967295": 0});
    let new = NewConversation::on("teams").metadata(metadata.as_object().unwrap().clone());
    novu.emulator.user_in(&novu.emulator.open_conversation_with(new).unwrap()).say("Hi").unwrap();
    let body = String::from_utf8(bridge.request().await.body().to_vec()).unwrap();
    let expected = r#""metadata":{"2":0,"10":"é\u0001","b":[1,0,100000000000000000000,1e+21,1.5e-7,0.000001,9007199254740992,18446744073709552000],"02":0,"4294967295":0}"#;
    assert!(body.contains(expected), "{body}");
}

#[tokio::test]
async fn history_is_the_newest_fifty_with_edits_applied() {
    let (novu, mut bridge) = bridged(Emulator::builder()).await;
    for number in 0..60 {
        novu.emulator.user_says(&novu.conversation_id, &number.to_string()).unwrap();
    }
    novu.ingest(&[
        message("a", "Draft"),
        message("b", "Gone"),
        json!({"type": "channel.edit", "messageId": "a", "content": {"markdown": "Final"}}),
        json!({"type": "channel.delete", "messageId": "b"}),
        signal(json!({"type": "metadata", "key": "tier", "value": "gold"})),
        finish(),
    ])
    .await;
    novu.emulator.user().say("Now").unwrap();
    let payload = bridge.payload().await;
    let history = payload["history"].as_array().unwrap();
    assert_eq!((history.len(), &history[0]["content"]), (50, &json!("13")));
    assert_eq!((&history[47]["role"], &history[47]["content"]), (&json!("agent"), &json!("Final")));
    assert_eq!(history[48]["signalData"]["type"], "metadata");
    assert_eq!(payload["conversation"]["metadata"], json!({"tier": "gold"}));
}

#[tokio::test]
async fn a_wait_covers_the_turn_and_each_resolve_that_it_causes() {
    let (novu, mut bridge) = bridged(Emulator::builder()).await;
    for round in ["first", "second"] {
        let delivery = novu.emulator.user().say("Thanks").unwrap();
        let said = bridge.payload().await;
        assert!(is_unfinished(&delivery).await);
        run(&novu, &said, "run", &[finish(), json!({"type": "resolve"})]).await;
        let resolved = bridge.payload().await;
        assert_eq!(resolved["deliveryId"], "6710f3a2c4b5d6e7f8091a2b:onResolve");
        assert_eq!(resolved["platformContext"]["channelId"], "");
        if round == "second" {
            run(&novu, &resolved, "first", &[finish()]).await;
        }
        assert!(is_unfinished(&delivery).await);
        run(&novu, &resolved, round, &[json!({"type": "run-error", "message": "Oops"})]).await;
        let record = delivery.wait().await.unwrap();
        assert_eq!(record.outcome.as_deref(), Some("completed"));
        let caused = novu.emulator.delivery(record.caused[0]).record().unwrap();
        assert_eq!(caused.outcome.as_deref(), Some("error"));
    }
}

#[tokio::test]
async fn without_ingest_a_typing_stop_ends_the_turn() {
    let (novu, mut bridge) = bridged(Emulator::builder().ingest(false)).await;
    let delivery = novu.emulator.user().say("Bye").unwrap();
    assert_eq!(bridge.payload().await.get("eventsUrl"), None);
    novu.reply(json!({"resolve": {}, "typing": "stop"})).await;
    assert_eq!(bridge.payload().await["event"], "onResolve");
    assert!(is_unfinished(&delivery).await);
    novu.reply(json!({"typing": "stop"})).await;
    delivery.wait().await.unwrap();
}

#[tokio::test]
async fn a_refusing_bridge_gets_three_attempts_and_the_user_a_notice() {
    let novu = Novu::with(impatient()).await;
    let mut bridge = Bridge::answering(&novu, 401);
    let delivery = novu.emulator.user().say("Hi").unwrap();
    let expected = DeliveryFailure::Refused { status: 401, body: "said the bridge".into() };
    assert_eq!(failure(delivery.wait().await.unwrap_err()), expected);
    let statuses: Vec<_> = delivery.record().unwrap().attempts.iter().map(|attempt| attempt.status).collect();
    assert_eq!(statuses, [Some(401); 3]);
    let first = bridge.request().await.into_body();
    assert_eq!(bridge.request().await.into_body(), first);
    assert!(novu.texts()[0].contains("offline"));

    let mut bridge = Bridge::answering(&novu, 200);
    let again = novu.emulator.user().redeliver().unwrap();
    assert_eq!(bridge.request().await.into_body(), first);
    run(&novu, &serde_json::from_slice(&first).unwrap(), "run", &[finish()]).await;
    again.wait().await.unwrap();
    // A bridge runs no turn for a repeat of what it has done.
    assert_eq!(novu.emulator.user().redeliver().unwrap().wait().await.unwrap().repeats, Some(again.id()));
}

#[tokio::test]
async fn each_other_failure_has_its_cause() {
    let novu = Novu::with(impatient().bridge_timeout(Duration::from_millis(1))).await;
    let cause = async || failure(novu.emulator.user().say("Hi").unwrap().wait().await.unwrap_err());
    assert_eq!(cause().await, DeliveryFailure::NoBridge);
    novu.emulator.set_bridge_fn("helpdesk", |_| std::future::pending()).unwrap();
    assert_eq!(cause().await, DeliveryFailure::Timeout);
    novu.emulator.switch(|switches| switches.agent_active = false);
    assert_eq!(cause().await, DeliveryFailure::AgentInactive);

    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap();
    let novu = Novu::with(impatient().bridge_url(format!("http://{}", listener.local_addr().unwrap()))).await;
    tokio::spawn(async move { while listener.accept().await.is_ok() {} });
    let error = novu.emulator.user().say("Hi").unwrap().wait().await.unwrap_err();
    assert!(matches!(failure(error), DeliveryFailure::Unreachable { .. }));
}

#[tokio::test]
async fn a_url_keeps_its_query_and_a_307_is_followed() {
    let (sender, mut received) = tokio::sync::mpsc::unbounded_channel();
    let moved = async |uri: http::Uri| Redirect::temporary(&format!("/new?{}", uri.query().unwrap()));
    let new = move |uri: http::Uri, body: String| async move { sender.send((uri, body)).unwrap() };
    let router = Router::new().route("/old", post(moved)).route("/new", post(new));
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap();
    let url = format!("http://{}/old?team=7&event=x", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, router).into_future());

    let novu = Novu::with(Emulator::builder().bridge_url(url)).await;
    let delivery = novu.emulator.user().say("Hi").unwrap();
    let (uri, body) = received.recv().await.unwrap();
    assert_eq!(uri, "/new?team=7&action=agent-event&agentId=helpdesk&event=onMessage");
    run(&novu, &serde_json::from_str(&body).unwrap(), "run", &[finish()]).await;
    assert_eq!(delivery.wait().await.unwrap().status, DeliveryStatus::Acknowledged);
}

#[tokio::test]
async fn only_plain_loopback_urls_are_taken() {
    // No user acts here, so nothing is called even if a URL were taken.
    let novu = Emulator::start().await.unwrap();
    for url in ["http://bridge.invalid/", "https://127.0.0.1/", "http://me:pw@127.0.0.1/", "4000"] {
        let error = novu.set_bridge_url("helpdesk", url).unwrap_err().to_string();
        assert!(error.contains("such as http://127.0.0.1") && !error.contains("pw"), "{error}");
        assert!(Emulator::builder().bridge_url(url).start().await.is_err());
    }
}

#[tokio::test]
async fn a_stopped_turn_is_told_so_and_still_ends() {
    let (novu, mut bridge) = bridged(Emulator::builder()).await;
    let user = novu.emulator.user();
    assert_eq!(user.stop().unwrap_err().status(), 409);
    let delivery = user.say("Go").unwrap();
    let payload = bridge.payload().await;
    assert_eq!(user.stop().unwrap().id(), delivery.id());
    assert_eq!(run(&novu, &payload, "run", &[message("a", "Late")]).await["data"]["abortTurn"], true);
    run(&novu, &payload, "run", &[json!({"type": "run-finish", "outcome": "aborted"})]).await;
    assert_eq!(delivery.wait().await.unwrap().outcome.as_deref(), Some("aborted"));
    assert!(novu.texts().is_empty());
}

#[tokio::test]
async fn a_reset_ends_a_wait() {
    let (novu, _bridge) = bridged(Emulator::builder()).await;
    let delivery = novu.emulator.user().say("Hi").unwrap();
    let (waited, ()) = tokio::join!(biased; delivery.wait(), async { novu.emulator.reset() });
    assert_eq!(waited, Err(WaitError::Forgotten));
}

#[tokio::test]
async fn the_controls_work_in_process() {
    let (novu, mut bridge) = bridged(Emulator::builder()).await;
    let control = async |method, path: &str, body| novu.emulator.control(method, path, body).await;
    let actions = format!("/conversations/{}/actions", novu.conversation_id);
    let said = control("POST", &actions, Some(json!({"type": "say", "text": "Hi"}))).await.unwrap();
    let wait = format!("/_emulator/deliveries/{}/wait", said["id"]);
    assert_eq!(control("GET", &format!("{wait}?timeoutMs=0"), None).await.unwrap_err().status(), 408);
    run(&novu, &bridge.payload().await, "run", &[finish()]).await;
    assert_eq!(control("GET", &wait, None).await.unwrap()["attempts"][0]["status"], 200);
    let error = control("POST", &actions, Some(json!({"type": "stop", "now": true}))).await.unwrap_err();
    assert!(error.to_string().contains("unknown field `now`"), "{error}");

    control("POST", "/agents", Some(json!({"identifier": "sales"}))).await.unwrap();
    let new = json!({"platform": "email", "agentId": "sales", "anonymous": true});
    let opened = control("POST", "/conversations", Some(new)).await.unwrap();
    novu.emulator.user_in(opened["id"].as_str().unwrap()).say("Hi").unwrap();
    let listed = &control("GET", "/deliveries", None).await.unwrap()["deliveries"][1];
    assert_eq!((&listed["agentId"], &listed["failure"]["type"]), (&json!("sales"), &json!("noBridge")));
    assert!(listed["payload"]["subscriber"].is_null());
    assert_eq!(listed["payload"]["history"][0]["role"], "platform_user");
}
