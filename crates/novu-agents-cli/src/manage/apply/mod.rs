//! `novu-agents agents apply`: makes an agent what its file says. What the file leaves out stays as it is.

mod runtime;

use std::path::PathBuf;

use futures_util::TryStreamExt;
use novu_agents::{AgentLink, AgentRecord, AgentUpdate, BehaviorUpdate, Client, ErrorKind};
use serde_json::json;

use super::agent_file::AgentFile;
use super::connector::ConnectorFlags;
use super::definition::Definition;
use super::{Common, InvalidInput, OWN_PROVIDERS, create, print, warn};

#[derive(clap::Args)]
pub struct Options {
    /// The agent.toml, or - for standard input
    #[arg(long, default_value = "agent.toml")]
    file: PathBuf,
    #[command(flatten)]
    connector: ConnectorFlags,
}

/// What has been done so far, by the file's keys.
#[derive(Default)]
pub struct Progress {
    is_created: bool,
    changed: Vec<&'static str>,
    /// Novu does not show these to a secret key.
    unchecked: Vec<&'static str>,
}

pub async fn run(options: Options, common: &Common) -> anyhow::Result<()> {
    let file = AgentFile::read(&options.file)?;
    let definition = create::checked(file.parse()?, Some(&file), &options.connector)?;
    let (client, id) = (common.client()?, &definition.identifier);
    let mut progress = Progress::default();
    let applied = apply(&client, &definition, &file, &options.connector, &mut progress).await;
    let Progress { is_created, changed, unchecked } = progress;
    let done = match (is_created, changed.is_empty()) {
        (true, _) => format!("Created `{id}`"),
        (false, false) => format!("Updated `{id}` ({})", changed.join(", ")),
        (false, true) if unchecked.is_empty() => format!("`{id}` is up to date. Nothing was changed"),
        (false, true) => format!("Nothing of `{id}` was changed"),
    };
    let agent = applied.inspect_err(|_| {
        if is_created || !changed.is_empty() {
            warn(&format!(
                "{done}, but not all of the file is applied. Mend the error below, and apply it again."
            ));
        }
    })?;
    if !unchecked.is_empty() {
        warn(&format!(
            "{} could not be compared with the file. {}",
            unchecked.join(", "),
            runtime::NEEDS_TOKEN
        ));
    }
    let next = if is_created {
        format!(" To see what it still needs, run `novu-agents doctor {id}`.")
    } else {
        String::new()
    };
    let result = json!({"created": is_created, "changed": changed, "unchecked": unchecked, "agent": agent});
    print::result(common.json, &result, &format!("{done}.{next}"))
}

async fn apply(
    client: &Client,
    definition: &Definition,
    file: &AgentFile,
    connector: &ConnectorFlags,
    progress: &mut Progress,
) -> anyhow::Result<AgentRecord> {
    let (agents, id) = (client.agents(), &definition.identifier);
    let agent = match agents.get(id).await {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            let created = create::send(client, definition, connector).await?;
            progress.is_created = created.identifier == *id;
            if !progress.is_created {
                // Another run made it in the meantime, so Novu gave ours a suffix.
                agents.delete(&created.identifier, definition.managed.is_some()).await.inspect_err(|_| {
                    warn(&format!(
                        "Novu made a second agent, `{}`; delete it",
                        print::one_line(&created.identifier)
                    ));
                })?;
            }
            agents.get(id).await?
        }
        found => found?,
    };
    if !progress.is_created {
        let plan = runtime::plan(client, definition, connector, &agent).await?;
        let plan = plan.map_err(|violations| InvalidInput(file.locate(violations)))?;
        plan.apply(client, id, progress).await?;
    }
    settle(client, definition, &agent, progress).await?;
    Ok(if progress.changed.is_empty() { agent } else { agents.get(id).await? })
}

/// Sets what Novu ignores when it creates an agent. Only what differs is sent, since a production
/// environment refuses most members even with the value that they have.
pub async fn settle(
    client: &Client,
    definition: &Definition,
    agent: &AgentRecord,
    progress: &mut Progress,
) -> novu_agents::Result<()> {
    let (agents, id) = (client.agents(), &agent.identifier);
    let mut keys = Vec::new();
    let mut differing = |key, wanted: Option<&String>, current: Option<&str>| {
        let wanted = wanted.filter(|wanted| *wanted != current.unwrap_or_default())?;
        keys.push(key);
        Some(wanted.clone())
    };
    let mut update = AgentUpdate::new();
    update.name = differing("name", Some(&definition.name), Some(&agent.name));
    update.description =
        differing("description", definition.description.as_ref(), agent.description.as_deref());
    update.bridge_url = differing("bridge_url", definition.bridge_url.as_ref(), agent.bridge_url.as_deref());
    let access = agent.behavior.subscriber_access.as_ref().map(|access| access.as_str());
    update.behavior = differing("subscriber_access", definition.subscriber_access.as_ref(), access)
        .map(|access| BehaviorUpdate::new().with_subscriber_access(access));
    if !keys.is_empty() {
        agents.update(id, update).await?;
        progress.changed.extend(keys);
    }

    if definition.links.is_empty() {
        return Ok(());
    }
    let links = || agents.list_links(id, None).try_collect::<Vec<_>>();
    let mut known = links().await?;
    for wanted in &definition.links {
        let is_provider = OWN_PROVIDERS.contains(&wanted.as_str());
        let is_wanted = |AgentLink { integration, .. }: &AgentLink| {
            wanted == if is_provider { &integration.provider_id } else { &integration.identifier }
        };
        if known.iter().any(is_wanted) {
            continue;
        }
        let linked =
            if is_provider { agents.link_provider(id, wanted).await } else { agents.link(id, wanted).await };
        match linked {
            // Another run may have linked it in the meantime.
            Err(error) if error.kind() == ErrorKind::Conflict && links().await?.iter().any(is_wanted) => {
                continue;
            }
            linked => known.push(linked?),
        }
        if !progress.changed.contains(&"links") {
            progress.changed.push("links");
        }
    }
    Ok(())
}
