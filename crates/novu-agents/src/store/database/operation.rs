//! What a database's worker is asked to do.

use std::sync::Arc;

use tokio::sync::oneshot;

use super::connection::{Row, Sql};
use crate::store::{Added, Claimed, Ending, Lease, NewDelivery, Wanted};
use crate::{NovuError, Result};

type Answer<T> = oneshot::Sender<Result<T>>;

pub(super) enum Operation {
    Add(NewDelivery, Answer<Added>),
    Claim(Wanted, Answer<Claimed>),
    End(Arc<Lease>, Ending, Answer<()>),
    Run(Script, Answer<Vec<Row>>),
    /// Sees whether a lease is still ours and its turn overtaken, and renews it if that is due.
    Check {
        lease: Arc<Lease>,
        renews: bool,
    },
    Disconnect(Answer<()>),
}

#[derive(Default)]
pub(super) struct Script {
    pub statements: Vec<Sql>,
    /// Its row is locked first, in the order that every process keeps.
    pub conversation_id: Option<String>,
    /// Nothing runs unless this lease is still the conversation's.
    pub fence: Option<Arc<Lease>>,
    /// A turn waits for it, so it is tried again while the database is away.
    pub is_patient: bool,
    pub erases: bool,
}

impl Script {
    pub fn of(statements: impl IntoIterator<Item = Sql>) -> Self {
        Self { statements: statements.into_iter().collect(), ..Self::default() }
    }
}

/// What an operation came to, which holds only once its transaction is committed.
pub(super) enum Outcome {
    Nothing,
    Added(Added),
    Claimed(Claimed),
    Rows(Vec<Row>),
    LeaseIsLost,
}

impl Operation {
    /// The conversation whose row it needs locked.
    pub fn conversation_id(&self) -> Option<&str> {
        match self {
            Self::Add(new, _) => Some(&new.conversation_id),
            Self::End(lease, ..) | Self::Check { lease, .. } => Some(&lease.conversation_id),
            Self::Run(script, _) => script.conversation_id.as_deref(),
            Self::Claim(..) | Self::Disconnect(_) => None,
        }
    }

    pub fn is_patient(&self) -> bool {
        matches!(self, Self::End(..) | Self::Run(Script { is_patient: true, .. }, _))
    }

    /// Nobody may be waiting any more.
    pub fn fail(self, error: NovuError) {
        match self {
            Self::Add(_, answer) => drop(answer.send(Err(error))),
            Self::Claim(_, answer) => drop(answer.send(Err(error))),
            Self::End(_, _, answer) | Self::Disconnect(answer) => drop(answer.send(Err(error))),
            Self::Run(_, answer) => drop(answer.send(Err(error))),
            Self::Check { .. } => {}
        }
    }
}
