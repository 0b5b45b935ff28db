//! A task that dies fails its turns, and blocks nothing that comes later.

use std::fmt;
use std::future::pending;

use futures_util::FutureExt;
use novu_agents::{BoxError, ConversationRef, ErrorKind, NovuError, Outcome, Turn};
use novu_agents_emulator::Fault;
use tokio::runtime::{Builder, Runtime};

use crate::rig::{AGENT, Notes, Rig, agent, eventually, gated, message, signed, with};
use crate::support::{CONVERSATION, assert_mentions, emulator_client, logs, verdict};

const LOST: (ErrorKind, Outcome) = (ErrorKind::Internal, Outcome::Unknown);

fn other_runtime() -> Runtime {
    Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap()
}

async fn stop(runtime: Runtime) {
    tokio::task::spawn_blocking(|| drop(runtime)).await.unwrap();
}

/// Polls `future` once, so that the tasks that it starts are on `runtime`.
fn start_on<F: Future>(runtime: &Runtime, future: F) -> impl Future<Output = F::Output> + use<F> {
    let (_context, mut future) = (runtime.enter(), Box::pin(future));
    assert!((&mut future).now_or_never().is_none());
    future
}

#[tokio::test]
async fn the_turns_of_a_dropped_runtime_fail_and_their_conversation_goes_on() {
    let (started, gate) = (Notes::new(), Notes::new());
    let (rig, runtime) = (Rig::start(gated(&started, &gate)).await, other_runtime());
    let [first, second] =
        ["first", "second"].map(|text| rig.bridge.accept(&signed(message(text))).delivery.unwrap());
    let running = start_on(&runtime, rig.bridge.run(&first, true));
    let waiting = start_on(&runtime, rig.bridge.run(&second, true));
    rig.deliver(message("acknowledged")).await;
    started.reach(1).await;
    stop(runtime).await;

    assert_eq!(verdict(eventually(running).await.unwrap_err().downcast_ref().unwrap()), LOST);
    let error = eventually(waiting).await.unwrap_err();
    assert_eq!(verdict(error.downcast_ref().unwrap()), (ErrorKind::Internal, Outcome::NotApplied));
    gate.add("open");
    // It never ran, so Novu's repeat of it does.
    rig.deliver(message("acknowledged")).await;
    assert_eq!(rig.drain().await, ["You said acknowledged"]);
}

/// Logging it panics outside the handler, in the task of its conversation.
#[derive(Debug)]
struct Unprintable;

impl fmt::Display for Unprintable {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        panic!("in Display")
    }
}

impl std::error::Error for Unprintable {}

#[tokio::test]
async fn a_panic_in_a_conversations_task_fails_its_turn_and_the_next_delivery_runs() {
    let rig = Rig::start(agent().on_message(|ctx| async move {
        if ctx.message().text == "bad" { Err(BoxError::from(Unprintable)) } else { Ok("Fine") }
    }))
    .await;
    let delivery = rig.bridge.accept(&signed(message("bad"))).delivery.unwrap();
    let error = eventually(rig.bridge.run(&delivery, true)).await.unwrap_err();
    assert_eq!(verdict(error.downcast_ref().unwrap()), LOST);
    assert_mentions(logs::take(), "1 turns are lost");
    rig.deliver(message("good")).await;
    assert_eq!(rig.drain().await, ["Fine"]);
}

#[tokio::test]
async fn the_verbs_and_streams_of_a_turn_whose_runtime_is_dropped_fail() {
    let (rig, runtime, turns) = (Rig::start(agent()).await, other_runtime(), Notes::<Turn>::new());
    let client = emulator_client(&rig.novu).build().unwrap();
    let code = with!(turns => |turn| {
        turns.add(turn);
        pending::<Result<(), NovuError>>().await
    });
    let conversation = ConversationRef::new(AGENT, CONVERSATION).with_platform("slack");
    let _open = start_on(&runtime, client.turn(conversation, code));
    let turn = &turns.all()[0];
    rig.novu.inject(Fault::Hang);
    let in_flight = turn.reply("In flight");
    rig.novu.wait_for_requests(1).await;
    let (unsent, stream) = (turn.reply("Unsent"), turn.stream_writer().unwrap());
    stop(runtime).await;

    assert_eq!(verdict(&eventually(in_flight).await.unwrap_err()), LOST);
    assert_eq!(verdict(&eventually(stream.finish()).await.unwrap_err()), LOST);
    for verb in [unsent, turn.reply("Late")] {
        assert_eq!(eventually(verb).await.unwrap_err().kind(), ErrorKind::Internal);
    }
    assert_eq!(rig.novu.request_count(), 1);
}
