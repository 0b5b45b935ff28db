//! Errors in the forms that Novu 3.19.0 gives them.

use std::time::Duration;

use novu_agents::{ErrorKind, Outcome};
use serde_json::json;

use crate::support::server::{Server, Step};
use crate::support::{assert_mentions, builder, edit, logs, message, pause_time, request, verdict};

fn bad_gateway(message: &str) -> Step {
    Step::json(502, json!({ "error": "delivery_failed", "statusCode": 502, "message": message }))
}

#[tokio::test]
async fn a_rate_limit_inside_a_502_is_waited_out_and_resent() {
    pause_time();
    let server = Server::start([bad_gateway("Rate limited by telegram, retry after 1s")]).await;
    assert!(server.client().send_reply("a", message()).await.unwrap().is_some());
    assert_eq!(server.requests().len(), 2);
    assert_mentions(logs::take(), "delay=1s");
}

#[tokio::test]
async fn a_rate_limit_that_ends_the_call_has_posted_nothing() {
    for (said, seconds) in [
        ("Rate limited by telegram, retry after 35s", Some(35)),
        ("Rate limited by telegram, retry after 99999999999999999999s", None),
        ("Rate limited by slack", None),
    ] {
        let server = Server::start([bad_gateway(said)]).await;
        let client = builder(&server.url).max_retries(0).build().unwrap();
        let error = client.send_reply("a", message()).await.unwrap_err();
        assert_eq!(verdict(&error), (ErrorKind::Delivery, Outcome::NotApplied));
        assert_eq!((error.status(), error.retry_after()), (Some(502), seconds.map(Duration::from_secs)));
    }
}

#[tokio::test]
async fn a_refusal_inside_a_502_is_final_and_any_other_failure_is_unsure() {
    for (said, request, outcome) in [
        ("Permission denied: cannot sendMessage in telegram", message(), Outcome::NotApplied),
        ("An API error occurred: channel_not_found", message(), Outcome::NotApplied),
        ("An API error occurred: message_not_found", edit(), Outcome::NotApplied),
        ("An API error occurred: internal_error", message(), Outcome::Unknown),
        ("Internal Server Error (status 500, error 500)", message(), Outcome::Unknown),
    ] {
        let server = Server::start([bad_gateway(said)]).await;
        let error = server.client().send_reply("a", request).await.unwrap_err();
        assert_eq!((verdict(&error), server.requests().len()), ((ErrorKind::Delivery, outcome), 1), "{said}");
    }
}

#[tokio::test]
async fn a_replayed_503_is_no_outage_and_may_hide_a_post() {
    pause_time();
    let replayed = Step::error(503, "Service Unavailable").header("Idempotency-Replay", "true").echo();
    // The first call teaches the client that idempotency is on; the second loses its answer.
    let server = Server::start([Step::sent().echo(), Step::close(), replayed]).await;
    let client = server.client();
    client.send_reply("a", message()).await.unwrap();
    let error = client.send_reply("a", message()).await.unwrap_err();
    assert_eq!((verdict(&error), server.requests().len()), ((ErrorKind::Api, Outcome::Unknown), 3));
    assert_mentions(error, "An earlier request with this idempotency key failed");
}

#[tokio::test]
async fn a_server_without_human_requests_is_named() {
    let messages = ["signals.0.type must be one of the following values: metadata, trigger"];
    let body = json!({ "message": "Validation Error", "errors": { "general": { "messages": messages } } });
    let server = Server::start([Step::json(422, body)]).await;
    let ask = json!({ "type": "human", "kind": "ask", "requestId": "r", "card": { "title": "Which day?" } });
    let error = server.client().send_reply("a", request(json!({ "signals": [ask] }))).await.unwrap_err();
    assert_eq!(verdict(&error), (ErrorKind::Validation, Outcome::NotApplied));
    assert_mentions(error, "This server has no human requests");
}
