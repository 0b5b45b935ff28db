//! Novu delivers every click on an approval, and the bridge runs its handler for the first alone.

use anyhow::{Context, Result, ensure};
use novu_agents::{
    ApprovalCard, Card, CardButton, ChatDecision, ChatPart, ChatPartState, ChatSnapshot, ToolCall, ToolResult,
};
use serde_json::{Value, json};

use super::{Skipped, rows};
use crate::Novu;
use crate::rig::{Conversation, shown};

facts![
    an_approval_runs_the_handler_with_its_tool_call,
    a_denial_runs_the_handler_as_not_approved,
    a_second_click_is_delivered_and_runs_nothing,
    a_second_click_runs_nothing_at_a_bridge_that_missed_the_first,
    a_click_while_the_tool_is_running_runs_nothing,
    a_click_after_a_denial_runs_nothing,
    a_new_message_denies_an_approval_and_a_late_click_runs_nothing,
    an_approval_is_void_if_the_user_wrote_before_its_card_was_posted,
    a_clicked_card_is_replaced_by_its_outcome,
    novu_s_own_card_is_replaced_by_its_outcome_on_3_19,
    an_overtaken_card_of_our_own_is_retired,
    a_decided_call_id_can_be_asked_for_again,
];

const CALL: &str = "refund-88";
const APPROVE: &str = "tool-approval:approve:refund-88";

fn refund() -> ToolCall {
    ToolCall::new(CALL, "refund").with_input(json!({ "order": 88 }))
}

fn own_card() -> Option<ApprovalCard> {
    let buttons = [CardButton::new(APPROVE, "Yes"), CardButton::new("tool-approval:deny:refund-88", "No")];
    Some(Card::titled("Refund?").text("Pay back 88 EUR").actions(buttons).into())
}

fn state(chat: &ChatSnapshot) -> Option<ChatPartState> {
    chat.messages.iter().flat_map(|message| &message.parts).rev().find_map(|part| match part {
        ChatPart::Approval(approval) => Some(approval.state.clone()),
        _ => None,
    })
}

/// Gives the id of the message that holds the buttons, once the user can answer.
pub(super) async fn ask_to_refund(user: &mut Conversation, card: Option<ApprovalCard>) -> Result<String> {
    let turn = user.say("Refund order 88").await?;
    let has_own_card = card.is_some();
    turn.request_tool_approval(refund(), card).await?;
    turn.end().await?;
    if has_own_card {
        user.sees_words("Pay back 88 EUR").await?;
    }
    let chat = user.until("a pending approval", |chat| !chat.pending_actions.is_empty()).await?;
    Ok(chat.messages.last().context("no message")?.id.clone())
}

/// Gives the click's delivery.
async fn approve_and_refund(user: &mut Conversation) -> Result<Value> {
    user.chat.answer_approval(CALL, ChatDecision::APPROVE).await?;
    let turn = user.on_tool_approval().await?;
    assert_eq!((turn.decision().approved, &turn.decision().tool_call), (true, &refund()));
    let delivery = turn.payload().clone();
    turn.tool_result(ToolResult::new(CALL).with_output("refunded")).await?;
    turn.answer("Refunded").await?;
    Ok(delivery)
}

async fn deny(user: &mut Conversation) -> Result<()> {
    user.chat.answer_approval(CALL, ChatDecision::DENY).await?;
    let turn = user.on_tool_approval().await?;
    assert_eq!((turn.decision().approved, &turn.decision().tool_call), (false, &refund()));
    turn.answer("No refund").await
}

/// As from a screen that still shows the buttons.
async fn click_in_vain(user: &mut Conversation, card: &str) -> Result<Value> {
    user.chat.click(card, APPROVE, None).await?;
    let delivery = user.unhandled_delivery().await?;
    assert_eq!(delivery["action"]["id"], APPROVE);
    Ok(delivery)
}

async fn an_approval_runs_the_handler_with_its_tool_call(novu: &Novu) -> Result<()> {
    let mut user = novu.conversation().await?;
    ask_to_refund(&mut user, None).await?;
    let [ChatPart::Approval(asked)] = &user.chat.snapshot().pending_actions[..] else {
        panic!("not one approval")
    };
    assert_eq!((asked.tool_name.as_str(), &asked.input), ("refund", &refund().input));
    approve_and_refund(&mut user).await?;
    user.sees_words("Refunded").await?;
    let chat = user.until("the decision", |chat| state(chat) == Some(ChatPartState::APPROVED)).await?;
    assert_eq!(chat.pending_actions, []);
    Ok(())
}

async fn a_denial_runs_the_handler_as_not_approved(novu: &Novu) -> Result<()> {
    let mut user = novu.conversation().await?;
    ask_to_refund(&mut user, None).await?;
    deny(&mut user).await?;
    user.until("the decision", |chat| state(chat) == Some(ChatPartState::DENIED)).await.map(drop)
}

