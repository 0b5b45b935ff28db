use novu_agents::ErrorKind::*;
use novu_agents::{NovuError, Outcome, Violation};
use serde_json::json;

use crate::support::server::{Server, Step};
use crate::support::{KEY, assert_mentions, builder, logs, message, pause_time, verdict};

async fn error_of(step: Step) -> NovuError {
    let server = Server::start([step]).await;
    builder(&server.url).max_retries(0).build().unwrap().send_reply("a", message()).await.unwrap_err()
}

#[tokio::test]
async fn each_status_has_its_kind_and_quotes_the_server() {
    for (status, kind) in [
        (400, "validation"),
        (401, "authentication"),
        (402, "plan_limit"),
        (403, "permission"),
        (404, "not_found"),
        (405, "api"),
        (409, "conflict"),
        (413, "validation"),
        (422, "api"),
        (429, "rate_limit"),
        (500, "api"),
    ] {
        let error = error_of(Step::error(status, "Because I say so")).await;
        assert_eq!((error.kind().as_str(), error.status()), (kind, Some(status)));
        assert_mentions(error, "Because I say so");
    }
}

#[tokio::test]
async fn a_platforms_status_is_a_delivery_error_and_not_novus() {
    for status in [400, 401, 403, 404, 429] {
        let error = error_of(Step::delivery_failed(status)).await;
        assert_eq!((verdict(&error), error.status()), ((Delivery, Outcome::NotApplied), Some(status)));
    }
}

#[tokio::test]
async fn a_key_reused_for_another_body_is_a_conflict() {
    let error =
        error_of(Step::error(422, "Request with key is being reused for a different body").echo()).await;
    assert_eq!(verdict(&error), (Conflict, Outcome::NotApplied));
}

#[tokio::test]
async fn a_500_gives_its_error_id_and_warns_that_it_may_have_taken_effect() {
    let error =
        error_of(Step::json(500, json!({ "message": "Internal server error", "errorId": "e-17" }))).await;
    assert_eq!(error.error_id(), Some("e-17"));
    assert_mentions(&error, "e-17");
    assert_mentions(&error, "may have taken effect");
}

#[tokio::test]
async fn the_servers_violations_are_listed_without_the_values_that_it_echoes() {
    let errors = json!({
        "general": { "messages": ["first"], "value": "No Value Recorded" },
        "reply.markdown": { "messages": ["second"], "value": "private words" },
    });
    let error = error_of(Step::json(422, json!({ "message": "Validation Error", "errors": errors }))).await;
    let expected =
        [Violation::new("server", "$", "first"), Violation::new("server", "$.reply.markdown", "second")];
    assert_eq!(error.violations(), expected);
    assert!(!format!("{error:?}").contains("private words"));
}

#[tokio::test]
async fn an_error_body_of_any_form_gives_a_short_message() {
    for (step, fragment) in [
        (Step::json(503, json!("Come back later")), "Come back later"),
        (
            Step::json(
                503,
                json!({ "statusCode": "503", "message": ["one", "two"], "ctx": 1, "errorId": 2 }),
            ),
            "two",
        ),
        (Step::text(503, "<html>\n<h1>Gateway down</h1>\n".repeat(10_000)), "Gateway down"),
        (Step::text(503, "[".repeat(10_000)), "[[["),
        (Step::text(503, ""), "Service Unavailable"),
    ] {
        let error = error_of(step).await;
        let text = error.to_string();
        assert_eq!((error.kind(), error.status()), (Api, Some(503)));
        assert!(text.lines().count() <= 2 && text.len() < 600, "{text}");
        assert_mentions(text, fragment);
    }
}

#[tokio::test]
async fn no_error_log_or_debug_output_holds_the_key_even_when_the_server_quotes_it() {
    pause_time();
    let quote = format!("Bad header: ApiKey {KEY}");
    let body = json!({ "message": quote, "errorId": KEY, "errors": { KEY: { "messages": [quote] } } });
    let across_the_cut = format!("{}{KEY}", "x".repeat(280));
    for last in [Step::json(422, body), Step::text(401, across_the_cut), Step::close()] {
        let server = Server::start([Step::text(429, &quote), last]).await;
        let builder = builder(&server.url);
        let client = builder.clone().build().unwrap();
        let error = client.send_reply("a", message()).await.unwrap_err();
        let shown = format!("{builder:?} {client:?} {error} {error:?} {}", logs::take());
        assert_mentions(&shown, "Bad header: ApiKey [secret]");
        assert!(!shown.contains(&KEY[..12]), "{shown}");
    }
}
