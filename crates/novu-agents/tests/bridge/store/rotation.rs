//! Changing the secret key while deliveries keep coming.

use futures_util::future::join_all;
use http::Request;
use novu_agents::Bridge;
use novu_agents_protocol::signature;
use serde_json::json;

use super::site::{Site, until};
use crate::rig::{Notes, changed, eventually, gated, message, now};
use crate::support::server::Server;
use crate::support::{builder, logs};

on_stores!(sqlite postgres: [a_key_is_rotated_under_load_with_nothing_refused_or_lost]);

const OLD: &str = "0a1b2c3d4e5f60718293a4b5c6d7e8f9";
const NEW: &str = "f9e8d7c6b5a4938271605f4e3d2c1b0a";

async fn post(bridge: &Bridge, number: usize, keys: &[&str]) -> u16 {
    let conversation = json!({ "conversationId": format!("{:024x}", number % 10) });
    let body = changed(message(&number.to_string()), conversation).to_string();
    let header = signature::sign_with_each(keys.iter().copied(), now(), body.as_bytes());
    let request = Request::post("/").header("novu-signature", header).body(body).unwrap();
    eventually(bridge.handle(request)).await.status().as_u16()
}

async fn a_key_is_rotated_under_load_with_nothing_refused_or_lost(site: Site) {
    let (novu, started, gate) = (Server::start([]).await, Notes::new(), Notes::new());
    let worker = |key: &str, previous: &[&str]| {
        let client = builder(&novu.url).secret_key(key).build().unwrap();
        let bridge = site.builder(gated(&started, &gate)).client(client);
        bridge.previous_secret_keys(previous.iter().copied()).build().unwrap()
    };
    let flood = async |numbers: std::ops::Range<usize>, workers: &[&Bridge], keys: &[&str]| {
        let posts = numbers.map(|number| post(workers[number % workers.len()], number, keys));
        assert_eq!(join_all(posts).await, [200; 100]);
    };
    // The gate keeps a backlog that only the old key has signed.
    let (old, new) = (worker(OLD, &[]), worker(NEW, &[OLD]));
    flood(0..100, &[&old, &new], &[OLD]).await;
    flood(100..200, &[&old, &new], &[NEW, OLD]).await;
    let closing = old.close(None);
    gate.add("open");
    assert_eq!(closing.await, []);
    flood(200..300, &[&new], &[NEW]).await;
    let admin = site.admin();
    until(async || admin.status().await.unwrap().unfinished == 0).await;

    let mut ran = Vec::from_iter(started.all().iter().map(|text: &String| text.parse::<usize>().unwrap()));
    ran.sort_unstable();
    assert_eq!((ran, novu.requests().len()), (Vec::from_iter(0..300), 300));
    let log = logs::take();
    let is_alarming =
        |line: &&str| (line.contains(" WARN ") || line.contains("ERROR ")) && !line.contains("is closing");
    assert_eq!(log.lines().find(is_alarming), None);
    assert_eq!(post(&worker(NEW, &[]), 300, &[OLD]).await, 401);
}
