//! `novu-agents agents create`.

use std::path::PathBuf;

use novu_agents::{AgentRecord, Client, Violation};

use super::agent_file::AgentFile;
use super::apply::{self, Progress};
use super::connector::ConnectorFlags;
use super::definition::{Definition, Managed};
use super::{Common, InvalidInput, agents, print, warn};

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
    /// The model, for an agent that Novu runs [default: Novu's]
    #[arg(long, requires = "provider")]
    model: Option<String>,
    /// The model's instructions, for an agent that Novu runs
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
            mcp_servers: Some(self.mcp_servers),
            skills: Some(self.skills),
        });
        Definition {
            name: self.name.unwrap_or_else(|| identifier.clone()),
            identifier,
            description: self.description,
            managed,
            ..Definition::default()
        }
    }
}

pub async fn run(options: Options, common: &Common) -> anyhow::Result<()> {
    let Options { file, check, agent, connector } = options;
    let file = file.as_deref().map(AgentFile::read).transpose()?;
    let definition = match &file {
        Some(file) => file.parse()?,
        None => agent.into_definition(connector.provider.clone()),
    };
    let definition = checked(definition, file.as_ref(), &connector)?;
    if check {
        return print::result(
            common.json,
            &definition,
            &format!("`{}` is a valid agent.", definition.identifier),
        );
    }

    let client = common.client()?;
    let mut created = send(&client, &definition, &connector).await?;
    if created.identifier != definition.identifier {
        warn(&format!(
            "the identifier `{}` was taken, so Novu made `{}`. To change an agent that exists, use `agents apply` or `agents update`",
            definition.identifier, created.identifier
        ));
    } else if created.id.is_empty() {
        warn("Novu made the agent but did not describe it; check its identifier with `agents list`");
    }
    if definition.bridge_url.is_some()
        || definition.subscriber_access.is_some()
        || !definition.links.is_empty()
    {
        let unfinished = "the agent was made, but not all of the file is applied. Go on with `agents apply`";
        // With no description of the new agent, its identifier may be that of an older one.
        anyhow::ensure!(!created.id.is_empty(), unfinished);
        apply::settle(&client, &definition, &created, &mut Progress::default())
            .await
            .inspect_err(|_| warn(unfinished))?;
        created = client.agents().get(&created.identifier).await?;
    }
    print::result(common.json, &created, &format!("Created.\n\n{}", agents::describe(&created)))
}

/// Applies the flags and checks everything, so that a mistake leaves no new connector behind.
pub fn checked(
    mut definition: Definition,
    file: Option<&AgentFile>,
    connector: &ConnectorFlags,
) -> Result<Definition, InvalidInput> {
    match (&mut definition.managed, &connector.provider) {
        (Some(managed), Some(provider)) => managed.provider.clone_from(provider),
        (None, _) if connector.is_given() => {
            let message = "is for a managed agent; give --provider, or a file with a [managed] table";
            return Err(InvalidInput::one("agent-runtime", "A connector's flag", message));
        }
        _ => {}
    }
    let locate = |violations: Vec<Violation>| match file {
        Some(file) => file.locate(violations),
        None => violations,
    };
    let violations = definition.violations();
    if !violations.is_empty() {
        return Err(InvalidInput(locate(violations)));
    }
    for warning in locate(definition.warnings()).iter().take(10) {
        warn(&warning.to_string());
    }
    Ok(definition)
}

/// Creates the agent, and first its connector if need be.
pub async fn send(
    client: &Client,
    definition: &Definition,
    connector: &ConnectorFlags,
) -> novu_agents::Result<AgentRecord> {
    let connector_id = match &definition.managed {
        Some(managed) => connector.find(client, &managed.provider, managed.connector.as_deref()).await?.id,
        None => String::new(),
    };
    client.agents().create(definition.request(&connector_id)).await
}
