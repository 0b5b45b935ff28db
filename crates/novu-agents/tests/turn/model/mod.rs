//! Seeded random turns, each checked against a model that applies its verbs one by one.

mod program;
mod world;

use std::collections::{HashMap, HashSet};
use std::future::pending;
use std::time::Duration;

use futures_util::future::join_all;
use futures_util::{FutureExt, StreamExt, stream};
use novu_agents::{BoxError, NovuError, Outcome, Question, ToolCall, ToolResult, Trigger, Turn};
use novu_agents_emulator::{Fault, RandomFaults};
use serde_json::json;
use tokio::sync::Notify;
use tokio::task::JoinSet;
use tokio::time::sleep;

use crate::rig::Rig;
use crate::support::{emulator_client, logs, pause_time};
use program::{Call, Ending, Program, Verb};
use world::World;

const SEEDS: u64 = 150;
/// Turns that run side by side share the clock's ticks.
const EMULATORS: u64 = 15;
const REFUSAL: Fault = Fault::PlatformFailure { status: 400 };

struct Player<'a> {
    rig: &'a Rig,
    turn: Turn,
    message_ids: HashMap<usize, String>,
    streams: JoinSet<()>,
}

impl Player<'_> {
    async fn call(&mut self, call: &Call) -> Result<(), NovuError> {
        let (turn, name) = (self.turn.clone(), call.name());
        let id = |target: &usize| self.message_ids[target].as_str();
        let question = || Question::new("Well?").with_request_id(&name);
        let tool_call = || ToolCall::new(&name, "tool").with_input(json!({ "a": 1 }));
        let sent = match &call.verb {
            Verb::Reply => {
                let reply = turn.reply(&name);
                if call.is_awaited {
                    self.message_ids.insert(call.number, reply.await?.id().into());
                }
                return Ok(());
            }
            Verb::Stream { pause_ms } => return self.stream(call, *pause_ms).await,
            Verb::RefusedReply => return self.refused_reply(call).await,
            Verb::Edit(target) => turn.message_handle(id(target)).edit(&name),
            Verb::Delete(target) => turn.message_handle(id(target)).delete(),
            Verb::Typing => turn.typing(name.as_str()),
            Verb::StopTyping => turn.stop_typing(),
            Verb::RequestToolApproval => turn.request_tool_approval(tool_call(), None),
            Verb::ToolStarted => turn.tool_started(tool_call()),
            Verb::ToolResult => turn.tool_result(ToolResult::new(&name)),
            Verb::Emit => turn.emit(&name, 1),
            Verb::Flush => turn.flush(),
            Verb::SetMetadata(key) => return turn.metadata().set(key, name.as_str()),
            Verb::DeleteMetadata(key) => return turn.metadata().delete(key),
            Verb::ClearMetadata => return turn.metadata().clear(),
            Verb::Trigger => return turn.trigger(Trigger::new(&name)),
            Verb::Resolve => return turn.resolve(name.as_str()),
            Verb::AddReaction(target) => return turn.add_reaction(id(target), "eyes"),
            Verb::RemoveReaction(target) => return turn.remove_reaction(id(target), "eyes"),
            Verb::DeleteMessage(target) => return turn.delete_message(id(target)),
            Verb::Ask => return turn.ask(question()).map(drop),
            Verb::AskApproval => return turn.ask_approval(question()).map(drop),
            Verb::AskChoice => return turn.ask_choice(question(), ["a", "b"]).map(drop),
            Verb::Tell => return turn.tell(question()).map(drop),
        };
        if call.is_awaited { sent.await } else { Ok(()) }
    }

    async fn stream(&mut self, call: &Call, pause_ms: u64) -> Result<(), NovuError> {
        let chunks = stream::iter([call.name(), " and".into(), " more".into()])
            .then(move |chunk| sleep(Duration::from_millis(pause_ms)).map(|()| chunk))
            .boxed();
        let turn = self.turn.clone();
        let mut streaming = async move { turn.stream(chunks).await.map(drop) }.boxed();
        if call.is_awaited {
            return streaming.await;
        }
        assert!((&mut streaming).now_or_never().is_none());
        // Only a cancelled turn fails it, and the check of the conversation would show any other failure.
        self.streams.spawn(streaming.map(drop));
        Ok(())
    }

    async fn refused_reply(&mut self, call: &Call) -> Result<(), NovuError> {
        self.settle().await?;
        self.rig.novu.inject(REFUSAL);
        let reply = self.turn.reply(call.name());
        if call.is_awaited {
            reply.await.unwrap_err();
        }
        self.turn.flush().await
    }

    /// Leaves nothing on its way, so that a fault strikes the next verb.
    async fn settle(&mut self) -> Result<(), NovuError> {
        while self.streams.join_next().await.is_some() {}
        self.turn.flush().await
    }
}

