//! The `[managed]` table of an agent that exists. A secret key can read a part of it, and change none.

use std::collections::BTreeSet;

use novu_agents::{
    AgentRecord, AgentTool, Client, ConnectorOptions, ErrorKind, ManagedRuntime, McpEnablement,
    RuntimeConfig, RuntimeConfigUpdate, SkillRef, Violation,
};
use novu_agents_protocol::management::BUILT_IN_TOOLS;
use novu_agents_protocol::text::excerpt;

use super::Progress;
use crate::manage::connector::{ConnectorFlags, is_absent};
use crate::manage::definition::{Definition, Managed};
use crate::manage::{BEARER_TOKEN, warn};
use crate::variable;

pub const NEEDS_TOKEN: &str = "Once a managed agent exists, Novu keeps its configuration for the dashboard: \
    set NOVU_BEARER_TOKEN to a dashboard user's token.";
const MAKE_AGAIN: &str = "Novu cannot change that; use another identifier, or delete the agent first";

#[derive(Default)]
pub struct Plan {
    update: RuntimeConfigUpdate,
    /// Those that `update` changes.
    keys: Vec<&'static str>,
    /// The servers that are on, and those that should be.
    mcp_servers: Option<(BTreeSet<String>, BTreeSet<String>)>,
    unchecked: Vec<&'static str>,
}

/// Changes nothing. The inner error is what the file asks for in vain.
pub async fn plan(
    client: &Client,
    definition: &Definition,
    flags: &ConnectorFlags,
    agent: &AgentRecord,
) -> novu_agents::Result<Result<Plan, Vec<Violation>>> {
    let refuse = |key: &str, fault: &str| {
        Ok(Err(vec![Violation::new("agent-runtime", key, format!("{fault}. {MAKE_AGAIN}"))]))
    };
    let (wanted, runtime) = match (&definition.managed, &agent.managed_runtime) {
        (None, None) => return Ok(Ok(Plan::default())),
        (Some(wanted), Some(runtime)) => (wanted, runtime),
        (None, Some(_)) => {
            return refuse("identifier", "names a managed agent, and the file has no [managed] table");
        }
        (Some(_), None) => {
            return refuse(
                "identifier",
                "names an agent that a bridge runs, and the file has a [managed] table",
            );
        }
    };
    let (agents, id) = (client.agents(), &agent.identifier);
    if runtime.provider_id.as_str() != wanted.provider {
        let provider = excerpt(runtime.provider_id.as_str(), 40);
        return refuse("managed.provider", &format!("differs from the agent's, which is `{provider}`"));
    }
    if let Some(name) = flags.name().or(wanted.connector.as_deref()) {
        // With no key in the options, this only looks.
        match agents.connector(&ConnectorOptions::new(wanted.provider.as_str()).name(name)).await {
            Ok(named) if named.id == runtime.integration_id => {}
            Err(error) if !is_absent(&error) => return Err(error),
            _ => return refuse("managed.connector", "is not the one that the agent runs on"),
        }
    }
    let mut plan = match agents.runtime_config(id).await {
        Ok(config) => with_token(wanted, &config),
        Err(error) if error.kind() == ErrorKind::Authentication && variable(BEARER_TOKEN).is_none() => {
            return Ok(with_key(wanted, runtime));
        }
        Err(error) => return Err(error),
    };
    if let Some(servers) = &wanted.mcp_servers {
        let (current, servers) =
            (enabled(agents.mcp_servers(id).await?), BTreeSet::from_iter(servers.clone()));
        plan.mcp_servers = (current != servers).then_some((current, servers));
    }
    Ok(Ok(plan))
}

fn with_token(wanted: &Managed, config: &RuntimeConfig) -> Plan {
    let mut update = RuntimeConfigUpdate::new();
    update.model = wanted.model.clone().filter(|model| *model != config.model);
    update.system_prompt = wanted.system_prompt.clone().filter(|prompt| *prompt != config.system_prompt);
    let skills = wanted.skill_refs();
    let has_skills = !skills.as_ref().unwrap_or(&config.skills).is_empty();
    update.skills = skills.filter(|skills| !are_same_skills(skills, &config.skills));
    let tools = wanted.tools.as_ref().filter(|tools| !are_same_tools(tools, &config.tools, has_skills));
    update.tools =
        tools.map(|tools| tools.iter().map(|tool| AgentTool::new(tool, tool, "builtin")).collect());
    let keys = marked([
        ("managed.model", update.model.is_some()),
        ("managed.system_prompt", update.system_prompt.is_some()),
        ("managed.tools", update.tools.is_some()),
        ("managed.skills", update.skills.is_some()),
    ]);
    Plan { update, keys, ..Plan::default() }
}

