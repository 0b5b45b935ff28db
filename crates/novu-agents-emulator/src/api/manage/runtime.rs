//! A managed agent's configuration.

use serde_json::{Value, json};

use super::connectors::connect;
use super::{Call, data};
use crate::api::fields::{Field, Problems};
use crate::api_error::{ApiError, ApiResult};
use crate::json::{LooseJson, without_nulls};
use crate::managed::catalog;
use crate::world::{DEMO_PROVIDER, Managed, World};

const DEFAULT_MODEL: &str = "claude-sonnet-4-6";

/// How much of `managedRuntime` a response has.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Detail {
    Listed,
    Written,
    Full,
}

pub(super) fn creation_rules(problems: &mut Problems, runtime: &Field) {
    problems.ids(runtime, &["providerId", "integrationId"]);
    problems.optional_strings(runtime, &["externalAgentId", "externalEnvironmentId"]);
    for name in ["tools", "mcpServers"] {
        problems.optional_string_list(&runtime.member(name));
    }
    shared_rules(problems, runtime);
}

fn shared_rules(problems: &mut Problems, config: &Field) {
    problems.optional_strings(config, &["model", "systemPrompt"]);
    problems.optional_objects(&config.member("skills"), |problems, skill| {
        problems.ids(skill, &["type", "skillId"]);
        problems.one_of(&skill.member("type"), &["anthropic", "custom"]);
        problems.optional_strings(skill, &["version"]);
    });
}

/// Creates or adopts the provider's agent.
pub(super) fn provision(world: &mut World, call: &Call) -> Result<Managed, ApiError> {
    let asked = &call.body["managedRuntime"];
    let connector = connect(world, call, asked["integrationId"].as_str().unwrap_or_default())?;
    let (integration_id, is_demo) = (connector.meta.id.clone(), connector.provider_id == DEMO_PROVIDER);
    let [agent_id, environment_id] =
        ["externalAgentId", "externalEnvironmentId"].map(|name| asked[name].non_empty());
    if is_demo && agent_id.or(environment_id).is_some() {
        return Err(ApiError::new(400, "Nothing can be adopted with the demo credentials"));
    }
    let environment_id = environment_id.or(connector.credentials["externalEnvironmentId"].non_empty());
    let config = if agent_id.is_some() { &Value::Null } else { asked };
    let mut managed = Managed {
        external_environment_id: environment_id
            .map_or_else(|| format!("env_{integration_id}"), str::to_owned),
        external_agent_id: agent_id
            .map_or_else(|| format!("agent_{}", world.ledger.next_row_id()), str::to_owned),
        integration_id,
        model: config["model"].non_empty().unwrap_or(DEFAULT_MODEL).to_owned(),
        system_prompt: config["systemPrompt"].string().unwrap_or_default(),
        tools: known_tools(config["tools"].items().iter()),
        skills: config["skills"].items().to_vec(),
        mcp_servers: Vec::new(),
    };
    for mcp_id in config["mcpServers"].items().iter().filter_map(Value::as_str) {
        if catalog::auth_mode(mcp_id).is_some_and(|mode| !is_demo || mode != "provider-managed") {
            managed.enable(&mut world.ledger, mcp_id);
        }
    }
    Ok(managed)
}

fn known_tools<'a>(ids: impl Iterator<Item = &'a Value> + Clone) -> Vec<String> {
    catalog::TOOLS.into_iter().filter(|tool| ids.clone().any(|id| id == tool)).map(str::to_owned).collect()
}

fn tools_json(managed: &Managed) -> Value {
    managed.tools.iter().map(|id| json!({"externalId": id, "name": id, "type": "builtin"})).collect()
}

pub(super) fn is_demo(world: &World, managed: &Managed) -> bool {
    world.integrations[&managed.integration_id].provider_id == DEMO_PROVIDER
}

