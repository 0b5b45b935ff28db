//! Web chat as a host language has it.

use serde_json::{Value, json};

use crate::{Client, Result, Violation};

/// `Client::chat_credentials` for `{agentId, subscriberId, context?}`. The result has those members,
/// with `subscriberHash`, `agentHash` and, with a context, `contextHash`.
pub fn chat_credentials(client: &Client, mut arguments: Value) -> Result<Value> {
    let context = arguments.get_mut("context").map(Value::take);
    let text = |name| {
        arguments[name]
            .as_str()
            .ok_or_else(|| Violation::new("wrong-type", name, "is missing, or not a string"))
    };
    Ok(json!(client.chat_credentials(text("agentId")?, text("subscriberId")?, context)?))
}

#[cfg(feature = "chat")]
impl super::ClientOptions {
    /// Gives a chat these options in place of its own. It takes no notice of a secret key.
    pub fn apply_to_chat(self, mut chat: crate::ChatBuilder, host: &str) -> Result<crate::ChatBuilder> {
        chat.http = self.builder(host)?;
        Ok(chat)
    }
}
