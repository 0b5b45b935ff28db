//! One call of a handler in the host language.

use novu_agents::ToolCall;
use novu_agents::host::{Invocation, Returned, parse_json};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::arguments::typed;
use crate::error::{NativeThrown, Result};
use crate::generated::argument::Argument;
use crate::task::{in_runtime, run};
use crate::turn::NativeTurn;

/// How a handler ended. The core decides what that posts.
#[derive(uniffi::Enum)]
#[expect(clippy::large_enum_variant, reason = "it is moved once")]
pub enum NativeReturned {
    Nothing,
    Suppress,
    Value { value: Argument },
    Threw { thrown: NativeThrown },
}

impl NativeReturned {
    fn into_core(self) -> Result<Returned> {
        Ok(match self {
            Self::Nothing => Returned::Nothing,
            Self::Suppress => Returned::Suppress,
            Self::Value { value } => Returned::Value(value.into_json()?),
            Self::Threw { thrown } => Returned::Threw(thrown),
        })
    }
}

#[derive(Deserialize, uniffi::Record)]
#[serde(rename_all = "camelCase")]
pub struct NativeDecision {
    approved: bool,
    tool_call: ToolCall,
}

#[derive(Deserialize, uniffi::Record)]
pub struct NativeLlmMessage {
    role: String,
    content: String,
}

#[derive(uniffi::Object)]
pub struct NativeInvocation(pub(crate) Invocation);

/// What the generated readers of a context's members call.
impl NativeInvocation {
    pub fn member<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        typed(self.0.member(name))
    }

    pub fn member_json(&self, name: &str) -> Option<String> {
        let member = self.0.member(name);
        (!member.is_null()).then(|| member.to_string())
    }
}

#[uniffi::export]
impl NativeInvocation {
    fn turn(&self) -> NativeTurn {
        NativeTurn((*self.0.context).clone())
    }

    fn llm_messages(&self) -> Result<Vec<NativeLlmMessage>> {
        typed(self.0.llm_messages())
    }

    fn is_cancelled(&self) -> bool {
        self.0.context.is_cancelled()
    }

    fn cancel_reason(&self) -> Option<String> {
        self.0.cancel_reason().map(String::from)
    }

    async fn download(&self, url: Option<String>) -> Result<Vec<u8>> {
        let download = self.0.download(url);
        run(None, async move { Ok(download.await?) }).await
    }

    /// The remembered result as JSON. With none, the function must run.
    async fn begin_once(&self, key: String) -> Result<Option<String>> {
        let begun = self.0.begin_once(&key);
        run(None, async move { Ok(begun.await?.get(0).map(ToString::to_string)) }).await
    }

    async fn finish_once(&self, key: String, result: String) -> Result<()> {
        self.0.finish_once(key, parse_json(&result)?).await;
        Ok(())
    }

    /// For a middleware's `next`.
    async fn send_answer(&self, returned: NativeReturned) -> Result<()> {
        let returned = returned.into_core()?;
        let sent = in_runtime(|| self.0.send_answer(returned));
        run(None, async move { Ok(sent.await?) }).await
    }

    /// If this fails, the invocation is not finished yet.
    fn finish(&self, returned: NativeReturned) -> Result<()> {
        self.0.finish(returned.into_core()?);
        Ok(())
    }
}
