//! One call of a handler.

use futures_util::TryFutureExt;
use napi::bindgen_prelude::{Buffer, Object, ObjectFinalize};
use napi::{Env, Result};
use napi_derive::napi;
use novu_agents::Agent;
use novu_agents::host::{self, Returned, Thrown, with_stack};

use crate::convert::{encode, in_core, promise, raise, to_js};
use crate::link::Work;
use crate::turn::Turn;

/// Each agent's id, and the names of the handlers that it has in JavaScript.
pub(crate) fn agents(outlines: Vec<(String, Vec<String>)>) -> Result<Vec<Agent>> {
    outlines.into_iter().map(|(id, handlers)| host::agent(id, &handlers).map_err(to_js)).collect()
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
    pub fn open(&mut self, env: &Env, body_bytes: i64) -> Result<(&str, &str, Option<String>, Turn)> {
        // A parsed body takes a few times the room of its text. The collector would take this object for a small one.
        self.reported_bytes += 4 * body_bytes;
        env.adjust_external_memory(4 * body_bytes)?;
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

    /// Whether the turn was cut off.
    #[napi(catch_unwind)]
    pub fn is_cancelled(&self) -> bool {
        self.core.context.is_cancelled()
    }

    /// Resolves to an attachment's bytes, which no step can carry.
    #[napi(catch_unwind)]
    pub fn download<'env>(&self, env: &'env Env, url: Option<String>, work: &Work) -> Result<Object<'env>> {
        let download = work.run(self.core.download(url).err_into());
        promise(env, download, |bytes| bytes.map(Buffer::from).map_err(raise))
    }

    /// The handler returned this value, which may be `SUPPRESS`.
    #[napi(catch_unwind)]
    pub fn answer(&self, value: String, is_suppress: bool) -> Result<()> {
        let value = in_core(|| Turn::parse(&self.core.context, &value))?;
        self.core.finish(if is_suppress { Returned::Suppress } else { Returned::Value(value) });
        Ok(())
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
