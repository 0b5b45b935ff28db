//! `novu-agents agents`.

use novu_agents::{AgentLink, AgentRecord, AgentUpdate, BehaviorUpdate, BridgeUpdate};
use serde_json::json;

use super::definition::Definition;
use super::{Common, apply, create, init, print};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the agents, newest first
    List {
        /// Only those whose identifier contains this
        #[arg(long, value_name = "TEXT")]
        identifier: Option<String>,
    },
    /// Show one agent
    Show(Agent),
    /// Create an agent from flags or an agent.toml. With a provider, Novu runs it
    Create(Box<create::Options>),
    /// Create the agent of an agent.toml, or bring it up to date. It can be repeated
    Apply(apply::Options),
    /// Write a starter agent.toml
    Init(init::Options),
    /// Have Novu propose an agent.toml. Nothing is stored
    Draft {
        /// What the agent should do, in 8 to 2,000 characters
        description: String,
    },
    /// Change an agent. What is left out stays as it is
    Update {
        #[command(flatten)]
        agent: Agent,
        #[command(flatten)]
        changes: Changes,
    },
    /// Set where Novu calls an agent. Use this in place of `novu sync`, which deletes code-first workflows
    SetBridge {
        #[command(flatten)]
        agent: Agent,
        #[command(flatten)]
        bridge: Bridge,
    },
    /// Delete an agent and its links
    Delete {
        #[command(flatten)]
        agent: Agent,
        /// If Novu runs the agent, archive it at its model provider too
        #[arg(long)]
        from_provider: bool,
    },
    /// Link an agent to a channel
    Link {
        #[command(flatten)]
        agent: Agent,
        /// Its identifier, as `integrations list` shows it
        #[arg(required_unless_present = "provider", conflicts_with = "provider")]
        integration: Option<String>,
        /// novu-web-chat or novu-email-agent, which Novu sets up itself
        #[arg(long)]
        provider: Option<String>,
    },
    /// List an agent's links
    Links(Agent),
    /// Remove a link
    Unlink {
        #[command(flatten)]
        agent: Agent,
        /// The link's id, as `links` shows it
        link: String,
    },
}

#[derive(clap::Args)]
pub struct Agent {
    /// The agent's identifier, such as helpdesk
    #[arg(value_name = "AGENT")]
    id: String,
}

#[derive(clap::Args)]
#[group(required = true, multiple = true)]
pub struct Changes {
    /// What people see
    #[arg(long)]
    name: Option<String>,
    /// What it is for
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
    /// Whether it answers
    #[arg(long)]
    active: Option<bool>,
    /// Whether Novu shows typing as a message arrives
    #[arg(long)]
    acknowledge: Option<bool>,
    /// The emoji that marks a resolved conversation, or "" for none
    #[arg(long, value_name = "EMOJI")]
    reaction_on_resolved: Option<String>,
    /// Who may write: open or restricted
    #[arg(long, value_name = "ACCESS")]
    subscriber_access: Option<String>,
    /// When it answers in a shared room: mention_only, auto_reply or smart
    #[arg(long, value_name = "POLICY")]
    reply_policy: Option<String>,
}

#[derive(clap::Args)]
#[group(required = true, multiple = true)]
pub struct Bridge {
    /// A public URL, or "" to clear it
    url: Option<String>,
    /// The URL for development, or "" to clear it
    #[arg(long, value_name = "URL")]
    dev_url: Option<String>,
    /// Whether the URL for development is the one in use
    #[arg(long)]
    dev_active: Option<bool>,
}

impl From<Changes> for AgentUpdate {
    fn from(changes: Changes) -> Self {
        let mut behavior = BehaviorUpdate::new();
        behavior.acknowledge_on_received = changes.acknowledge;
        behavior.reaction_on_resolved = changes.reaction_on_resolved;
        behavior.subscriber_access = changes.subscriber_access.map(Into::into);
        behavior.reply_policy = changes.reply_policy.map(Into::into);
        let mut update = Self::new();
        (update.name, update.description, update.active) =
            (changes.name, changes.description, changes.active);
        // Production refuses even an empty `behavior`.
        update.behavior = Some(behavior).filter(|behavior| *behavior != BehaviorUpdate::new());
        update
    }
}

