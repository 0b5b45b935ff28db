//! An approval settles once, whatever is clicked and whichever process gets the click.

use novu_agents::testing::TestKit;
use novu_agents::testing::emulator::{Message, UserAction};
use novu_agents::{Agent, ApprovalCard, BoxError, ToolApprovalCard, ToolCall};
use serde_json::{Value, json};

use crate::rig::{Notes, Rig, SERVERS, agent, changed, entry, message, signed, texts, with};
use crate::support::{assert_mentions, logs};

/// Asks on `refund`, with a card of its own on `titled`, and notes each decision.
fn refunder(decisions: &Notes<bool>) -> Agent {
    asker().on_tool_approval(with!(decisions => |ctx| {
        decisions.add(ctx.decision().approved);
        Ok("Done")
    }))
}

fn asker() -> Agent {
    agent().on_message(|ctx| async move {
        let own = ApprovalCard::from(ToolApprovalCard::new().with_title("Refund 88?"));
        match ctx.message().text.as_str() {
            "refund" => ctx.request_tool_approval(ToolCall::new("call", "refund"), None).await?,
            "titled" => ctx.request_tool_approval(ToolCall::new("call", "refund"), Some(own)).await?,
            _ => {}
        }
        Ok(())
    })
}

/// A kit for each generation and route.
async fn kits(platform: &str, make: impl Fn(&Notes<bool>) -> Agent) -> Vec<(TestKit, Notes<bool>)> {
    let mut kits = Vec::new();
    for (release, ingest) in SERVERS {
        let decisions = Notes::new();
        let builder = TestKit::builder([make(&decisions)]).release(release).ingest(ingest).platform(platform);
        kits.push((builder.start().await.unwrap(), decisions));
    }
    kits
}

async fn click(kit: &TestKit, approves: bool) -> Vec<Message> {
    let approval_id = Some("call".into());
    let action =
        if approves { UserAction::Approve { approval_id } } else { UserAction::Deny { approval_id } };
    kit.act(action).await.unwrap()
}

/// The last thing in each card: its outcome, or `actions` while it has buttons.
fn cards(messages: &[Message]) -> Vec<String> {
    let last = |message: &Message| Some(message.card.as_ref()?["children"].as_array()?.last()?.clone());
    let name = |last: Value| last["content"].as_str().or(last["type"].as_str()).unwrap().to_owned();
    messages.iter().filter_map(last).map(name).collect()
}

#[tokio::test]
async fn the_first_click_wins_and_its_outcome_replaces_the_card() {
    logs::install();
    for (first, outcome) in [(true, "This request was approved."), (false, "This request was denied.")] {
        for (kit, decisions) in kits("telegram", refunder).await {
            kit.say("refund").await.unwrap();
            assert_eq!(texts(&click(&kit, first).await), ["Done"]);
            assert_eq!(click(&kit, true).await, []);
            assert_eq!(click(&kit, false).await, []);
            assert_eq!(decisions.all(), [first]);
            assert_eq!(cards(&kit.messages()), [outcome]);
            assert_eq!(texts(&kit.messages()), ["refund", "Tool approval required", "Done"]);
            assert_mentions(logs::take(), "a click on a tool approval runs nothing");
        }
    }
}

#[tokio::test]
async fn the_same_holds_for_a_click_that_goes_to_on_action() {
    let by_action = |decisions: &Notes<bool>| {
        asker().on_action(with!(decisions => |ctx| {
            decisions.add(ctx.action().action_id == "tool-approval:approve:call");
            Ok(())
        }))
    };
    for (kit, decisions) in kits("slack", by_action).await {
        kit.say("refund").await.unwrap();
        click(&kit, false).await;
        click(&kit, true).await;
        assert_eq!(decisions.all(), [false]);
        assert_eq!(cards(&kit.messages()), ["This request was denied."]);
    }
}

#[tokio::test]
async fn a_card_that_the_handler_changed_is_left_as_it_made_it() {
    let editor = |_: &Notes<bool>| {
        asker().on_tool_approval(|ctx| async move {
            // Not awaited, so it is still on its way as the turn ends.
            drop(ctx.approval_message().unwrap().edit("Refunded by Ann"));
            Ok(())
        })
    };
    for (kit, _) in kits("slack", editor).await {
        kit.say("refund").await.unwrap();
        click(&kit, true).await;
        click(&kit, true).await;
        assert_eq!(texts(&kit.messages()), ["refund", "Refunded by Ann"]);
    }
}

