//! A managed agent's MCP servers, and its subscribers' connections to them.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::runtime::{at_provider, is_demo, managed};
use super::{Call, data};
use crate::api_error::{ApiError, ApiResult};
use crate::json::{LooseJson, without_nulls};
use crate::managed::catalog;
use crate::world::{McpServer, World};

const IDS_PER_REQUEST: usize = 100;
const NOT_ON_DEMO: &str = "The demo credentials cannot use a server that the provider manages";

fn to_json(server: &McpServer) -> Value {
    json!({
        "id": server.id, "mcpId": server.mcp_id, "enabled": true, "defaultScope": "subscriber",
        "defaultAuthMode": catalog::auth_mode(&server.mcp_id), "status": "active",
    })
}

/// Whether the agent's credentials allow a server. One that is not in the catalog is an error.
fn is_available(world: &World, call: &Call, mcp_id: &str) -> Result<bool, ApiError> {
    let is_demo = is_demo(world, managed(world, call)?);
    let mode = catalog::auth_mode(mcp_id)
        .ok_or_else(|| ApiError::new(400, format!("Unknown MCP server {mcp_id:?}")))?;
    Ok(!is_demo || mode != "provider-managed")
}

fn not_enabled(call: &Call) -> ApiError {
    ApiError::new(404, format!("MCP server {:?} is not enabled for this agent", call.parameters[1]))
}

fn enabled<'w>(world: &'w World, call: &Call) -> Result<Option<&'w McpServer>, ApiError> {
    Ok(managed(world, call)?.mcp_servers.iter().find(|server| server.mcp_id == call.parameters[1]))
}

pub(super) fn list(world: &mut World, call: &Call) -> ApiResult {
    data(call.agent(world)?.managed.iter().flat_map(|managed| &managed.mcp_servers).map(to_json).collect())
}

pub(super) fn enable(world: &mut World, call: &Call) -> ApiResult {
    call.check(|problems, body| {
        problems.ids(body, &["mcpId"]);
        problems.one_of(&body.member("defaultScope"), &["subscriber"]);
    })?;
    let mcp_id = call.text("mcpId");
    if !is_available(world, call, mcp_id)? {
        return Err(ApiError::new(400, NOT_ON_DEMO));
    }
    let (managed, ledger) = at_provider(world, call)?;
    if managed.mcp_server(mcp_id).is_some() {
        return Err(ApiError::new(409, format!("MCP server {mcp_id:?} is already enabled")));
    }
    managed.enable(ledger, mcp_id);
    data(to_json(managed.mcp_server(mcp_id).ok_or_else(ApiError::internal)?))
}

pub(super) fn replace(world: &mut World, call: &Call) -> ApiResult {
    let ids: Vec<_> = call.body["mcpIds"].items().iter().filter_map(Value::as_str).collect();
    call.check(|problems, body| {
        let field = body.member("mcpIds");
        problems.require(&field, !field.value.is_null(), "must be an array");
        problems.optional_string_list(&field);
        problems.require(&field, ids.len() <= IDS_PER_REQUEST, "must contain no more than 100 elements");
        problems.require(&field, ids.iter().collect::<HashSet<_>>().len() == ids.len(), "must be unique");
    })?;
    let (mut wanted, mut failed) = (Vec::new(), Vec::new());
    for id in ids {
        if is_available(world, call, id)? {
            wanted.push(id);
        } else {
            failed.push(
                json!({"mcpId": id, "operation": "enable", "code": "unsupported", "message": NOT_ON_DEMO}),
            );
        }
    }
    let (managed, ledger) = at_provider(world, call)?;
    managed.mcp_servers.retain(|server| wanted.contains(&server.mcp_id.as_str()));
    wanted.into_iter().for_each(|id| managed.enable(ledger, id));
    Ok(json!({"data": managed.mcp_servers.iter().map(to_json).collect::<Vec<_>>(), "failed": failed}))
}

pub(super) fn disable(world: &mut World, call: &Call) -> ApiResult {
    at_provider(world, call)?.0.mcp_servers.retain(|server| server.mcp_id != call.parameters[1]);
    Ok(Value::Null)
}

pub(super) fn authorize_url(world: &mut World, call: &Call) -> ApiResult {
    call.check(|problems, body| {
        problems.ids(body, &["subscriberId"]);
        problems.optional_strings(body, &["conversationId"]);
    })?;
    let (managed, ledger) = at_provider(world, call)?;
    let server = managed.mcp_server(&call.parameters[1]).ok_or_else(|| not_enabled(call))?;
    data(
        json!({"authorizeUrl": server.connection(ledger, call.text("subscriberId")).authorize_url(call.api_url)}),
    )
}

pub(super) fn connection(world: &mut World, call: &Call) -> ApiResult {
    let subscriber_id = call.query("subscriberId");
    let subscriber_id =
        subscriber_id.ok_or_else(|| ApiError::new(400, "The subscriberId query is required"))?;
    let found =
        enabled(world, call)?.and_then(|server| Some((server, server.connections.get(subscriber_id)?)));
    let Some((server, connection)) = found else { return data(Value::Null) };
    let status = match (&connection.connected_at, &connection.error) {
        (Some(_), _) => "connected",
        (None, Some(_)) => "error",
        (None, None) => "pending_oauth",
    };
    data(without_nulls(json!({
        "id": connection.id,
        "mcpId": server.mcp_id,
        "scope": "subscriber",
        "authMode": catalog::auth_mode(&server.mcp_id),
        "status": status,
        "agentMcpServerId": server.id,
        "subscriberId": subscriber_id,
        "connectedAt": connection.connected_at,
        "lastError": connection.error.as_ref().map(|(message, at)| json!({"code": "oauth_failed", "message": message, "at": at})),
    })))
}

pub(super) fn provider_vault(world: &mut World, call: &Call) -> ApiResult {
    let vault_id = format!("vlt_{}", enabled(world, call)?.ok_or_else(|| not_enabled(call))?.id);
    data(
        json!({"vaultUrl": format!("https://console.example.com/vaults/{vault_id}"), "externalVaultId": vault_id}),
    )
}
