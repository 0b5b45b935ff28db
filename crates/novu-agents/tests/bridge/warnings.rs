//! Set-ups that work, and are probably mistakes.

use novu_agents::{Bridge, Client, Region};
use serde_json::json;

use crate::rig::{Rig, changed, echo, message, signed};
use crate::support::{KEY, assert_mentions, builder, logs};

#[tokio::test]
async fn a_second_handler_for_one_event_replaces_the_first_with_a_warning() {
    logs::install();
    let agent = echo().on_error(|_, _| async { Ok(()) }).on_action(|_| async { Ok(()) });
    assert!(!logs::take().contains("WARN"));
    let agent = agent.on_message(|_| async { Ok("Second") });
    assert_mentions(logs::take(), "`helpdesk` has a second `onMessage` handler");
    let agent = agent.on_error(|_, _| async { Ok(()) });
    assert_mentions(logs::take(), "`helpdesk` has a second `onError` handler");

    let rig = Rig::start(agent).await;
    rig.deliver(message("hi")).await;
    assert_eq!(rig.drain().await, ["Second"]);
}

/// The warnings for deliveries that name these hosts. They are only accepted, so nothing is sent.
fn warnings_for(client: Client, hosts: &[&str]) -> Vec<String> {
    let bridge = Bridge::builder([echo()]).client(client).build().unwrap();
    logs::take();
    for host in hosts {
        let delivery = changed(message("hi"), json!({ "eventsUrl": format!("https://{host}/v1/events") }));
        assert!(bridge.accept(&signed(delivery)).delivery.is_some());
    }
    logs::take().lines().filter(|line| line.contains("WARN")).map(String::from).collect()
}

#[test]
fn a_delivery_that_would_get_the_key_sent_to_an_unknown_host_is_warned_of_once() {
    logs::install();
    let cloud = || Client::builder().secret_key(KEY).region(Region::Us).build().unwrap();
    assert_eq!(warnings_for(cloud(), &["api.novu.co", "eu.api.novu.co"]), [""; 0]);

    let warnings = warnings_for(cloud(), &["api.novu.co", "api.novu.co.example", "other.example"]);
    assert_eq!(warnings.len(), 1);
    assert_mentions(&warnings[0], "`api.novu.co.example`");
    assert!(!warnings[0].contains(KEY));

    // Answers go to a configured URL, whatever the delivery names.
    assert_eq!(warnings_for(builder("http://127.0.0.1:1").build().unwrap(), &["other.example"]), [""; 0]);
}
