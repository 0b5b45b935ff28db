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
