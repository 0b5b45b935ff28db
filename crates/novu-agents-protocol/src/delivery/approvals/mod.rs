//! Settles each tool approval once. Novu delivers every click, also after a decision.
//!
//! The evidence is the delivery's history, its `humanResponse`, and what the bridge has seen.
//! Times are Novu's own, in ISO 8601, so they compare as text.

mod together;

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::BridgePayload;
use super::approval_cards::{Verdict, approval_id, card, outcome_edit, read_button};
use super::edits::{self, decided_id};
use super::llm::speaker;
use crate::channels::{can_edit, has_buttons};
use crate::effect::{Applied, Effect};
use crate::limits::HISTORY_ROWS;
use crate::types::{Content, HistoryEntry, HistoryRole, Platform};

/// What one conversation's turns have shown of its approvals. A store keeps it, so its names are a format.
#[derive(Default, Deserialize, Serialize)]
pub struct Approvals(Vec<Approval>);

/// What a delivery's turn may do.
#[derive(Debug, Default)]
pub struct Ruling {
    /// Why no handler may run, for a click that decides nothing.
    pub refusal: Option<&'static str>,
    /// Edits that replace cards by their outcomes, unless the handler changes those cards itself.
    pub outcomes: Vec<Effect>,
}

/// All that is known under one id. A new request may take the id once the last is settled.
#[derive(Default, Deserialize, Serialize)]
struct Approval {
    id: String,
    origin: Option<Origin>,
    settlement: Option<Settlement>,
    clicks: Clicks,
    /// The cards whose clicks have settled a request.
    spent_cards: HashSet<String>,
}

/// The clicks that have come to this process for a request that it has not settled.
#[derive(Default, Deserialize, Serialize)]
struct Clicks {
    requested_at: Option<String>,
    dispatches: HashSet<String>,
    /// Those on an earlier request's card, which Novu records against this one.
    stale: HashSet<String>,
    /// The most that any of their histories has shown.
    recorded: usize,
}

/// The turn that asked.
#[derive(Deserialize, Serialize)]
struct Origin {
    dispatch: String,
    dispatched_at: String,
    /// When the user wrote or clicked what led to the request.
    prompted_at: String,
    /// The id and content of the card that it posted, unless it left that to Novu.
    card: Option<(String, Value)>,
    is_void: bool,
}

#[derive(Deserialize, Serialize)]
struct Settlement {
    verdict: Verdict,
    dispatch: String,
    /// A request that is newer than this is another one.
    requested_by: String,
}

impl Approvals {
    /// Whether there is nothing to remember.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Judges a delivery whose turn is about to run. A click that runs is given the decision that won.
    pub fn judge(&mut self, payload: &mut BridgePayload) -> Ruling {
        let mut ruling = match payload.event.as_str() {
            "onMessage" => Ruling { refusal: None, outcomes: self.void_pending(payload) },
            "onAction" => self.judge_click(payload).unwrap_or_default(),
            _ => Ruling::default(),
        };
        ruling.outcomes.retain(|_| can_edit(&payload.platform));
        ruling
    }

    /// Takes in the requests that the turn for `payload` made. Its messages have the ids to edit them by.
    pub fn record(&mut self, payload: &BridgePayload, applied: &[Applied]) {
        for (index, Applied { effect, .. }) in applied.iter().enumerate() {
            let Effect::ApprovalRequest { call, posts_default_card } = effect else { continue };
            let card = match applied.get(index + 1).map(|next| &next.effect).filter(|_| !posts_default_card) {
                Some(Effect::Post { id, message, .. }) => match &message.content {
                    Content::Card(card) => Some((id.clone(), json!(card))),
                    Content::ToolApprovalCard(wording) => Some((id.clone(), json!(wording))),
                    Content::Markdown(_) => None,
                },
                _ => None,
            };
            self.entry(&call.id).origin = Some(Origin {
                dispatch: dispatch(payload),
                dispatched_at: payload.timestamp.clone(),
                prompted_at: payload.prompted_at().into(),
                card,
                is_void: false,
            });
        }
    }

    fn entry(&mut self, id: &str) -> &mut Approval {
        let known = self.0.iter().position(|approval| approval.id == id).map(|index| self.0.remove(index));
        // A history cannot show more than this many either.
        self.0.drain(..(self.0.len() + 1).saturating_sub(HISTORY_ROWS));
        self.0.push(known.unwrap_or_else(|| Approval { id: id.into(), ..Approval::default() }));
        self.0.last_mut().expect("it was just added")
    }

