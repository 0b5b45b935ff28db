//! The flags that choose a connector.

use novu_agents::{Client, Connector, ConnectorOptions, ErrorKind};

use super::{variable, warn};

/// Not the provider's own variable: a key that happens to be set must not be sent to Novu.
const PROVIDER_KEY: &str = "NOVU_PROVIDER_KEY";

#[derive(clap::Args)]
#[command(
    next_help_heading = "Connector (a model provider's account in Novu; a new one takes its key from NOVU_PROVIDER_KEY)"
)]
pub struct ConnectorFlags {
    /// anthropic, anthropic-aws, or novu-anthropic for Novu's demo credentials
    #[arg(long)]
    pub provider: Option<String>,
    /// The connector's name, where the provider has several
    #[arg(long, value_name = "NAME")]
    connector: Option<String>,
    /// For a new connector on AWS, the region
    #[arg(long, value_name = "REGION")]
    aws_region: Option<String>,
    /// For a new connector, the provider's workspace. AWS needs it
    #[arg(long, value_name = "ID")]
    workspace_id: Option<String>,
}

impl ConnectorFlags {
    pub fn is_given(&self) -> bool {
        [&self.provider, &self.connector, &self.aws_region, &self.workspace_id]
            .iter()
            .any(|flag| flag.is_some())
    }

    pub fn name(&self) -> Option<&str> {
        self.connector.as_deref()
    }

    /// Finds the connector, or creates it. `name` yields to the flag.
    pub async fn find(
        &self,
        client: &Client,
        provider: &str,
        name: Option<&str>,
    ) -> novu_agents::Result<Connector> {
        let mut options = ConnectorOptions::new(provider);
        if let Some(name) = self.name().or(name) {
            options = options.name(name);
        }
        if let Some(region) = &self.aws_region {
            options = options.region(region);
        }
        if let Some(id) = &self.workspace_id {
            options = options.workspace_id(id);
        }
        let (agents, key) = (client.agents(), variable(PROVIDER_KEY));
        match (agents.connector(&options).await, key) {
            (Ok(found), Some(_)) => {
                warn(&format!(
                    "the connector `{}` exists and keeps its own key, so {PROVIDER_KEY} was not used",
                    found.name
                ));
                Ok(found)
            }
            (Err(error), key) if is_absent(&error) && provider != "novu-anthropic" => {
                let Some(key) = key else {
                    warn(&format!("{PROVIDER_KEY} is not set, so no connector can be made"));
                    return Err(error);
                };
                // A connector with a mistyped key would be found, and fail, on every later run.
                let options = options.api_key(key);
                agents.verify_credentials(&options).await?;
                agents.connector(&options).await
            }
            (result, _) => result,
        }
    }
}

/// Novu answered, and listed no such connector.
pub fn is_absent(error: &novu_agents::NovuError) -> bool {
    error.kind() == ErrorKind::NotFound && error.status().is_none()
}
