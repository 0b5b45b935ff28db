//! What follows a run's text: its approval cards, and the note by which a later turn resumes it.

use novu_agents_protocol::effect::input_card;
use novu_agents_protocol::run::{Call, Interrupt, PAUSED_KEY, Paused, Record};
use novu_agents_protocol::text::is_blank;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Relay;
use crate::clock::now_timestamp;
use crate::sync::lock;
use crate::turn::outbox::Settled;
use crate::turn::{Turn, calls};

/// A run as it paused. A journal keeps it, so its names are a format.
#[derive(Deserialize, Serialize)]
struct Pause {
    interrupts: Vec<Interrupt>,
    calls: Vec<Call>,
    record: Record,
}

impl Relay {
    /// For a run that has ended well, and whose text is shown.
    pub(super) async fn conclude(&self) -> Settled {
        let (is_silent, is_paused, was_paused) = {
            let mut runs = self.turn.runs();
            let transcript = &runs.run(self.index).transcript;
            let (is_silent, is_paused) = (is_blank(transcript.text()), !transcript.interrupts().is_empty());
            // A message answers a paused run for good. After a click the note stays, to turn away late clicks.
            let was_paused = runs.prompt.is_message && runs.prompt.paused.is_some() && !runs.has_closed_pause;
            runs.has_closed_pause |= was_paused;
            (is_silent, is_paused, was_paused)
        };
        if is_paused {
            return self.pause().await;
        }
        if is_silent {
            tracing::warn!("the run ended with no text and no interrupt, so it shows the user nothing");
        }
        if was_paused {
            calls::delete_metadata(&self.turn, PAUSED_KEY.into())?;
        }
        Ok(())
    }

    /// The note goes first, so that no card can be clicked without it.
    async fn pause(&self) -> Settled {
        let Pause { interrupts, calls, mut record } = self.first_attempts(self.as_paused()).await;
        if self.turn.runs().prompt.is_stored {
            record = Record { at: record.at, ..Record::default() };
        }
        let paused = Paused::new(&interrupts, record, &lock(&self.turn.0.metadata));
        self.turn.keep_paused(&paused).await?;
        let ask = |call: &Call| {
            let call = call.to_tool_call();
            let card = input_card(&call, self.turn.conversation_ref().platform.as_ref());
            calls::request_tool_approval(&self.turn, json!(call), json!(card))
        };
        for request in calls.iter().map(ask).collect::<Result<Vec<_>, _>>()? {
            request.settled().await?;
        }
        Ok(())
    }

    fn as_paused(&self) -> Pause {
        let applied = self.turn.outbox().with_applied(<[_]>::to_vec);
        let mut runs = self.turn.runs();
        let record = runs
            .record(&runs.prompt.at.clone().unwrap_or_else(now_timestamp), &applied)
            .unwrap_or_default()
            .fit_to_store();
        let transcript = &runs.run(self.index).transcript;
        Pause {
            interrupts: transcript.interrupts().into(),
            calls: transcript.calls_to_approve().cloned().collect(),
            record,
        }
    }

    /// A model makes other calls in each attempt, and the user may have the first attempt's cards. So that pause counts.
    async fn first_attempts(&self, own: Pause) -> Pause {
        let Some(journal) = self.turn.outbox().journal.as_ref() else { return own };
        let earlier = journal.remember(format!("pause:{}", self.index), || json!(own)).await;
        let Some(mut earlier) = earlier.and_then(|json| Pause::deserialize(json).ok()) else { return own };
        earlier.record.openings = own.record.openings;
        self.turn.runs().adopted = Some(earlier.record.clone());
        earlier
    }
}

impl Turn {
    /// Waits until Novu has the note.
    pub(crate) async fn keep_paused(&self, paused: &Paused) -> Settled {
        calls::set_metadata_now(self, PAUSED_KEY, json!(paused))?.settled().await.map(drop)
    }
}
