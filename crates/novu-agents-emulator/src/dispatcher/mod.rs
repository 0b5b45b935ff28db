//! Turns an event into a delivery for the agent's bridge, or into a managed agent's turn.

mod gist;
mod history;
mod javascript;
mod log;
mod payload;
mod raw_history;
mod traces;

use std::time::{Duration, SystemTime};

use bytes::Bytes;
pub(crate) use log::DeliveryLog;
use log::Entry;
pub(crate) use payload::{Event, platform_context, wire_message};
use serde_json::json;
use tokio::sync::mpsc;

use crate::bridge::{DeliveryFailure, DeliveryRecord, Target};
use crate::effects::{Content, Effects};
use crate::error::ControlError;
use crate::json::{iso, millis};
use crate::managed;
use crate::snapshot::Status;
use crate::trace::TurnTrace;
use crate::uploads::Uploads;
use crate::world::{TurnEvent, TurnRef, World};

const UNLINKED_NOTICE: &str =
    "This agent answers only users that it knows. Link your account, and try again.";

/// A delivery that is ready to be sent.
pub(crate) struct Job {
    pub id: u64,
    pub target: Target,
    pub agent_id: String,
    pub event: String,
    pub conversation_id: String,
    pub body: Bytes,
}

pub(crate) struct Dispatcher {
    pub log: DeliveryLog,
    pub uploads: Uploads,
    pub api_url: String,
    /// Where a bridge sends its notes, if there is a playground. It differs in each run.
    pub playground_url: Option<String>,
    jobs: mpsc::UnboundedSender<Job>,
    last_time: SystemTime,
}

impl Dispatcher {
    /// What it dispatches comes out of the receiver, for [`send_all`](crate::delivery::send_all).
    pub fn new(api_url: &str, has_playground: bool) -> (Self, mpsc::UnboundedReceiver<Job>) {
        let (jobs, queue) = mpsc::unbounded_channel();
        let dispatcher = Self {
            log: DeliveryLog::default(),
            uploads: Uploads::new(api_url),
            api_url: api_url.to_owned(),
            playground_url: has_playground
                .then(|| format!("{api_url}/_playground/turns/{}", uuid::Uuid::new_v4().simple())),
            jobs,
            last_time: SystemTime::UNIX_EPOCH,
        };
        (dispatcher, queue)
    }

    /// Records an event of a conversation that exists, and has it sent. Returns the record's id.
    pub fn dispatch(&mut self, world: &mut World, conversation_id: &str, event: Event) -> u64 {
        // Ids hold the time, and a test can click twice in a millisecond.
        let now = SystemTime::now();
        let is_later = millis(now) > millis(self.last_time);
        self.last_time = if is_later { now } else { self.last_time + Duration::from_millis(1) };

        let thread = &world.threads[conversation_id];
        let source = payload::Source {
            thread,
            uploads: &self.uploads,
            api_url: &self.api_url,
            agent: world.agents.get(&thread.conversation.agent_id),
            switches: world.switches,
            timestamp: iso(self.last_time),
        };
        let (mut payload, mut trace) = (source.payload(event), TurnTrace::default());
        if let Some(url) = &self.playground_url {
            (trace.first_id, trace.gist) = (self.log.next_id(), gist::of(&payload, thread));
            payload["playgroundUrl"] = format!("{url}/{}", trace.first_id).into();
        }
        let body = javascript::stringify(&payload).into();
        self.send(world, Entry::new(DeliveryRecord::of(&payload), body, world.switches.ingest, trace))
    }

    /// Sends the conversation's latest event again, byte for byte.
    pub fn redeliver(&mut self, world: &mut World, conversation_id: &str) -> Result<u64, ControlError> {
        let mut entry = self.log.repeat_latest(conversation_id).ok_or_else(|| {
            ControlError::impossible("this conversation has no event to redeliver; say something first")
        })?;
        let thread = &world.threads[conversation_id];
        // The playground has since found the agent that the event was meant for.
        if entry.record.agent_id != thread.conversation.agent_id {
            let mut payload = serde_json::from_slice(&entry.body).unwrap_or_default();
            payload::address(&mut payload, thread, &self.api_url);
            entry.record.agent_id.clone_from(&thread.conversation.agent_id);
            entry.body = javascript::stringify(&payload).into();
        }
        Ok(self.send(world, entry))
    }

    fn send(&mut self, world: &mut World, entry: Entry) -> u64 {
        let (record, body) = (&entry.record, entry.body.clone());
        let (agent_id, event) = (record.agent_id.clone(), record.event.clone());
        let conversation_id = record.conversation_id.clone();
        let is_repeat = record.repeats.is_some();
        let id = self.log.add(entry);
        if matches!(event.as_str(), "onMessage" | "onMessageUpdated")
            && world.refuses_anonymous_user(&conversation_id)
        {
            if let Ok(mut effects) = Effects::on(world, &conversation_id, None) {
                effects.post_unsigned(Content::text(UNLINKED_NOTICE));
            }
            let reason = "the agent turns away anonymous users; set its subscriberAccess to open".to_owned();
            self.log.conclude(id, Err(DeliveryFailure::Blocked { reason }));
            return id;
        }
        match world
            .answering_agent(&conversation_id)
            .and_then(|agent| agent.managed.is_none().then(|| agent.target()).transpose())
        {
            Ok(None) => {
                if !is_repeat {
                    let outcome = managed::play(world, &self.api_url, &conversation_id, event == "onMessage");
                    self.log.end_turn(id, outcome.to_owned());
                    self.follow_up(world);
                }
                self.log.conclude(id, Ok(()));
            }
            // The queue closes only when the emulator stops, which fails every wait.
            Ok(Some(target)) => {
                drop(self.jobs.send(Job { id, target, agent_id, event, conversation_id, body }))
            }
            Err(failure) => {
                if failure == DeliveryFailure::NoBridge
                    && let Ok(mut effects) = Effects::on(world, &conversation_id, None)
                {
                    let card =
                        json!({"type": "card", "title": "This agent has no bridge yet", "children": []});
                    effects.post_unsigned(Content::card(card));
                }
                self.log.conclude(id, Err(failure));
            }
        }
        id
    }

    /// Acts on what a request did: a resolve is delivered, and a turn's end is noted.
    pub fn follow_up(&mut self, world: &mut World) {
        let mut turn_events = std::mem::take(&mut world.ledger.turn_events);
        // A resolve belongs to its turn even where the same request ends that turn.
        turn_events.sort_by_key(|turn_event| matches!(turn_event, TurnEvent::TurnEnded { .. }));
        for turn_event in turn_events {
            match turn_event {
                TurnEvent::Resolved { turn, was } => self.deliver_resolve(world, &turn, was),
                TurnEvent::TurnEnded { turn, outcome } => {
                    if let Some(id) = self.log.running(&turn) {
                        self.log.end_turn(id, outcome);
                    }
                }
            }
        }
    }

    fn deliver_resolve(&mut self, world: &mut World, turn: &TurnRef, was: Status) {
        let agent = world.answering_agent(&turn.conversation_id);
        if !agent.is_ok_and(|agent| agent.managed.is_none() && agent.target().is_ok()) {
            return;
        }
        let cause = self.log.running(turn);
        let id = self.dispatch(world, &turn.conversation_id, Event::Resolve { was });
        if let Some(cause) = cause {
            self.log.add_consequence(cause, id);
        }
    }
}
