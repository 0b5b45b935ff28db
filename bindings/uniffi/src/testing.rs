//! The core's test kit. Its data crosses as JSON text.

use std::sync::Arc;

use futures_util::FutureExt;
use novu_agents::ConversationRef;
use novu_agents::host::{Failure, Log, parse_json};
use novu_agents::testing::{TestKit, json};
use serde_json::Value;
use tokio::sync::oneshot;

use crate::arguments::{Arguments, to_json};
use crate::bridge::{NativeAgent, to_agents};
use crate::client::NativeClient;
use crate::error::{NativeError, Result};
use crate::link::NativeLink;
use crate::task::run;

/// Freeing it stops the emulator, and ends its work on the link.
#[derive(uniffi::Object)]
pub struct NativeKit {
    kit: Arc<TestKit>,
    _open: oneshot::Sender<()>,
}

/// The emulator may deliver an event at any time, so the work of `ticket` lasts as long as the kit. Pull `link` next.
#[uniffi::export]
async fn start_test_kit(
    agents: Vec<NativeAgent>,
    options: Arguments,
    link: Arc<NativeLink>,
    ticket: u64,
) -> Result<NativeKit> {
    let start = json::start(to_agents(agents)?, to_json(options)?, link.0.extensions(Some(ticket)));
    let kit = run(None, async move { Ok(start.await.map_err(Failure::from)?) }).await?;
    let (open, freed) = oneshot::channel();
    let _must_pull = link.0.track(ticket, freed.map(|_| Ok(Value::Null)));
    Ok(NativeKit { kit: Arc::new(kit), _open: open })
}

#[uniffi::export]
impl NativeKit {
    /// Acts as the user, and gives the agent's new messages.
    async fn act(&self, action: String) -> Result<String> {
        let (kit, action) = (self.kit.clone(), parse_json(&action)?);
        run(None, async move { Ok(json::act(&kit, action).await.map_err(Failure::from)?.to_string()) }).await
    }

    async fn control(&self, method: String, path: String, body: Option<String>) -> Result<String> {
        let (kit, body) = (self.kit.clone(), body.as_deref().map(parse_json).transpose()?);
        let call = async move {
            let answer = kit.emulator().control(&method, &path, body).await;
            Ok(answer.map_err(|error| NativeError::Kit { reason: error.to_string() })?.to_string())
        };
        run(None, call).await
    }

    fn conversation(&self) -> String {
        json::conversation(&self.kit).to_string()
    }

    fn conversation_ref(&self) -> ConversationRef {
        self.kit.conversation_ref()
    }

    fn client(&self) -> NativeClient {
        NativeClient { client: self.kit.client().clone(), log: Log::default() }
    }

    /// Cuts off any turn. In Kotlin, `close` is what frees an object.
    async fn cut_off(&self) -> Result<()> {
        let kit = self.kit.clone();
        run(None, async move { kit.close().map(Ok).await }).await
    }
}
