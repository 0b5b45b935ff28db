//! What became of a turn's effects.

use std::collections::BTreeMap;

use novu_agents_protocol::effect::Effect;
use novu_agents_protocol::text::excerpt;

use crate::{FailedEffect, NovuError, Outcome, Signal};

#[derive(Default)]
pub(super) struct Ledger {
    /// Failures that no caller has been told of, by ticket.
    unreported: BTreeMap<u64, (FailedEffect, NovuError)>,
    has_applied: bool,
    /// Applied changes to the messages, metadata and approvals, for the turns that wait behind this one.
    pub journal: Option<Vec<Effect>>,
}

impl Ledger {
    pub fn applied(&mut self, mut effect: Effect) {
        self.has_applied = true;
        let Some(journal) = &mut self.journal else { return };
        match &mut effect {
            Effect::Post { message, .. } | Effect::Edit { message, .. } => message.files.clear(),
            Effect::Delete { .. }
            | Effect::ApprovalRequest { .. }
            | Effect::Signal(Signal::SetMetadata(_) | Signal::DeleteMetadata(_) | Signal::ClearMetadata(_)) =>
                {}
            _ => return,
        }
        // A stream's edits would otherwise keep every draft.
        if let (Some(Effect::Edit { id: older, .. }), Effect::Edit { id, .. }) = (journal.last(), &effect)
            && older == id
        {
            journal.pop();
        }
        journal.push(effect);
    }

    /// Whether the turn has edited or deleted this message.
    pub fn has_changed(&self, message_id: &str) -> bool {
        let mut journal = self.journal.iter().flatten();
        journal.any(
            |effect| matches!(effect, Effect::Edit { id, .. } | Effect::Delete { id } if id == message_id),
        )
    }

    pub fn failed(&mut self, ticket: u64, effect: &Effect, error: &NovuError) {
        let (verb, subject) = effect.label();
        let failed = FailedEffect {
            verb: verb.into(),
            subject: subject.into(),
            kind: error.kind(),
            outcome: error.outcome(),
            message: error.0.message.clone(),
        };
        self.unreported.insert(ticket, (failed, error.clone()));
    }

    pub fn mark_reported(&mut self, ticket: u64) {
        self.unreported.remove(&ticket);
    }

    pub fn unreported_effects(&self) -> Vec<FailedEffect> {
        self.unreported.values().map(|(failed, _)| failed.clone()).collect()
    }

    /// One error for all the unreported failures. It has the kind and status of the first.
    pub fn take_report(&mut self) -> Option<NovuError> {
        let failed_effects = self.unreported_effects();
        let (_, (first, mut error)) = std::mem::take(&mut self.unreported).pop_first()?;
        let others = match failed_effects.len() - 1 {
            0 => String::new(),
            more => format!(" (and {more} more: see the failed effects)"),
        };
        let name = format!("{} {}", first.verb, excerpt(&first.subject, 80));
        error.0.message = format!("The turn's `{}` failed{others}. {}", name.trim_end(), first.message);
        let least = if self.has_applied { Outcome::Partial } else { Outcome::NotApplied };
        error.0.outcome = failed_effects.iter().map(|failed| failed.outcome).fold(least, Ord::max);
        error.0.failed_effects = failed_effects;
        Some(error)
    }
}
