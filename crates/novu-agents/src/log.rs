//! Where a piece of work's log records go in a host language. Rust programs use their own subscriber.

#[cfg(feature = "bindings")]
use std::sync::Arc;

#[cfg(feature = "bindings")]
use crate::host::Record;

#[cfg(feature = "bindings")]
type Sink = dyn Fn(Record) + Send + Sync;

tokio::task_local! {
    static CURRENT: Log;
}

/// Takes the records of one call or turn, including those of the tasks that it starts.
#[derive(Clone, Default)]
pub struct Log {
    #[cfg(feature = "bindings")]
    pub(crate) sink: Option<Arc<Sink>>,
    #[cfg(feature = "bindings")]
    pub(crate) turn: Option<Arc<TurnIds>>,
}

/// What each record of a turn carries.
#[cfg(feature = "bindings")]
pub(crate) struct TurnIds {
    pub agent_id: String,
    pub conversation_id: String,
    pub delivery_id: Option<String>,
}

impl Log {
    /// `sink` runs on any thread, and must not block.
    #[cfg(feature = "bindings")]
    pub fn new(sink: impl Fn(Record) + Send + Sync + 'static) -> Self {
        Self { sink: Some(Arc::new(sink)), turn: None }
    }

    pub(crate) fn current() -> Self {
        CURRENT.try_with(Self::clone).unwrap_or_default()
    }

    /// The current log, for the records of one turn.
    #[cfg_attr(not(feature = "bindings"), expect(unused_variables, reason = "Rust's spans hold the ids"))]
    pub(crate) fn of_turn(agent_id: &str, conversation_id: &str, delivery_id: Option<&str>) -> Self {
        Self {
            #[cfg(feature = "bindings")]
            sink: Self::current().sink,
            #[cfg(feature = "bindings")]
            turn: Some(Arc::new(TurnIds {
                agent_id: agent_id.into(),
                conversation_id: conversation_id.into(),
                delivery_id: delivery_id.map(String::from),
            })),
        }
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
