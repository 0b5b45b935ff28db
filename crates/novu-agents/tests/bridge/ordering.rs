//! Each delivery runs once, and each conversation's turns run in arrival order.

use novu_agents::{Bridge, ErrorKind, Outcome};
use serde_json::json;

use crate::rig::{Notes, Rig, agent, changed, eventually, gated, message, signed, with};
use crate::support::server::Server;
use crate::support::{assert_mentions, verdict};

#[tokio::test]
async fn a_slow_turn_is_acknowledged_first_and_its_repeats_run_nothing() {
    let (started, gate) = (Notes::new(), Notes::new());
    let rig = Rig::start(gated(&started, &gate)).await;
    tokio::join!(rig.deliver(message("one")), rig.deliver(message("one")));
    started.reach(1).await;
    rig.deliver(message("one")).await;
    gate.add("open");
    rig.deliver(message("two")).await;
    started.reach(2).await;
    rig.deliver(message("one")).await;
    assert_eq!(rig.drain().await, ["You said one", "You said two"]);
    assert_eq!(started.all(), ["one", "two"]);
}

#[tokio::test]
async fn messages_during_a_slow_turn_wait_in_order_and_other_conversations_do_not() {
    let (started, gate) = (Notes::new(), Notes::new());
    let rig = Rig::start(gated(&started, &gate)).await;
    for text in ["slow", "a", "b", "c"] {
        rig.deliver(message(text)).await;
    }
    started.reach(1).await;
    rig.deliver(changed(
        message("elsewhere"),
        json!({ "conversationId": rig.novu.open_conversation("slack") }),
    ))
    .await;
    assert_eq!(started.reach(2).await, ["slow", "elsewhere"]);
    gate.add("open");
    assert_eq!(rig.drain().await, ["You said slow", "You said a", "You said b", "You said c"]);
}

/// Each response comes as a turn ends, so the next delivery races with its conversation being let go.
#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn ten_thousand_arrivals_at_the_release_point_strand_none() {
    let (server, ran) = (Server::start([]).await, Notes::<()>::new());
    let agent = agent().on_message(with!(ran => |_| {
        ran.add(());
        Ok(())
    }));
    let bridge =
        Bridge::builder([agent]).client(server.client()).finish_before_response(true).build().unwrap();
    for number in 0..10_000 {
        assert_eq!(eventually(bridge.handle(signed(message(&number.to_string())))).await.status(), 200);
    }
    assert_eq!(ran.all().len(), 10_000);
}

#[tokio::test]
async fn past_ten_thousand_waiting_turns_a_delivery_gets_503_and_runs_when_it_comes_again() {
    let started = Notes::<String>::new();
    let gate = Notes::<()>::new();
    let agent = agent().on_message(with!(started, gate => |ctx| {
        started.add(&ctx.message().text);
        gate.reach(started.all().len()).await;
        Ok(())
    }));
    let rig = Rig::with(agent, |builder| builder.max_waiting_per_conversation(10_000)).await;
    for number in 0..=10_000 {
        rig.deliver(message(&number.to_string())).await;
    }
    let extra = changed(message("extra"), json!({ "conversationId": rig.novu.open_conversation("slack") }));
    let (status, refusal) = rig.post(&extra).await;
    assert_eq!(status, 503);
    assert_mentions(refusal, "10,000 waiting turns");
    let error =
        rig.bridge.run(&rig.bridge.accept(&signed(&extra)).delivery.unwrap(), true).await.unwrap_err();
    assert_eq!(verdict(error.downcast_ref().unwrap()), (ErrorKind::Unavailable, Outcome::NotApplied));
    gate.add(());
    started.reach(2).await;
    rig.deliver(&extra).await;
    assert_eq!(started.reach(3).await, ["0", "1", "extra"]);
}
