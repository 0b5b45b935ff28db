//! An AG-UI endpoint that answers, or fails to.

use std::time::Duration;

use novu_agents::remote_runner;
use serde_json::{Value, json};

use super::talk::{NOTICE, Talk};
use crate::rig::{Notes, agent, with};
use crate::support::server::{Server, Step};
use crate::support::{assert_mentions, logs, pause_time};

const TOKEN: &str = "t0ken-of-the-endpoint";
const TEXT: &str = "data: {\"type\":\"TEXT_MESSAGE_CHUNK\",\"messageId\":\"m\",\"delta\":\"Hi.\"}\r\n\r\n";

fn events(body: &str) -> Step {
    Step::text(200, body).header("Content-Type", "text/event-stream; charset=utf-8")
}

async fn ask(url: &str) -> (Vec<String>, Vec<String>) {
    let (causes, authorization) = (Notes::new(), format!("Bearer {TOKEN}"));
    let runner =
        remote_runner(url, [("Authorization", &*authorization)], Some(Duration::from_secs(10))).unwrap();
    let talk = Talk::start(agent().on_run(runner).on_error(with!(causes => |error, _| {
        causes.add(error.to_string());
        Ok(())
    })))
    .await;
    talk.say("hello").await;
    assert!(!logs::take().contains(TOKEN));
    (talk.texts(), causes.all())
}

#[tokio::test]
async fn the_endpoint_gets_the_input_and_its_own_headers_and_not_novus_key() {
    let server =
        Server::start([events(&format!(": ping\n\n{TEXT}data: {{\"type\":\"RUN_FINISHED\"}}\n\n"))]).await;
    assert_eq!(ask(&server.url).await, (vec!["Hi.".into()], vec![]));
    let request = &server.requests()[0];
    assert_eq!(request.headers["authorization"], format!("Bearer {TOKEN}"));
    let input: Value = serde_json::from_str(&request.body).unwrap();
    assert_eq!(json!([input["protocolVersion"], input["messages"][0]["content"]]), json!(["1.0", "hello"]));
    assert!(input["forwardedProps"]["novu"]["subscriber"]["subscriberId"].is_string());
}

#[tokio::test]
async fn each_way_to_fail_is_a_failed_turn_with_its_cause_and_no_second_request() {
    pause_time();
    let echo = json!({ "type": "RUN_ERROR", "message": format!("bad {TOKEN}") });
    for (step, shown, cause) in [
        (Step::text(401, format!("no {TOKEN}")), 0, "answered 401 Unauthorized and no event stream"),
        (Step::text(200, "<html>"), 0, "It said: <html>"),
        (Step::hang(), 0, "sent nothing for 10s"),
        (Step::close(), 0, "broke off"),
        (events(TEXT), 1, "ended its events before RUN_FINISHED"),
        (events(&format!("{TEXT}: {}", "-".repeat(200))).cut_short(), 1, "broke off"),
        (events(&format!("{TEXT}data: {{oops\n\n")), 1, "an event that is not JSON"),
        (events(&format!("data: {echo}\n\n")), 0, "failed: bad [secret]"),
    ] {
        let server = Server::start([step]).await;
        let (texts, causes) = ask(&server.url).await;
        assert_eq!(texts, [&["Hi."][..shown], &[NOTICE]].concat(), "{cause}");
        assert_mentions(&causes[0], cause);
        assert_eq!(server.requests().len(), 1);
    }
}

#[tokio::test]
async fn an_endpoint_that_is_down_is_named_without_the_rest_of_its_url() {
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let origin = format!("http://{}", socket.local_addr().unwrap());
    let (_, causes) = ask(&format!("{origin}/run?key={TOKEN}")).await;
    assert_mentions(&causes[0], &format!("at {origin} cannot be reached"));
}

#[test]
fn a_bad_url_or_header_is_refused_without_repeating_it() {
    let refusal = |url, header| remote_runner(url, [header], None).err().unwrap().to_string();
    assert_mentions(refusal("localhost:8000", ("a", "b")), "must start with http");
    assert!(!refusal("http://localhost", ("Authorization: hunter2", "")).contains("hunter2"));
    assert_mentions(refusal("http://localhost", ("X-Key", "hunter\n2")), "`x-key` has a line break");
}
