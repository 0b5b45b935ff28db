//! Novu's side of a streamed answer: one request at a time, always with the newest text.

use std::sync::Arc;

use novu_agents_protocol::channels::Streaming;
use novu_agents_protocol::effect::{Draft, Effect};
use novu_agents_protocol::markdown::{Pager, broken_off, preview};
use novu_agents_protocol::text::is_blank;
use tokio::time::{Instant, sleep_until};

use super::feed::{End, Feed, Streamed};
use super::ids::page_id;
use super::outbox::{Failed, Outbox, Receipt, Settled};
use crate::{ErrorKind, Outcome, Typing};

const SHORT_PAGE_BYTES: usize = 256;

pub(super) struct Presenter {
    outbox: Arc<Outbox>,
    feed: Arc<Feed>,
    pager: Pager,
    channel: Streaming,
    typing: Option<Receipt>,
    first_id: String,
    /// How many messages are complete, and the id of the last.
    completed: (usize, Option<String>),
    /// What the message being written shows, once it is posted.
    shown: Option<String>,
    last_edit: Option<Instant>,
    /// How many posts and edits Novu has been sent.
    rows: u32,
}

impl Presenter {
    pub fn start(outbox: Arc<Outbox>, feed: Arc<Feed>, first_id: String) -> Self {
        let channel = Streaming::of(&outbox.route.conversation, outbox.route.generation);
        let typing = channel
            .edit_pace
            .is_none()
            .then(|| outbox.send(vec![Effect::Typing(Typing::Start)]).ok())
            .flatten();
        let pager = Pager::new(channel.message_units);
        Self {
            outbox,
            feed,
            pager,
            channel,
            typing,
            first_id,
            completed: (0, None),
            shown: None,
            last_edit: None,
            rows: 0,
        }
    }

    pub async fn present(mut self) -> Streamed {
        if let Some(typing) = self.typing.take() {
            self.mark_handled(typing.settled().await);
        }
        let end = loop {
            let (text, end) = self.feed.take().await;
            for page in self.pager.push(&text) {
                // A keyed turn may have run before, and left other text under this id.
                self.complete(page, self.outbox.route.is_keyed).await?;
            }
            match end {
                Some(end) => break end,
                None if self.channel.edit_pace.is_some() => self.show_draft().await?,
                None => {}
            }
        };
        let page = self.pager.page();
        let last = if end == End::Complete { page.into() } else { broken_off(page) };
        self.complete(last, true).await?;
        Ok(self.completed.1.map(|id| self.outbox.route.lasting_id(&id)))
    }

    async fn show_draft(&mut self) -> Settled {
        let page = self.pager.page();
        let pause = match preview(page).filter(|draft| self.shown.as_ref() != Some(draft)) {
            Some(draft) => {
                let pause = self.channel.pause_after(page, self.rows);
                self.try_draft(draft).await?;
                pause
            }
            // The first words are worth looking for often, but not at every token of a long page.
            None if self.shown.is_none() && page.len() < SHORT_PAGE_BYTES => return Ok(()),
            None => self.channel.pause_after(page, 0),
        };
        tokio::select! {
            () = tokio::time::sleep(pause) => {}
            () = self.feed.ended() => {}
        }
        Ok(())
    }

    async fn try_draft(&mut self, draft: String) -> Settled {
        let is_post = self.shown.is_none();
        let result = self.show(draft).await;
        // A later draft makes up for a lost edit, and for a post that a rate limit held back.
        let is_recoverable = result.as_ref().is_err_and(|Failed { error, .. }| {
            let was_held_back = (error.status() == Some(429) || error.retry_after().is_some())
                && error.outcome() == Outcome::NotApplied;
            error.kind() != ErrorKind::TurnEnded && (!is_post || was_held_back)
        });
        if !is_recoverable {
            return result;
        }
        self.mark_handled(result);
        Ok(())
    }

    /// Gives the current message its final text, and moves on to the next.
    async fn complete(&mut self, text: String, must_end_with_edit: bool) -> Settled {
        if is_blank(&text) {
            return Ok(());
        }
        if self.shown.is_none() {
            self.show(text.clone()).await?;
        }
        let owes_edit = must_end_with_edit && self.channel.edit_pace.is_some() && self.last_edit.is_none();
        if owes_edit || self.shown.as_ref() != Some(&text) {
            self.edit_finally(text).await?;
        }
        self.completed = (self.completed.0 + 1, Some(self.id()));
        (self.shown, self.last_edit) = (None, None);
        Ok(())
    }

    /// A failure counts unless the user can be taken to have the text already.
    async fn edit_finally(&mut self, text: String) -> Settled {
        let looks_same = self.shown.as_ref().is_some_and(|shown| shown.trim_end() == text.trim_end());
        // Novu answers 200 to a post that it skips because an earlier run made it.
        let is_shown_for_sure = self.last_edit.is_some() || !self.outbox.route.is_keyed;
        let result = self.show(text).await;
        let is_harmless = result.as_ref().is_err_and(|Failed { error, .. }| {
            let was_unchanged = self.channel.refuses_unchanged_edit
                && (error.kind(), error.status()) == (ErrorKind::Delivery, Some(400));
            looks_same && error.kind() != ErrorKind::TurnEnded && (is_shown_for_sure || was_unchanged)
        });
        if !is_harmless {
            return result;
        }
        self.mark_handled(result);
        Ok(())
    }

    fn id(&self) -> String {
        page_id(&self.first_id, self.completed.0)
    }

    async fn show(&mut self, text: String) -> Settled {
        if let Some((last_edit, pace)) = self.last_edit.zip(self.channel.edit_pace) {
            sleep_until(last_edit + pace).await;
        }
        let (id, message) = (self.id(), Draft { content: text.as_str().into(), files: Vec::new() });
        let is_edit = self.shown.is_some();
        let effect =
            if is_edit { Effect::Edit { id, message } } else { Effect::Post { id, message, quote: None } };
        let receipt = match self.feed.take_place() {
            Some(place) => self.outbox.fill(place, effect),
            None => self.outbox.send(vec![effect]),
        };
        let result = receipt?.settled().await;
        self.rows += 1;
        self.last_edit = is_edit.then(Instant::now);
        match &result {
            Ok(()) => self.shown = Some(text),
            // The edit may have landed, so no later text can be taken to be there already.
            Err(_) if is_edit => self.shown = Some(String::new()),
            Err(_) => {}
        }
        result
    }

    fn mark_handled(&self, result: Settled) {
        if let Err(failed) = result {
            self.outbox.mark_handled(failed);
        }
    }
}
