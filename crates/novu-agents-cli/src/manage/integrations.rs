//! `novu-agents integrations`.

use novu_agents::Integration;

use super::{Common, print};
use crate::output::say;

pub const WEB_CHAT: &str = "novu-web-chat";
const EMAIL: &str = "novu-email-agent";
/// Novu sets up these channels itself, so they are linked by their provider.
pub const OWN_PROVIDERS: [&str; 2] = [WEB_CHAT, EMAIL];

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the integrations that `agents link` takes
    List,
}

/// Novu also lets an agent be linked to one that only sends notifications, over which nobody can write.
pub fn supports_conversations(integration: &Integration) -> bool {
    integration.channel.as_deref() == Some("chat") || integration.provider_id == EMAIL
}

pub async fn run(Command::List: Command, common: &Common) -> anyhow::Result<()> {
    let mut integrations = common.client()?.integrations().await?;
    integrations.retain(supports_conversations);
    let cells = |integration: &Integration| {
        let state = if integration.active { "active" } else { "inactive" };
        [&integration.identifier, &integration.provider_id, state, &integration.name].map(String::from)
    };
    let table = print::table(["INTEGRATION", "PROVIDER", "STATE", "NAME"], integrations.iter().map(cells));
    print::result(common.json, &integrations, &table)?;
    if common.json {
        return Ok(());
    }
    say(&format!(
        "\nLink one with `novu-agents agents link AGENT INTEGRATION`. Add Slack and the others in Novu's dashboard.\n\
         Web chat needs none: `novu-agents agents link AGENT --provider {WEB_CHAT}`."
    ))
}
