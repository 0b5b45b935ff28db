//! A subscriber's session.

use anyhow::Result;
use novu_agents::{ChatConnection, ErrorKind};

use crate::Novu;
use crate::rig::random_name;

facts![
    a_new_subscriber_signs_in_and_has_no_conversations,
    an_unknown_application_gets_400,
    a_subscriber_cannot_open_the_conversation_of_another,
];

async fn a_new_subscriber_signs_in_and_has_no_conversations(novu: &Novu) -> Result<()> {
    let user = novu.conversation().await?;
    assert_eq!(user.chat.snapshot().connection, ChatConnection::CONNECTED);
    assert_eq!(user.chat.conversations(None).await?.conversations, []);
    Ok(())
}

async fn an_unknown_application_gets_400(novu: &Novu) -> Result<()> {
    let error = novu.chat_in(&random_name(), &novu.new_subscriber()?)?.connect().await.unwrap_err();
    assert_eq!(error.status(), Some(400));
    Ok(())
}

async fn a_subscriber_cannot_open_the_conversation_of_another(novu: &Novu) -> Result<()> {
    let (mut owner, other) = (novu.conversation().await?, novu.conversation().await?);
    owner.say("My address is private").await?.end().await?;
    assert_eq!(other.chat.open(Some(&owner.id()?)).await.unwrap_err().kind(), ErrorKind::NotFound);
    assert_eq!(other.chat.conversations(None).await?.conversations, []);
    Ok(())
}
