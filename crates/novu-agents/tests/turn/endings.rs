//! Each way in which a turn ends, and what it leaves behind.

use novu_agents::{BoxError, ErrorKind, Outcome, ToolCall, Trigger};
use novu_agents_emulator::{Fault, PlanStatus, Status};

use crate::rig::Rig;
use crate::support::{assert_mentions, verdict};

#[tokio::test]
async fn failing_code_drops_what_is_queued_stops_typing_and_shows_the_user_nothing() {
    let rig = Rig::on("slack").await;
    let result: Result<(), BoxError> = (rig.client)
        .turn(rig.conversation.clone(), async |turn| {
            turn.resolve(None)?;
            turn.typing("Looking").await?;
            turn.metadata().set("a", 1)?;
            turn.trigger(Trigger::new("w"))?;
            Err("the database is down".into())
        })
        .await;
    assert_eq!(result.unwrap_err().to_string(), "the database is down");
    assert_eq!(rig.batches(), ["on", "off"]);
    assert_eq!((rig.seen().typing, rig.seen().status), (None, Status::Active));
}

#[tokio::test]
async fn typing_that_was_stopped_is_not_stopped_again_unless_that_failed() {
    let rig = Rig::on("slack").await.without_retries();
    rig.turn(async |turn| turn.typing(None).await.and(turn.stop_typing().await)).await.unwrap();
    assert_eq!(rig.batches(), ["on", "off"]);
    rig.turn(async |turn| {
        turn.typing(None).await?;
        rig.novu.inject(Fault::DropRequest);
        Ok(turn.stop_typing().await.unwrap_err())
    })
    .await
    .unwrap();
    assert_eq!(rig.seen().typing, None);
}

#[tokio::test]
async fn a_plan_card_is_closed_and_where_there_is_none_no_run_is_ended() {
    for (platform, closing) in [("slack", "run-finish"), ("web_chat", "off")] {
        let rig = Rig::on(platform).await;
        rig.turn(async |turn| {
            turn.typing(None).await.and(turn.tool_started(ToolCall::new("c", "find")).await)
        })
        .await
        .unwrap();
        assert_eq!(rig.batches(), ["on", "tool-use-start", closing]);
        let plan = rig.seen().plan.map(|plan| plan.status);
        assert_eq!((rig.seen().typing, plan), (None, (platform == "slack").then_some(PlanStatus::Finished)));
    }
}

#[tokio::test]
async fn a_turn_that_has_ended_refuses_every_verb() {
    let rig = Rig::on("slack").await;
    let (message, turn) = rig.turn(async |turn| Ok((turn.reply("Hello").await?, turn))).await.unwrap();
    for error in [
        turn.reply("Late").await.unwrap_err(),
        message.edit("Late").await.unwrap_err(),
        turn.metadata().set("a", 1).unwrap_err(),
        turn.stream_writer().unwrap_err(),
        turn.flush().await.unwrap_err(),
    ] {
        assert_eq!(verdict(&error), (ErrorKind::TurnEnded, Outcome::NotApplied));
    }
    assert_eq!((rig.novu.request_count(), turn.metadata().get("a")), (1, None));

    rig.turn(async |later| later.message_handle(message.id()).edit("Edited later").await).await.unwrap();
    assert_eq!(rig.texts(), ["Edited later"]);
}

#[tokio::test]
async fn abort_turn_ends_the_turn() {
    let rig = Rig::on("web_chat").await;
    let error = rig.turn(async |turn| {
        turn.reply("One").await?;
        assert!(rig.novu.stop_turn(rig.envelopes()[0]["turnId"].as_str().unwrap()));
        turn.resolve(None)?;
        let error = turn.reply("Two").await.unwrap_err();
        assert_eq!(
            verdict(&error),
            (ErrorKind::TurnEnded, Outcome::Partial),
            "a second run would post One again"
        );
        turn.reply("Three").await
    });
    assert_mentions(error.await.unwrap_err(), "The user stopped the turn");
    assert_eq!((rig.novu.request_count(), rig.texts()), (2, vec!["One".into()]));
}

#[tokio::test]
async fn a_cancelled_turn_abandons_its_request_sends_no_more_and_stops_typing() {
    for hangs_on_stop in [false, true] {
        let rig = Rig::on("slack").await;
        let hung = rig.turn(async |turn| {
            turn.typing(None).await?;
            rig.novu.inject(Fault::Hang);
            turn.resolve(None)?;
            if hangs_on_stop { turn.stop_typing().await } else { turn.reply("Hello").await.map(drop) }
        });
        tokio::select! {
            result = hung => panic!("{result:?}"),
            _ = rig.novu.wait_for_requests(2) => {}
        }
        rig.novu.wait_for_requests(3).await;
        assert_eq!(rig.batches()[2..], ["off"]);
    }
}
