use std::net::TcpListener;

use novu_agents::{CallOptions, ErrorKind};
use tokio::runtime::Runtime;

use crate::support::server::{Server, Step};
use crate::support::{builder, message};

#[test]
fn the_blocking_client_sends_resends_and_fails_without_a_runtime_of_the_callers() {
    let server_runtime = Runtime::new().unwrap();
    let script = [Step::error(429, "Slow down"), Step::sent(), Step::error(404, "No such agent")];
    let server = server_runtime.block_on(Server::start(script));
    let client = builder(&server.url).build_blocking().unwrap();

    assert_eq!(client.send_reply("a", message()).unwrap().unwrap().message_id, "m1");
    assert_eq!(client.raw_request("GET", "/v1/agents/b", None).unwrap_err().kind(), ErrorKind::NotFound);
    let keyed = |key| CallOptions::new().idempotency_key(key);
    std::thread::scope(|threads| {
        threads.spawn(|| client.send_reply_with("a", message(), keyed("one")).unwrap());
        threads.spawn(|| client.raw_request_with("POST", "/v1/new", None, keyed("two")).unwrap());
    });
    let mut keys: Vec<_> = server.requests()[3..].iter().map(|request| request.key().to_owned()).collect();
    keys.sort();
    assert_eq!(keys, ["one", "two"]);
}

#[test]
fn a_reply_does_not_meet_a_connection_that_was_closed_between_calls() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let client = builder(&url).max_retries(0).build_blocking().unwrap();
    for _ in 0..3 {
        let server_runtime = Runtime::new().unwrap();
        let listener = listener.try_clone().unwrap();
        listener.set_nonblocking(true).unwrap();
        let server = server_runtime.block_on(async { Server::on(listener.try_into().unwrap()) });
        client.send_reply("a", message()).unwrap();
        client.send_reply("a", message()).unwrap();
        assert_eq!((server.requests().len(), server.connections()), (2, 1));
        // This closes the connection, as a restart of the server would.
        drop(server_runtime);
    }
}

#[test]
fn a_slow_reply_holds_up_no_other_thread() {
    let server_runtime = Runtime::new().unwrap();
    let server = server_runtime.block_on(Server::start([Step::hang()]));
    let client = builder(&server.url).max_retries(0).build_blocking().unwrap();
    std::thread::scope(|threads| {
        let slow = threads.spawn(|| client.send_reply("a", message()));
        server_runtime.block_on(server.wait_for_requests(1));
        client.send_reply("a", message()).unwrap();
        assert!(!slow.is_finished());
        drop(server_runtime);
        assert_eq!(slow.join().unwrap().unwrap_err().kind(), ErrorKind::Connection);
    });
}
