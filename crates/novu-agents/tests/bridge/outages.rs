//! A handler's turn waits for Novu until its deadline.

use std::time::Duration;

use futures_util::{FutureExt, stream};
use novu_agents::{Agent, BoxError, Bridge};
use novu_agents_emulator::Fault;
use tokio::time::Instant;

use crate::rig::{Rig, agent, echo, eventually, message, sent_events, signed};
use crate::support::server::{Server, Step};
use crate::support::{assert_mentions, builder, logs, pause_time};

/// Novu fails this many requests, which is about a minute of retries.
const FAILURES: usize = 12;

async fn through_an_outage(agent: Agent, fault: Fault) -> Rig {
    pause_time();
    let rig = Rig::start(agent).await;
    (0..FAILURES).for_each(|_| rig.novu.inject(fault));
    rig.deliver(message("hi")).await;
    rig
}

#[tokio::test]
async fn a_finished_answer_outlasts_an_outage() {
    let rig = through_an_outage(echo(), Fault::ServerError { status: 503, applied: false }).await;
    assert_eq!(rig.drain().await, ["You said hi"]);
    assert_mentions(logs::take(), "will wait for Novu until its deadline");
}

#[tokio::test]
async fn an_outage_at_a_streams_start_does_not_stop_it() {
    let streaming =
        agent().on_message(|ctx| async move { Ok(ctx.stream(stream::iter(["One ", "two"])).await?) });
    assert_eq!(through_an_outage(streaming, Fault::DropRequest).await.drain().await, ["One two"]);
}

#[tokio::test]
async fn the_notice_outlasts_an_outage() {
    let failing = agent().on_message(|_| async { Err::<(), BoxError>("no database".into()) });
    let rig = through_an_outage(failing, Fault::RateLimit { retry_after: 1 }).await;
    assert_eq!(rig.drain().await, ["The agent could not finish that. Please try again."]);
}

#[tokio::test]
async fn an_answer_is_sent_once_a_server_that_refused_connections_is_back() {
    pause_time();
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let client = builder(&format!("http://{}", socket.local_addr().unwrap())).build().unwrap();
    let bridge = Bridge::builder([echo()]).client(client).build().unwrap();
    bridge.handle(signed(message("hi"))).await;
    tokio::time::sleep(Duration::from_secs(60)).await;
    let server = Server::on(socket.listen(8).unwrap());
    assert_eq!(eventually(bridge.close(None)).await, []);
    assert_mentions(&server.requests()[0].body, "You said hi");
}

#[tokio::test]
async fn retries_that_were_limited_stay_limited_and_the_deadline_ends_the_rest() {
    pause_time();
    let server = Server::start(vec![Step::error(503, "down"); 100]).await;
    let limited = Bridge::builder([echo()]).client(builder(&server.url).max_retries(1).build().unwrap());
    let hurried = Bridge::builder([echo()]).client(server.client()).turn_deadline(Duration::from_secs(20));
    for (bridge, most_seconds) in [(limited, 5), (hurried, 28)] {
        let (bridge, started) = (bridge.build().unwrap(), Instant::now());
        let delivery = bridge.accept(&signed(message("hi"))).delivery.unwrap();
        assert_mentions(bridge.run(&delivery, true).await.unwrap_err(), "503");
        assert!(started.elapsed().as_secs() < most_seconds);
    }
}

#[tokio::test]
async fn a_failure_stays_the_turns_result_when_its_notice_runs_into_the_deadline() {
    pause_time();
    let server = Server::start(vec![Step::error(503, "down"); 100]).await;
    let failing =
        Agent::new("helpdesk").on_message(|_| async { Err::<(), _>("the ledger is closed".into()) });
    let client = builder(&server.url).max_retries(50).build().unwrap();
    let bridge = Bridge::builder([failing]).client(client).turn_deadline(Duration::from_secs(5));
    let bridge = bridge.build().unwrap();
    let delivery = bridge.accept(&signed(message("hi"))).delivery.unwrap();
    assert_mentions(bridge.run(&delivery, true).await.unwrap_err(), "the ledger is closed");
}

#[tokio::test]
async fn a_long_retry_after_also_holds_the_turns_closing_requests_back() {
    pause_time();
    let rig = Rig::with(echo(), |builder| builder.turn_deadline(Duration::from_secs(60))).await;
    rig.novu.inject(Fault::RateLimit { retry_after: 130 });
    rig.deliver(message("hi")).await;
    rig.drain().await;
    assert_eq!(sent_events(&rig.novu), ["run-start", "message", "completed"]);
}

#[tokio::test]
async fn a_turn_that_holds_its_response_past_novus_timeout_is_warned_of() {
    pause_time();
    let slow = agent().on_message(|_| tokio::time::sleep(Duration::from_secs(35)).map(Ok));
    let rig = Rig::with(slow, |builder| builder.finish_before_response(true)).await;
    rig.deliver(message("hi")).await;
    assert_mentions(logs::take(), "Give the bridge a PostgreSQL store");
}