fn with_key(wanted: &Managed, runtime: &ManagedRuntime) -> Result<Plan, Vec<Violation>> {
    // Novu leaves out the prompt and the tools when it cannot reach the provider.
    let is_shown = runtime.system_prompt.is_some();
    let may_have_skills = wanted.skills.as_ref().is_none_or(|skills| !skills.is_empty());
    let has_other_tools = |tools: &Vec<String>| !are_same_tools(tools, &runtime.tools, may_have_skills);
    let differing = marked([
        (
            "managed.system_prompt",
            wanted.system_prompt.is_some() && wanted.system_prompt != runtime.system_prompt,
        ),
        ("managed.tools", wanted.tools.as_ref().is_some_and(has_other_tools)),
    ]);
    if is_shown && !differing.is_empty() {
        let message = format!("differs from the agent's, so nothing was changed. {NEEDS_TOKEN}");
        return Err(differing.into_iter().map(|key| Violation::new("needs-token", key, &message)).collect());
    }
    let unchecked = marked([
        ("managed.model", wanted.model.is_some()),
        ("managed.system_prompt", wanted.system_prompt.is_some() && !is_shown),
        ("managed.tools", wanted.tools.is_some() && !is_shown),
        ("managed.mcp_servers", wanted.mcp_servers.is_some()),
        ("managed.skills", wanted.skills.is_some()),
    ]);
    Ok(Plan { unchecked, ..Plan::default() })
}

impl Plan {
    pub async fn apply(self, client: &Client, id: &str, progress: &mut Progress) -> anyhow::Result<()> {
        progress.unchecked = self.unchecked;
        if !self.keys.is_empty() {
            client.agents().update_runtime_config(id, self.update).await?;
            progress.changed.extend(self.keys);
        }
        let Some((before, wanted)) = self.mcp_servers else { return Ok(()) };
        let replaced = client.agents().replace_mcp_servers(id, &wanted).await?;
        let after = enabled(replaced.servers);
        if after != before {
            progress.changed.push("managed.mcp_servers");
        }
        if let Some(failure) = replaced.failed.first() {
            let (server, cause) = (excerpt(&failure.mcp_id, 80), excerpt(&failure.message, 300));
            anyhow::bail!("Novu could not change the MCP server `{server}`: {cause}");
        }
        for server in wanted.difference(&after) {
            warn(&format!(
                "Novu left out the MCP server `{server}`; its demo credentials do not take them all"
            ));
        }
        Ok(())
    }
}

fn marked<const COUNT: usize>(keys: [(&'static str, bool); COUNT]) -> Vec<&'static str> {
    keys.into_iter().filter_map(|(key, is_marked)| is_marked.then_some(key)).collect()
}

fn enabled(servers: Vec<McpEnablement>) -> BTreeSet<String> {
    servers.into_iter().filter(|server| server.enabled).map(|server| server.mcp_id).collect()
}

/// Novu ignores a tool that it does not know, and turns `read` on for an agent with skills.
fn are_same_tools(wanted: &[String], current: &[AgentTool], has_skills: bool) -> bool {
    BUILT_IN_TOOLS.into_iter().all(|tool| {
        let is_on = current.iter().any(|current| current.external_id == tool);
        is_on == wanted.iter().any(|wanted| wanted == tool) || (is_on && tool == "read" && has_skills)
    })
}

/// A skill with no version is content with any.
fn are_same_skills(wanted: &[SkillRef], current: &[SkillRef]) -> bool {
    let fits = |wanted: &SkillRef, current: &SkillRef| {
        (&wanted.type_, &wanted.skill_id) == (&current.type_, &current.skill_id)
            && (wanted.version.is_none() || wanted.version == current.version)
    };
    wanted.iter().all(|wanted| current.iter().any(|current| fits(wanted, current)))
        && current.iter().all(|current| wanted.iter().any(|wanted| fits(wanted, current)))
}
