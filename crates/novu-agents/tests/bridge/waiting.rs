//! A turn that waited sees what the turns before it did.

use novu_agents::{BoxError, ToolCall, ToolResult};
use serde_json::{Value, json};

use crate::rig::{Notes, Rig, agent, changed, entry, message, with};

/// Delivers these at once, and returns the metadata and model messages that the last one sees.
/// Each text is a list of commands.
async fn seen_by_last(deliveries: impl IntoIterator<Item = Value>) -> (Value, Vec<String>) {
    let (seen, gate) = (Notes::<(Value, Vec<String>)>::new(), Notes::<()>::new());
    let rig = Rig::start(agent().on_message(with!(seen, gate => |ctx| {
        gate.reach(1).await;
        assert_eq!(ctx.conversation().metadata, Value::from(ctx.metadata().current()));
        seen.add((ctx.conversation().metadata.clone(), ctx.llm_messages().into_iter().map(|said| said.content).collect()));
        for command in ctx.message().text.split(' ') {
            match command.split_once(':').unwrap_or((command, "")) {
                ("set", key) => ctx.metadata().set(key, 1)?,
                ("delete", key) => ctx.metadata().delete(key)?,
                ("clear", _) => ctx.metadata().clear()?,
                ("say", text) => drop(ctx.reply(text).await?),
                ("draft", text) => ctx.reply("Thinking").await?.edit(text).await?,
                ("retract", text) => ctx.reply(text).await?.delete().await?,
                ("fail", _) => return Err::<(), BoxError>("failed".into()),
                _ => {}
            }
        }
        Ok(())
    })))
    .await;
    let mut count = 0;
    for delivery in deliveries {
        rig.deliver(changed(delivery, json!({ "conversation": { "metadata": { "old": 0, "kept": 0 } } })))
            .await;
        count += 1;
    }
    gate.add(());
    rig.drain().await;
    seen.all()[count - 1].clone()
}

fn with_history(text: &str, history: &[(&str, &str)]) -> Value {
    changed(
        message(text),
        json!({ "history": Value::from_iter(history.iter().map(|(role, content)| entry(role, content))) }),
    )
}

#[tokio::test]
async fn metadata_is_carried_as_novu_applied_it() {
    let metadata = async |texts: &[&str]| seen_by_last(texts.iter().map(|text| message(text))).await.0;
    assert_eq!(metadata(&["set:a delete:old", "set:b", "look"]).await, json!({ "kept": 0, "a": 1, "b": 1 }));
    assert_eq!(metadata(&["set:a", "clear set:b", "look"]).await, json!({ "b": 1 }));
    assert_eq!(
        metadata(&["set:sent say:hi set:dropped fail", "look"]).await,
        json!({ "old": 0, "kept": 0, "sent": 1 })
    );
}

#[tokio::test]
async fn replies_are_carried_as_the_user_sees_them() {
    let (_, said) = seen_by_last(["say:A retract:B", "draft:C", "look"].map(message)).await;
    assert_eq!(said, ["A", "C", "look"]);
}

#[tokio::test]
async fn a_reply_that_the_history_already_holds_is_there_once() {
    let history = [("agent", "A"), ("agent", "Thinking"), ("subscriber", "look")];
    let (_, said) = seen_by_last([message("say:A draft:B say:C"), with_history("look", &history)]).await;
    assert_eq!(said, ["A", "B", "C", "look"]);
}

#[tokio::test]
async fn a_reply_is_not_mistaken_for_an_older_one_with_the_same_words() {
    let earlier = [("agent", "OK"), ("subscriber", "say:OK")];
    let later = [earlier[0], earlier[1], ("subscriber", "look")];
    let (_, said) = seen_by_last([with_history("say:OK", &earlier), with_history("look", &later)]).await;
    assert_eq!(said, ["OK", "say:OK", "OK", "look"]);
}

#[tokio::test]
async fn a_reply_that_was_deleted_since_the_history_was_read_is_gone_from_it() {
    let history = [("agent", "Wait"), ("subscriber", "look")];
    let (_, said) = seen_by_last([message("retract:Wait say:Done"), with_history("look", &history)]).await;
    assert_eq!(said, ["Done", "look"]);
}

#[tokio::test]
async fn a_turn_that_did_not_wait_trusts_what_novu_sent() {
    let agent = agent().on_message(|ctx| async move {
        let seen = Value::from(ctx.metadata().current()).to_string();
        ctx.metadata().set("a", 1)?;
        Ok(seen)
    });
    let rig = Rig::with(agent, |builder| builder.finish_before_response(true)).await;
    rig.deliver(message("one")).await;
    rig.deliver(message("two")).await;
    assert_eq!(rig.replies(), ["{}", "{}"]);
}

#[tokio::test]
async fn a_newer_value_from_elsewhere_is_not_covered_by_the_one_that_an_earlier_turn_set() {
    for (delivered, expected) in [(json!({ "job": "finished" }), "finished"), (json!({}), "started")] {
        let (has_set, gate) = (Notes::<()>::new(), Notes::<()>::new());
        let rig = Rig::start(agent().on_message(with!(has_set, gate => |ctx| {
            if ctx.message().text == "look" {
                return Ok(ctx.metadata().get("job"));
            }
            ctx.metadata().set("job", "started")?;
            ctx.flush().await?;
            has_set.add(());
            gate.reach(1).await;
            Ok(None)
        })))
        .await;
        rig.deliver(message("start")).await;
        has_set.reach(1).await;
        rig.deliver(changed(message("look"), json!({ "conversation": { "metadata": delivered } }))).await;
        gate.add(());
        assert_eq!(rig.drain().await, [expected]);
    }
}

#[tokio::test]
async fn approval_requests_and_tool_results_are_carried_once_each() {
    let request = json!({
        "role": "agent", "type": "tool_approval_request", "content": "", "createdAt": "2026-01-01T00:00:00.000Z",
        "toolData": { "approvalId": "pay", "toolCallId": "pay", "toolName": "refund" },
    });
    let look = entry("subscriber", "look");
    for history in [json!([look]), json!([request, look])] {
        let (seen, gate) = (Notes::<Value>::new(), Notes::<()>::new());
        let rig = Rig::start(agent().on_message(with!(seen, gate => |ctx| {
            gate.reach(1).await;
            match ctx.message().text.as_str() {
                "ask" => ctx.request_tool_approval(ToolCall::new("pay", "refund"), None).await?,
                "run" => ctx.tool_result(ToolResult::new("pay").with_output(88)).await?,
                _ => ctx.history().iter().for_each(|entry| {
                    let entry = json!(entry);
                    let tool = &entry["toolData"];
                    seen.add(json!([entry["type"], tool["toolCallId"], tool["toolName"], tool["output"]]));
                }),
            }
            Ok(())
        })))
        .await;
        for delivery in
            [message("ask"), message("run"), changed(message("look"), json!({ "history": history }))]
        {
            rig.deliver(delivery).await;
        }
        gate.add(());
        rig.drain().await;
        assert_eq!(
            seen.all(),
            [
                json!(["tool_approval_request", "pay", "refund", null]),
                json!(["tool_result", "pay", null, 88]),
                json!(["message", null, null, null]),
            ]
        );
    }
}
