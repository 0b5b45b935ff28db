//! What this client relies on from Novu. `facts` states it, and `rig` sets up a server for it.

mod facts;
mod rig;

use std::sync::Arc;

use anyhow::Result;
use libtest_mimic::{Completion, Trial};
use tokio::runtime::Handle;

pub use rig::{Generation, Novu, Settings};

/// A test for each fact, named `<prefix><topic>::<fact>`.
pub fn trials(prefix: &str, novu: &Arc<Novu>, runtime: &Handle) -> Vec<Trial> {
    let trial = |fact: &'static facts::Fact| {
        let (novu, runtime) = (novu.clone(), runtime.clone());
        Trial::ignorable_test(format!("{prefix}{}", fact.name()), move || {
            completion(runtime.block_on((fact.check)(&novu)))
        })
    };
    facts::all().map(trial).collect()
}

fn completion(result: Result<()>) -> Result<Completion, libtest_mimic::Failed> {
    match result.map_err(anyhow::Error::downcast::<facts::Skipped>) {
        Ok(()) => Ok(Completion::Completed),
        Err(Ok(reason)) => Ok(Completion::ignored_with(reason)),
        Err(Err(error)) => Err(format!("{error:#}").into()),
    }
}
