//! What a request's result means for each effect that it held.

use novu_agents_protocol::effect::{Effect, ReplyBuilder};

use super::queue::Entry;
use super::route::{Answer, is_about_an_effect};
use super::{Ended, Outbox, State};
use crate::sync::lock;
use crate::{ErrorKind, NovuError, Outcome, Result, Typing};

impl Outbox {
    pub(super) fn settle(&self, batch: Vec<Entry>, answer: Result<Answer>) {
        let state = &mut *lock(&self.state);
        let was_abandoned = state.in_flight.take().is_none();
        match answer {
            Ok(Answer::Applied) => batch.into_iter().for_each(|entry| state.succeed(entry)),
            Ok(Answer::NoIngest) if was_abandoned => state.fail_all(batch, &Ended::Cancelled.error()),
            Ok(Answer::NoIngest) => {
                batch.into_iter().for_each(|entry| state.queue.put_back(entry));
                let is_left_out =
                    |effect: &Effect| !ReplyBuilder::can_carry(effect) && !self.route.carries(effect);
                for waiter in state.queue.take_if(is_left_out).into_iter().flat_map(|entry| entry.waiters) {
                    let _ = waiter.send(Ok(()));
                }
            }
            Ok(Answer::Stopped) => {
                // A stop that lands while a run's first batch is being applied gets the same answer.
                let has_start = matches!(batch[0].effect, Effect::RunStart);
                let error = Ended::Stopped.error().with_outcome(if has_start {
                    Outcome::Unknown
                } else {
                    Outcome::NotApplied
                });
                state.fail_all(batch, &error);
                self.cut(state, Ended::Stopped);
            }
            Err(error) if !was_abandoned && self.route.should_split(&batch, &error) => {
                state.split(batch, &error)
            }
            Err(error) => {
                // The reply route checks the metadata's size after it has posted.
                let did_post = error.kind() == ErrorKind::Validation && error.outcome() == Outcome::Partial;
                let (posted, failed): (Vec<_>, _) = batch
                    .into_iter()
                    .partition(|entry| did_post && matches!(entry.effect, Effect::Post { .. }));
                posted.into_iter().for_each(|entry| state.succeed(entry));
                state.fail_all(failed, &error);
            }
        }
    }
}

impl State {
    fn succeed(&mut self, entry: Entry) {
        for waiter in entry.waiters {
            let _ = waiter.send(Ok(()));
        }
        self.ledger.applied(entry.effect);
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
        let (verb, _) = entry.effect.label();
        if entry.is_outcome {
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
            effect => matches!(effect, Effect::RunStart | Effect::RunFinish { .. } | Effect::RunError),
        };
        if !is_bookkeeping {
            self.ledger.failed(entry.ticket, &entry.effect, &error);
        }
        for waiter in waiters {
            let _ = waiter.send(Err((entry.ticket, error.clone())));
        }
    }
}
