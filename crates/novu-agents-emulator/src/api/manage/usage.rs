//! The dashboard's smaller read-outs.

use serde_json::json;

use super::runtime::is_demo;
use super::{Call, data};
use crate::api_error::ApiResult;
use crate::chat::hash;
use crate::json::timestamp;
use crate::world::{Agent, World};

const DEMO_CONVERSATIONS: usize = 10;

pub(super) fn demo_quota(world: &mut World, call: &Call) -> ApiResult {
    let is_on_demo = |agent: &Agent| agent.managed.as_ref().is_some_and(|managed| is_demo(world, managed));
    let is_demo_agent = is_on_demo(call.agent(world)?);
    let agents = world.threads.values().filter_map(|thread| world.agents.get(&thread.conversation.agent_id));
    let count = agents.filter(|agent| is_on_demo(agent)).count();
    let is_exhausted = is_demo_agent && count >= DEMO_CONVERSATIONS;
    let mut quota = json!({
        "conversations": {"count": count, "limit": DEMO_CONVERSATIONS},
        "isExhausted": is_exhausted,
        "isDemoAgent": is_demo_agent,
    });
    if is_exhausted {
        quota["reason"] = "conversations".into();
    }
    data(quota)
}

/// The emulator has no workflows to assign to an agent.
pub(super) fn workflows(world: &mut World, call: &Call) -> ApiResult {
    call.agent(world)?;
    data(json!({"workflows": []}))
}

pub(super) fn conversations(world: &mut World, _: &Call) -> ApiResult {
    let now = timestamp();
    let [year, month] = [&now[..4], &now[5..7]].map(|digits| digits.parse::<u32>().unwrap_or_default());
    let start_of = |year: u32, month: u32| format!("{year}-{month:02}-01T00:00:00.000Z");
    data(json!({
        "current": world.threads.values().map(|thread| thread.conversation.counted_as).sum::<u32>(),
        "included": null,
        "periodStart": start_of(year, month),
        "periodEnd": start_of(year + month / 12, month % 12 + 1),
    }))
}

pub(super) fn web_chat_hash(world: &mut World, call: &Call) -> ApiResult {
    call.agent(world)?;
    data(json!({"agentHash": hash::of(call.secret_key, call.agent_id())}))
}

pub(super) fn emoji(_: &mut World, _: &Call) -> ApiResult {
    data(super::emoji::names().map(|name| json!({"name": name})).collect())
}
