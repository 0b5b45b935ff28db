//! Running a turn again.

use futures_util::stream;
use novu_agents::{OutgoingMessage, Result, ToolCall, ToolResult, Trigger, Turn};

use crate::rig::Rig;

/// From Python's `uuid.uuid5`. If these change, a job that is retried across an upgrade posts twice.
const PINNED: [&str; 4] = [
    "msg_d95d0ce6-0540-5f52-aaaa-9479b89dde1f",
    "msg_29e976a2-388f-515c-9472-542c48e8b917",
    "msg_39eda193-869e-5052-945c-d5298195ef36",
    "msg_c8aeec09-704b-572e-9a4e-78e8f7f65cc1",
];

#[tokio::test]
async fn message_ids_never_change() {
    let mut rig = Rig::on("slack").await;
    for _ in 0..2 {
        let ids = rig.keyed("job-7", async |turn| {
            turn.reply(" ").await.unwrap_err();
            let messages = [
                turn.reply("One").await?,
                turn.reply(OutgoingMessage::new("Receipt").with_key("receipt")).await?,
                turn.stream(stream::iter(["Two"])).await?.unwrap(),
                turn.reply("Three").await?,
            ];
            Ok(messages.map(|message| message.id().to_owned()))
        });
        assert_eq!(ids.await.unwrap(), PINNED);
        assert_eq!(
            rig.seen().messages.iter().flat_map(|message| &message.client_id).collect::<Vec<_>>(),
            PINNED
        );
        rig.conversation.conversation_id = crate::support::CONVERSATION.into();
    }
}

#[tokio::test]
async fn a_rerun_keeps_the_first_text_at_a_position_but_a_stream_ends_with_its_own() {
    let rig = Rig::on("slack").await;
    for run in ["first", "second"] {
        rig.keyed("job", async |turn| {
            turn.reply(format!("Reply of the {run} run")).await?;
            turn.stream(stream::iter(["Stream of the ", run, " run"])).await
        })
        .await
        .unwrap();
    }
    assert_eq!(rig.texts(), ["Reply of the first run", "Stream of the second run"]);
}

#[tokio::test]
async fn a_stream_takes_one_position_however_many_messages_it_fills() {
    let rig = Rig::on("telegram").await;
    for words in [10, 2000] {
        rig.keyed("job", async |turn| {
            turn.stream(stream::iter(["word ".repeat(words)])).await?;
            turn.reply("After").await
        })
        .await
        .unwrap();
    }
    let (after, streamed): (Vec<_>, Vec<_>) = rig.texts().into_iter().partition(|text| text == "After");
    assert_eq!((after.len(), streamed.concat()), (1, "word ".repeat(2000)));
}

#[tokio::test]
async fn another_key_no_key_or_another_conversation_posts_again() {
    let mut rig = Rig::on("slack").await;
    let hello = async |turn: Turn| turn.reply("Hello").await;
    rig.keyed("a", hello).await.unwrap();
    rig.keyed("b", hello).await.unwrap();
    rig.turn(hello).await.unwrap();
    rig.turn(hello).await.unwrap();
    assert_eq!(rig.texts().len(), 4);
    rig.conversation.conversation_id = rig.novu.open_conversation("slack");
    rig.keyed("a", hello).await.unwrap();
    assert_eq!(rig.texts(), ["Hello"]);
}

#[tokio::test]
async fn a_rerun_repeats_all_that_is_not_a_message() {
    let rig = Rig::on("slack").await;
    rig.novu.switch(|switches| switches.human_interactions = true);
    let everything = async |turn: Turn| -> Result<()> {
        turn.trigger(Trigger::new("w"))?;
        turn.ask("Why?")?;
        turn.request_tool_approval(ToolCall::new("call-1", "refund"), None).await?;
        turn.tool_result(ToolResult::new("call-1")).await?;
        turn.emit("progress", 1).await?;
        turn.resolve(None)
    };
    rig.keyed("job", everything).await.unwrap();
    rig.keyed("job", everything).await.unwrap();
    for kind in ["trigger", "toolApprovalRequest", "toolResult", "custom", "resolve"] {
        assert_eq!(rig.recorded(kind), 2, "{kind}");
    }
    assert_eq!(rig.seen().human_requests.iter().filter(|request| request.kind == "ask").count(), 2);
    let envelopes = rig.envelopes();
    assert_ne!(envelopes[0]["runId"], envelopes.last().unwrap()["runId"]);
}
