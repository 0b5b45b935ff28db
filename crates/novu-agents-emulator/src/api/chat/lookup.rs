//! Finding a subscriber's own conversation.

use crate::api_error::ApiError;
use crate::chat::Viewer;
use crate::world::{Thread, World};

/// Someone else's conversation looks the same as one that does not exist.
pub(super) fn own_thread<'w>(
    world: &'w World,
    viewer: &Viewer,
    identifier: &str,
) -> Result<&'w Thread, ApiError> {
    let is_own =
        |thread: &&Thread| thread.feed.as_ref().is_some_and(|feed| feed.viewer == *viewer && feed.is_found());
    world
        .thread_named(identifier)
        .filter(is_own)
        .filter(|thread| world.has_agent_of(thread))
        .ok_or_else(not_found)
}

pub(super) fn not_found() -> ApiError {
    ApiError::new(404, "Conversation not found")
}
