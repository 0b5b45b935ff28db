//! For each way in which an attempt can fail: whether another follows, and with which key.

use std::time::Duration;

use novu_agents::ErrorKind::*;
use novu_agents::Outcome::*;
use novu_agents::{CallOptions, ErrorKind, Outcome};
use serde_json::{Value, json};
use tokio::net::TcpSocket;
use tokio::time::Instant;

use crate::support::server::{Request, Server, Step};
use crate::support::{assert_mentions, builder, edit, logs, message, pause_time, request, verdict};

fn in_progress() -> Step {
    Step::error(409, "Request with key is currently being processed").header("Retry-After", "0").echo()
}

fn message_with(name: &str, action: Value) -> Value {
    let mut request = message();
    request[name] = action;
    request
}

fn message_after_a_tool_result() -> Value {
    message_with("toolResults", json!([{ "toolCallId": "c" }]))
}

/// The error of a call that must end with its first attempt.
async fn final_error(step: Step, request: Value) -> (ErrorKind, Outcome) {
    let server = Server::start([step]).await;
    let error = server.client().send_reply("a", request).await.expect_err("it was resent");
    assert_eq!(server.requests().len(), 1);
    verdict(&error)
}

/// The attempts of a call that must succeed in the end, with the same bytes each time.
async fn attempts(script: impl IntoIterator<Item = Step>, request: Value) -> Vec<Request> {
    let server = Server::start(script).await;
    server.client().send_reply("a", request).await.unwrap();
    let attempts = server.requests();
    assert!(attempts.iter().all(|attempt| attempt.body == attempts[0].body));
    attempts
}

#[tokio::test]
async fn a_connection_never_made_did_nothing_and_is_tried_again() {
    pause_time();
    // The port is ours, and nothing listens on it.
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let url = format!("http://{}", socket.local_addr().unwrap());
    let error = builder(&url).max_retries(1).build().unwrap().send_reply("a", message()).await.unwrap_err();
    assert_eq!(verdict(&error), (Connection, NotApplied));
    assert_mentions(error, &format!("Cannot connect to {url}"));
    assert_eq!(logs::take().matches("resending").count(), 1);
}

#[tokio::test]
async fn a_401_a_413_and_a_422_did_nothing_and_are_final() {
    let pipe = json!({ "message": "Validation Error", "errors": { "general": { "messages": ["bad"] } } });
    for (step, kind) in [
        (Step::error(401, "API Key not found"), Authentication),
        (Step::error(413, "request entity too large"), Validation),
        (Step::json(422, pipe), Validation),
    ] {
        assert_eq!(final_error(step, message_after_a_tool_result()).await, (kind, NotApplied));
    }
}

#[tokio::test]
async fn novus_own_429_is_resent_with_the_same_key() {
    pause_time();
    let limited = Step::error(429, "API rate limit exceeded").header("Retry-After", "0");
    let attempts = attempts([limited], message_after_a_tool_result()).await;
    assert_eq!(attempts.len(), 2);
    assert_eq!(attempts[0].key(), attempts[1].key());
}

#[tokio::test]
async fn a_409_in_progress_is_resent_with_the_same_key() {
    pause_time();
    let attempts = attempts([in_progress()], message()).await;
    assert_eq!(attempts.len(), 2);
    assert_eq!(attempts[0].key(), attempts[1].key());
}

#[tokio::test]
async fn a_409_still_in_progress_at_the_last_attempt_is_unknown() {
    let server = Server::start([in_progress()]).await;
    let client = builder(&server.url).max_retries(0).build().unwrap();
    assert_eq!(verdict(&client.send_reply("a", message()).await.unwrap_err()), (Conflict, Unknown));
}

#[tokio::test]
async fn a_timeout_is_unknown_and_final_whether_the_client_or_the_call_set_it() {
    pause_time();
    let (short, long) = (Duration::from_millis(500), Duration::from_secs(3600));
    for (timeout, options) in [(short, CallOptions::new()), (long, CallOptions::new().timeout(short))] {
        let server = Server::start([Step::hang()]).await;
        let client = builder(&server.url).timeout(timeout).build().unwrap();
        let error = client.send_reply_with("a", message(), options).await.unwrap_err();
        assert_eq!(verdict(&error), (Timeout, Unknown));
        assert_mentions(error, "500ms");
    }
}

