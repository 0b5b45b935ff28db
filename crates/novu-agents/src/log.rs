//! Where a piece of work's log lines go in a host language. Rust programs use their own subscriber.

#[cfg(feature = "bindings")]
use std::sync::Arc;

#[cfg(feature = "bindings")]
type Sink = dyn Fn(&'static str, &str) + Send + Sync;

tokio::task_local! {
    static CURRENT: Log;
}

/// Takes the lines of one call or turn, including those of the tasks that it starts.
#[derive(Clone, Default)]
pub struct Log {
    #[cfg(feature = "bindings")]
    sink: Option<Arc<Sink>>,
}

impl Log {
    /// `sink` is given `error`, `warn` or `info`, and the line. It runs on any thread, and must not block.
    #[cfg(feature = "bindings")]
    pub fn new(sink: impl Fn(&'static str, &str) + Send + Sync + 'static) -> Self {
        Self { sink: Some(Arc::new(sink)) }
    }

    /// Returns whether there was a sink to take it.
    #[cfg(feature = "bindings")]
    pub(crate) fn write(&self, level: &'static str, line: &str) -> bool {
        self.sink.as_ref().map(|sink| sink(level, line)).is_some()
    }

    pub(crate) fn current() -> Self {
        CURRENT.try_with(Self::clone).unwrap_or_default()
    }

    /// Sends what `work` logs here.
    pub fn scope<F: Future>(&self, work: F) -> impl Future<Output = F::Output> + use<F> {
        CURRENT.scope(self.clone(), work)
    }

    /// The same, for code that does not wait.
    pub fn enter<T>(&self, work: impl FnOnce() -> T) -> T {
        CURRENT.sync_scope(self.clone(), work)
    }
}
