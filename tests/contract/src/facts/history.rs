//! What a delivery says of the conversation so far, and what a model is given.

use anyhow::Result;
use novu_agents::Card;
use serde_json::json;

use super::{prompt, rows};
use crate::Novu;

facts![
    the_history_ends_with_the_message_being_delivered,
    edits_and_deletions_are_rows_on_3_19_and_a_model_gets_the_result,
    a_card_s_content_is_the_text_of_its_body_on_3_19,
    the_history_is_the_newest_50_rows,
];

async fn the_history_ends_with_the_message_being_delivered(novu: &Novu) -> Result<()> {
    let mut user = novu.conversation().await?;
    user.say("Yes").await?.answer("Are you sure?").await?;
    let turn = user.say("Yes").await?;
    let history = turn.history().iter().map(|row| json!([row.role, row.content]));
    assert_eq!(
        json!(Vec::from_iter(history)),
        json!([["subscriber", "Yes"], ["agent", "Are you sure?"], ["subscriber", "Yes"]])
    );
    assert_eq!(prompt(&turn), ["user: Yes", "assistant: Are you sure?", "user: Yes"]);
    turn.end().await
}

async fn edits_and_deletions_are_rows_on_3_19_and_a_model_gets_the_result(novu: &Novu) -> Result<()> {
    let mut user = novu.conversation().await?;
    let turn = user.say("Status?").await?;
    turn.reply("Looking").await?.edit("Shipped").await?;
    turn.reply("Oops").await?.delete().await?;
    turn.end().await?;

    let turn = user.say("Thanks").await?;
    if !novu.is_later() {
        let history = turn.payload()["history"].as_array().into_iter().flatten();
        let types = Vec::from_iter(history.map(|row| &row["type"]));
        assert_eq!(types, ["message", "message", "edit", "message", "delete", "message"]);
    }
    assert_eq!(prompt(&turn), ["user: Status?", "assistant: Shipped", "user: Thanks"]);
    turn.end().await
}

async fn a_card_s_content_is_the_text_of_its_body_on_3_19(novu: &Novu) -> Result<()> {
    let mut user = novu.conversation().await?;
    let turn = user.say("Status?").await?;
    turn.reply(Card::titled("Order 88").text("It is late")).await?;
    turn.end().await?;

    let turn = user.say("Thanks").await?;
    let card = rows(&turn, "message")[1];
    assert_eq!(card.rich_content.as_ref().map(|content| &content["card"]["title"]), Some(&json!("Order 88")));
    if !novu.is_later() {
        assert_eq!(card.content, "It is late");
    }
    turn.end().await
}

async fn the_history_is_the_newest_50_rows(novu: &Novu) -> Result<()> {
    let mut user = novu.conversation().await?;
    let turn = user.say("Count").await?;
    for number in 1..=52 {
        turn.reply(format!("Number {number}")).await?;
    }
    turn.end().await?;

    let turn = user.say("Enough").await?;
    let expected = (4..=52).map(|number| format!("Number {number}")).chain(["Enough".into()]);
    assert_eq!(
        Vec::from_iter(turn.history().iter().map(|row| row.content.clone())),
        Vec::from_iter(expected)
    );
    turn.end().await
}
