//! A runtime with no thread of its own. A blocking call does its own I/O on it, and so wakes no other thread.

use tokio::runtime::{Builder, Handle, Runtime};

use crate::{NovuError, Result};

pub(super) struct CallerRuntime(Option<Runtime>);

impl CallerRuntime {
    pub fn new() -> Result<Self> {
        let runtime = Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| NovuError::config(format!("Cannot set up HTTP: {error}.")))?;
        Ok(Self(Some(runtime)))
    }

    fn runtime(&self) -> &Runtime {
        self.0.as_ref().expect("it is taken only on drop")
    }

    pub fn is_current(&self) -> bool {
        Handle::try_current().is_ok_and(|current| current.id() == self.runtime().handle().id())
    }

    pub fn block_on<T>(&self, future: impl Future<Output = T>) -> T {
        self.runtime().block_on(async {
            // Nothing watches the connections between calls, so this finds those that the server has closed.
            tokio::task::yield_now().await;
            future.await
        })
    }
}

/// A plain drop would wait for a name lookup, and panic in async code.
impl Drop for CallerRuntime {
    fn drop(&mut self) {
        if let Some(runtime) = self.0.take() {
            runtime.shutdown_background();
        }
    }
}
