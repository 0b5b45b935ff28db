//! Markdown that one message on its channel cannot hold.

use novu_agents::{OutgoingMessage, Turn};

use crate::rig::Rig;
use crate::support::{assert_mentions, logs};

fn report() -> String {
    "Your parcel left the depot now. ".repeat(200)
}

#[tokio::test]
async fn a_long_reply_arrives_whole_on_telegram_and_once_in_a_second_run() {
    let rig = Rig::on("telegram").await;
    let code = async |turn: Turn| {
        let last = turn.reply(OutgoingMessage::from(report()).with_quote("1:1")).await?;
        turn.reply("Done").await?;
        Ok(last.id().to_owned())
    };
    let last = rig.keyed("job", code).await.unwrap();
    rig.keyed("job", code).await.unwrap();
    let texts = rig.texts();
    assert_eq!((texts.len(), texts.concat()), (3, report() + "Done"));
    assert_eq!(rig.seen().messages[1].client_id, Some(last));
    let is_quoting =
        Vec::from_iter(rig.events()[..2].iter().map(|event| event.to_string().contains("\"1:1\"")));
    assert_eq!(is_quoting, [true, false]);
}

#[tokio::test]
async fn a_channel_that_drops_nothing_gets_one_message() {
    let rig = Rig::on("slack").await;
    rig.turn(async |turn| turn.reply(report().repeat(3)).await).await.unwrap();
    assert_eq!(rig.batches(), ["message"]);
}

#[tokio::test]
async fn a_long_edit_on_telegram_warns() {
    logs::install();
    let rig = Rig::on("telegram").await;
    rig.turn(async |turn| turn.reply("Soon").await?.edit(report()).await).await.unwrap();
    assert_mentions(logs::take(), "may drop what an edit has past 3896 characters");
}
