//! `client.turn`: speaking in a conversation from outside a handler.

use anyhow::Result;
use novu_agents::{ConversationRef, ErrorKind, MessageHandle, Turn, TurnOptions};

use super::prompt;
use crate::Novu;
use crate::rig::Conversation;

facts![
    a_turn_without_a_key_works_with_ingest_on_or_off,
    a_keyed_turn_posts_once_and_without_ingest_must_opt_in,
    a_reference_without_its_integration_needs_ingest,
    an_unknown_conversation_is_not_found,
];

/// A conversation, and the reference that its first handler stored.
async fn started(novu: &Novu) -> Result<(Conversation, ConversationRef)> {
    let mut user = novu.conversation().await?;
    let turn = user.say("Report?").await?;
    let stored = serde_json::to_string(turn.conversation_ref())?;
    turn.end().await?;
    Ok((user, serde_json::from_str(&stored)?))
}

async fn report(turn: Turn) -> novu_agents::Result<MessageHandle> {
    turn.reply("Ready").await
}

async fn a_turn_without_a_key_works_with_ingest_on_or_off(novu: &Novu) -> Result<()> {
    let (mut user, reference) = started(novu).await?;
    let job = novu.client.turn(reference, async |turn| {
        turn.metadata().set("report", "sent")?;
        turn.reply("Working").await?.edit("Ready").await
    });
    job.await?;
    user.sees(&["Report?", "Ready"]).await?;

    let turn = user.say("Thanks").await?;
    assert_eq!(turn.metadata().get("report"), Some("sent".into()));
    assert_eq!(prompt(&turn), ["user: Report?", "assistant: Ready", "user: Thanks"]);
    turn.end().await
}

async fn a_keyed_turn_posts_once_and_without_ingest_must_opt_in(novu: &Novu) -> Result<()> {
    let (mut user, reference) = started(novu).await?;
    let keyed = TurnOptions::new().key("job-1");
    let run = async |options| novu.client.turn_with(reference.clone(), options, report).await;
    if novu.has_ingest {
        run(keyed.clone()).await?;
        run(keyed).await?;
    } else {
        assert_eq!(run(keyed.clone()).await.unwrap_err().kind(), ErrorKind::NotFound);
        run(keyed.allow_reply_route(true)).await?;
    }
    let turn = user.say("Thanks").await?;
    assert_eq!(prompt(&turn), ["user: Report?", "assistant: Ready", "user: Thanks"]);
    turn.end().await
}

async fn a_reference_without_its_integration_needs_ingest(novu: &Novu) -> Result<()> {
    let (user, reference) = started(novu).await?;
    let bare = ConversationRef::new(reference.agent_id, reference.conversation_id);
    let result = novu.client.turn(bare, report).await;
    if novu.has_ingest {
        result?;
        user.sees(&["Report?", "Ready"]).await?;
    } else {
        assert_eq!(result.unwrap_err().kind(), ErrorKind::NotFound);
    }
    Ok(())
}

async fn an_unknown_conversation_is_not_found(novu: &Novu) -> Result<()> {
    let (_user, mut reference) = started(novu).await?;
    reference.conversation_id = "0".repeat(24);
    let error = novu.client.turn(reference, report).await.unwrap_err();
    assert!(error.to_string().contains("Conversation not found"), "{error}");
    Ok(())
}
