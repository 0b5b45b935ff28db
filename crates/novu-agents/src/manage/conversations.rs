//! Conversations and their timelines.

use novu_agents_protocol::management as check;
use novu_agents_protocol::replay::Repeat::Read;
use novu_agents_protocol::text::excerpt;
use serde_json::Value;

use super::{Paged, answer};
use crate::transport::Surface;
use crate::transport::path::check_id;
use crate::{
    Activity, Client, ConversationFilter, ConversationRecord, ConversationStatus, ErrorKind, NovuError,
    Result,
};

/// The conversations of an environment. Novu's community edition does not have these routes.
#[derive(Clone, Debug)]
pub struct Conversations(pub(super) Client);

impl Conversations {
    /// The conversations that fit a [`ConversationFilter`], newest first.
    pub fn list(&self, filter: impl Into<Value>) -> Paged<ConversationRecord> {
        Paged::new(
            (self.0.clone(), check::conversation_filter(filter.into())),
            |query, after, limit| async move {
                let (filter, after) = (&query.1.clone()?, after.as_deref());
                let platforms = &Vec::from_iter(filter.platforms.iter().map(ToString::to_string));
                let list = |routes: crate::routes::Client| async move {
                    let page = routes.list_conversations(
                        after,
                        filter.agent_id.as_deref(),
                        filter.created_after.as_deref(),
                        filter.identifier.as_deref(),
                        Some(limit),
                        Some(platforms).filter(|platforms| !platforms.is_empty()),
                        filter.status.as_ref().map(ConversationStatus::as_str),
                        filter.subscriber_id.as_deref(),
                    );
                    page.await
                };
                query.0.manage(Surface::Conversations, Read, list).await
            },
        )
    }

    /// One conversation, by its `conv_…` identifier.
    pub async fn get(&self, identifier: &str) -> Result<ConversationRecord> {
        check_id("identifier", identifier)?;
        if self.0.transport.settings.bearer_token.is_some() {
            let get =
                |routes: crate::routes::Client| async move { routes.get_conversation(identifier).await };
            return self.0.manage(Surface::Conversations, Read, get).await.and_then(answer);
        }
        // Only the dashboard is known to call the route for one conversation.
        let mut similar = self.list(ConversationFilter::new().with_identifier(identifier));
        while let Some(conversation) = similar.try_next().await? {
            if conversation.identifier == identifier {
                return Ok(conversation);
            }
        }
        let shown = excerpt(identifier, 100);
        Err(NovuError::new(
            ErrorKind::NotFound,
            format!("There is no conversation `{shown}`. Give its `conv_…` identifier, as a list shows it."),
        ))
    }

    /// A conversation's timeline, oldest first, by its `conv_…` identifier.
    pub fn activities(&self, identifier: &str) -> Paged<Activity> {
        Paged::new((self.0.clone(), identifier.to_owned()), |query, after, limit| async move {
            let (client, identifier, after) = (&query.0, &query.1, after.as_deref());
            check_id("identifier", identifier)?;
            let list = |routes: crate::routes::Client| async move {
                routes.list_activities(identifier, after, Some(limit), Some("createdAt"), Some("ASC")).await
            };
            client.manage(Surface::Conversations, Read, list).await
        })
    }
}
