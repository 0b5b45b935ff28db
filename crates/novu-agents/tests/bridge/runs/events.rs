//! What becomes of each kind of event.

use futures_util::stream;
use novu_agents::{Agent, ErrorKind, NovuError};
use novu_agents_emulator::Release;
use serde_json::{Value, json};

use super::model::{call_event, list, paused_event};
use super::talk::{NOTICE, Talk, decision};
use crate::rig::{Notes, agent, sent_events, with};
use crate::support::{assert_mentions, logs, pause_time};

/// Relays the nth list of events in its nth turn. Notes each input, and each cause of a failure.
fn relaying(runs: Value, inputs: &Notes<Value>, causes: &Notes) -> Agent {
    let on_run = with!(runs, inputs => |ctx| {
        let (ctx, events): (novu_agents::Context<novu_agents::ModelRun>, _) = (ctx, &runs[inputs.all().len()]);
        inputs.add(ctx.run_input(None).await?);
        Ok(ctx.relay(stream::iter(list(events).to_vec())).await?)
    });
    agent().on_run(on_run).on_error(with!(causes => |error, _| {
        assert_eq!(error.downcast_ref::<NovuError>().unwrap().kind(), ErrorKind::Run);
        causes.add(error.to_string());
        Ok(())
    }))
}

async fn start(runs: Value) -> (Talk, Notes<Value>, Notes) {
    let (inputs, causes) = (Notes::new(), Notes::new());
    (Talk::start(relaying(runs, &inputs, &causes)).await, inputs, causes)
}

fn text(id: &str, delta: &str) -> Value {
    json!({ "type": "TEXT_MESSAGE_CONTENT", "messageId": id, "delta": delta })
}

#[tokio::test]
async fn only_the_agents_own_words_are_shown() {
    let (talk, ..) = start(json!([[
        { "type": "RUN_STARTED" },
        { "type": "REASONING_MESSAGE_CONTENT", "messageId": "r", "delta": "private" },
        { "type": "TEXT_MESSAGE_START", "messageId": "s", "role": "system" }, text("s", "rules"),
        { "type": "TEXT_MESSAGE_CONTENT", "messageId": "x", "delta": "inner", "subagentRunId": "sub" },
        { "type": "FROM_THE_FUTURE", "delta": "new" }, null,
        text("a", "One"), text("a", " two."),
        { "type": "TEXT_MESSAGE_CHUNK", "messageId": "b", "delta": "Three" }, { "type": "TEXT_MESSAGE_CHUNK", "delta": "." },
        { "type": "RUN_FINISHED" },
    ]]))
    .await;
    talk.say("hi").await;
    assert_eq!(talk.texts(), ["One two.\n\nThree."]);
}

#[tokio::test]
async fn a_broken_run_leaves_its_text_then_the_notice_and_names_its_cause() {
    let unknown_call = paused_event(json!([{ "id": "i", "reason": "tool_call", "toolCallId": "c" }]));
    for (last, cause) in [
        (json!({ "type": "RUN_ERROR", "message": "Overloaded\n" }), r"The model's run failed: Overloaded\n"),
        (json!({ "type": "RUN_STARTED" }), "ended before RUN_FINISHED"),
        (json!({ "type": "TEXT_MESSAGE_CONTENT" }), "TEXT_MESSAGE_CONTENT event has no text `delta`"),
        (json!({ "type": "TOOL_CALL_ARGS", "toolCallId": "c", "delta": "{" }), "a call that has not started"),
        (json!({ "choices": [] }), "neither text nor an AG-UI event"),
        (unknown_call, "a call that the run has not made"),
    ] {
        let (talk, _, causes) = start(json!([["So far", last]])).await;
        talk.say("hi").await;
        assert_eq!(talk.texts(), ["So far", NOTICE]);
        assert_mentions(&causes.all()[0], cause);
    }
}

#[tokio::test]
async fn a_run_with_nothing_in_it_shows_nothing_and_warns() {
    let (talk, ..) = start(json!([[]])).await;
    talk.say("hi").await;
    assert!(talk.texts().is_empty());
    assert_mentions(logs::take(), "shows the user nothing");
}

