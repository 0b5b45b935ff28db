//! The test kit.

use std::sync::Arc;

use futures_util::FutureExt;
use napi::bindgen_prelude::{Function, Object};
use napi::threadsafe_function::ThreadsafeFunctionCallMode;
use napi::{Env, Result};
use napi_derive::napi;
use novu_agents::host::{Failure, parse_json, runtime, with_stack};
use novu_agents::testing::{self, json};
use serde_json::Value;
use tokio::sync::oneshot;

use crate::convert::{in_core, promise, raise};
use crate::invocation::agents;
use crate::link::{Step, Work, with_loose_records};

/// Resolves to a kit. `work` lasts as long as the kit, since the emulator may deliver an event at any time.
/// So its steps are pushed to `on_steps`, which unlike a pull does not keep the process alive.
#[napi(catch_unwind)]
pub fn start_test_kit<'env>(
    env: &'env Env,
    work: Work,
    outlines: String,
    options: String,
    on_steps: Function<Vec<Step>, ()>,
) -> Result<Object<'env>> {
    let on_steps = on_steps.build_threadsafe_function().callee_handled::<false>().weak::<true>().build()?;
    let (link, (open, closed)) = (work.link().clone(), oneshot::channel());
    let start = json::start(
        agents(&outlines)?,
        in_core(|| Ok(parse_json(&options)?))?,
        link.extensions(Some(work.ticket())),
    );
    let mut has_more = work.start(closed.map(|_| Ok(Value::Null)));
    runtime().spawn(async move {
        while has_more {
            let steps;
            (steps, has_more) = with_loose_records(link.next().await);
            on_steps.call(steps, ThreadsafeFunctionCallMode::NonBlocking);
        }
    });
    promise(env, async { Ok(TestKit(Some((Arc::new(start.await.map_err(raise)?), open)))) }, |kit| kit)
}

/// The core's kit, and what ends its work when it is dropped.
#[napi]
pub struct TestKit(Option<(Arc<testing::TestKit>, oneshot::Sender<()>)>);

#[napi]
impl TestKit {
    /// Acts as the user, and resolves to the agent's new messages.
    #[napi(catch_unwind)]
    pub fn act<'env>(&self, env: &'env Env, action: String) -> Result<Object<'env>> {
        let (kit, action) = (self.open()?.clone(), in_core(|| Ok(parse_json(&action)?))?);
        promise(env, async move { json::act(&kit, action).await }, |seen| {
            Ok(seen.map_err(raise)?.to_string())
        })
    }

    /// The conversation.
    #[napi(catch_unwind)]
    pub fn conversation(&self) -> Result<String> {
        with_stack(|| Ok(json::conversation(self.open()?).to_string()))
    }

    /// The emulator's URL and key, and the conversation's reference.
    #[napi(catch_unwind)]
    pub fn connection(&self) -> Result<String> {
        Ok(json::connection(self.open()?).to_string())
    }

    /// Cuts off any turn, and stops the emulator.
    #[napi(catch_unwind)]
    pub fn close<'env>(&mut self, env: &'env Env) -> Result<Object<'env>> {
        let kit = self.0.take();
        let close = async move {
            if let Some((kit, _open)) = &kit {
                kit.close().await;
            }
        };
        promise(env, close, Ok)
    }

    fn open(&self) -> Result<&Arc<testing::TestKit>> {
        let kit = self.0.as_ref().map(|(kit, _)| kit);
        kit.ok_or_else(|| raise(Failure::Kit("the kit is closed; start another".into())))
    }
}
