//! What each verb of a turn does on web chat.

use anyhow::{Context, Result};
use novu_agents::{
    Card, CardButton, ChatPart, ChatSnapshot, OutgoingFile, OutgoingMessage, ToolCall, ToolResult, Trigger,
};
use serde_json::json;

use super::{prompt, rows};
use crate::Novu;

facts![
    replies_arrive_in_order,
    an_edit_replaces_a_message,
    a_deleted_message_is_gone,
    a_card_s_button_reaches_on_action_though_3_19_shows_only_its_text,
    typing_shows_its_status_until_it_is_stopped,
    metadata_is_set_deleted_and_cleared_for_later_turns,
    a_trigger_starts_a_workflow_for_the_subscriber,
    reactions_and_a_quote_are_accepted_and_web_chat_shows_neither,
    a_tool_s_result_is_kept_in_the_history,
    emit_reaches_the_app_only_over_ingest_on_a_later_server,
    human_requests_take_no_other_effect_with_them_and_3_19_shows_none,
    web_chat_refuses_a_file_and_keeps_none_in_the_history,
    resolve_calls_on_resolve_and_a_new_message_reopens,
    a_failed_handler_shows_novu_s_notice_and_not_its_error,
];

fn parts(chat: &ChatSnapshot) -> impl Iterator<Item = &ChatPart> {
    chat.messages.iter().flat_map(|message| &message.parts)
}

async fn replies_arrive_in_order(novu: &Novu) -> Result<()> {
    let mut user = novu.conversation().await?;
    let turn = user.say("Count").await?;
    let _unawaited = ["One", "Two", "Three"].map(|text| turn.reply(text));
    turn.end().await?;
    user.sees(&["Count", "One", "Two", "Three"]).await.map(drop)
}

async fn an_edit_replaces_a_message(novu: &Novu) -> Result<()> {
    let mut user = novu.conversation().await?;
    let turn = user.say("Status?").await?;
    let message = turn.reply("Looking").await?;
    user.sees(&["Status?", "Looking"]).await?;
    message.edit("Shipped").await?;
    turn.end().await?;
    user.sees(&["Status?", "Shipped"]).await.map(drop)
}

async fn a_deleted_message_is_gone(novu: &Novu) -> Result<()> {
    let mut user = novu.conversation().await?;
    let turn = user.say("Status?").await?;
    let (first, second) = (turn.reply("Lost").await?, turn.reply("Stolen").await?);
    user.sees(&["Status?", "Lost", "Stolen"]).await?;
    first.delete().await?;
    turn.delete_message(second.id())?;
    turn.answer("Shipped").await?;
    user.sees(&["Status?", "Shipped"]).await.map(drop)
}

async fn a_card_s_button_reaches_on_action_though_3_19_shows_only_its_text(novu: &Novu) -> Result<()> {
    let mut user = novu.conversation().await?;
    let turn = user.say("Order 88").await?;
    let button = CardButton::new("track", "Track it").with_value("88");
    turn.reply(Card::titled("Order 88").text("It is late").actions([button])).await?;
    turn.end().await?;
    let chat = user.sees(&["Order 88", "It is late"]).await?;
    assert_eq!(parts(&chat).any(|part| matches!(part, ChatPart::Card(_))), novu.is_later());

    let card = &chat.messages.last().context("no card")?.id;
    user.chat.click(card, "track", Some("88")).await?;
    let turn = user.on_action().await?;
    assert_eq!((turn.action().action_id.as_str(), turn.action().value.as_deref()), ("track", Some("88")));
    let source = turn.action().source_message_id.clone().context("the click names no message")?;
    turn.message_handle(source).edit("It is in Lyon").await?;
    turn.end().await?;
    user.sees(&["Order 88", "It is in Lyon"]).await.map(drop)
}

async fn typing_shows_its_status_until_it_is_stopped(novu: &Novu) -> Result<()> {
    let mut user = novu.conversation().await?;
    let turn = user.say("Status?").await?;
    let status = |chat: &ChatSnapshot| chat.typing.clone().and_then(|typing| typing.status);
    turn.typing("Looking it up").await?;
    user.until("the status", |chat| status(chat).as_deref() == Some("Looking it up")).await?;
    turn.stop_typing().await?;
    user.until("no typing", |chat| chat.typing.is_none()).await?;

    turn.typing("Still looking").await?;
    user.until("the status", |chat| status(chat).as_deref() == Some("Still looking")).await?;
    turn.end().await?;
    user.until("no typing after the turn", |chat| chat.typing.is_none()).await.map(drop)
}

async fn metadata_is_set_deleted_and_cleared_for_later_turns(novu: &Novu) -> Result<()> {
    let mut user = novu.conversation().await?;
    let turn = user.say("One").await?;
    turn.metadata().set("order", json!({ "id": 88, "lines": [1.5, null] }))?;
    turn.metadata().set("draft", "x")?;
    turn.flush().await?;
    turn.metadata().delete("draft")?;
    turn.end().await?;

    let turn = user.say("Two").await?;
    assert_eq!(
        turn.payload()["conversation"]["metadata"],
        json!({ "order": { "id": 88, "lines": [1.5, null] } })
    );
    turn.metadata().clear()?;
    turn.end().await?;

    let turn = user.say("Three").await?;
    assert_eq!(turn.conversation().metadata, json!({}));
    turn.end().await
}

