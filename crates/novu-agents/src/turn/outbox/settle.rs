//! What a request's result means for each effect that it held.

use novu_agents_protocol::effect::{Effect, ReplyBuilder};

use super::queue::Entry;
use super::route::{BatchResult, Route, is_about_an_effect};
use super::state::State;
use super::{Ended, Failed};
use crate::{ErrorKind, NovuError, Outcome, Result, Typing};

impl State {
    pub fn settle(&mut self, route: &Route, batch: Vec<Entry>, result: Result<BatchResult>) {
        let may_have_applied = match &result {
            Ok(result) => matches!(result, BatchResult::Applied),
            Err(error) => error.outcome() != Outcome::NotApplied,
        };
        let would_double = may_have_applied && batch.iter().any(|entry| route.would_double(&entry.effect));
        self.ledger.rerun_would_double |= would_double;
        let was_abandoned = self.in_flight.take().is_none();
        match result {
            Ok(BatchResult::Applied) => batch.into_iter().for_each(|entry| self.succeed(entry)),
            Ok(BatchResult::NoIngest) if was_abandoned => self.fail_all(batch, &Ended::Cancelled.error()),
            Ok(BatchResult::NoIngest) => {
                batch.into_iter().for_each(|entry| self.queue.put_back(entry));
                let is_left_out =
                    |effect: &Effect| !ReplyBuilder::can_carry(effect) && !route.carries(effect);
                for waiter in self.queue.take_if(is_left_out).into_iter().flat_map(|entry| entry.waiters) {
                    let _ = waiter.send(Ok(()));
                }
            }
            Ok(BatchResult::Stopped) => {
                // A stop that lands while a run's first batch is being applied gets the same answer.
                let has_start = matches!(batch[0].effect, Effect::RunStart);
                let error = Ended::Stopped.error().with_outcome(if has_start {
                    Outcome::Unknown
                } else {
                    Outcome::NotApplied
                });
                self.fail_all(batch, &error);
                self.cut(Ended::Stopped);
            }
            Err(error) if !was_abandoned && route.should_split(&batch, &error) => self.split(batch, &error),
            Err(error) => {
                // The reply route checks the metadata's size after it has posted.
                let did_post = error.kind() == ErrorKind::Validation && error.outcome() == Outcome::Partial;
                let (posted, failed): (Vec<_>, _) = batch
                    .into_iter()
                    .partition(|entry| did_post && matches!(entry.effect, Effect::Post { .. }));
                posted.into_iter().for_each(|entry| self.succeed(entry));
                self.fail_all(failed, &error);
            }
        }
    }

    fn succeed(&mut self, entry: Entry) {
        for waiter in entry.waiters {
            let _ = waiter.send(Ok(()));
        }
        self.ledger.record(entry.effect);
    }

    /// Ingest does not say which event it failed over, so each is sent again by itself.
    fn split(&mut self, batch: Vec<Entry>, error: &NovuError) {
        // Novu forgets a message whose post reported failure, though the user may have it.
        let may_have_posted = error.kind() == ErrorKind::Delivery && error.outcome() == Outcome::Unknown;
        let (doubtful, rest): (Vec<_>, Vec<_>) = batch
            .into_iter()
            .partition(|entry| may_have_posted && matches!(entry.effect, Effect::Post { .. }));
        let earlier_outcome = error.status().map(|_| error.outcome());
        for entry in rest {
            self.queue.put_back(Entry { is_alone: true, earlier_outcome, ..entry });
        }
        self.fail_all(doubtful, error);
    }

    /// They pass through the queue so that a verb of several effects counts as one failure.
    pub(super) fn fail_all(&mut self, entries: Vec<Entry>, error: &NovuError) {
        let tickets: Vec<_> = entries.iter().map(|entry| entry.ticket).collect();
        entries.into_iter().for_each(|entry| self.queue.put_back(entry));
        for ticket in tickets {
            if let Some(entry) = self.queue.take(ticket) {
                self.fail(entry, error.clone());
            }
        }
    }

    fn fail(&mut self, entry: Entry, error: NovuError) {
        let outcome = match entry.earlier_outcome {
            None => error.outcome(),
            Some(earlier) if is_about_an_effect(&error) => earlier.max(error.outcome()),
            // The refused batch may have got as far as this effect.
            Some(_) => Outcome::Unknown,
        };
        let error = error.with_outcome(outcome);
        let verb = entry.effect.label();
        if entry.is_card_edit {
            return tracing::info!("an approval card keeps its buttons: {}", error.0.message);
        }
        if error.kind() != ErrorKind::TurnEnded {
            tracing::warn!(outcome = outcome.as_str(), "a turn's `{verb}` failed: {}", error.0.message);
        }
        // Whoever waits for an effect that needed this one is told of this one's failure.
        let dependents =
            (entry.ticket + 1..=entry.gates_through).filter_map(|ticket| self.queue.take(ticket));
        let waiters: Vec<_> =
            dependents.flat_map(|dependent| dependent.waiters).chain(entry.waiters).collect();
        let is_bookkeeping = match &entry.effect {
            Effect::Typing(typing) => {
                self.may_be_typing |= *typing == Typing::Stop;
                waiters.is_empty()
            }
            effect => matches!(
                effect,
                Effect::RunStart | Effect::RunStep(_) | Effect::RunFinish { .. } | Effect::RunError
            ),
        };
        if !is_bookkeeping {
            self.ledger.failed(entry.ticket, &entry.effect, &error);
        }
        for waiter in waiters {
            let _ = waiter.send(Err(Failed { ticket: entry.ticket, error: error.clone() }));
        }
    }
}
