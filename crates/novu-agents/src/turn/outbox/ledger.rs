//! What became of a turn's effects.

use std::collections::BTreeMap;
use std::time::SystemTime;

use novu_agents_protocol::effect::{Applied, Effect};
use novu_agents_protocol::text::excerpt;
use tokio::sync::oneshot;

use super::Ended;
use crate::{FailedEffect, NovuError, Outcome, Signal};

/// A failure, and the ticket under which the ledger keeps it until it is reported.
#[derive(Clone)]
pub(crate) struct Failed {
    pub ticket: u64,
    pub error: NovuError,
}

impl Failed {
    pub const NO_TICKET: u64 = 0;
}

impl From<NovuError> for Failed {
    fn from(error: NovuError) -> Self {
        Self { ticket: Self::NO_TICKET, error }
    }
}

/// How an effect ended.
pub(crate) type Settled = Result<(), Failed>;

pub(super) type Waiter = oneshot::Sender<Settled>;

/// The right to learn how an effect ended.
pub(crate) struct Receipt(oneshot::Receiver<Settled>);

impl Receipt {
    pub(super) fn new() -> (Waiter, Self) {
        let (waiter, receiver) = oneshot::channel();
        (waiter, Self(receiver))
    }

    /// Waits, and leaves a failure to be reported at the turn's end as well.
    pub async fn settled(self) -> Settled {
        self.0.await.unwrap_or_else(|_| Err(Ended::Cancelled.error().with_outcome(Outcome::Unknown).into()))
    }

    pub async fn wait(self) {
        let _ = self.0.await;
    }
}

#[derive(Default)]
pub(super) struct Ledger {
    /// Failures that no caller has been told of, by ticket.
    unreported: BTreeMap<u64, (FailedEffect, NovuError)>,
    has_applied: bool,
    /// Something has or may have happened that a second run of the turn would do again.
    pub rerun_would_double: bool,
    /// Applied changes to the messages, metadata and tools, for the turns that wait behind this one.
    pub applied: Option<Vec<Applied>>,
}

impl Ledger {
    pub fn record(&mut self, mut effect: Effect) {
        self.has_applied = true;
        let Some(applied) = &mut self.applied else { return };
        match &mut effect {
            Effect::Post { message, .. } | Effect::Edit { message, .. } => message.files.clear(),
            Effect::Delete { .. }
            | Effect::ApprovalRequest { .. }
            | Effect::ToolStarted(_)
            | Effect::ToolInput(_)
            | Effect::ToolResult(_)
            | Effect::Signal(Signal::SetMetadata(_) | Signal::DeleteMetadata(_) | Signal::ClearMetadata(_)) =>
                {}
            _ => return,
        }
        // A stream's edits would otherwise keep every draft.
        if let (Some(Effect::Edit { id: older, .. }), Effect::Edit { id, .. }) =
            (applied.last().map(|last| &last.effect), &effect)
            && older == id
        {
            applied.pop();
        }
        applied.push(Applied { effect, at: SystemTime::now() });
    }

    /// Whether the turn has edited or deleted this message.
    pub fn has_changed(&self, message_id: &str) -> bool {
        let mut effects = self.applied.iter().flatten().map(|applied| &applied.effect);
        effects.any(
            |effect| matches!(effect, Effect::Edit { id, .. } | Effect::Delete { id } if id == message_id),
        )
    }

    pub fn failed(&mut self, ticket: u64, effect: &Effect, error: &NovuError) {
        let failed = FailedEffect {
            verb: effect.label().into(),
            subject: effect.subject().into(),
            kind: error.kind(),
            outcome: error.outcome(),
            message: error.0.message.clone(),
        };
        self.unreported.insert(ticket, (failed, error.clone()));
    }

    pub fn mark_reported(&mut self, ticket: u64) {
        self.unreported.remove(&ticket);
    }

    pub fn unreported_effects(&self, except: u64) -> Vec<FailedEffect> {
        let others = self.unreported.iter().filter(|(ticket, _)| **ticket != except);
        others.map(|(_, (failed, _))| failed.clone()).collect()
    }

    /// One error for all the unreported failures. It has the kind and status of the first.
    pub fn take_report(&mut self) -> Option<NovuError> {
        let failed_effects = self.unreported_effects(Failed::NO_TICKET);
        let (_, (first, mut error)) = std::mem::take(&mut self.unreported).pop_first()?;
        let others = match failed_effects.len() - 1 {
            0 => String::new(),
            more => format!(" (and {more} more: see the failed effects)"),
        };
        let name = format!("{} {}", first.verb, excerpt(&first.subject, 80));
        error.0.message = format!("The turn's `{}` failed{others}. {}", name.trim_end(), first.message);
        let has_done_part = self.has_applied || self.rerun_would_double;
        let least = if has_done_part { Outcome::Partial } else { Outcome::NotApplied };
        error.0.outcome = failed_effects.iter().map(|failed| failed.outcome).fold(least, Ord::max);
        error.0.failed_effects = failed_effects;
        Some(error)
    }
}
