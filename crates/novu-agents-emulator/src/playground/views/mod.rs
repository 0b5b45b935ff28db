//! The emulator's state in the shapes that the page draws. `page/types.mjs` names them.

mod card;
mod conversation;
pub(super) mod history;
mod markdown;
mod messages;
mod secrets;
pub(super) mod traffic;

use serde_json::json;

use super::faults;
use super::live::Sheet;
use crate::state::{Shared, State};
use crate::world::Thread;

pub(super) fn fill(sheet: &mut Sheet, shared: &Shared) {
    let state = &*shared.peek();
    let mut agents: Vec<_> = state.world.agents.keys().filter(|id| is_reachable(state, id)).collect();
    agents.sort();
    let status = json!({
        "bridge": state.bridge, "agents": agents, "switches": state.world.switches, "faults": faults::view(state),
    });
    sheet.part("status", status);

    let threads = listed_threads(state);
    sheet.list(
        "conversations",
        &threads,
        |thread| thread.conversation.id.clone(),
        |thread| conversation::row(thread),
        |row| row,
    );
    let wanted =
        threads.iter().find(|thread| Some(&thread.conversation.id) == sheet.wish.conversation.as_ref());
    let Some(thread) = wanted.or(threads.last()) else { return };
    sheet.part("conversation", conversation::open(state, thread));
    messages::list(sheet, thread);
    match sheet.wish.tab.as_str() {
        "traffic" => traffic::list(sheet, shared, state, thread),
        "details" => sheet.part("details", conversation::details(state, thread)),
        tab => history::list(sheet, thread, tab),
    }
}

/// False for an agent that points at a bridge which does not serve it, as the seeded one may.
fn is_reachable(state: &State, agent_id: &str) -> bool {
    let served = &state.bridge.agents;
    served.is_empty()
        || served.iter().any(|id| id == agent_id)
        || state.world.agents.get(agent_id).is_some_and(|agent| agent.bridge.is_none())
}

/// By last activity, oldest first.
fn listed_threads(state: &State) -> Vec<&Thread> {
    let threads = state.world.thread_ids.iter().filter_map(|id| state.world.threads.get(id));
    let is_listed =
        |thread: &&Thread| thread.message_count() > 0 || is_reachable(state, &thread.conversation.agent_id);
    let mut threads: Vec<_> = threads.filter(is_listed).collect();
    threads.sort_by_key(|thread| thread.last_activity_at());
    threads
}

/// The start of `text`, for one line of a list.
fn brief(text: &str) -> String {
    const CHARACTERS: usize = 240;
    text.char_indices()
        .nth(CHARACTERS)
        .map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}
