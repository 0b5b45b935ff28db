//! Hands the core's log lines to JavaScript.

use std::sync::{Mutex, PoisonError};

use napi::bindgen_prelude::{FnArgs, Function};
use napi::threadsafe_function::{ThreadsafeFunction, ThreadsafeFunctionCallMode};
use napi::{Result, Status};
use napi_derive::napi;
use novu_agents::bindings::forward_logs;

type Line = FnArgs<(String, String)>;
/// Weak, so that it does not keep the process alive.
type Listener = ThreadsafeFunction<Line, (), Line, Status, false, true>;

/// Each thread that loads the addon adds some. The last one that is still alive gets the lines.
static LISTENERS: Mutex<Vec<Listener>> = Mutex::new(Vec::new());

/// Adds a listener, which must not throw. One with a logger of the user's outranks those without.
#[napi(catch_unwind)]
pub fn listen_to_logs(listener: Function<Line, ()>, has_logger: bool) -> Result<()> {
    let listener = listener.build_threadsafe_function().callee_handled::<false>().weak::<true>().build()?;
    let mut listeners = LISTENERS.lock().unwrap_or_else(PoisonError::into_inner);
    listeners.retain(|listener| !listener.aborted());
    let rank = if has_logger { listeners.len() } else { 0 };
    listeners.insert(rank, listener);
    forward_logs(send);
    Ok(())
}

fn send(level: &'static str, line: &str) {
    let mut listeners = LISTENERS.lock().unwrap_or_else(PoisonError::into_inner);
    while let Some(listener) = listeners.last() {
        let line = (level.into(), line.into()).into();
        if listener.call(line, ThreadsafeFunctionCallMode::NonBlocking) == Status::Ok {
            return;
        }
        listeners.pop();
    }
}