#[tokio::test]
async fn whatever_could_double_is_unknown_and_final_after_a_broken_connection() {
    for actions in [
        json!({ "reply": { "markdown": "Hi" } }),
        json!({ "error": true }),
        json!({ "resolve": {} }),
        json!({ "toolResults": [{ "toolCallId": "c" }] }),
        json!({ "toolApprovalRequest": { "approvalId": "a", "toolCallId": "c", "name": "n" } }),
        json!({ "signals": [{ "type": "metadata", "action": "clear" }, { "type": "trigger", "workflowId": "w" }] }),
        json!({ "signals": [{ "type": "human", "kind": "tell", "requestId": "1", "prompt": "Hi" }] }),
    ] {
        assert_eq!(final_error(Step::close(), request(actions)).await, (Connection, Unknown));
    }
}

#[tokio::test]
async fn what_is_safe_to_repeat_is_resent_with_the_same_key_after_a_broken_connection() {
    pause_time();
    for request in [
        edit(),
        request(json!({ "typing": "stop", "deleteMessages": [{ "messageId": "1" }] })),
        request(json!({ "addReactions": [{ "messageId": "1", "emojiName": "eyes" }] })),
        request(json!({ "signals": [{ "type": "metadata", "key": "k", "value": 1 }] })),
    ] {
        let attempts = attempts([Step::close()], request).await;
        assert_eq!(attempts.len(), 2);
        assert_eq!(attempts[0].key(), attempts[1].key());
    }
}

#[tokio::test]
async fn a_message_is_resent_with_the_same_key_and_bytes_once_the_server_has_echoed_a_key() {
    pause_time();
    let server = Server::start([Step::sent().echo(), Step::close()]).await;
    let client = server.client();
    client.send_reply("a", edit()).await.unwrap();
    client.clone().send_reply("a", message()).await.unwrap();
    let [first, lost, resent] = &server.requests()[..] else { panic!("{:?}", server.requests()) };
    assert_eq!((lost.key(), &lost.body), (resent.key(), &resent.body));
    assert_ne!(first.key(), lost.key());
}

#[tokio::test]
async fn a_server_that_stops_echoing_or_echoes_another_key_is_not_trusted() {
    for second in [Step::sent(), Step::sent().header("Idempotency-Key", "other")] {
        let server = Server::start([Step::sent().echo(), second, Step::close()]).await;
        let client = server.client();
        client.send_reply("a", message()).await.unwrap();
        client.send_reply("a", message()).await.unwrap();
        assert_eq!(verdict(&client.send_reply("a", message()).await.unwrap_err()), (Connection, Unknown));
    }
}

#[tokio::test]
async fn a_refused_post_is_not_applied_alone_and_partial_after_earlier_steps() {
    for (step, kind) in [
        (Step::json(402, json!({ "error": "Payment Required", "limit": 5, "currentCount": 5 })), PlanLimit),
        (Step::json(400, json!({ "error": "attachment_failed", "message": "Too large" })), Delivery),
        (Step::delivery_failed(403), Delivery),
    ] {
        assert_eq!(final_error(step.clone(), message()).await, (kind, NotApplied));
        assert_eq!(final_error(step, message_after_a_tool_result()).await, (kind, Partial));
    }
}

#[tokio::test]
async fn a_platforms_429_is_resent_only_when_nothing_came_before_the_post() {
    pause_time();
    assert_eq!(attempts([Step::delivery_failed(429)], message()).await.len(), 2);
    assert_eq!(
        final_error(Step::delivery_failed(429), message_after_a_tool_result()).await,
        (Delivery, Partial)
    );
}

#[tokio::test]
async fn oversized_metadata_is_partial_beside_a_message() {
    let too_large = Step::error(400, "Conversation metadata exceeds 64KB limit");
    let signals = json!([{ "type": "metadata", "key": "k", "value": 1 }]);
    assert_eq!(
        final_error(too_large.clone(), request(json!({ "signals": signals }))).await,
        (Validation, NotApplied)
    );
    assert_eq!(final_error(too_large, message_with("signals", signals)).await, (Validation, Partial));
}

#[tokio::test]
async fn a_402_is_unknown_when_a_human_request_follows_a_message() {
    let signals = json!([{ "type": "human", "kind": "ask", "requestId": "1", "prompt": "Size?" }]);
    let found = final_error(Step::error(402, "Limit reached"), message_with("signals", signals)).await;
    assert_eq!(found, (PlanLimit, Unknown));
}