    /// Novu denies only what is pending as a message arrives, and removes only its own cards.
    fn void_pending(&mut self, payload: &BridgePayload) -> Vec<Effect> {
        let mut outcomes = Vec::new();
        for Approval { id, origin, .. } in &mut self.0 {
            let Some(origin) = origin.as_mut().filter(|origin| !origin.is_void) else { continue };
            if origin.dispatch == dispatch(payload) || payload.prompted_at() < origin.prompted_at.as_str() {
                continue;
            }
            let record = Record::of(payload, id);
            // Novu described the conversation as the message came, which may be before the request.
            let reaches_back =
                payload.history.first().is_some_and(|row| row.created_at <= origin.dispatched_at);
            let came_first = reaches_back && record.requests_since(&origin.dispatched_at) == 0;
            if !came_first && record.first_decision_is_a_click() {
                continue;
            }
            origin.is_void = true;
            if let Some((card_id, card)) =
                origin.card.as_ref().filter(|_| came_first || record.card.is_some())
            {
                outcomes.push(outcome_edit(card_id, card, Verdict::Void));
            }
        }
        outcomes
    }

    fn judge_click(&mut self, payload: &mut BridgePayload) -> Option<Ruling> {
        let action = payload.action.clone()?;
        let (approves, id) = read_button(&action.action_id)?;
        let record = Record::of(payload, id);
        let approval = self.entry(id);
        let is_web_chat = payload.platform == Platform::WEB_CHAT;
        // Web chat draws Novu's card from an event, so a click there need not name a message.
        let clicked_card =
            action.source_message_id.as_deref().filter(|_| !is_web_chat || record.card.is_some());
        let own_card = approval.origin.as_ref().and_then(|origin| Some(origin.card.as_ref()?.0.clone()));
        let card_id = own_card.as_deref().filter(|_| is_web_chat && record.card.is_some()).or(clicked_card);

        let verdict = match approval.decide(&record, approves, clicked_card.filter(|_| !is_web_chat)) {
            Ok(verdict) => verdict,
            Err(refusal) => return Some(Ruling { refusal: Some(refusal), outcomes: Vec::new() }),
        };
        let refusal = match verdict {
            Verdict::Approved | Verdict::Denied => None,
            Verdict::Expired => Some("it has expired"),
            Verdict::Void => Some("the user wrote again before deciding"),
        };
        // A request whose card is not in the history has lost it to Novu, or been retired already.
        let card_is_gone = refusal.is_some() && record.request.is_some() && record.card.is_none();
        let outcome = card_id
            .filter(|_| !card_is_gone)
            .map(|id| outcome_edit(id, record.card.as_ref().unwrap_or_default(), verdict));
        let button = if verdict == Verdict::Approved { "approve" } else { "deny" };
        payload.action.as_mut()?.action_id = format!("tool-approval:{button}:{id}");
        Some(Ruling { refusal, outcomes: Vec::from_iter(outcome) })
    }
}

impl Approval {
    /// The verdict that this click brings out, or why it brings none.
    fn decide(
        &mut self,
        record: &Record,
        approves: bool,
        card: Option<&str>,
    ) -> Result<Verdict, &'static str> {
        let dispatch = dispatch(record.payload);
        let requested_at = record.request.map(|request| &request.created_at);
        match &self.settlement {
            // A queue is trying this delivery again.
            Some(settled) if settled.dispatch == dispatch => return Ok(settled.verdict),
            Some(settled) if requested_at.is_none_or(|at| *at <= settled.requested_by) => {
                return Err("it has been settled already");
            }
            _ => {}
        }
        if self.clicks.requested_at.as_ref() != requested_at {
            self.clicks = Clicks { requested_at: requested_at.cloned(), ..Clicks::default() };
        }
        if card.is_some_and(|card| self.spent_cards.contains(card)) {
            self.clicks.stale.insert(dispatch);
            return Err("its card belongs to an earlier request with the same id");
        }

        let verdict = match Verdict::by_novu(record.payload) {
            Some(ended @ (Verdict::Expired | Verdict::Void)) => ended,
            _ if self.is_void(record) => Verdict::Void,
            by_novu => {
                let first = self.clicks.first_unless_taken(record, approves);
                let by_click = first.ok_or("an earlier click has decided it")?;
                by_novu.unwrap_or(if by_click { Verdict::Approved } else { Verdict::Denied })
            }
        };
        let requested_by = requested_at.unwrap_or(&record.payload.timestamp).clone();
        self.settlement = Some(Settlement { verdict, dispatch, requested_by });
        self.spent_cards.extend(card.map(String::from));
        (self.origin, self.clicks) = Default::default();
        Ok(verdict)
    }

    fn is_void(&self, record: &Record) -> bool {
        // Another process may have asked again since.
        let origin = self.origin.as_ref().filter(|origin| record.requests_since(&origin.dispatched_at) <= 1);
        record.was_superseded()
            || origin.is_some_and(|origin| origin.is_void || record.user_wrote_after(&origin.prompted_at))
    }
}

