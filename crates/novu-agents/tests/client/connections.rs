//! The pool is bounded, and does not keep connections that are likely to be dead.

use std::time::{Duration, SystemTime};

use futures_util::future::join_all;
use novu_agents::{ErrorKind, Outcome};

use crate::support::server::{Server, Step};
use crate::support::{builder, edit, message, verdict};

#[tokio::test]
async fn a_burst_has_at_most_256_requests_in_flight() {
    let server = Server::start(vec![Step::hang(); 300]).await;
    let client = server.client();
    tokio::select! {
        _ = join_all((0..300).map(|_| client.send_reply("a", message()))) => panic!("they were answered"),
        () = async {
            server.wait_for_requests(256).await;
            let options = novu_agents::CallOptions::new().timeout(Duration::from_millis(50));
            let error = client.send_reply_with("a", message(), options).await.unwrap_err();
            assert_eq!(verdict(&error), (ErrorKind::Timeout, Outcome::NotApplied));
        } => {}
    }
    assert_eq!(server.connections(), 256);
}

#[tokio::test]
async fn a_retry_after_a_broken_connection_takes_a_new_one() {
    let server = Server::start(vec![Step::sent(); 6].into_iter().chain([Step::close()])).await;
    let client = server.client();
    join_all((0..6).map(|_| client.send_reply("a", edit()))).await;
    let pooled = server.connections();
    client.send_reply("a", edit()).await.unwrap();
    assert!(pooled > 1);
    assert_eq!((server.requests().len(), server.connections()), (8, pooled + 1));
}

#[tokio::test]
async fn only_a_request_that_can_be_resent_is_risked_on_an_idle_connection() {
    let connections = async |request: serde_json::Value| {
        let server = Server::start([]).await;
        let client = server.client();
        client.send_reply("a", request.clone()).await.unwrap();
        // The pool reads the wall clock, which cannot be paused.
        tokio::time::sleep(Duration::from_millis(2100)).await;
        client.send_reply("a", request).await.unwrap();
        server.connections()
    };
    assert_eq!(tokio::join!(connections(edit()), connections(message())), (1, 2));
}

#[tokio::test]
async fn retry_after_may_be_a_date() {
    let date = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(3600));
    let server = Server::start([Step::error(429, "Slow down").header("Retry-After", &date)]).await;
    let error = builder(&server.url).build().unwrap().send_reply("a", message()).await.unwrap_err();
    assert!((3500..=3600).contains(&error.retry_after().unwrap().as_secs()));
    assert_eq!(server.requests().len(), 1);
}
