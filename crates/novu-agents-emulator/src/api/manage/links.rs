//! An agent's links to integrations.

use serde_json::{Value, json};

use super::{Call, data, owned, refuse_in_production};
use crate::api::paging::Paging;
use crate::api_error::{ApiError, ApiResult};
use crate::effects::{Content, Effects};
use crate::fault::Fault;
use crate::json::{LooseJson, without_nulls};
use crate::world::{Agent, EMAIL_PROVIDER, Integration, Link, NewConversation, WEB_CHAT_PROVIDER, World};

pub(super) fn create(world: &mut World, call: &Call) -> ApiResult {
    call.check(|problems, body| problems.optional_strings(body, &["integrationIdentifier", "providerId"]))?;
    let agent = call.agent(world)?;
    refuse_in_production(world, "Integrations cannot be linked")?;
    let id = match (call.body["integrationIdentifier"].non_empty(), call.body["providerId"].non_empty()) {
        (Some(identifier), None) => {
            let integration = named(world, identifier)?;
            check_is_free(world, agent, integration, None)?;
            let id = integration.meta.id.clone();
            world.add_link(call.agent_id(), &id);
            id
        }
        (None, Some(EMAIL_PROVIDER)) if world.switches.community_edition => {
            return Err(ApiError::new(403, "Agent Novu Email is not available in this deployment."));
        }
        (None, Some(EMAIL_PROVIDER)) if call.fault == Some(Fault::PlanLimit) => {
            return Err(ApiError::new(402, "The plan does not include email for agents"));
        }
        (None, Some(EMAIL_PROVIDER)) => world.link_platform(call.agent_id(), "email"),
        (None, Some(WEB_CHAT_PROVIDER)) => world.link_platform(call.agent_id(), "web_chat"),
        (None, Some(_)) => {
            return Err(ApiError::new(
                400,
                "integrationIdentifier is required when providerId is not NovuAgent.",
            ));
        }
        _ => return Err(ApiError::new(400, "Provide exactly one of integrationIdentifier and providerId")),
    };
    let agent = call.agent(world)?;
    data(to_json(world, agent, agent.link_to(&id).ok_or_else(ApiError::internal)?))
}

pub(super) fn list(world: &mut World, call: &Call) -> ApiResult {
    let (paging, agent) = (Paging::of(call.query)?, call.agent(world)?);
    let is_wanted = |link: &&Link| {
        call.query("integrationIdentifier")
            .is_none_or(|wanted| world.integrations[&link.integration_id].identifier == wanted)
    };
    let rows = agent.links.iter().filter(is_wanted).map(|link| (&link.meta, link)).collect();
    Ok(paging.page_of_slice(rows, |link| to_json(world, agent, link)))
}

pub(super) fn repoint(world: &mut World, call: &Call) -> ApiResult {
    call.check(|problems, body| problems.ids(body, &["integrationIdentifier"]))?;
    let (agent, position) = (call.agent(world)?, position(world, call)?);
    let (link, target) = (&agent.links[position], named(world, call.text("integrationIdentifier"))?);
    if link.integration_id != target.meta.id {
        check_is_free(world, agent, target, Some(link))?;
        let id = target.meta.id.clone();
        let link = &mut call.agent_mut(world)?.links[position];
        link.integration_id = id;
        link.meta.touch();
    }
    let agent = call.agent(world)?;
    data(to_json(world, agent, &agent.links[position]))
}

pub(super) fn delete(world: &mut World, call: &Call) -> ApiResult {
    refuse_in_production(world, "Integrations cannot be unlinked")?;
    let position = position(world, call)?;
    call.agent_mut(world)?.links.remove(position);
    Ok(Value::Null)
}

pub(super) fn welcome(world: &mut World, call: &Call) -> ApiResult {
    call.check(|problems, body| {
        problems.ids(body, &["integrationIdentifier"]);
        problems.optional_strings(body, &["conversationId"]);
    })?;
    let (agent, integration) = (call.agent(world)?, named(world, call.text("integrationIdentifier"))?);
    if agent.link_to(&integration.meta.id).is_none() {
        return data(json!({"sent": false}));
    }
    let id = match call.body["conversationId"].string() {
        Some(id) => id,
        None => {
            world.open_conversation(NewConversation::on(integration.platform()).agent_id(call.agent_id()))
        }
    };
    let mut effects = Effects::on(world, &id, call.fault)?;
    if effects.thread.conversation.agent_id != call.agent_id() {
        return Err(ApiError::new(404, "Conversation not found"));
    }
    let sent = effects.post_own(Content::text("Your agent is connected. Write to it here.")).is_ok();
    data(json!({"sent": sent, "conversationId": id}))
}

fn named<'w>(world: &'w World, identifier: &str) -> Result<&'w Integration, ApiError> {
    let missing = || ApiError::new(404, format!("Integration with identifier {identifier:?} was not found"));
    world.integration_named(identifier).ok_or_else(missing)
}

fn position(world: &World, call: &Call) -> Result<usize, ApiError> {
    let position = call.agent(world)?.links.iter().position(|link| link.meta.id == call.parameters[1]);
    position.ok_or_else(|| ApiError::new(404, "Agent-integration link was not found"))
}

fn check_is_free(
    world: &World,
    agent: &Agent,
    integration: &Integration,
    replaced: Option<&Link>,
) -> Result<(), ApiError> {
    let is_email = |integration: &Integration| integration.channel.as_deref() == Some("email");
    let mut kept =
        agent.links.iter().filter(|link| replaced.is_none_or(|replaced| replaced.meta.id != link.meta.id));
    let has_it = |agent: &Agent| agent.link_to(&integration.meta.id).is_some();
    let conflict = if has_it(agent) {
        "This integration is already linked to the agent"
    } else if is_email(integration) && kept.any(|link| is_email(&world.integrations[&link.integration_id])) {
        "An agent can have only one email integration"
    } else if integration.provider_id == "telegram" && world.agents.values().any(has_it) {
        "This Telegram bot is linked to another agent"
    } else {
        return Ok(());
    };
    Err(ApiError::new(409, conflict))
}

fn to_json(world: &World, agent: &Agent, link: &Link) -> Value {
    let integration = &world.integrations[&link.integration_id];
    let inbox = (integration.provider_id == EMAIL_PROVIDER)
        .then(|| format!("{}@agents.example.com", integration.identifier));
    let mut row = owned(json!({
        "_id": link.meta.id,
        "_agentId": agent.meta.id,
        "integration": without_nulls(json!({
            "_id": integration.meta.id, "identifier": integration.identifier, "name": integration.name,
            "providerId": integration.provider_id, "channel": integration.channel, "active": integration.active,
            "sharedInboundAddress": inbox,
        })),
        "createdAt": link.meta.created_at,
        "updatedAt": link.meta.updated_at,
    }));
    row["connectedAt"] = json!(link.connected_at);
    row
}
