//! Requests that the client would never send, for facts about the server itself.

use anyhow::{Context, Result};
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use super::{Novu, PATIENCE};

impl Novu {
    /// A request with no credential.
    pub(crate) fn request(&self, method: Method, path: &str) -> Result<RequestBuilder> {
        let builder = reqwest::Client::builder().timeout(PATIENCE);
        let http = if self.settings.is_emulator { builder.no_proxy() } else { builder }.build()?;
        Ok(http.request(method, format!("{}{path}", self.client.api_url())))
    }

    /// A post to web chat by this subscriber. `body` gets the agent's id and hash.
    pub(crate) async fn chat_post(&self, subscriber_id: &str, mut body: Value) -> Result<RequestBuilder> {
        let credentials = self.client.chat_credentials(&self.agent_id, subscriber_id, None)?;
        let sign_in = self.request(Method::POST, "/v1/inbox/session")?.json(&json!({
            "applicationIdentifier": self.application_identifier,
            "subscriber": { "subscriberId": subscriber_id },
            "subscriberHash": credentials.subscriber_hash,
        }));
        let session: Value = sign_in.send().await?.error_for_status()?.json().await?;
        let token = session["data"]["token"].as_str().context("signing in gave no token")?;
        (body["agentId"], body["agentHash"]) = (json!(self.agent_id), json!(credentials.agent_hash));
        Ok(self.request(Method::POST, "/v1/web-chat/conversations")?.bearer_auth(token).json(&body))
    }
}
