//! One call of a handler.

use futures_util::{FutureExt, TryFutureExt};
use napi::bindgen_prelude::{Buffer, Object, ObjectFinalize};
use napi::{Env, Result};
use napi_derive::napi;
use novu_agents::Agent;
use novu_agents::host::{self, Returned, Thrown, with_stack};
use serde_json::Value;

use crate::convert::{encode, in_core, promise, raise, read_options, to_js};
use crate::link::Work;
use crate::turn::Turn;

/// From a list of outlines.
pub(crate) fn agents(outlines: &str) -> Result<Vec<Agent>> {
    read_options::<Vec<_>>(outlines)?.into_iter().map(|outline| host::agent(outline).map_err(to_js)).collect()
}

/// An AG-UI endpoint.
#[napi]
pub struct RemoteRunner(host::RemoteRunner);

#[napi]
impl RemoteRunner {
    /// Checks its arguments.
    #[napi(constructor, catch_unwind)]
    pub fn new(url: String, headers: Vec<(String, String)>, timeout_ms: Option<f64>) -> Result<Self> {
        host::RemoteRunner::new(&url, &headers, timeout_ms.map(|timeout| timeout / 1000.0))
            .map(Self)
            .map_err(to_js)
    }
}

/// The core's invocation.
#[napi(custom_finalize)]
pub struct Invocation {
    core: host::Invocation,
    reported_bytes: i64,
}

impl From<host::Invocation> for Invocation {
    fn from(core: host::Invocation) -> Self {
        Self { core, reported_bytes: 0 }
    }
}

#[napi]
impl Invocation {
    /// The agent's id, the handler's name, the failure for `onError`, and the context's verbs.
    #[napi(catch_unwind)]
    pub fn open(&mut self, env: &Env) -> Result<(&str, &str, Option<String>, Turn)> {
        // The collector would take this object for a small one.
        let held_bytes = self.core.held_bytes() as i64;
        self.reported_bytes += held_bytes;
        env.adjust_external_memory(held_bytes)?;
        let host::Invocation { handler, error, context, .. } = &self.core;
        let turn = Turn(novu_agents::Turn::clone(context));
        Ok((self.core.agent_id(), handler, error.clone().map(encode), turn))
    }

    /// One member of the context, or else all that are not lazy.
    #[napi(catch_unwind)]
    pub fn members(&self, name: Option<String>) -> String {
        with_stack(|| name.map_or_else(|| self.core.members(), |name| self.core.member(&name)).to_string())
    }

    /// The history for a language model.
    #[napi(catch_unwind)]
    pub fn llm_messages(&self) -> String {
        self.core.llm_messages().to_string()
    }

    /// Ends with AG-UI's `RunAgentInput`.
    #[napi(catch_unwind)]
    pub fn run_input(&self, work: Work, options: String) -> Result<bool> {
        Ok(work.start(self.core.run_input(read_options(&options)?).err_into()))
    }

    /// Ends with the conversation in that format.
    #[napi(catch_unwind)]
    pub fn model_messages(&self, work: Work, format: String, options: String) -> Result<bool> {
        Ok(work.start(self.core.model_messages(&format, read_options(&options)?).err_into()))
    }

    /// Ends when one run of the endpoint has been relayed.
    #[napi(catch_unwind)]
    pub fn run_remote(&self, work: Work, runner: &RemoteRunner) -> bool {
        work.start(self.core.run_remote(&runner.0).map_ok(|()| Value::Null).err_into())
    }

    /// Whether the turn was cut off.
    #[napi(catch_unwind)]
    pub fn is_cancelled(&self) -> bool {
        self.core.context.is_cancelled()
    }

    /// Why it was.
    #[napi(catch_unwind)]
    pub fn cancel_reason(&self) -> Option<&'static str> {
        self.core.cancel_reason()
    }

    /// Resolves to an attachment's bytes, which no step can carry.
    #[napi(catch_unwind)]
    pub fn download<'env>(&self, env: &'env Env, url: Option<String>, work: Work) -> Result<Object<'env>> {
        let download = work.run(self.core.download(url).err_into());
        promise(env, download, |bytes| bytes.map(Buffer::from).map_err(raise))
    }

    /// Ends with the remembered result in a list, which is empty if the function must run.
    #[napi(catch_unwind)]
    pub fn begin_once(&self, work: Work, key: String) -> bool {
        work.start(self.core.begin_once(&key).err_into())
    }

    /// Ends when the function's result is written.
    #[napi(catch_unwind)]
    pub fn finish_once(&self, work: Work, key: String, result: String) -> Result<bool> {
        let result = in_core(|| Turn::parse(&self.core.context, &result))?;
        Ok(work.start(self.core.finish_once(key, result.clone()).map(|()| Ok(result))))
    }

    /// The handler returned this value, which may be `SUPPRESS`.
    #[napi(catch_unwind)]
    pub fn answer(&self, value: String, is_suppress: bool) -> Result<()> {
        self.core.finish(self.returned(&value, is_suppress)?);
        Ok(())
    }

    /// The same inside a middleware. Resolves once the answer is sent.
    #[napi(catch_unwind)]
    pub fn send_answer<'env>(
        &self,
        env: &'env Env,
        value: String,
        is_suppress: bool,
    ) -> Result<Object<'env>> {
        promise(env, self.core.send_answer(self.returned(&value, is_suppress)?), |sent| sent.map_err(raise))
    }

    fn returned(&self, value: &str, is_suppress: bool) -> Result<Returned> {
        let value = in_core(|| Turn::parse(&self.core.context, value))?;
        Ok(if is_suppress { Returned::Suppress } else { Returned::Value(value) })
    }

    /// The handler threw.
    #[napi(catch_unwind)]
    pub fn fail(&self, number: i64, description: String) {
        self.core.finish(Returned::Threw(Thrown { number: number as u64, description }));
    }
}

impl ObjectFinalize for Invocation {
    fn finalize(self, env: Env) -> Result<()> {
        // This fails only while the thread is ending.
        let _ = env.adjust_external_memory(-self.reported_bytes);
        Ok(())
    }
}
