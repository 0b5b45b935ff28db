//! A stream is a message and its edits, which release 3.19 keeps as rows of the history.

use std::time::Duration;

use anyhow::{Result, ensure};
use futures_util::{StreamExt, stream};

use super::{Skipped, prompt};
use crate::Novu;
use crate::rig::shown;

facts![
    a_stream_grows_in_one_message_and_a_model_remembers_all_of_it,
    a_message_in_the_middle_of_a_stream_does_not_split_it_for_a_model,
    a_minute_s_stream_costs_at_most_15_rows,
];

async fn a_stream_grows_in_one_message_and_a_model_remembers_all_of_it(novu: &Novu) -> Result<()> {
    let mut user = novu.conversation().await?;
    let turn = user.say("Status?").await?;
    let writer = turn.stream_writer()?;
    writer.push("Your order")?;
    user.sees(&["Status?", "Your order"]).await?;
    writer.push(" is **in")?;
    user.sees(&["Status?", "Your order is **in**"]).await?;
    writer.push(" Lyon**.")?;
    writer.finish().await?;
    turn.end().await?;
    user.sees(&["Status?", "Your order is **in Lyon**."]).await?;

    let turn = user.say("Thanks").await?;
    assert_eq!(prompt(&turn), ["user: Status?", "assistant: Your order is **in Lyon**.", "user: Thanks"]);
    turn.end().await
}

async fn a_message_in_the_middle_of_a_stream_does_not_split_it_for_a_model(novu: &Novu) -> Result<()> {
    let mut user = novu.conversation().await?;
    let turn = user.say("Status?").await?;
    let writer = turn.stream_writer()?;
    writer.push("Your order")?;
    user.sees(&["Status?", "Your order"]).await?;
    user.send("Hurry").await?;
    user.until_delivered().await?;
    writer.push(" is in Lyon.")?;
    writer.finish().await?;
    turn.end().await?;

    let (status, answer) = ("user: Status?", "assistant: Your order is in Lyon.");
    let turn = user.on_message().await?;
    assert_eq!(prompt(&turn), [status, answer, "user: Hurry"]);
    turn.end().await?;
    let turn = user.say("Thanks").await?;
    assert_eq!(prompt(&turn), [status, answer, "user: Hurry", "user: Thanks"]);
    turn.end().await
}

async fn a_minute_s_stream_costs_at_most_15_rows(novu: &Novu) -> Result<()> {
    ensure!(!novu.settings.is_emulator, Skipped("takes a minute"));
    let mut user = novu.conversation().await?;
    let turn = user.say("Tell me a story").await?;
    let words = Vec::from_iter((1..=240).map(|number| format!("word{number} ")));
    let (start, pace) = (tokio::time::Instant::now(), Duration::from_millis(250));
    let model = stream::iter(words.iter().zip(0..)).then(async |(word, index)| {
        tokio::time::sleep_until(start + pace * index).await;
        word
    });
    turn.stream(model).await?;
    turn.end().await?;
    let story = words.concat();
    user.sees(&["Tell me a story", story.trim_end()]).await?;
    let again = novu.chat(&user.subscriber_id)?.conversation_id(user.id()?).connect().await?;
    assert_eq!(shown(&again.snapshot()), ["Tell me a story", story.trim_end()]);

    let turn = user.say("Thanks").await?;
    let streams_rows =
        turn.payload()["history"].as_array().into_iter().flatten().filter(|row| row["role"] == "agent");
    assert!(streams_rows.clone().count() <= 15, "{} rows", streams_rows.count());
    let remembered = Vec::from_iter(prompt(&turn).iter().map(|message| message.trim_end().to_owned()));
    assert_eq!(
        remembered,
        ["user: Tell me a story", &format!("assistant: {}", story.trim_end()), "user: Thanks"]
    );
    turn.end().await
}
