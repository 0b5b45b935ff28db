//! Order, and how few requests it takes.

use novu_agents::{ToolResult, Trigger};
use novu_agents_emulator::{Fault, Status};
use serde_json::json;

use crate::rig::Rig;

#[tokio::test]
async fn a_turn_that_says_nothing_sends_nothing() {
    let rig = Rig::on("slack").await;
    assert_eq!(rig.turn(async |turn| turn.flush().await.map(|()| 7)).await.unwrap(), 7);
    assert_eq!(rig.novu.request_count(), 0);
}

#[tokio::test]
async fn queued_effects_ride_with_the_next_request_and_safe_ones_never_with_unsafe_ones() {
    let rig = Rig::on("slack").await;
    rig.turn(async |turn| {
        turn.metadata().set("a", 1)?;
        turn.metadata().set("b", 2)?;
        let first = turn.reply("One").await?;
        turn.add_reaction(first.id(), "eyes")?;
        turn.trigger(Trigger::new("w1"))?;
        turn.trigger(Trigger::new("w2"))?;
        turn.tool_result(ToolResult::new("call-1")).await?;
        turn.trigger(Trigger::new("w3"))?;
        turn.reply("Two").await?;
        turn.metadata().clear()
    })
    .await
    .unwrap();
    let expected = [
        "metadata metadata message",
        "reaction",
        "trigger trigger tool-use-result",
        "trigger",
        "message",
        "metadata",
    ];
    assert_eq!(rig.batches(), expected);
    let sequences: Vec<_> = rig.envelopes().iter().map(|envelope| envelope["sequence"].clone()).collect();
    assert_eq!(sequences, Vec::from_iter(1..=10));
    assert_eq!((rig.seen().messages[0].reactions.len(), rig.seen().metadata.len()), (1, 0));
}

#[tokio::test]
async fn resolve_goes_after_every_post_even_when_flushed() {
    let rig = Rig::on("slack").await;
    rig.novu.switch(|switches| switches.human_interactions = true);
    rig.turn(async |turn| {
        turn.resolve("Done")?;
        turn.metadata().set("a", 1)?;
        turn.flush().await?;
        assert_eq!(rig.batches(), ["metadata"]);
        turn.reply("Goodbye").await?;
        turn.resolve("Done at last")?;
        turn.tell("Closed")
    })
    .await
    .unwrap();
    assert_eq!(rig.batches(), ["metadata", "message", "human", "resolve"]);
    assert_eq!(rig.events()[3], json!({ "type": "resolve", "summary": "Done at last" }));
    assert_eq!((rig.seen().status, rig.seen().counted_as), (Status::Resolved, 1));
}

#[tokio::test]
async fn one_request_is_in_flight_and_the_edits_and_typing_behind_it_are_merged() {
    let rig = Rig::on("slack").await;
    rig.turn(async |turn| {
        let message = turn.reply("0").await?;
        rig.novu.inject(Fault::Stall);
        let mut waits = vec![message.edit("1")];
        rig.novu.wait_for_requests(2).await;
        for count in 2..=50 {
            waits.extend([message.edit(count.to_string()), turn.typing(&*format!("Step {count}"))]);
            tokio::task::yield_now().await;
        }
        assert_eq!(rig.novu.request_count(), 2);
        rig.novu.release();
        futures_util::future::try_join_all(waits).await?;
        assert_eq!(rig.seen().typing.unwrap(), "Step 50");
        Ok(())
    })
    .await
    .unwrap();
    assert_eq!(rig.batches(), ["message", "edit", "edit on", "off"]);
    assert_eq!(rig.texts(), ["50"]);
}

#[tokio::test]
async fn verbs_that_nobody_awaits_go_out_in_call_order_a_hundred_to_a_request() {
    let rig = Rig::on("slack").await;
    let texts: Vec<_> = (0..250).map(|number| number.to_string()).collect();
    rig.turn(async |turn| {
        texts.iter().for_each(|text| drop(turn.reply(text)));
        Ok(())
    })
    .await
    .unwrap();
    assert_eq!((rig.texts(), rig.novu.request_count()), (texts, 3));
}

#[tokio::test]
async fn messages_too_large_to_share_a_request_go_singly() {
    let rig = Rig::on("web_chat").await;
    let text = "a".repeat(4_300_000);
    rig.turn(async |turn| tokio::try_join!(turn.reply(&text), turn.reply(&text))).await.unwrap();
    assert_eq!(rig.batches(), ["message", "message"]);
}