#[tokio::test]
async fn a_5xx_is_unknown_and_final_for_a_message_even_with_idempotency_on() {
    for status in [500, 502, 503, 504] {
        assert_eq!(final_error(Step::error(status, "Oops"), message()).await, (Api, Unknown));
        assert_eq!(final_error(Step::error(status, "Oops").echo(), message()).await, (Api, Unknown));
    }
    assert_eq!(final_error(Step::delivery_failed(502).echo(), message()).await, (Delivery, Unknown));
}

#[tokio::test]
async fn an_error_whose_body_is_cut_short_does_not_get_a_message_resent() {
    for step in [Step::delivery_failed(502), Step::error(500, "Oops"), Step::delivery_failed(429)] {
        assert_eq!(final_error(step.echo().cut_short(), message()).await, (Connection, Unknown));
    }
}

#[tokio::test]
async fn a_5xx_too_large_to_read_is_still_unknown() {
    assert_eq!(final_error(Step::text(500, "x".repeat(65 << 20)), message()).await, (Api, Unknown));
}

#[tokio::test]
async fn a_resend_after_an_error_that_echoed_the_key_has_a_fresh_key() {
    pause_time();
    for (step, request) in [(Step::delivery_failed(429), message()), (Step::error(500, "Oops"), edit())] {
        let attempts = attempts([step.clone().echo(), step.echo()], request).await;
        let keys: std::collections::HashSet<_> = attempts.iter().map(Request::key).collect();
        assert_eq!((attempts.len(), keys.len()), (3, 3));
    }
}

#[tokio::test]
async fn a_call_that_fails_after_an_unsure_attempt_stays_unknown() {
    pause_time();
    let server = Server::start([Step::close(), Step::error(401, "API Key not found")]).await;
    assert_eq!(
        verdict(&server.client().send_reply("a", edit()).await.unwrap_err()),
        (Authentication, Unknown)
    );
}

#[tokio::test]
async fn resend_when_unsure_resends_what_is_unsure_and_nothing_that_was_refused() {
    pause_time();
    for (step, attempts) in [
        (Step::close(), 2),
        (Step::error(503, "Oops"), 2),
        (Step::delivery_failed(502), 2),
        (Step::delivery_failed(400), 1),
        (Step::error(404, "Conversation not found"), 1),
    ] {
        let server = Server::start([step]).await;
        let client = builder(&server.url).resend_when_unsure(true).build().unwrap();
        assert_eq!(client.send_reply("a", message()).await.is_ok(), attempts == 2);
        assert_eq!(server.requests().len(), attempts);
    }
}

#[tokio::test]
async fn retry_after_is_obeyed() {
    pause_time();
    let started = Instant::now();
    assert_eq!(
        attempts([Step::error(429, "Slow down").header("Retry-After", "1")], message()).await.len(),
        2
    );
    assert!(started.elapsed() >= Duration::from_secs(1));
}

#[tokio::test]
async fn a_retry_after_past_the_budget_ends_the_call_at_once() {
    for seconds in [121, u64::MAX] {
        let server =
            Server::start([Step::error(429, "Slow down").header("Retry-After", &seconds.to_string())]).await;
        let error = server.client().send_reply("a", message()).await.unwrap_err();
        assert_eq!(verdict(&error), (RateLimit, NotApplied));
        assert_eq!(error.retry_after(), Some(Duration::from_secs(seconds)));
        assert_eq!(server.requests().len(), 1);
    }
}

#[tokio::test]
async fn a_request_is_resent_four_times_by_default() {
    pause_time();
    let server = Server::start(vec![Step::error(429, "Slow down"); 6]).await;
    assert_eq!(
        verdict(&server.client().send_reply("a", message()).await.unwrap_err()),
        (RateLimit, NotApplied)
    );
    assert_eq!(server.requests().len(), 5);
}

#[tokio::test]
async fn a_cancelled_call_closes_its_connection_and_is_not_resent() {
    let server = Server::start([Step::hang()]).await;
    let client = builder(&server.url).timeout(Duration::MAX).build().unwrap();
    let clone = client.clone();
    let call = tokio::spawn(async move { clone.send_reply("cancelled", edit()).await });
    server.wait_for_requests(1).await;
    call.abort();
    assert!(call.await.unwrap_err().is_cancelled());
    server.wait_for_hang_up().await;

    client.send_reply("next", message()).await.unwrap();
    let lines: Vec<_> = server.requests().into_iter().map(|request| request.line).collect();
    assert_eq!(lines, ["POST /v1/agents/cancelled/reply", "POST /v1/agents/next/reply"]);
}