async fn a_second_click_is_delivered_and_runs_nothing(novu: &Novu) -> Result<()> {
    let mut user = novu.conversation().await?;
    let card = ask_to_refund(&mut user, None).await?;
    let first = approve_and_refund(&mut user).await?;
    let second = click_in_vain(&mut user, &card).await?;
    assert_ne!(first["deliveryId"], second["deliveryId"]);
    if !novu.is_later() {
        let history = second["history"].as_array().context("no history")?;
        assert_eq!(history.iter().filter(|row| row["type"] == "tool_approval_decision").count(), 2);
    }
    Ok(())
}

async fn a_second_click_runs_nothing_at_a_bridge_that_missed_the_first(novu: &Novu) -> Result<()> {
    let mut user = novu.conversation().await?;
    let card = ask_to_refund(&mut user, None).await?;
    approve_and_refund(&mut user).await?;
    novu.restart_bridge(&mut user)?;
    click_in_vain(&mut user, &card).await.map(drop)
}

async fn a_click_while_the_tool_is_running_runs_nothing(novu: &Novu) -> Result<()> {
    let mut user = novu.conversation().await?;
    let card = ask_to_refund(&mut user, None).await?;
    user.chat.click(&card, APPROVE, None).await?;
    let refunding = user.on_tool_approval().await?;
    user.chat.click(&card, APPROVE, None).await?;
    user.until_delivered().await?;
    refunding.answer("Refunded").await?;
    assert_eq!(user.unhandled_delivery().await?["action"]["id"], APPROVE);
    Ok(())
}

async fn a_click_after_a_denial_runs_nothing(novu: &Novu) -> Result<()> {
    let mut user = novu.conversation().await?;
    let card = ask_to_refund(&mut user, None).await?;
    deny(&mut user).await?;
    novu.restart_bridge(&mut user)?;
    click_in_vain(&mut user, &card).await.map(drop)
}

async fn a_new_message_denies_an_approval_and_a_late_click_runs_nothing(novu: &Novu) -> Result<()> {
    let mut user = novu.conversation().await?;
    let card = ask_to_refund(&mut user, None).await?;
    let turn = user.say("Wait, not that one").await?;
    let decisions =
        rows(&turn, "tool_approval_decision").into_iter().filter_map(|row| row.tool_data.as_ref());
    let decisions = decisions.map(|decision| json!([decision.approval_id, decision.approved]));
    assert_eq!(Vec::from_iter(decisions), [json!([CALL, false])]);
    turn.answer("Which, then?").await?;
    user.until("no pending approval", |chat| chat.pending_actions.is_empty()).await?;
    novu.restart_bridge(&mut user)?;
    click_in_vain(&mut user, &card).await.map(drop)
}

async fn an_approval_is_void_if_the_user_wrote_before_its_card_was_posted(novu: &Novu) -> Result<()> {
    let mut user = novu.conversation().await?;
    let thinking = user.say("Refund order 88").await?;
    thinking.reply("One moment").await?;
    user.send("Wait, not that one").await?;
    user.until_delivered().await?;
    thinking.request_tool_approval(refund(), own_card()).await?;
    let card = user.sees_words("Pay back 88 EUR").await?.messages.last().context("no card")?.id.clone();
    thinking.end().await?;
    user.on_message().await?.answer("Which, then?").await?;
    click_in_vain(&mut user, &card).await.map(drop)
}

async fn a_clicked_card_is_replaced_by_its_outcome(novu: &Novu) -> Result<()> {
    let mut user = novu.conversation().await?;
    let card = ask_to_refund(&mut user, own_card()).await?;
    user.chat.click(&card, APPROVE, None).await?;
    user.on_tool_approval().await?.answer("Refunded").await?;
    let chat = user.sees_words("This request was approved.").await?;
    assert_eq!(shown(&chat).iter().filter(|text| text.contains("Pay back 88 EUR")).count(), 1);
    Ok(())
}

async fn novu_s_own_card_is_replaced_by_its_outcome_on_3_19(novu: &Novu) -> Result<()> {
    ensure!(!novu.is_later(), Skipped("a later server posts no card on web chat"));
    let mut user = novu.conversation().await?;
    ask_to_refund(&mut user, None).await?;
    deny(&mut user).await?;
    user.sees(&["Refund order 88", "This request was denied.", "No refund"]).await.map(drop)
}

/// Over the reply route Novu knows the card for the request's, and deletes it.
async fn an_overtaken_card_of_our_own_is_retired(novu: &Novu) -> Result<()> {
    let mut user = novu.conversation().await?;
    ask_to_refund(&mut user, own_card()).await?;
    user.say("Wait, not that one").await?.answer("Which, then?").await?;
    let is_retired = |text: &String| !text.contains("Pay back 88 EUR") || text.contains("withdrawn");
    user.until("the card to go", |chat| shown(chat).iter().all(is_retired)).await.map(drop)
}

async fn a_decided_call_id_can_be_asked_for_again(novu: &Novu) -> Result<()> {
    let mut user = novu.conversation().await?;
    ask_to_refund(&mut user, None).await?;
    deny(&mut user).await?;
    user.until("the decision", |chat| chat.pending_actions.is_empty()).await?;
    let card = ask_to_refund(&mut user, None).await?;
    approve_and_refund(&mut user).await?;
    click_in_vain(&mut user, &card).await.map(drop)
}
