//! What passes between a stream's producer and its presenter. The producer only ever appends to a
//! buffer, so Novu cannot slow it.

use std::sync::{Arc, Mutex};

use tokio::sync::{Notify, watch};

use super::outbox::{Ended, Failed, Outbox, Place};
use crate::sync::lock;
use crate::{BoxError, Outcome};

/// How the producer ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    Complete,
    Interrupted,
}

/// The last message's id, if any was posted.
pub(crate) type Streamed = Result<Option<String>, Failed>;

pub(crate) struct Feed {
    outbox: Arc<Outbox>,
    /// Whether it has a producer of its own, which the turn waits for once its code has returned.
    pub(super) has_producer: bool,
    input: Mutex<Input>,
    changed: Notify,
    result: watch::Sender<Option<Streamed>>,
}

#[derive(Default)]
struct Input {
    /// What the presenter has not taken yet.
    text: String,
    end: Option<End>,
    /// Until the first message takes it. Unless it was reserved at the start, the first text reserves it.
    place: Option<Place>,
    has_reserved: bool,
    /// What the producer failed with, until the turn's code has seen it.
    unseen: Option<BoxError>,
}

impl Feed {
    pub(super) fn new(outbox: &Arc<Outbox>, has_producer: bool) -> Self {
        let (input, changed, result) = Default::default();
        Self { outbox: outbox.clone(), has_producer, input, changed, result }
    }

    /// Takes its place in the order, unless it has.
    pub(super) fn reserve(&self) {
        let input = &mut *lock(&self.input);
        if !std::mem::replace(&mut input.has_reserved, true) && input.end.is_none() {
            input.place = Some(self.outbox.reserve());
        }
    }

    /// Fails once text can no longer reach the user.
    pub(super) fn check_open(&self) -> Result<(), Failed> {
        self.outbox.check_process()?;
        if let Some(Err(failed)) = &*self.result.borrow() {
            return Err(failed.clone());
        }
        self.outbox.check_open()?;
        match lock(&self.input).end {
            Some(_) => Err(Ended::Returned.error().into()),
            None => Ok(()),
        }
    }

    /// Adds text, without waiting.
    pub fn push(&self, text: &str) -> Result<(), Failed> {
        self.check_open()?;
        self.reserve();
        let input = &mut *lock(&self.input);
        if input.text.is_empty() {
            self.changed.notify_one();
        }
        input.text.push_str(text);
        Ok(())
    }

    pub fn finish(&self) {
        self.end(End::Complete, None);
    }

    /// The text so far stays.
    pub fn interrupt(&self) {
        self.end(End::Interrupted, None);
    }

    /// The same, and unless the turn's code takes `error`, the turn fails with it.
    pub fn fail(&self, error: BoxError) {
        self.end(End::Interrupted, Some(error));
    }

    /// The first end counts.
    fn end(&self, end: End, error: Option<BoxError>) {
        if self.outbox.check_process().is_err() {
            return;
        }
        let input = &mut *lock(&self.input);
        if input.end.is_none() {
            (input.end, input.unseen) = (Some(end), error);
        }
        self.changed.notify_one();
    }

    #[cfg(feature = "bindings")]
    pub fn with_unseen<T>(&self, read: impl FnOnce(&(dyn std::error::Error + 'static)) -> T) -> Option<T> {
        lock(&self.input).unseen.as_deref().map(|error| read(error))
    }

    pub fn take_unseen(&self) -> Option<BoxError> {
        lock(&self.input).unseen.take()
    }

    pub(super) fn is_complete(&self) -> bool {
        lock(&self.input).end == Some(End::Complete)
    }

    /// Whether the turn has no more reason to keep it.
    pub(super) fn is_over(&self) -> bool {
        self.result.borrow().is_some() && lock(&self.input).unseen.is_none()
    }

    /// Waits until the presenter has shown all that it will.
    pub async fn result(&self) -> Streamed {
        self.outbox.check_process()?;
        let mut results = self.result.subscribe();
        let result = results.wait_for(Option::is_some).await.map(|result| result.clone());
        result.ok().flatten().expect("the feed holds the sender")
    }

    /// Waits for new text or the end.
    pub(super) async fn take(&self) -> (String, Option<End>) {
        self.wait_until(|input| !input.text.is_empty() || input.end.is_some()).await;
        let input = &mut *lock(&self.input);
        (std::mem::take(&mut input.text), input.end)
    }

    pub(super) fn take_place(&self) -> Option<Place> {
        lock(&self.input).place.take()
    }

    pub(super) async fn ended(&self) {
        self.wait_until(|input| input.end.is_some()).await;
    }

    async fn wait_until(&self, is_ready: impl Fn(&Input) -> bool) {
        while !is_ready(&lock(&self.input)) {
            self.changed.notified().await;
        }
    }
}

/// Publishes the presenter's result when dropped, so a stream whose task dies fails instead of hanging.
pub(super) struct ResultGuard {
    feed: Arc<Feed>,
    result: Option<Streamed>,
}

impl ResultGuard {
    pub fn new(feed: Arc<Feed>) -> Self {
        Self { feed, result: None }
    }

    pub fn publish(mut self, result: Streamed) {
        self.result = Some(result);
    }
}

impl Drop for ResultGuard {
    fn drop(&mut self) {
        drop(self.feed.take_place());
        let died = || Err(Ended::Broken.error().with_outcome(Outcome::Unknown).into());
        self.feed.result.send_replace(Some(self.result.take().unwrap_or_else(died)));
    }
}