impl Clicks {
    /// Whether the first click approves, unless another process may have had that one.
    ///
    /// Novu records a click before it delivers it, so the first usually finds only itself. Clicks that
    /// come together can each find the others; once all of them have come here, none has run elsewhere.
    fn first_unless_taken(&mut self, record: &Record, approves: bool) -> Option<bool> {
        self.dispatches.insert(dispatch(record.payload));
        self.recorded = self.recorded.max(record.clicks().count());
        let first = record.clicks().next().filter(|_| self.stale.is_empty()).unwrap_or(approves);
        // Novu delivers a click even if it failed to record it.
        let is_unrecorded = self.recorded == 1 && first != approves;
        (self.recorded <= self.dispatches.len() + self.stale.len() && !is_unrecorded).then_some(first)
    }
}

/// What a delivery's history says of the newest request under an id.
struct Record<'a> {
    payload: &'a BridgePayload,
    id: &'a str,
    request: Option<&'a HistoryEntry>,
    /// Its card, if that still has its buttons.
    card: Option<Value>,
    /// The rows from the request on, or all of them if it is not there.
    start: usize,
    /// Where its first decision is, or else the history's end.
    decided: usize,
}

impl<'a> Record<'a> {
    fn of(payload: &'a BridgePayload, id: &'a str) -> Self {
        let history = &payload.history;
        let request = history.iter().rposition(|row| super::is_request_for(row, id));
        let start =
            request.or_else(|| history.iter().rposition(|row| approval_id(row) == Some(id))).unwrap_or(0);
        let decided = (start..history.len()).find(|&index| decided_id(&history[index]) == Some(id));
        Self {
            payload,
            id,
            request: request.map(|index| &history[index]),
            card: edits::applied(history).iter().rfind(|row| approval_id(row) == Some(id)).map(card).cloned(),
            start,
            decided: decided.unwrap_or(history.len()),
        }
    }

    fn first_decision(&self) -> Option<&HistoryEntry> {
        self.payload.history.get(self.decided)
    }

    fn first_decision_is_a_click(&self) -> bool {
        self.first_decision().is_some_and(|row| row.role != HistoryRole::SYSTEM)
    }

    /// Whether each recorded click approves, oldest first.
    fn clicks(&self) -> impl Iterator<Item = bool> {
        let rows = self.payload.history[self.decided..].iter();
        rows.filter(|row| decided_id(row) == Some(self.id) && row.role != HistoryRole::SYSTEM)
            .map(|row| row.tool_data.as_ref().is_some_and(|tool| tool.approved == Some(true)))
    }

    /// Whether Novu denied it for a new message, or should have. A request that has left the history
    /// is older than every message there.
    fn was_superseded(&self) -> bool {
        self.first_decision().is_some_and(|row| row.role == HistoryRole::SYSTEM)
            || self.undecided_messages().any(|(index, _)| index >= self.start)
    }

    fn user_wrote_after(&self, time: &str) -> bool {
        self.undecided_messages().any(|(_, message)| message.created_at.as_str() > time)
    }

    /// The user's messages before the first decision. Where there are no buttons, a decision is a message too.
    fn undecided_messages(&self) -> impl Iterator<Item = (usize, &HistoryEntry)> {
        let history = &self.payload.history;
        let is_answer = |index: usize| {
            let next = history.get(index + 1).filter(|_| !has_buttons(&self.payload.platform));
            next.is_some_and(|next| decided_id(next).is_some() && next.role != HistoryRole::SYSTEM)
        };
        let rows = history[..self.decided].iter().enumerate();
        rows.filter(move |(index, row)| speaker(row) == Some("user") && !is_answer(*index))
    }

    fn requests_since(&self, time: &str) -> usize {
        let requests = self.payload.history.iter().filter(|row| super::is_request_for(row, self.id));
        requests.filter(|row| row.created_at.as_str() >= time).count()
    }
}

/// The same for a dispatch and its retries.
fn dispatch(payload: &BridgePayload) -> String {
    format!("{} {}", payload.delivery_id, payload.timestamp)
}
