//! What leaves the process, and what never does.

use novu_agents::{
    CallOptions, ErrorKind, Outcome, Reply, ReplyRequest, SetMetadata, ToolResult, validate_reply,
};
use serde_json::{Value, json};

use crate::support::server::{Server, Step};
use crate::support::{CONVERSATION, KEY, assert_mentions, logs, message, request, verdict};

#[tokio::test]
async fn a_reply_is_one_post_with_the_key_a_user_agent_and_compact_json() {
    let server = Server::start([]).await;
    let request = ReplyRequest::new(CONVERSATION, "slack", Reply::new(" Grüße 📦\n"));
    server.client().send_reply("helpdesk", request).await.unwrap();
    let [sent] = &server.requests()[..] else { panic!("{:?}", server.requests()) };
    assert_eq!(sent.line, "POST /v1/agents/helpdesk/reply");
    assert_eq!(sent.headers["authorization"], format!("ApiKey {KEY}"));
    assert_eq!(sent.headers["content-type"], "application/json");
    assert_eq!(sent.headers["user-agent"], concat!("novu-agents/", env!("CARGO_PKG_VERSION"), " (rust)"));
    assert!(!sent.headers.contains_key("api-version"));
    let expected = r#"{"conversationId":"6710f3a2c4b5d6e7f8091a2b","integrationIdentifier":"slack","reply":{"markdown":" Grüße 📦\n"}}"#;
    assert_eq!(sent.body, expected);
}

#[tokio::test]
async fn calls_share_a_connection_and_each_has_a_new_key_or_the_callers() {
    let server = Server::start([]).await;
    let client = server.client();
    for options in [CallOptions::new(), CallOptions::new(), CallOptions::new().idempotency_key("job 17")] {
        client.send_reply_with("a", message(), options).await.unwrap();
    }
    let sent = server.requests();
    assert_ne!(sent[0].key(), sent[1].key());
    assert_eq!(sent[2].key(), "job 17");
    assert_eq!(server.connections(), 1);
}

#[tokio::test]
async fn every_json_value_arrives_as_given_in_metadata_and_tool_outputs() {
    let server = Server::start([]).await;
    let client = server.client();
    let texts =
        ["false", "0", "\"\"", "[]", "{}", "-0.1", "18446744073709551615", r#"{"z":[null,{}],"a":null}"#];
    for text in texts {
        let value: Value = serde_json::from_str(text).unwrap();
        let reply = Reply::default().with_signal(SetMetadata::new("k", value.clone()));
        let reply = reply.with_tool_result(ToolResult::new("c").with_output(value));
        client.send_reply("a", ReplyRequest::new(CONVERSATION, "slack", reply)).await.unwrap();
        let body = server.requests().pop().unwrap().body;
        assert_mentions(&body, &format!("\"value\":{text}}}"));
        assert_mentions(&body, &format!("\"output\":{text}}}"));
    }
}

#[tokio::test]
async fn nothing_invalid_reaches_the_network() {
    let server = Server::start([]).await;
    let mut deep = request(json!({ "toolResults": [{ "toolCallId": "c" }] }));
    deep["toolResults"][0]["output"] = (0..1000).fold(json!(1), |inner, _| Value::Array(vec![inner]));
    for (request, rule) in [
        (request(json!({})), "no-action"),
        (request(json!({ "error": true, "typing": "stop" })), "error-exclusive"),
        (request(json!({ "reply": { "markdown": "x".repeat(9 << 20) } })), "body-size"),
        (deep, "json-depth"),
    ] {
        let error = server.client().send_reply("a", request).await.unwrap_err();
        assert_eq!((verdict(&error), error.status()), ((ErrorKind::Validation, Outcome::NotApplied), None));
        assert_eq!(error.violations()[0].rule, rule);
        assert_mentions(error, rule);
    }
    assert_eq!(server.connections(), 0);
}

#[tokio::test]
async fn a_bad_id_and_a_bad_body_are_reported_together() {
    let server = Server::start([]).await;
    let error = server.client().send_reply("", json!({})).await.unwrap_err();
    let paths: Vec<_> = error.violations().iter().map(|violation| violation.path.as_str()).collect();
    assert_eq!(paths, ["agentId", "$", "$.conversationId", "$.integrationIdentifier"]);
    assert_eq!(validate_reply(json!({})), error.violations()[1..]);
}

#[tokio::test]
async fn an_id_cannot_change_the_route() {
    let server = Server::start([]).await;
    let client = server.client();
    for id in ["", ".", "..", "..\\b", "a\\b", &"a".repeat(2000)] {
        let error = client.send_reply(id, message()).await.expect_err(id);
        assert_eq!(error.violations()[0].rule, "path-id");
    }
    assert_eq!(server.connections(), 0);
    for (id, segment) in [
        ("../b", "..%2Fb"),
        ("a?b#c", "a%3Fb%23c"),
        ("%2e%2e", "%252e%252e"),
        (".\t.", ".%09."),
        ("a b\r\n", "a%20b%0D%0A"),
        ("é", "%C3%A9"),
    ] {
        client.send_reply(id, message()).await.unwrap();
        assert_eq!(server.requests().pop().unwrap().line, format!("POST /v1/agents/{segment}/reply"));
    }
}

#[tokio::test]
async fn a_redirect_is_not_followed() {
    let elsewhere = Server::start([]).await;
    for status in [301, 302, 307, 308] {
        let server = Server::start([Step::text(status, "").header("Location", &elsewhere.url)]).await;
        let error = server.client().send_reply("a", message()).await.unwrap_err();
        assert_eq!((error.kind(), error.status()), (ErrorKind::Api, Some(status)));
        assert_mentions(error, "final address");
    }
    assert_eq!(elsewhere.connections(), 0);
}

#[tokio::test]
async fn a_call_is_traced_in_a_span_without_the_key_or_the_content() {
    let server = Server::start([]).await;
    server.client().send_reply("helpdesk", message()).await.unwrap();
    let log = logs::take();
    let response = log.lines().find(|line| line.contains("status_code=200")).expect(&log);
    assert_mentions(response, "novu.send_reply{agent_id=\"helpdesk\"}");
    assert!(!log.contains(KEY) && !log.contains("Hello"), "{log}");
}

#[test]
fn what_novu_would_lose_from_free_form_json_passes_with_a_warning() {
    logs::install();
    let output = json!({ "exact": 1u64 << 53, "big": (1u64 << 53) + 1, "constructor": 1, "in": [{ "hasOwnProperty": 1 }] });
    assert_eq!(
        validate_reply(request(json!({ "toolResults": [{ "toolCallId": "c", "output": output }] }))),
        []
    );
    let log = logs::take();
    assert_eq!(log.matches("WARN").count(), 3, "{log}");
    for place in ["big", "constructor", "in[0].hasOwnProperty"] {
        assert_mentions(&log, &format!("$.toolResults[0].output.{place}:"));
    }
}
