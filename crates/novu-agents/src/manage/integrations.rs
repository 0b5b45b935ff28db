//! The integrations of the client's environment.

use novu_agents_protocol::replay::Repeat::Read;
use serde_json::Value;

use super::{record, take};
use crate::transport::RouteGroup;
use crate::{CallOptions, Client, Integration, Result};

impl Client {
    /// The environment's integrations, less its connectors.
    #[doc(hidden)]
    pub async fn integrations(&self) -> Result<Vec<Integration>> {
        let rows = self.integration_rows(RouteGroup::Agents.into()).await?;
        Ok(rows.into_iter().filter(|row| row["kind"] != "agent").map(record).collect())
    }

    pub(super) async fn integration_rows(&self, options: CallOptions) -> Result<Vec<Value>> {
        // Novu gives a key its own environment's rows, and a token those of every environment.
        let environment_id = match self.transport.settings.bearer_token_for(&options) {
            Some(_) => Some(self.transport.environment_id(&options).await?),
            None => None,
        };
        let listed =
            self.manage(options, Read, |routes| async move { routes.list_integrations().await }).await?;
        let Value::Array(mut rows) = take(listed, "data") else { return Ok(Vec::new()) };
        rows.retain(|row| row.is_object() && environment_id.is_none_or(|id| row["_environmentId"] == id));
        Ok(rows)
    }
}
