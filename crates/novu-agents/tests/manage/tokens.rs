//! A bearer token that comes from a function.

use std::future::{pending, ready};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use novu_agents::{BoxError, Client, ClientBuilder, ErrorKind, Outcome};
use serde_json::json;

use crate::rig::{ENVIRONMENT, all, data};
use crate::support::server::{Server, Step};
use crate::support::{assert_mentions, builder, logs, pause_time, verdict};

fn keyless(server: &Server) -> ClientBuilder {
    builder(&server.url).secret_key("").environment_id(ENVIRONMENT)
}

/// `provide` is given the number of its call, from 1.
fn client(server: &Server, provide: fn(usize) -> Result<String, BoxError>) -> Client {
    let calls = AtomicUsize::new(1);
    let provider = move || ready(provide(calls.fetch_add(1, Ordering::Relaxed)));
    keyless(server).bearer_token_provider(provider).build().unwrap()
}

#[tokio::test]
async fn each_call_page_and_resend_has_a_fresh_token_that_nothing_shows() {
    pause_time();
    let first_page = Step::json(200, json!({ "data": [{}], "next": "1" }));
    let server = Server::start([
        first_page,
        Step::error(503, "saw fresh.2"),
        data(json!([{}])),
        Step::error(401, "saw fresh.4"),
    ])
    .await;
    let client = client(&server, |call| Ok(format!("Bearer fresh.{call}\n")));
    assert_eq!(all(client.agents().list(None)).await.len(), 2);
    let refused = client.agents().get("a").await.unwrap_err();

    let sent =
        Vec::from_iter(server.requests().iter().map(|request| request.headers["authorization"].clone()));
    assert_eq!(sent, ["Bearer fresh.1", "Bearer fresh.2", "Bearer fresh.3", "Bearer fresh.4"]);
    let seen = format!("{refused:?} {client:?} {}", logs::take());
    assert_eq!((seen.matches("saw [secret]").count(), seen.contains("fresh.")), (2, false), "{seen}");
}

#[tokio::test]
async fn a_route_that_takes_the_key_does_not_call_the_function() {
    let server = Server::start([data(json!({}))]).await;
    let client =
        builder(&server.url).bearer_token_provider(|| ready(Err("unwanted".into()))).build().unwrap();
    client.agents().get("a").await.unwrap();
}

#[tokio::test]
async fn a_function_that_gives_no_token_is_named_and_nothing_is_sent() {
    pause_time();
    let server = Server::start([]).await;
    let hanging = keyless(&server).timeout(Duration::from_millis(10)).bearer_token_provider(pending);
    for (client, message) in [
        (client(&server, |_| Err("eyJhbGci.e-3_0.c2ln has expired".into())), "failed: [secret] has expired."),
        (client(&server, |_| Ok(" ".into())), "returned a text that is blank or is no token"),
        (client(&server, |_| Ok("a\r\nX-Other: b".into())), "returned a text that is blank or is no token"),
        (hanging.build().unwrap(), "did not return within the timeout"),
    ] {
        let error = client.agents().delete("a", false).await.unwrap_err();
        assert_eq!(verdict(&error), (ErrorKind::Authentication, Outcome::NotApplied));
        assert_mentions(error, &format!("The bearer token's function {message}"));
    }
    assert_eq!(server.requests().len(), 0);
}

#[tokio::test]
async fn a_failure_before_a_resend_keeps_the_doubt_about_the_first_attempt() {
    pause_time();
    let server = Server::start([Step::close()]).await;
    let client =
        client(&server, |call| if call == 1 { Ok("token".into()) } else { Err("signed out".into()) });
    let error = client.agents().delete("a", false).await.unwrap_err();
    assert_eq!(verdict(&error), (ErrorKind::Authentication, Outcome::Unknown));
}
