//! Closing a bridge, and hosts that freeze after the response.

use std::time::Duration;

use futures_util::FutureExt;
use novu_agents::Bridge;
use novu_agents_emulator::{Emulator, Fault, RandomFaults};
use tokio::time::Instant;

use crate::rig::{Notes, Rig, echo, eventually, gated, message, sent_events, signed, texts};
use crate::support::{CONVERSATION, KEY, assert_mentions, emulator_client, logs, pause_time};

#[tokio::test]
async fn close_refuses_new_deliveries_and_finishes_the_accepted_ones() {
    let (started, gate) = (Notes::new(), Notes::new());
    let rig = Rig::start(gated(&started, &gate)).await;
    rig.deliver(message("running")).await;
    rig.deliver(message("waiting")).await;
    let mut closing = Box::pin(rig.bridge.close(None));
    assert_eq!(rig.post(message("late")).await.0, 503);
    rig.deliver(message("waiting")).await;
    assert!((&mut closing).now_or_never().is_none());
    gate.add("open");
    assert_eq!(eventually(closing).await, []);
    assert_eq!(rig.replies(), ["You said running", "You said waiting"]);
}

#[tokio::test]
async fn a_forced_close_reports_the_turns_that_it_cut_off_and_tells_their_users() {
    let (started, gate) = (Notes::new(), Notes::new());
    let rig = Rig::start(gated(&started, &gate)).await;
    rig.deliver(message("running")).await;
    rig.deliver(message("waiting")).await;
    started.reach(1).await;
    let cut_off = eventually(rig.bridge.close(Some(Duration::ZERO))).await;
    let ids: Vec<_> = cut_off.into_iter().map(|turn| turn.delivery_id).collect();
    assert_eq!(ids, ["running", "waiting"].map(|text| format!("{CONVERSATION}:{text}")));
    rig.drain().await;
    assert_eq!(started.all(), ["running"]);
    assert_eq!(sent_events(&rig.novu), ["run-start", "run-error", "channel.typing"].repeat(2));
}

#[tokio::test]
async fn with_finish_before_response_the_reply_has_arrived_when_the_host_freezes() {
    let novu = Emulator::builder().secret_key(KEY).start().await.unwrap();
    let builder = Bridge::builder([echo()]).client(emulator_client(&novu).build().unwrap());
    let bridge = builder.finish_before_response(true).build().unwrap();
    // This runtime does no more work once the response is there.
    let host = tokio::task::spawn_blocking(move || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(bridge.handle(signed(message("hi")))).status()
    });
    assert_eq!(eventually(host).await.unwrap(), 200);
    assert_eq!(texts(&novu.conversation(CONVERSATION).unwrap().messages), ["You said hi"]);
}

#[tokio::test]
async fn with_finish_before_response_a_repeat_waits_for_an_original_whose_caller_gave_up() {
    let (started, gate) = (Notes::new(), Notes::new());
    let rig = Rig::with(gated(&started, &gate), |builder| builder.finish_before_response(true)).await;
    assert!(rig.bridge.handle(signed(message("hi"))).now_or_never().is_none());
    started.reach(1).await;
    let mut repeat = Box::pin(rig.deliver(message("hi")));
    assert!((&mut repeat).now_or_never().is_none());
    gate.add("open");
    repeat.await;
    assert_eq!((rig.replies(), started.all().len()), (vec!["You said hi".to_owned()], 1));
}

#[tokio::test]
async fn wait_until_is_given_the_end_of_the_turn() {
    let (started, gate) = (Notes::new(), Notes::new());
    let (hook, ends) = std::sync::mpsc::channel();
    let rig =
        Rig::with(gated(&started, &gate), |builder| builder.wait_until(move |end| hook.send(end).unwrap()))
            .await;
    rig.deliver(message("hi")).await;
    let mut end = ends.try_recv().unwrap();
    started.reach(1).await;
    assert!((&mut end).now_or_never().is_none());
    gate.add("open");
    eventually(end).await;
    assert_eq!(rig.replies(), ["You said hi"]);
}

#[tokio::test]
async fn a_wait_until_that_panics_is_logged_and_harms_neither_the_request_nor_its_turn() {
    let rig = Rig::with(echo(), |builder| builder.wait_until(|_| panic!("no request scope"))).await;
    rig.deliver(message("hi")).await;
    assert_mentions(logs::take(), "the hook `wait_until` failed: no request scope");
    assert_eq!(rig.drain().await, ["You said hi"]);
}

#[tokio::test]
async fn a_forced_close_during_the_answers_request_adds_no_notice() {
    pause_time();
    let rig = Rig::start(echo()).await;
    rig.novu.inject(Fault::HangAfterApplying);
    rig.deliver(message("hi")).await;
    rig.novu.wait_for_requests(1).await;
    assert_eq!(eventually(rig.bridge.close(Some(Duration::ZERO))).await.len(), 1);
    assert_eq!(rig.drain().await, ["You said hi"]);
}

#[tokio::test]
async fn while_novu_stalls_the_next_turn_starts_within_seconds_of_the_deadline() {
    pause_time();
    let (started, gate, deadline) = (Notes::new(), Notes::new(), Duration::from_secs(5));
    let rig = Rig::with(gated(&started, &gate), |builder| builder.turn_deadline(deadline)).await;
    rig.novu.inject_random(RandomFaults::new(1.0, 1).among([Fault::Hang]));
    gate.add("open");
    let arrived = Instant::now();
    rig.deliver(message("first")).await;
    rig.deliver(message("second")).await;
    started.reach(2).await;
    assert!((deadline..deadline + Duration::from_secs(8)).contains(&arrived.elapsed()));
}
