//! The test kit.

use std::sync::Arc;

use napi::bindgen_prelude::{Function, Object};
use napi::threadsafe_function::ThreadsafeFunctionCallMode;
use napi::{Env, Error, Result};
use napi_derive::napi;
use novu_agents::bindings::parse_json;
use novu_agents::testing::{self, TestError, json};

use crate::call::promise;
use crate::error::to_js;
use crate::handlers::{self, AgentOutline, Invocation, hosted_by};

/// Starts the message of a refusal by the kit itself.
const MARK: &str = "TestKit:";

fn failure(error: TestError) -> Error {
    Error::from_reason(match error {
        TestError::Handler(error) => handlers::describe(&error),
        refusal => format!("{MARK}{refusal}"),
    })
}

/// Resolves to a kit. `on_invocation` must not throw, and does not keep the process alive.
#[napi(catch_unwind)]
pub fn start_test_kit<'env>(
    env: &'env Env,
    agents: Vec<AgentOutline>,
    options: String,
    on_invocation: Function<Invocation, ()>,
) -> Result<Object<'env>> {
    let host = on_invocation.build_threadsafe_function().callee_handled::<false>().weak::<true>().build()?;
    let extensions = hosted_by(0, move |invocation| {
        host.call(invocation, ThreadsafeFunctionCallMode::NonBlocking);
    });
    let agents = agents.into_iter().map(handlers::agent).collect();
    let options = parse_json(&options).map_err(to_js)?;
    promise(env, async move {
        let kit = json::start(agents, options, extensions).await.map_err(failure)?;
        Ok(TestKit { core: Some(Arc::new(kit)) })
    })
}

/// The core's kit. Data crosses as JSON text.
#[napi]
pub struct TestKit {
    core: Option<Arc<testing::TestKit>>,
}

#[napi]
impl TestKit {
    /// Acts as the user, and resolves to the agent's new messages.
    #[napi(catch_unwind)]
    pub fn act<'env>(&self, env: &'env Env, action: String) -> Result<Object<'env>> {
        let (kit, action) = (self.open()?, parse_json(&action).map_err(to_js)?);
        promise(env, async move { Ok(json::act(&kit, action).await.map_err(failure)?.to_string()) })
    }

    /// The conversation.
    #[napi(catch_unwind)]
    pub fn conversation(&self) -> Result<String> {
        Ok(json::conversation(&*self.open()?).to_string())
    }

    /// The emulator's URL and key, and the conversation's reference.
    #[napi(catch_unwind)]
    pub fn connection(&self) -> Result<String> {
        Ok(json::connection(&*self.open()?).to_string())
    }

    /// Cuts off any turn, and stops the emulator.
    #[napi(catch_unwind)]
    pub fn close<'env>(&mut self, env: &'env Env) -> Result<Object<'env>> {
        let kit = self.core.take();
        promise(env, async move {
            if let Some(kit) = kit {
                kit.close().await;
            }
            Ok(())
        })
    }

    fn open(&self) -> Result<Arc<testing::TestKit>> {
        self.core.clone().ok_or_else(|| Error::from_reason(format!("{MARK}the kit is closed; start another")))
    }
}
