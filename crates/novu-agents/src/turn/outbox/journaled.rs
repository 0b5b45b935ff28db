//! Sends a batch as the turn's journal allows, and tells the journal how that went.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;

use futures_util::FutureExt;
use novu_agents_protocol::effect::Effect;
use serde_json::Value;

use super::Ended;
use super::queue::Entry;
use super::route::{BatchResult, Route};
use crate::transport::Backoff;
use crate::turn::journal::{Earlier, Journal, Step};
use crate::{ErrorKind, NovuError, Outcome, Result};

/// The steps that another attempt could not safely send, and so must know of before they leave.
fn unsafe_steps(route: &Route, batch: &[Entry]) -> Vec<Step> {
    let is_unsafe = |effect| route.would_double(effect) || matches!(effect, Effect::Custom { .. });
    batch.iter().filter(|entry| is_unsafe(&entry.effect)).map(|entry| entry.step.clone()).collect()
}

pub(super) async fn send(
    route: &Route,
    journal: Option<&Arc<Journal>>,
    batch: &[Entry],
) -> Result<BatchResult> {
    let Some(journal) = journal else { return route.send(batch, None).await };
    match &batch[0].step.earlier {
        Some(Earlier::Finished(result)) => {
            if let (Effect::Post { id, .. }, Some(lasting_id)) = (&batch[0].effect, result.as_str()) {
                route.set_lasting_id(id, lasting_id);
            }
            return Ok(BatchResult::Applied);
        }
        Some(Earlier::Began) => {
            let message =
                "An earlier attempt at this turn ended while this was on its way, so it is not sent again.";
            return Err(NovuError::new(ErrorKind::Conflict, message).with_outcome(Outcome::Unknown));
        }
        None => {}
    }
    let steps = unsafe_steps(route, batch);
    journal.begin(&steps).await?;
    let backoff = (!steps.is_empty() && journal.is_kept()).then(|| withdrawing(journal.clone(), steps));
    let (mut sending, mut outcome) = (pin!(route.send(batch, backoff)), Outcome::NotApplied);
    // Checked at every step of the request, since a process can be paused at any.
    poll_fn(|context| match journal.lease().is_none_or(|lease| lease.is_held()) {
        true => {
            outcome = Outcome::Unknown;
            sending.as_mut().poll(context)
        }
        false => Poll::Ready(Err(Ended::LeaseLost.error().with_outcome(outcome))),
    })
    .await
}

/// In an outage, a request spends most of its time between attempts. A crash then must not leave it in doubt.
fn withdrawing(journal: Arc<Journal>, steps: Vec<Step>) -> Backoff {
    Backoff::new(move |delay| {
        let (journal, steps) = (journal.clone(), steps.clone());
        async move {
            journal.withdraw(&steps).await;
            tokio::time::sleep(delay).await;
            journal.begin(&steps).await
        }
        .boxed()
    })
}

pub(super) async fn record(route: &Route, journal: &Journal, batch: &[Entry], result: &Result<BatchResult>) {
    if batch[0].step.earlier.is_some() {
        return;
    }
    let unsafe_steps = unsafe_steps(route, batch);
    let ends_the_run = batch.iter().any(|entry| matches!(entry.effect, Effect::RunFinish { .. }));
    match result {
        // The turn's own end is committed next, and until then Novu skips a second copy.
        Ok(BatchResult::Applied) if ends_the_run && unsafe_steps.is_empty() && journal.lease().is_some() => {}
        Ok(BatchResult::Applied) => {
            let result = |effect: &Effect| match effect {
                Effect::Post { id, .. } if !route.is_ingest() => route.lasting_id(id).into(),
                _ => Value::Null,
            };
            journal
                .finish(batch.iter().map(|entry| (entry.step.clone(), result(&entry.effect))).collect())
                .await;
        }
        // Novu forgets a message whose post reported failure, so it would not skip a second copy.
        Err(error) if (error.kind(), error.outcome()) == (ErrorKind::Delivery, Outcome::Unknown) => {
            let posts = batch.iter().filter(|entry| matches!(entry.effect, Effect::Post { .. }));
            let _ = journal.begin(&Vec::from_iter(posts.map(|entry| entry.step.clone()))).await;
        }
        Err(error) if error.outcome() != Outcome::NotApplied => {}
        Ok(_) | Err(_) => journal.withdraw(&unsafe_steps).await,
    }
}
