//! `novu-agents agents create`.

use std::path::PathBuf;

use novu_agents::Violation;

use super::agent_file::AgentFile;
use super::connector::ConnectorFlags;
use super::definition::{Definition, Managed};
use super::{Mistakes, agents, client, print, warn};

#[derive(clap::Args)]
pub struct Options {
    /// Take the agent from an agent.toml, or - for standard input
    #[arg(long, conflicts_with = "AgentFlags")]
    file: Option<PathBuf>,
    /// Check the agent, and send nothing
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    agent: AgentFlags,
    #[command(flatten)]
    connector: ConnectorFlags,
}

#[derive(clap::Args)]
struct AgentFlags {
    /// Its slug, such as support-bot. Novu adds a suffix if it is taken
    #[arg(required_unless_present = "file")]
    identifier: Option<String>,
    /// What people see [default: the identifier]
    #[arg(long)]
    name: Option<String>,
    /// What it is for
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
    /// A managed agent's model [default: Novu's]
    #[arg(long, requires = "provider")]
    model: Option<String>,
    /// A managed agent's instructions
    #[arg(long, value_name = "TEXT", requires = "provider")]
    system_prompt: Option<String>,
    /// A built-in tool; repeat it for more [default: all eight]
    #[arg(long = "tool", value_name = "TOOL", value_delimiter = ',', requires = "provider")]
    tools: Vec<String>,
    /// Turn every built-in tool off
    #[arg(long, conflicts_with = "tools", requires = "provider")]
    no_tools: bool,
    /// An id from Novu's catalogue, such as linear; repeat it for more
    #[arg(long = "mcp-server", value_name = "ID", value_delimiter = ',', requires = "provider")]
    mcp_servers: Vec<String>,
    /// Such as anthropic:pdf or custom:ID@VERSION; repeat it for more
    #[arg(long = "skill", value_name = "TYPE:ID", value_delimiter = ',', requires = "provider")]
    skills: Vec<String>,
}

impl AgentFlags {
    fn into_definition(self, provider: Option<String>) -> Definition {
        let identifier = self.identifier.unwrap_or_default();
        let managed = provider.map(|provider| Managed {
            provider,
            connector: None,
            model: self.model,
            system_prompt: self.system_prompt,
            tools: (self.no_tools || !self.tools.is_empty()).then_some(self.tools),
            mcp_servers: self.mcp_servers,
            skills: self.skills,
        });
        Definition {
            name: self.name.unwrap_or_else(|| identifier.clone()),
            identifier,
            description: self.description,
            managed,
        }
    }
}

pub async fn run(options: Options, as_json: bool) -> anyhow::Result<()> {
    let Options { file, check, agent, connector } = options;
    let file = file.as_deref().map(AgentFile::read).transpose()?;
    let mut definition = match &file {
        Some(file) => file.parse()?,
        None => agent.into_definition(connector.provider.clone()),
    };
    match (&mut definition.managed, &connector.provider) {
        (Some(managed), Some(provider)) => managed.provider.clone_from(provider),
        (None, _) if connector.is_given() => {
            let message = "is for a managed agent; give --provider, or a file with a [managed] table";
            return Err(Mistakes::one("agent-runtime", "A connector's flag", message).into());
        }
        _ => {}
    }
    // All is checked first, so that a mistake leaves no new connector behind.
    let locate = |violations: Vec<Violation>| match &file {
        Some(file) => file.locate(violations),
        None => violations,
    };
    let violations = definition.violations();
    if !violations.is_empty() {
        return Err(Mistakes(locate(violations)).into());
    }
    for doubt in locate(definition.doubts()).iter().take(10) {
        warn(&doubt.to_string());
    }
    if check {
        return print::result(
            as_json,
            &definition,
            &format!("`{}` is a valid agent.", definition.identifier),
        );
    }

    let client = client()?;
    let connector_id = match &definition.managed {
        Some(managed) => connector.find(&client, &managed.provider, managed.connector.as_deref()).await?.id,
        None => String::new(),
    };
    let created = client.agents().create(definition.request(&connector_id)).await?;
    if created.identifier != definition.identifier {
        warn(&format!(
            "the identifier `{}` was taken, so Novu made `{}`",
            definition.identifier, created.identifier
        ));
    } else if created.id.is_empty() {
        warn("Novu made the agent but did not describe it; check its identifier with `agents list`");
    }
    print::result(as_json, &created, &format!("Created.\n\n{}", agents::describe(&created)))
}
