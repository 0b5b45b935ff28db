//! Values, failures and futures on their way between JavaScript and the core.

use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;
use napi::bindgen_prelude::{Object, ToNapiValue};
use napi::{Env, Error, Result};
use novu_agents::NovuError;
use novu_agents::host::{Failure, error_json, panicked, runtime, with_stack};
use serde::de::DeserializeOwned;
use serde_json::json;

/// Node-API carries only a message, so a failure travels in it as JSON, which `lib/errors.ts` reads.
pub(crate) fn encode(failure: Failure) -> String {
    let members = match failure {
        Failure::Novu(error) => error_json(&error),
        Failure::Thrown(number) => json!({ "thrown": number }),
        Failure::Kit(refusal) => json!({ "refusal": refusal }),
    };
    format!("NovuError:{members}")
}

pub(crate) fn raise(failure: impl Into<Failure>) -> Error {
    Error::from_reason(encode(failure.into()))
}

pub(crate) fn to_js(error: impl Into<NovuError>) -> Error {
    raise(error.into())
}

/// Calls the core on JavaScript's thread, with its runtime at hand and enough stack for deep JSON.
pub(crate) fn in_core<T>(call: impl FnOnce() -> novu_agents::Result<T>) -> Result<T> {
    let _runtime = runtime().enter();
    with_stack(call).map_err(raise)
}

/// `lib/options.ts` has checked the types. Serde's message is left out, as it may show a secret.
pub(crate) fn read_options<Options: DeserializeOwned>(text: &str) -> Result<Options> {
    serde_json::from_str(text).map_err(|_| Error::from_reason("an option has the wrong type"))
}

/// Runs `work` on the core's runtime, and then `settle` on JavaScript's thread. Until then the promise
/// keeps the process alive. Nothing else of a client or bridge does.
pub(crate) fn promise<'env, Done: Send + 'static, T: ToNapiValue + 'static>(
    env: &'env Env,
    work: impl Future<Output = Done> + Send + 'static,
    settle: fn(Done) -> Result<T>,
) -> Result<Object<'env>> {
    let (deferred, promise) = env.create_deferred()?;
    runtime().spawn(async move {
        let done = AssertUnwindSafe(work).catch_unwind().await;
        deferred.resolve(move |_| settle(done.map_err(|panic| raise(panicked(panic)))?));
    });
    Ok(promise)
}

/// Panics now, or else behind a promise. Only debug builds have it, for the tests.
#[cfg(debug_assertions)]
#[napi_derive::napi(catch_unwind)]
pub fn provoke_panic(env: &Env, is_now: bool) -> Result<Object<'_>> {
    assert!(!is_now, "provoked");
    promise(env, async { panic!("provoked") }, Ok::<(), _>)
}
