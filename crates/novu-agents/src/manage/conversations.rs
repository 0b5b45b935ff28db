//! Conversations and their timelines.

use std::sync::atomic::Ordering;

use novu_agents_protocol::management as check;
use novu_agents_protocol::replay::Repeat;
use novu_agents_protocol::text::excerpt;
use serde_json::{Value, json};

use super::{Paged, answer, data, deleted, repeat};
use crate::transport::path::check_id;
use crate::transport::{RouteGroup, RouteResult};
use crate::{
    Activity, CallOptions, Client, ConversationFilter, ConversationRecord, ConversationStatus, ErrorKind,
    NovuError, Result, routes,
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
                let list = |routes: routes::Client| async move {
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
                query.0.read_conversations(repeat::CONVERSATIONS_LIST, list).await
            },
        )
    }

    /// One conversation, by its `conv_…` identifier.
    pub async fn get(&self, identifier: &str) -> Result<ConversationRecord> {
        check_id("identifier", identifier)?;
        if self.0.reads_with_token() {
            let get = |routes: routes::Client| async move { routes.get_conversation(identifier).await };
            return self.0.manage(with_token(), repeat::CONVERSATIONS_GET, get).await.and_then(answer);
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
            let list = |routes: routes::Client| async move {
                routes.list_activities(identifier, after, Some(limit), Some("createdAt"), Some("ASC")).await
            };
            client.read_conversations(repeat::CONVERSATIONS_ACTIVITIES, list).await
        })
    }

    /// Applies a [`ConversationUpdate`](crate::ConversationUpdate). This needs the client's bearer token.
    pub async fn update(&self, identifier: &str, update: impl Into<Value>) -> Result<ConversationRecord> {
        check_id("identifier", identifier)?;
        let body = &check::conversation_update(update.into())?;
        let update =
            |routes: routes::Client| async move { routes.update_conversation(identifier, body).await };
        self.0.manage(with_token(), repeat::CONVERSATIONS_UPDATE, update).await.map(data)
    }

    /// Deletes a conversation and its timeline. This needs the client's bearer token.
    pub async fn delete(&self, identifier: &str) -> Result<()> {
        check_id("identifier", identifier)?;
        let delete = |routes: routes::Client| async move { routes.delete_conversation(identifier).await };
        deleted(self.0.manage(with_token(), repeat::CONVERSATIONS_DELETE, delete).await)
    }
}

/// The reference of a row that is a conversation. Only its participants have the agent's identifier.
pub(super) fn reference(row: &Value) -> Option<Value> {
    let own_agent =
        row["participants"].as_array()?.iter().find(|participant| participant["id"] == row["_agentId"])?;
    let (agent_id, id) = (own_agent["agent"]["identifier"].as_str()?, row["_id"].as_str()?);
    let channel = &row["channels"][0];
    let (platform, thread_id) = (channel["platform"].as_str(), channel["platformThreadId"].as_str());
    Some(json!({ "agentId": agent_id, "conversationId": id, "platform": platform, "threadId": thread_id }))
}

fn with_token() -> CallOptions {
    CallOptions { needs_token: true, ..RouteGroup::Conversations.into() }
}

impl Client {
    fn reads_with_token(&self) -> bool {
        self.transport.settings.secret_key.is_none()
            || self.transport.conversations_need_token.load(Ordering::Relaxed)
    }

    /// The key comes first, because it does not expire. Some servers keep these routes for a token.
    async fn read_conversations<Call: Future<Output = RouteResult>>(
        &self,
        repeat: Repeat,
        route: impl Fn(routes::Client) -> Call,
    ) -> Result<Value> {
        if !self.reads_with_token() {
            let has_token = self.transport.settings.bearer_token.is_some();
            match self.manage(RouteGroup::Conversations, repeat, &route).await {
                Err(error) if has_token && matches!(error.status(), Some(401 | 403)) => {}
                read => return read,
            }
        }
        let page = self.manage(with_token(), repeat, &route).await?;
        self.transport.conversations_need_token.store(true, Ordering::Relaxed);
        Ok(page)
    }
}