#[tokio::test]
async fn a_handler_that_fails_is_not_run_again_by_another_click() {
    let failing = |decisions: &Notes<bool>| {
        asker().on_tool_approval(with!(decisions => |ctx| {
            decisions.add(true);
            ctx.delete_message(ctx.approval_message().unwrap().id())?;
            Err::<(), BoxError>("the bank timed out".into())
        }))
    };
    for (kit, decisions) in kits("slack", failing).await {
        kit.say("refund").await.unwrap();
        kit.approve().await.unwrap_err();
        click(&kit, true).await;
        assert_eq!(decisions.all(), [true]);
        assert_eq!(cards(&kit.messages()), ["This request was approved."]);
    }
}

#[tokio::test]
async fn a_channel_that_cannot_edit_keeps_its_card_and_still_settles_once() {
    for (kit, decisions) in kits("whatsapp", refunder).await {
        kit.say("refund").await.unwrap();
        click(&kit, true).await;
        click(&kit, true).await;
        assert_eq!(decisions.all(), [true]);
        assert!(kit.emulator().requests().iter().all(|request| !request.body.to_string().contains("edit")));
    }
}

#[tokio::test]
async fn a_new_message_voids_it_and_no_card_keeps_its_buttons() {
    for text in ["refund", "titled"] {
        for (kit, decisions) in kits("slack", refunder).await {
            kit.say(text).await.unwrap();
            kit.say("never mind").await.unwrap();
            // Novu deletes its own card, and one that came in the same request as the approval.
            let is_ours_to_retire = text == "titled" && kit.emulator().switches().ingest;
            let withdrawn = "This request was withdrawn, because the conversation moved on.";
            assert_eq!(cards(&kit.messages()), Vec::from_iter(is_ours_to_retire.then_some(withdrawn)));
            assert_eq!(click(&kit, true).await, []);
            assert!(decisions.all().is_empty());
        }
    }
}

#[tokio::test]
async fn a_message_written_before_the_card_was_posted_voids_it_too() {
    for (text, retired_at_once) in [("refund", false), ("titled", true)] {
        let gate = Notes::<()>::new();
        let slow = |decisions: &Notes<bool>| {
            refunder(decisions).on_message(with!(gate => |ctx| {
                if ctx.message().text == text {
                    gate.add(());
                    gate.reach(gate.all().len() + 1).await;
                    let own = retired_at_once.then(|| ToolApprovalCard::new().with_title("Refund 88?").into());
                    ctx.request_tool_approval(ToolCall::new("call", "refund"), own).await?;
                }
                Ok(())
            }))
        };
        for (kit, decisions) in kits("slack", slow).await {
            let started = gate.all().len() + 1;
            let second_thoughts = async {
                gate.reach(started).await;
                let said = kit.say("wait, no");
                let (said, ()) = tokio::join!(biased; said, async { gate.add(()) });
                said
            };
            let (first, second) = tokio::join!(kit.say(text), second_thoughts);
            first.and(second).unwrap();
            let withdrawn = "This request was withdrawn, because the conversation moved on.";
            assert_eq!(cards(&kit.messages()), [if retired_at_once { withdrawn } else { "actions" }]);
            click(&kit, true).await;
            assert!(decisions.all().is_empty());
            assert_eq!(cards(&kit.messages()), [withdrawn]);
        }
    }
}

#[tokio::test]
async fn a_call_s_id_can_be_used_again_once_it_is_decided() {
    for platform in ["slack", "web_chat"] {
        for (kit, decisions) in kits(platform, refunder).await {
            for approves in [true, false, true] {
                kit.say("refund").await.unwrap();
                click(&kit, approves).await;
                click(&kit, true).await;
            }
            kit.say("refund").await.unwrap();
            kit.say("refund").await.unwrap();
            click(&kit, true).await;
            assert_eq!(decisions.all(), [true, false, true, true]);
        }
    }
}

fn row(second: u32, role: &str, kind: &str, tool: Value) -> Value {
    let created_at = format!("2026-01-01T00:00:{second:02}.000Z");
    changed(entry(role, ""), json!({ "type": kind, "toolData": tool, "createdAt": created_at }))
}

fn request(second: u32) -> Value {
    row(second, "agent", "tool_approval_request", json!({ "approvalId": "call", "toolName": "refund" }))
}

fn decision(second: u32, role: &str, approved: bool) -> Value {
    row(second, role, "tool_approval_decision", json!({ "approvalId": "call", "approved": approved }))
}

fn written(second: u32) -> Value {
    row(second, "subscriber", "message", Value::Null)
}