#[tokio::test]
async fn a_question_is_shown_and_the_next_message_answers_it_after_a_restart() {
    let runs = json!([
        [{ "type": "STATE_SNAPSHOT", "snapshot": { "step": 1 } }, paused_event(json!([{ "id": "q", "reason": "input_required", "message": "Which day?" }]))],
        [{ "type": "STATE_DELTA", "delta": [{ "op": "add", "path": "/day", "value": 2 }] }, "Booked."],
        ["Bye."],
    ]);
    let (talk, inputs, causes) = start(runs.clone()).await;
    talk.say("Book").await;
    talk.restart(relaying(runs, &inputs, &causes));
    talk.say("Tuesday").await;
    talk.say("Thanks").await;
    assert_eq!(talk.texts(), ["Which day?", "Booked.", "Bye."]);
    let resumes = Value::from_iter(inputs.all().iter().map(|input| json!([input["state"], input["resume"]])));
    let answer = json!({ "interruptId": "q", "status": "resolved", "payload": "Tuesday" });
    assert_eq!(resumes, json!([[{}, null], [{ "step": 1 }, [answer]], [{ "step": 1, "day": 2 }, null]]));
}

#[tokio::test]
async fn a_providers_opaque_parts_come_back_as_they_were_after_a_restart() {
    let encrypted = |subtype, id, value| json!({ "type": "REASONING_ENCRYPTED_VALUE", "subtype": subtype, "entityId": id, "encryptedValue": value });
    let runs = json!([[
        { "type": "REASONING_MESSAGE_CONTENT", "messageId": "r", "delta": "Hm" }, encrypted("message", "r", "sig-1"),
        text("a", "Refunding."), call_event("c", "refund", &json!({ "order": 88 })), encrypted("tool-call", "c", "sig-2"),
        paused_event(json!([{ "id": "int-c", "reason": "tool_call", "toolCallId": "c" }])),
    ], []]);
    let (talk, inputs, causes) = start(runs.clone()).await;
    talk.say("Refund 88").await;
    assert_mentions(talk.seen().messages.last().unwrap().card.as_ref().unwrap(), "88");
    talk.restart(relaying(runs, &inputs, &causes));
    talk.act(decision(true, "c")).await;
    let input = &inputs.all()[1];
    let function = json!({ "name": "refund", "arguments": r#"{"order":88}"# });
    let expected = json!([
        { "id": "r", "role": "reasoning", "content": "Hm", "encryptedValue": "sig-1" },
        { "id": "a", "role": "assistant", "content": "Refunding.", "toolCalls": [{ "type": "function", "id": "c", "function": function, "encryptedValue": "sig-2" }] },
    ]);
    assert_eq!(list(&input["messages"])[1..], *list(&expected));
    assert_eq!(
        input["resume"],
        json!([{ "interruptId": "int-c", "status": "resolved", "payload": { "approved": true } }])
    );
}

#[tokio::test]
async fn a_call_that_waited_beside_an_approval_keeps_its_later_result() {
    let result =
        |id| json!({ "type": "TOOL_CALL_RESULT", "toolCallId": id, "content": format!("{id} done") });
    let pause = paused_event(json!([{ "id": "i", "reason": "tool_call", "toolCallId": "b" }]));
    let calls = [call_event("a", "lookup", &json!({})), call_event("b", "refund", &json!({})), pause];
    let (talk, inputs, _) = start(json!([calls, [result("a"), result("b"), "Done."], []])).await;
    talk.say("Refund").await;
    talk.act(decision(true, "b")).await;
    talk.say("Thanks").await;
    let messages = &inputs.all()[2]["messages"];
    assert_eq!([&messages[2]["content"], &messages[3]["content"]], ["a done", "b done"]);
}

#[tokio::test]
async fn a_paused_run_in_this_format_keeps_resuming() {
    let (talk, inputs, _) = start(json!([[]])).await;
    let paused = json!({
        "version": 1,
        "interrupts": [{ "id": "q", "reason": "input_required" }],
        "record": { "at": "2026-01-01T00:00:00.000Z", "openings": ["Day?"], "messages": [{ "id": "q", "role": "assistant", "content": "Day?" }], "state": [7] },
        "isResumed": false,
    });
    let metadata = json!({ "novu-agents:run": paused }).as_object().unwrap().clone();
    let id = talk
        .novu
        .open_conversation_with(novu_agents_emulator::NewConversation::on("telegram").metadata(metadata));
    talk.novu.user_in(&id.unwrap()).say("Monday").unwrap().wait().await.unwrap();
    let input = &inputs.all()[0];
    assert_eq!(
        json!([input["state"], input["resume"][0]["payload"], input["messages"][1]["content"]]),
        json!([[7], "Monday", "Day?"])
    );
}

#[tokio::test]
async fn a_second_run_in_the_same_turn_is_not_given_the_approved_call_again() {
    let inputs = Notes::<Value>::new();
    let falling_back = agent().on_run(with!(inputs => |ctx| {
        if ctx.message().is_some() {
            let pause = paused_event(json!([{ "id": "c", "reason": "tool_call", "toolCallId": "c" }]));
            return Ok(ctx.relay(stream::iter([call_event("c", "refund", &json!({})), pause])).await?);
        }
        inputs.add(ctx.run_input(None).await?);
        ctx.relay(stream::iter([json!({ "type": "RUN_ERROR", "message": "down" })])).await.unwrap_err();
        inputs.add(ctx.run_input(None).await?);
        Ok(ctx.relay(stream::iter(["Sorry."])).await?)
    }));
    let talk = Talk::start(falling_back).await;
    talk.say("Refund").await;
    talk.act(decision(true, "c")).await;
    assert_eq!(Vec::from_iter(inputs.all().iter().map(|input| list(&input["resume"]).len())), [1, 0]);
    assert_mentions(&inputs.all()[1]["messages"][2]["content"], "is unknown");
}

#[tokio::test]
async fn typing_is_kept_alive_and_names_the_tool_where_there_is_no_plan_card() {
    pause_time();
    let slow = agent().on_run(|ctx| async move {
        let run = ctx.relay_writer()?;
        run.push(call_event("c", "search", &json!({})))?;
        tokio::time::sleep(std::time::Duration::from_secs(13)).await;
        run.push("Found.")?;
        Ok(run.finish().await?)
    });
    let talk = Talk::on("whatsapp", Release::Later, true, slow).await;
    talk.say("hi").await;
    let bodies = Value::from_iter(talk.novu.requests().into_iter().map(|request| request.body));
    assert_eq!(bodies.to_string().matches("Running search…").count(), 4);
    assert_eq!(talk.texts(), ["Found."]);
}

#[tokio::test]
async fn a_thousand_calls_take_few_requests_and_an_endless_run_is_stopped() {
    let step = |index: usize| {
        let id = index.to_string();
        [
            call_event(&id, "lookup", &json!({})),
            json!({ "type": "TOOL_CALL_RESULT", "toolCallId": id, "content": "x".repeat(500) }),
        ]
    };
    let many = Value::from_iter((0..1000).flat_map(step).chain([json!("Done.")]));
    let (talk, inputs, causes) = start(json!([many, Value::from_iter((0..10_001).flat_map(step))])).await;
    talk.say("one").await;
    assert_eq!(sent_events(&talk.novu).iter().filter(|kind| *kind == "tool-use-start").count(), 50);
    talk.say("two").await;
    assert_eq!(talk.texts(), ["Done.", NOTICE]);
    assert_mentions(&causes.all()[0], "10,000 tool calls");
    // The first run was too long to keep, and its text still counts.
    assert_eq!(inputs.all()[1]["messages"][1]["content"], "Done.");

    let thought = json!({ "type": "REASONING_MESSAGE_CHUNK", "delta": "x".repeat(1 << 20) });
    talk.restart(agent().on_run(with!(thought, causes => |ctx| {
        causes.add(ctx.relay(stream::repeat(thought)).await.unwrap_err().to_string());
        Ok(())
    })));
    talk.say("three").await;
    assert_mentions(&causes.all()[1], "over 64 MiB");
}