async fn a_trigger_starts_a_workflow_for_the_subscriber(novu: &Novu) -> Result<()> {
    let (mut user, workflow) = (novu.conversation().await?, novu.create_workflow().await?);
    let turn = user.say("Tell me when it ships").await?;
    turn.trigger(Trigger::new(&workflow).with_payload(json!({ "order": 88 })))?;
    turn.end().await?;

    let turn = user.say("Thanks").await?;
    let signals = rows(&turn, "signal").into_iter().filter_map(|row| row.signal_data.as_ref());
    let runs = signals
        .map(|signal| json!([signal["type"], signal["payload"]["workflowId"], signal["payload"]["to"]]));
    assert_eq!(Vec::from_iter(runs), [json!(["trigger", workflow, user.subscriber_id])]);
    turn.end().await
}

async fn reactions_and_a_quote_are_accepted_and_web_chat_shows_neither(novu: &Novu) -> Result<()> {
    let mut user = novu.conversation().await?;
    let turn = user.say("Hello").await?;
    let users_message = &turn.message().platform_message_id;
    turn.add_reaction(users_message, "eyes")?;
    turn.remove_reaction(users_message, "eyes")?;
    turn.reply(OutgoingMessage::new("Hi").with_quote(users_message)).await?;
    turn.end().await?;
    assert_eq!(parts(&user.sees(&["Hello", "Hi"]).await?).count(), 2);
    Ok(())
}

async fn a_tool_s_result_is_kept_in_the_history(novu: &Novu) -> Result<()> {
    let mut user = novu.conversation().await?;
    let turn = user.say("Status?").await?;
    turn.tool_started(ToolCall::new("lookup-88", "lookup").with_input(json!({ "order": 88 }))).await?;
    turn.tool_result(ToolResult::new("lookup-88").with_output(json!({ "city": "Lyon" }))).await?;
    turn.answer("In Lyon").await?;
    user.sees(&["Status?", "In Lyon"]).await?;

    let turn = user.say("Thanks").await?;
    let results = rows(&turn, "tool_result").into_iter().filter_map(|row| row.tool_data.as_ref());
    let results = results.map(|result| json!([result.tool_call_id, result.output]));
    assert_eq!(Vec::from_iter(results), [json!(["lookup-88", { "city": "Lyon" }])]);
    turn.end().await
}

async fn emit_reaches_the_app_only_over_ingest_on_a_later_server(novu: &Novu) -> Result<()> {
    let mut user = novu.conversation().await?;
    let turn = user.say("Export").await?;
    turn.emit("progress", json!({ "percent": 50 })).await?;
    turn.answer("Done").await?;
    let chat = user.sees(&["Export", "Done"]).await?;
    let events = parts(&chat).filter_map(|part| match part {
        ChatPart::Data(event) => Some(json!([event.name, event.data])),
        _ => None,
    });
    let expected = (novu.is_later() && novu.has_ingest).then(|| json!(["progress", { "percent": 50 }]));
    assert_eq!(Vec::from_iter(events), Vec::from_iter(expected));
    Ok(())
}

/// A later server shows them or drops them, by a flag that no client can see.
async fn human_requests_take_no_other_effect_with_them_and_3_19_shows_none(novu: &Novu) -> Result<()> {
    let mut user = novu.conversation().await?;
    let turn = user.say("Help").await?;
    turn.metadata().set("before", true)?;
    turn.ask_approval("May I look?")?;
    turn.ask_choice("Which colour?", ["Red", "Blue"])?;
    turn.tell("I am on it")?;
    turn.ask("Which order?")?;
    turn.metadata().set("after", true)?;
    turn.reply("Asked").await?;
    let is_refused = !novu.is_later() && !novu.has_ingest;
    let refused: &[&str] = if is_refused { &["ask_approval", "ask_choice", "tell", "ask"] } else { &[] };
    assert_eq!(turn.end_with_failures().await?, refused);
    if novu.is_later() {
        user.sees_words("Asked").await?;
    } else {
        user.sees(&["Help", "Asked"]).await?;
    }

    let turn = user.say("88").await?;
    assert_eq!(turn.payload()["conversation"]["metadata"], json!({ "before": true, "after": true }));
    turn.end().await
}

async fn web_chat_refuses_a_file_and_keeps_none_in_the_history(novu: &Novu) -> Result<()> {
    let mut user = novu.conversation().await?;
    let turn = user.say("The invoice, please").await?;
    let message = OutgoingMessage::new("Here").with_file(OutgoingFile::from_bytes("invoice.txt", b"88 EUR")?);
    assert_eq!(turn.reply(message).await.unwrap_err().status(), Some(400));
    turn.answer("I cannot attach it").await?;

    let turn = user.say("A pity").await?;
    assert_eq!(prompt(&turn), ["user: The invoice, please", "assistant: I cannot attach it", "user: A pity"]);
    assert!(!turn.payload().to_string().contains("invoice.txt"));
    turn.end().await
}

async fn resolve_calls_on_resolve_and_a_new_message_reopens(novu: &Novu) -> Result<()> {
    let mut user = novu.conversation().await?;
    let turn = user.say("That is all").await?;
    turn.resolve("Nothing to do")?;
    turn.answer("Goodbye").await?;
    user.on_resolve().await?.end().await?;
    assert_eq!(user.chat.conversations(None).await?.conversations[0].status.as_str(), "resolved");

    let turn = user.say("One more thing").await?;
    assert_eq!(turn.conversation().identifier, user.id()?);
    turn.end().await?;
    assert_eq!(user.chat.conversations(None).await?.conversations[0].status.as_str(), "active");
    Ok(())
}

async fn a_failed_handler_shows_novu_s_notice_and_not_its_error(novu: &Novu) -> Result<()> {
    let mut user = novu.conversation().await?;
    user.say("Hello").await?.fail("the password is hunter2").await?;
    let chat = user.sees_words("try again").await?;
    assert!(!format!("{chat:?}").contains("hunter2"));
    Ok(())
}
