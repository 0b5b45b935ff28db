//! Listing a subscriber's conversations, and reading their events.

use serde_json::{Value, json};

use crate::api::paging::{Paging, Rows};
use crate::api::query::Query;
use crate::api_error::{ApiError, ApiResult};
use crate::chat::Viewer;
use crate::world::{Thread, World};

const DEFAULT_LIMIT: usize = 50;

struct Listing<'a> {
    world: &'a World,
    threads: Vec<&'a Thread>,
}

impl Rows for Listing<'_> {
    fn len(&self) -> usize {
        self.threads.len()
    }

    fn position(&self, id: &str) -> Option<usize> {
        self.threads.iter().position(|thread| thread.conversation.id == id)
    }

    /// Null for a conversation whose agent has been deleted.
    fn json(&self, position: usize) -> Value {
        let thread = self.threads[position];
        json!(self.world.has_agent_of(thread).then(|| to_json(thread)))
    }

    fn cursor(&self, position: usize) -> Value {
        self.threads[position].conversation.id.as_str().into()
    }
}

pub(super) fn list(world: &World, viewer: &Viewer, query: &Query) -> ApiResult {
    let paging = Paging::with(query, DEFAULT_LIMIT, &["lastActivityAt", "createdAt"])?;
    let mut threads: Vec<_> =
        world.chat.conversations_of(viewer).iter().map(|id| &world.threads[id]).collect();
    if query.get("orderBy") != Some("createdAt") {
        threads.sort_by_key(|thread| thread.last_activity_at());
    }
    let total = threads.len();
    let mut page = paging.page(&Listing { world, threads }, total);
    // Novu drops them after paging, so a short page need not be the last.
    if let Some(rows) = page["data"].as_array_mut() {
        rows.retain(|row| !row.is_null());
    }
    Ok(page)
}

pub(super) fn get(thread: &Thread) -> ApiResult {
    Ok(json!({"data": to_json(thread)}))
}

pub(super) fn events(thread: &Thread, query: &Query) -> ApiResult {
    let limit = Paging::with(query, DEFAULT_LIMIT, &[])?.limit;
    let feed = thread.feed.as_ref();
    let page = feed.and_then(|feed| feed.page(&thread.conversation.history, query.get("before"), limit));
    Ok(json!({"data": page.ok_or_else(|| ApiError::new(400, "before must be the olderCursor of a page"))?}))
}

fn to_json(thread: &Thread) -> Value {
    json!({
        "identifier": thread.identifier(),
        "title": thread.preview(&thread.first_message).unwrap_or_default(),
        "status": thread.conversation.status,
        "agentIdentifier": thread.conversation.agent_id,
        "lastActivityAt": thread.last_activity_at(),
        "createdAt": thread.created_at,
    })
}
