//! What the bridge answers over HTTP, and what it refuses.

use std::convert::Infallible;
use std::time::Duration;

use bytes::Bytes;
use futures_util::{StreamExt, stream};
use http::Request;
use http_body::Frame;
use http_body_util::StreamBody;
use novu_agents::{Agent, Bridge, ErrorKind};
use novu_agents_protocol::signature::{self, Refusal};
use serde_json::{Value, json};
use tower_service::Service;

use crate::rig::{Rig, changed, echo, eventually, message, now, read, signed};
use crate::support::server::Server;
use crate::support::{KEY, assert_mentions, logs};

const MIB: usize = 1024 * 1024;

async fn unsigned(rig: &Rig, method: &str, target: &str) -> (u16, Value) {
    read(rig.bridge.handle(Request::builder().method(method).uri(target).body("").unwrap()).await).await
}

#[tokio::test]
async fn health_check_and_discover_need_no_signature_and_nothing_else_is_served() {
    let rig = Rig::start(echo()).await;
    for target in ["/", "/api/novu?action=health-check"] {
        let (status, health) = unsigned(&rig, "GET", target).await;
        assert_eq!(
            (status, &health["status"], &health["frameworkVersion"]),
            (200, &json!("ok"), &json!("2024-06-26"))
        );
    }
    let discovered = json!({ "workflows": [], "agents": [{ "agentId": "helpdesk" }] });
    assert_eq!(unsigned(&rig, "GET", "/?tenant=1&action=discover").await, (200, discovered));
    assert_eq!(unsigned(&rig, "OPTIONS", "/").await, (200, json!({})));
    for (method, target, status, code) in [
        ("POST", "/?action=agent-event", 401, "SignatureNotFoundError"),
        ("POST", "/?action=execute", 400, "InvalidActionError"),
        // What a redirect turns a delivery into. A 2xx would count as delivered.
        ("GET", "/?action=agent-event", 400, "InvalidActionError"),
        ("PUT", "/", 405, "MethodNotAllowedError"),
    ] {
        let (actual, body) = unsigned(&rig, method, target).await;
        assert_eq!((actual, &body["code"]), (status, &json!(code)), "{method} {target}");
    }
    let response = rig.bridge.handle(Request::new("")).await;
    assert_eq!(response.headers()["access-control-allow-origin"], "*");
}

#[test]
fn a_signature_is_good_for_five_minutes_either_way() {
    let clock = 1_767_225_600_000u64;
    let verify = |header: &str| signature::verify(KEY, Some(header), b"{}", Some(clock));
    for (seconds, verdict) in [(299, Ok(())), (301, Err(Refusal::Expired))] {
        for time in [clock - seconds * 1000, clock + seconds * 1000] {
            assert_eq!(verify(&signature::sign(KEY, time, b"{}")), verdict);
        }
    }
    for time in ["", "NaN", "1e12", "-1", "+1767225600000", "99999999999999999999999"] {
        assert_eq!(verify(&format!("t={time},v1=00")), Err(Refusal::Malformed), "{time}");
    }
}

#[tokio::test]
async fn a_bad_signature_runs_nothing_and_its_refusal_shows_no_key() {
    let rig = Rig::start(echo()).await;
    let body = message("hi").to_string();
    for (header, code) in [
        (signature::sign("another key", now(), body.as_bytes()), "SignatureMismatchError"),
        (signature::sign(KEY, now(), format!("{body} ").as_bytes()), "SignatureMismatchError"),
        (signature::sign(KEY, now() - 400_000, body.as_bytes()), "SignatureExpiredError"),
        ("t=soon,v1=00".into(), "SignatureInvalidError"),
    ] {
        let request = Request::post("/").header("novu-signature", header).body(&body).unwrap();
        let (status, refusal) = read(rig.bridge.handle(request).await).await;
        assert_eq!((status, &refusal["code"]), (401, &json!(code)));
        assert!(!format!("{refusal} {} {:?}", logs::take(), rig.bridge).contains(KEY));
    }
    rig.drain().await;
    assert_eq!(rig.novu.request_count(), 0);
}

