//! Which handler serves a route, and who may call it.

use Access::{DashboardOnly, KeyOrDashboard};
use http::Method;
use http::request::Parts;
use serde_json::Value;

use super::environments::{self, Credential, SECOND_ID};
use super::{
    Call, agents, connectors, conversations, integrations, links, mcp, runtime, skills, timeline, usage,
};
use crate::api::query::Query;
use crate::api_error::{ApiError, ApiResult};
use crate::fault::Fault;
use crate::world::World;

#[derive(Clone, Copy, PartialEq)]
enum Access {
    KeyOrDashboard,
    DashboardOnly,
}

type Handler = fn(&mut World, &Call) -> ApiResult;

/// The first that fits wins, so fixed paths come before those with an agent's identifier.
const ROUTES: &[(&str, u16, Access, Handler)] = &[
    ("POST agents/verify-credentials", 201, KeyOrDashboard, connectors::verify),
    ("POST agents/generate", 201, KeyOrDashboard, connectors::generate),
    ("POST agents/skills", 201, DashboardOnly, skills::upload),
    ("GET agents/emoji", 200, DashboardOnly, usage::emoji),
    ("GET agents/usage/conversations", 200, DashboardOnly, usage::conversations),
    ("POST agents", 201, KeyOrDashboard, agents::create),
    ("GET agents", 200, KeyOrDashboard, agents::list),
    ("GET agents/*", 200, KeyOrDashboard, agents::get),
    ("PATCH agents/*", 200, KeyOrDashboard, agents::update),
    ("DELETE agents/*", 204, KeyOrDashboard, agents::delete),
    ("PUT agents/*/bridge", 200, KeyOrDashboard, agents::set_bridge),
    ("POST agents/*/integrations", 201, KeyOrDashboard, links::create),
    ("GET agents/*/integrations", 200, KeyOrDashboard, links::list),
    ("PATCH agents/*/integrations/*", 200, KeyOrDashboard, links::repoint),
    ("DELETE agents/*/integrations/*", 204, KeyOrDashboard, links::delete),
    ("POST agents/*/welcome-message", 200, KeyOrDashboard, links::welcome),
    ("GET agents/*/runtime/config", 200, DashboardOnly, runtime::get_config),
    ("PATCH agents/*/runtime/config", 200, DashboardOnly, runtime::update_config),
    ("POST agents/*/migrate-runtime", 201, DashboardOnly, runtime::migrate),
    ("GET agents/*/mcp-servers", 200, DashboardOnly, mcp::list),
    ("POST agents/*/mcp-servers", 201, DashboardOnly, mcp::enable),
    ("PUT agents/*/mcp-servers", 200, DashboardOnly, mcp::replace),
    ("DELETE agents/*/mcp-servers/*", 204, DashboardOnly, mcp::disable),
    ("POST agents/*/mcp-servers/*/oauth/url", 200, DashboardOnly, mcp::authorize_url),
    ("POST agents/*/mcp-servers/*/provider-vault", 200, DashboardOnly, mcp::provider_vault),
    ("GET agents/*/mcp-servers/*/connection", 200, DashboardOnly, mcp::connection),
    ("GET agents/*/demo-quota", 200, DashboardOnly, usage::demo_quota),
    ("GET agents/*/usage", 200, DashboardOnly, usage::workflows),
    ("GET agents/*/web-chat-hash", 200, DashboardOnly, usage::web_chat_hash),
    ("GET environments", 200, KeyOrDashboard, environments::list),
    ("GET environments/me", 200, KeyOrDashboard, environments::current),
    ("GET integrations", 200, KeyOrDashboard, integrations::list),
    ("POST integrations", 201, KeyOrDashboard, integrations::create),
    ("GET conversations", 200, KeyOrDashboard, conversations::list),
    ("GET conversations/*", 200, DashboardOnly, conversations::get),
    ("PATCH conversations/*", 200, DashboardOnly, conversations::update),
    ("DELETE conversations/*", 204, DashboardOnly, conversations::delete),
    ("GET conversations/*/activities", 200, KeyOrDashboard, timeline::list),
];

/// The routes that are about the whole organisation.
const NEED_NO_ENVIRONMENT: [&str; 2] = ["environments", "agents/usage/conversations"];

/// A request's route.
pub(crate) struct Endpoint {
    pub success_status: u16,
    pub is_dashboard_only: bool,
    pub is_in_community_edition: bool,
    handler: Handler,
    pattern: &'static str,
    is_read: bool,
    credential: Credential,
    parameters: Vec<String>,
    query: Query,
}

impl Endpoint {
    pub fn of(head: &Parts) -> Option<Self> {
        let Parts { method, uri, headers, .. } = head;
        let path = uri.path().strip_prefix("/v1/")?;
        let path = path.strip_suffix('/').unwrap_or(path);
        ROUTES.iter().find_map(|&(route, success_status, access, handler)| {
            let pattern = route.strip_prefix(method.as_str())?.strip_prefix(' ')?;
            Some(Self {
                parameters: parameters(pattern, path)?,
                query: Query::of(uri),
                success_status,
                is_dashboard_only: access == DashboardOnly,
                is_in_community_edition: !pattern.starts_with("conversations"),
                handler,
                pattern,
                is_read: method == Method::GET,
                credential: Credential::of(headers),
            })
        })
    }

    pub fn handle(
        &self,
        world: &mut World,
        body: &Value,
        fault: Option<Fault>,
        api_url: &str,
        secret_key: &str,
    ) -> ApiResult {
        let (parameters, query) = (&self.parameters, &self.query);
        let has_token = matches!(self.credential, Credential::Token { .. });
        let environment_id = self.credential.environment_id(world)?;
        let call = Call { parameters, query, body, fault, api_url, secret_key, has_token, environment_id };
        match environment_id {
            None if !NEED_NO_ENVIRONMENT.contains(&self.pattern) => Err(environments::missing_id()),
            Some(SECOND_ID) if !self.is_read => {
                Err(ApiError::new(403, "The emulator's second environment is read-only"))
            }
            // A token's list of integrations is the same in every environment.
            Some(SECOND_ID) if self.pattern != "integrations" => {
                (self.handler)(&mut environments::second_world(world), &call)
            }
            _ => (self.handler)(world, &call),
        }
    }
}

fn parameters(pattern: &str, path: &str) -> Option<Vec<String>> {
    let (mut parts, mut parameters) = (path.split('/'), Vec::new());
    for expected in pattern.split('/') {
        match parts.next().filter(|part| !part.is_empty())? {
            part if expected == "*" => parameters.push(part.to_owned()),
            part if part == expected => {}
            _ => return None,
        }
    }
    parts.next().is_none().then_some(parameters)
}