pub async fn run(command: Command, common: &Common) -> anyhow::Result<()> {
    let as_json = common.json;
    let agents = || common.client().map(|client| client.agents());
    let show = |agent: AgentRecord| print::result(as_json, &agent, &describe(&agent));
    match command {
        Command::List { identifier } => {
            let headings = ["IDENTIFIER", "RUNTIME", "STATE", "CHANNELS", "NAME"];
            print::list(as_json, agents()?.list(identifier.as_deref()), headings, agent_cells).await
        }
        Command::Show(agent) => show(agents()?.get(&agent.id).await?),
        Command::Create(options) => create::run(*options, common).await,
        Command::Apply(options) => apply::run(options, common).await,
        Command::Init(options) => init::run(&options, as_json),
        Command::Draft { description } => {
            let draft = agents()?.draft(&description).await?;
            print::result(as_json, &draft, toml::to_string(&Definition::from(&draft))?.trim_end())
        }
        Command::Update { agent, changes } => {
            show(agents()?.update(&agent.id, AgentUpdate::from(changes)).await?)
        }
        Command::SetBridge { agent, bridge } => {
            let mut update = BridgeUpdate::new();
            (update.bridge_url, update.dev_bridge_url) = (bridge.url, bridge.dev_url);
            update.dev_bridge_active = bridge.dev_active;
            show(agents()?.set_bridge(&agent.id, update).await?)
        }
        Command::Delete { agent, from_provider } => {
            agents()?.delete(&agent.id, from_provider).await?;
            print::result(as_json, &json!({"deleted": agent.id}), &format!("Deleted {}.", agent.id))
        }
        Command::Link { agent, integration, provider } => {
            let link = match provider {
                Some(provider) => agents()?.link_provider(&agent.id, &provider).await?,
                None => agents()?.link(&agent.id, &integration.unwrap_or_default()).await?,
            };
            let text = format!(
                "Linked {} to {}. The link's id is {}",
                agent.id, link.integration.identifier, link.id
            );
            print::result(as_json, &link, &text)
        }
        Command::Links(agent) => {
            let headings = ["LINK", "INTEGRATION", "PROVIDER", "STATE", "CONNECTED", "NAME"];
            print::list(as_json, agents()?.list_links(&agent.id, None), headings, link_cells).await
        }
        Command::Unlink { agent, link } => {
            agents()?.unlink(&agent.id, &link).await?;
            print::result(as_json, &json!({"unlinked": link}), &format!("Removed the link {link}."))
        }
    }
}

fn state(is_active: bool, exceeds_plan_limit: Option<bool>) -> String {
    match (is_active, exceeds_plan_limit) {
        (false, _) => "inactive",
        (_, Some(true)) => "over the plan's limit",
        _ => "active",
    }
    .into()
}

fn runtime(agent: &AgentRecord) -> String {
    agent.runtime.as_ref().map_or("self-hosted", |runtime| runtime.as_str()).into()
}

fn agent_cells(agent: AgentRecord) -> [String; 5] {
    let channels =
        Vec::from_iter(agent.integrations.iter().map(|channel| channel.provider_id.as_str())).join(",");
    let runtime = runtime(&agent);
    [agent.identifier, runtime, state(agent.active, agent.exceeds_plan_limit), channels, agent.name]
}

fn link_cells(link: AgentLink) -> [String; 6] {
    let (channel, connected) = (link.integration, link.connected_at.unwrap_or_else(|| "never".into()));
    let state = state(channel.active, link.exceeds_plan_limit);
    [link.id, channel.identifier, channel.provider_id, state, connected, channel.name]
}

pub fn describe(agent: &AgentRecord) -> String {
    fn shown(value: &Option<impl ToString>) -> String {
        value.as_ref().map(ToString::to_string).unwrap_or_default()
    }
    let in_use = if agent.dev_bridge_active == Some(true) { " (in use)" } else { "" };
    let mut fields = vec![
        ("identifier", agent.identifier.clone()),
        ("name", agent.name.clone()),
        ("description", shown(&agent.description)),
        ("state", state(agent.active, agent.exceeds_plan_limit)),
        ("runtime", runtime(agent)),
        ("bridge", shown(&agent.bridge_url)),
        ("dev bridge", shown(&agent.dev_bridge_url.as_ref().map(|url| format!("{url}{in_use}")))),
        ("access", shown(&agent.behavior.subscriber_access)),
        ("reply policy", shown(&agent.behavior.reply_policy)),
        ("acknowledges", shown(&agent.behavior.acknowledge_on_received)),
        ("on resolved", shown(&agent.behavior.reaction_on_resolved)),
        ("created", agent.created_at.clone()),
    ];
    if let Some(managed) = &agent.managed_runtime {
        fields.extend([
            ("provider", managed.provider_id.to_string()),
            ("console", shown(&managed.console_url)),
            ("tools", Vec::from_iter(managed.tools.iter().map(|tool| tool.external_id.as_str())).join(", ")),
            ("system prompt", shown(&managed.system_prompt)),
        ]);
    }
    print::fields(fields)
}