#[tokio::test]
async fn the_signed_body_routes_and_the_query_does_not() {
    let rig = Rig::start(echo()).await;
    let mut request = signed(format!("{:#}", message("hi")));
    *request.uri_mut() = "/?action=agent-event&agentId=other&event=onResolve".parse().unwrap();
    assert_eq!(rig.bridge.handle(request).await.status(), 200);
    let (status, refusal) = rig.post(changed(message("lost"), json!({ "agentId": "other" }))).await;
    assert_eq!(status, 404);
    assert_mentions(refusal, "no agent `other`");
    assert_eq!(rig.drain().await, ["You said hi"]);
}

#[tokio::test]
async fn an_unknown_event_is_acknowledged_and_ignored() {
    let rig = Rig::start(echo()).await;
    rig.deliver(changed(message("hi"), json!({ "event": "onSomethingNew" }))).await;
    rig.drain().await;
    assert_eq!(rig.novu.request_count(), 0);
}

#[tokio::test]
async fn a_body_that_is_no_event_gets_400_and_a_log_line() {
    let rig = Rig::start(echo()).await;
    let nested = |depth: usize| {
        let context = format!("{}{}", "[".repeat(depth - 1), "]".repeat(depth - 1));
        changed(message("deep"), json!({ "context": "?" })).to_string().replace("\"?\"", &context)
    };
    for body in ["{}", "", "[]", "null", "{\"event\":", &nested(128), &nested(100_000)] {
        assert_eq!(rig.post(body).await.0, 400);
        assert_mentions(logs::take(), "the bridge refused a request");
    }
    assert_mentions(rig.post(nested(128)).await.1, "128 levels");
    rig.deliver(nested(127)).await;
    assert_eq!(rig.drain().await, ["You said deep"]);
}

#[tokio::test]
async fn a_delivery_may_take_its_limit_and_no_more() {
    let rig = Rig::with(echo(), |builder| builder.max_delivery_bytes(MIB)).await;
    let body = message("big").to_string();
    let padded = |bytes: usize| body.clone() + &" ".repeat(bytes - body.len());
    assert_eq!(read(rig.bridge.handle(Request::post("/").body(padded(MIB + 1)).unwrap()).await).await.0, 413);
    rig.deliver(padded(MIB)).await;
    assert_eq!(rig.drain().await, ["You said big"]);
}

#[tokio::test]
async fn a_body_with_no_end_is_refused_at_the_limit() {
    let mut rig = Rig::start(echo()).await;
    let chunks = stream::repeat(Bytes::from(vec![b' '; MIB])).take(65).chain(stream::pending());
    let body = StreamBody::new(chunks.map(|chunk| Ok::<_, Infallible>(Frame::data(chunk))));
    let Ok(response) = eventually(rig.bridge.call(signed("").map(|_| body))).await;
    let (status, refusal) = read(response).await;
    assert_eq!(status, 413);
    assert_mentions(refusal, "64 MiB");
}

#[tokio::test]
async fn bad_options_are_refused_when_the_bridge_is_built() {
    let server = Server::start([]).await;
    let builder = |agents: Vec<Agent>| Bridge::builder(agents).client(server.client());
    for (builder, cause) in [
        (builder(vec![echo(), echo()]), "Two agents"),
        (builder(vec![Agent::new("")]), "agent id"),
        (builder(vec![echo()]).turn_deadline(Duration::ZERO), "deadline"),
    ] {
        let error = builder.build().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Config);
        assert_mentions(error, cause);
    }
}

#[test]
fn no_chat_credential_is_minted_that_would_pass_as_a_signature() {
    let client = crate::support::builder("http://127.0.0.1:1").build().unwrap();
    let id = r#"1767225600000.{"event":"onMessage"}"#;
    for (agent_id, subscriber_id, path) in [("helpdesk", id, "$.subscriberId"), (id, "ada", "$.agentId")] {
        let error = client.chat_credentials(agent_id, subscriber_id, None).unwrap_err();
        assert_eq!(error.violations()[0].path, path);
    }
    client.chat_credentials("helpdesk", "1767225600000.42", None).unwrap();
}
