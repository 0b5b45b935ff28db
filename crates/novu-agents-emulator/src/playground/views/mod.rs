//! The emulator's state in the shapes that the page draws. `page/types.mjs` names them.

mod brief;
mod card;
mod conversation;
pub(super) mod history;
mod markdown;
pub(super) mod messages;
mod secrets;
pub(super) mod traffic;

use serde_json::{Value, json};

use super::update::ViewUpdate;
use crate::state::{Shared, State};
use crate::world::Thread;

pub(super) fn fill(update: &mut ViewUpdate, shared: &Shared) {
    let state = &*shared.peek();
    let mut agents: Vec<_> = state.world.agents.keys().filter(|id| is_reachable(state, id)).collect();
    agents.sort();
    let status = json!({
        "bridge": state.bridge, "agents": agents, "switches": state.world.switches, "faults": faults(state),
    });
    update.part("status", status);

    let threads = listed_threads(state);
    update.list(
        "conversations",
        &threads,
        |thread| thread.conversation.id.clone(),
        |thread| conversation::row(thread),
        |row| row,
    );
    let wanted =
        threads.iter().find(|thread| Some(&thread.conversation.id) == update.request.conversation.as_ref());
    let Some(thread) = wanted.or(threads.last()) else { return };
    update.part("conversation", conversation::open(state, thread));
    messages::list(update, thread);
    match update.request.tab.as_str() {
        "traffic" => traffic::list(update, shared, state, thread),
        "details" => update.part("details", conversation::details(state, thread)),
        tab => history::list(update, thread, tab),
    }
}

fn faults(state: &State) -> Value {
    let waiting = state.playground_faults.queued.iter().filter(|(number, _)| *number >= state.log.count());
    let queued: Vec<_> = waiting.map(|(_, fault)| fault).collect();
    json!({"queued": queued, "rate": state.playground_faults.rate, "stalled": state.stalled.len()})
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