async fn play(rig: &Rig, turn: Turn, program: &Program, is_stuck: &Notify) -> Result<(), BoxError> {
    let mut player = Player { rig, turn, message_ids: HashMap::new(), streams: JoinSet::new() };
    for call in &program.body {
        player.call(call).await?;
    }
    if program.ending != Ending::Return {
        player.settle().await?;
    }
    let requests = rig.novu.request_count();
    if program.ending == Ending::Cancel {
        rig.novu.inject(Fault::Hang);
    }
    for call in &program.tail {
        player.call(call).await?;
    }
    player.streams.detach_all();
    match program.ending {
        Ending::Return => Ok(()),
        Ending::Fail => Err("the code's own".into()),
        Ending::FailWithReply => {
            rig.novu.inject(REFUSAL);
            Err(player.turn.reply("Refused").await.unwrap_err().into())
        }
        Ending::Cancel => {
            drop(player.turn.reply("Stuck"));
            rig.novu.wait_for_requests(requests + 1).await;
            is_stuck.notify_one();
            pending().await
        }
    }
}

async fn check(rig: &Rig, seed: u64, program: &Program) {
    rig.novu.reset();
    // These only delay a request, which changes what later ones carry together.
    let delays = [Fault::RateLimit { retry_after: 0 }];
    rig.novu.inject_random(RandomFaults::new(0.15, seed).among(delays));
    let is_stuck = Notify::new();
    let result = tokio::select! {
        result = rig.client.turn(rig.conversation.clone(), |turn| play(rig, turn, program, &is_stuck)) => result,
        () = is_stuck.notified() => Ok(()),
        () = sleep(Duration::from_secs(300)) => panic!("seed {seed} never ended: {program:#?}"),
    };
    if program.ending == Ending::Cancel {
        // Time to tidy up, and for anything to arrive that should not.
        rig.novu.clear_faults();
        sleep(Duration::from_secs(3)).await;
    }

    let (expected, context) = (World::after(program), format!("seed {seed}: {program:?}"));
    assert_eq!(World::seen_by(rig), expected, "{context}");
    let error = result.as_ref().err().and_then(|error| error.downcast_ref::<NovuError>());
    let unseen =
        program.body.iter().filter(|call| call.verb == Verb::RefusedReply && !call.is_awaited).count();
    match program.ending {
        Ending::Return => {
            assert_eq!(
                error.map(|error| error.failed_effects().len()),
                (unseen > 0).then_some(unseen),
                "{context}"
            )
        }
        Ending::Fail => assert_eq!(result.unwrap_err().to_string(), "the code's own", "{context}"),
        Ending::FailWithReply => {
            let can_run_again = !program.body.iter().any(|call| call.verb.would_double());
            let outcome = if can_run_again { Outcome::NotApplied } else { Outcome::Partial };
            assert_eq!(error.map(NovuError::outcome), Some(outcome), "{context}");
        }
        Ending::Cancel => assert!(result.is_ok(), "{context}: {result:?}"),
    }
}

async fn check_each(seeds: impl Iterator<Item = u64>) {
    let mut rig = Rig::on("slack").await;
    rig.client = emulator_client(&rig.novu).max_retries(20).build().unwrap();
    for seed in seeds {
        check(&rig, seed, &Program::random(seed)).await;
        logs::take();
    }
}

#[tokio::test]
async fn any_turn_leaves_the_conversation_as_its_verbs_in_call_order_would() {
    pause_time();
    // For the client's backoff.
    fastrand::seed(0);
    join_all((0..EMULATORS).map(|first| check_each((first..SEEDS).step_by(EMULATORS as usize)))).await;
}

#[test]
fn the_seeds_give_each_verb_each_ending() {
    let mut covered = HashSet::new();
    for Program { body, ending, .. } in (0..SEEDS).map(Program::random) {
        covered.extend(body.iter().map(|call| (std::mem::discriminant(&call.verb), ending)));
    }
    assert_eq!(covered.len(), program::VERBS * program::ENDINGS.len());
}