pub(super) fn to_json(world: &World, managed: &Managed, detail: Detail) -> Value {
    let connector = &world.integrations[&managed.integration_id];
    let console_url = format!("https://console.example.com/agents/{}", managed.external_agent_id);
    let mut runtime = json!({
        "providerId": connector.provider_id,
        "integrationId": managed.integration_id,
        "externalAgentId": managed.external_agent_id,
        "consoleUrl": (!is_demo(world, managed)).then_some(console_url),
    });
    if detail != Detail::Listed {
        runtime["systemPrompt"] = managed.system_prompt.as_str().into();
        runtime["tools"] = tools_json(managed);
        // Novu leaves out the servers that each subscriber authorises, which is all of them.
        runtime["mcpServers"] = json!([]);
    }
    if detail == Detail::Full {
        runtime["externalEnvironmentId"] = managed.external_environment_id.as_str().into();
        runtime["externalWorkspaceId"] = connector.credentials["externalWorkspaceId"].clone();
    }
    without_nulls(runtime)
}

fn not_managed() -> ApiError {
    ApiError::new(422, "This agent does not use a managed runtime")
}

pub(super) fn managed<'w>(world: &'w World, call: &Call) -> Result<&'w Managed, ApiError> {
    call.agent(world)?.managed.as_ref().ok_or_else(not_managed)
}

/// Changes the agent's configuration, once its provider has been reached.
pub(super) fn at_provider<'w>(
    world: &'w mut World,
    call: &Call,
) -> Result<(&'w mut Managed, &'w mut crate::world::Ledger), ApiError> {
    connect(world, call, &managed(world, call)?.integration_id)?;
    let managed = world.agents.get_mut(call.agent_id()).and_then(|agent| agent.managed.as_mut());
    Ok((managed.ok_or_else(not_managed)?, &mut world.ledger))
}

pub(super) fn get_config(world: &mut World, call: &Call) -> ApiResult {
    let (managed, _) = at_provider(world, call)?;
    data(json!({
        "model": managed.model,
        "systemPrompt": managed.system_prompt,
        "mcpServers": [],
        "tools": tools_json(managed),
        "skills": managed.skills,
        "capabilities": {"mcpServers": true, "tools": true, "model": true, "systemPrompt": true, "skills": true, "tokenVault": true},
    }))
}

pub(super) fn update_config(world: &mut World, call: &Call) -> ApiResult {
    call.check(|problems, body| {
        shared_rules(problems, body);
        problems.optional_objects(&body.member("tools"), |problems, tool| {
            problems.ids(tool, &["externalId", "name", "type"]);
            problems.one_of(&tool.member("type"), &["builtin", "custom"]);
        });
    })?;
    let ((managed, _), body) = (at_provider(world, call)?, call.body);
    if let Some(model) = body["model"].string() {
        managed.model = model;
    }
    if let Some(prompt) = body["systemPrompt"].string() {
        managed.system_prompt = prompt;
    }
    if let Some(tools) = body["tools"].as_array() {
        managed.tools = known_tools(tools.iter().map(|tool| &tool["externalId"]));
    }
    if let Some(skills) = body["skills"].as_array() {
        managed.skills.clone_from(skills);
    }
    get_config(world, call)
}

pub(super) fn migrate(world: &mut World, call: &Call) -> ApiResult {
    call.check(|problems, body| problems.ids(body, &["integrationId"]))?;
    let is_on_demo = call.agent(world)?.managed.as_ref().is_some_and(|managed| is_demo(world, managed));
    let id = call.text("integrationId");
    let is_fit =
        world.integrations.get(id).is_none_or(|target| target.active && target.provider_id == "anthropic");
    if !is_on_demo || !is_fit {
        return Err(ApiError::new(
            400,
            "Only a demo agent can move, and only to an active anthropic integration",
        ));
    }
    connect(world, call, id)?;
    let (managed, ledger) = at_provider(world, call)?;
    managed.integration_id = id.to_owned();
    managed.external_agent_id = format!("agent_{}", ledger.next_row_id());
    data(json!({"integrationId": id, "externalAgentId": managed.external_agent_id}))
}