/// The delivery of a click on the card `card`, at this second.
fn clicked(second: u32, button: &str, card: &str, history: &[Value]) -> Value {
    let members = json!({
        "event": "onAction",
        "message": null,
        "timestamp": format!("2026-01-01T00:00:{second:02}.500Z"),
        "action": { "id": format!("tool-approval:{button}:call"), "sourceMessageId": card },
        "history": history,
    });
    changed(message(&format!("click {second}")), members)
}

/// The decisions that a process which has seen nothing else runs for these deliveries.
async fn decided(deliveries: impl IntoIterator<Item = Value>) -> Vec<bool> {
    let decisions = Notes::new();
    let rig = Rig::start(refunder(&decisions)).await;
    for delivery in deliveries {
        rig.deliver(delivery).await;
    }
    rig.drain().await;
    decisions.all()
}

#[tokio::test]
async fn another_process_knows_a_later_click_by_the_history_alone() {
    let (user, system) = ("subscriber", "system");
    for (history, expected) in [
        (vec![written(0), request(1), decision(2, user, true)], vec![true]),
        (vec![request(1), decision(2, user, true), written(3), decision(4, system, false)], vec![true]),
        (vec![request(1), decision(2, user, true), decision(3, user, true)], vec![]),
        (vec![request(1), decision(2, user, false), decision(3, user, true)], vec![]),
        (vec![request(1), decision(2, user, false)], vec![]),
        (vec![request(1), written(2), decision(3, system, false), decision(4, user, true)], vec![]),
        (vec![request(1), written(2), decision(3, user, true)], vec![]),
        (vec![request(1), decision(2, user, true), request(3), decision(4, user, true)], vec![true]),
        // The request is older than the history, and so than this message.
        (vec![written(2), decision(3, user, true)], vec![]),
    ] {
        assert_eq!(decided([clicked(9, "approve", "1", &history)]).await, expected, "{history:?}");
    }
}

#[tokio::test]
async fn clicks_that_each_find_the_other_run_once_with_the_first_decision() {
    let both = [request(1), decision(2, "subscriber", false), decision(3, "subscriber", true)];
    assert_eq!(decided([clicked(2, "deny", "1", &both), clicked(3, "approve", "1", &both)]).await, [false]);

    // The first of three went to another process.
    let three = [&both[..], &[decision(4, "subscriber", true)]].concat();
    assert!(
        decided([clicked(4, "approve", "1", &three), clicked(3, "approve", "1", &both)]).await.is_empty()
    );
}

#[tokio::test]
async fn a_click_with_no_history_is_settled_by_memory() {
    assert_eq!(decided([clicked(1, "approve", "1", &[]), clicked(2, "approve", "1", &[])]).await, [true]);
}

#[tokio::test]
async fn an_old_card_does_not_decide_a_new_request_with_its_id() {
    let mut history = vec![request(1), decision(2, "subscriber", true)];
    let first = clicked(2, "approve", "old", &history);
    history.extend([request(3), decision(4, "subscriber", true)]);
    let stale = clicked(4, "approve", "old", &history);
    history.push(decision(5, "subscriber", false));
    assert_eq!(decided([first, stale, clicked(5, "deny", "new", &history)]).await, [true, false]);
}

#[tokio::test]
async fn the_human_response_beats_the_button() {
    let history = [request(1), decision(2, "subscriber", true)];
    for (status, expected) in [("expired", vec![]), ("canceled", vec![]), ("denied", vec![false])] {
        let response =
            json!({ "requestId": "tool_approval:call", "status": status, "expired": status == "expired" });
        let click = changed(clicked(2, "approve", "1", &history), json!({ "humanResponse": response }));
        assert_eq!(decided([click]).await, expected);
    }
}

#[tokio::test]
async fn a_written_yes_is_a_decision_and_not_a_new_message() {
    let history = [written(0), request(1), written(2), decision(3, "subscriber", true)];
    let answer = changed(clicked(3, "approve", "1", &history), json!({ "platform": "sendblue" }));
    assert_eq!(decided([answer]).await, [true]);
}

#[tokio::test]
async fn a_queue_may_try_the_deciding_delivery_again_and_no_other() {
    let decisions = Notes::new();
    let rig = Rig::start(refunder(&decisions)).await;
    for second in [1, 1, 2] {
        let delivery = rig.bridge.accept(&signed(clicked(second, "approve", "1", &[]))).delivery.unwrap();
        rig.bridge.run(&delivery, true).await.unwrap();
    }
    assert_eq!(decisions.all(), [true, true]);
}
