//! The emulator's state in the shapes that the page draws. `page/types.mjs` names them.

pub(super) mod answers;
mod card;
mod conversation;
mod entry;
pub(super) mod history;
mod markdown;
mod marks;
pub(super) mod messages;
pub(super) mod requests;
pub(super) mod secrets;
mod tools;
pub(super) mod traffic;
pub(super) mod turns;

use serde_json::{Value, json};

use self::turns::Turns;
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
    let used = || threads.iter().rfind(|thread| thread.message_count() > 0);
    let seeded = || threads.iter().find(|thread| thread.conversation.agent_id == shared.seed.agent_id);
    let Some(thread) = wanted.or_else(used).or_else(seeded).or(threads.first()) else { return };
    let turns = Turns::of(state, thread);
    update.part(
        "conversation",
        conversation::open(state, thread, is_reachable(state, &thread.conversation.agent_id), shared),
    );
    messages::list(update, thread, &marks::marks(&turns));
    match update.request.tab.as_str() {
        "traffic" => entry::list(update, &traffic::entries(&turns, &tools::uses(&turns), shared), shared),
        "tools" => entry::list(update, &history::with_tools(thread, &tools::uses(&turns), shared), shared),
        "history" | "signals" => history::list(update, thread, shared),
        "details" => update.part("details", conversation::details(state, thread, shared)),
        _ => {}
    }
}

fn faults(state: &State) -> Value {
    let queued = Vec::from_iter(state.faults.queued());
    json!({"queued": queued, "rate": state.faults.rate(), "stalled": state.stalled.len()})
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
