//! Novu's side of a streamed answer: one request at a time, always with the newest text.

use std::time::Duration;

use novu_agents_protocol::channels::Streaming;
use novu_agents_protocol::effect::{Draft, Effect};
use novu_agents_protocol::markdown::{Pager, preview};
use novu_agents_protocol::text::is_blank;
use tokio::time::{Instant, sleep_until};

use super::Turn;
use super::outbox::{Receipt, Settled};
use super::stream::{End, Feed, Streamed};
use crate::{ErrorKind, Outcome, Typing};

pub(super) struct Presenter {
    turn: Turn,
    pager: Pager,
    edit_pace: Option<Duration>,
    typing: Option<Receipt>,
    first_id: String,
    /// How many messages are complete, and the id of the last.
    completed: (usize, Option<String>),
    /// What the message being written shows, once it is posted.
    shown: Option<String>,
    last_edit: Option<Instant>,
}

impl Presenter {
    pub fn start(turn: Turn, first_id: String) -> Self {
        let Streaming { edit_pace, message_units } = Streaming::of(&turn.0.conversation);
        let typing = edit_pace.is_none().then(|| turn.start(Effect::Typing(Typing::Start)).ok()).flatten();
        let pager = Pager::new(message_units);
        Self { turn, pager, edit_pace, typing, first_id, completed: (0, None), shown: None, last_edit: None }
    }

    pub async fn present(mut self, feed: &Feed) -> Streamed {
        if let Some(typing) = self.typing.take() {
            self.overlook(typing.peek().await);
        }
        let end = loop {
            let (text, end) = feed.take().await;
            for page in self.pager.push(&text) {
                // A keyed turn may have run before, and left other text under this id.
                self.complete(page, self.turn.0.is_keyed).await?;
            }
            match (end, self.edit_pace) {
                (Some(end), _) => break end,
                (None, Some(pace)) => self.show_draft(feed, pace).await?,
                (None, None) => {}
            }
        };
        let page = self.pager.page();
        let last = if end == End::Complete { page.into() } else { preview(page).unwrap_or_default() };
        if let Some(next_edit) = self.last_edit.zip(self.edit_pace).map(|(last, pace)| last + pace) {
            sleep_until(next_edit).await;
        }
        self.complete(last, true).await?;
        Ok(self.completed.1)
    }

    async fn show_draft(&mut self, feed: &Feed, pace: Duration) -> Settled {
        let Some(draft) = preview(self.pager.page()).filter(|draft| self.shown.as_ref() != Some(draft))
        else {
            return Ok(());
        };
        let is_post = self.shown.is_none();
        let result = self.show(draft).await;
        // A later draft makes up for a lost edit, and for a post that a rate limit held back.
        let is_recoverable = result.as_ref().is_err_and(|(_, error)| {
            let was_held_back = error.status() == Some(429) && error.outcome() == Outcome::NotApplied;
            error.kind() != ErrorKind::TurnEnded && (!is_post || was_held_back)
        });
        if !is_recoverable {
            result.clone()?;
        }
        self.overlook(result);
        tokio::select! {
            () = tokio::time::sleep(pace) => {}
            () = feed.ended() => {}
        }
        Ok(())
    }

    /// Gives the current message its final text, and moves on to the next.
    async fn complete(&mut self, text: String, must_end_with_edit: bool) -> Settled {
        if is_blank(&text) {
            return Ok(());
        }
        let was_posted = self.shown.is_some();
        let is_current = self.shown.as_ref() == Some(&text);
        if !is_current {
            self.show(text.clone()).await?;
        }
        let just_edited = was_posted && !is_current;
        if must_end_with_edit && !just_edited && self.edit_pace.is_some() {
            // Telegram refuses an edit that changes nothing, and then the text is right already.
            let result = self.show(text).await;
            match &result {
                Err((_, error)) if error.kind() == ErrorKind::Delivery && error.status() == Some(400) => {
                    self.overlook(result)
                }
                _ => result?,
            }
        }
        self.completed = (self.completed.0 + 1, Some(self.id()));
        (self.shown, self.last_edit) = (None, None);
        Ok(())
    }

    fn id(&self) -> String {
        match self.completed.0 {
            0 => self.first_id.clone(),
            earlier => format!("{}_{}", self.first_id, earlier + 1),
        }
    }

    async fn show(&mut self, text: String) -> Settled {
        let (id, message) = (self.id(), Draft { content: text.as_str().into(), files: Vec::new() });
        let is_edit = self.shown.is_some();
        let effect =
            if is_edit { Effect::Edit { id, message } } else { Effect::Post { id, message, quote: None } };
        let result = self.turn.start(effect).map_err(|error| (0, error))?.peek().await;
        self.last_edit = is_edit.then(Instant::now);
        match &result {
            Ok(()) => self.shown = Some(text),
            // The edit may have landed, so no later text can be taken to be there already.
            Err(_) if is_edit => self.shown = Some(String::new()),
            Err(_) => {}
        }
        result
    }

    fn overlook(&self, result: Settled) {
        if let Err(failure) = result {
            self.turn.0.outbox.report(failure);
        }
    }
}
