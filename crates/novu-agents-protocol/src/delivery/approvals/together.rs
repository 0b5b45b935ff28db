//! Approvals that were asked together, and that a run waits for as one.

use super::{Approvals, Record};
use crate::delivery::BridgePayload;
use crate::delivery::approval_cards::Verdict;
use crate::types::HistoryRole;

impl Approvals {
    /// Whether each of these calls is approved, if this delivery's click was the last to be decided. A call
    /// that expired or was withdrawn has no answer. They were asked for in the turn that was prompted at `since`.
    ///
    /// Clicks that come together may each find all the others in their histories, in any process. Going by
    /// the order of Novu's rows makes exactly one of them the last.
    pub(crate) fn completed_by(
        &self,
        payload: &BridgePayload,
        ids: &[&str],
        since: &str,
    ) -> Option<Vec<Option<bool>>> {
        let clicked = payload.tool_decision()?.tool_call.id;
        let own_row = Record::of(payload, ids.iter().find(|id| **id == clicked)?).decided;
        let decision = |id: &&str| {
            let record = Record::of(payload, id);
            let row = record.first_decision().filter(|row| row.created_at.as_str() > since);
            if row.is_some() && record.decided > own_row {
                return None;
            }
            let known = self.0.iter().find(|approval| approval.id == *id);
            let settled = known.and_then(|known| known.settlement.as_ref());
            match settled
                .filter(|settled| settled.requested_by.as_str() >= since)
                .map(|settled| settled.verdict)
            {
                Some(Verdict::Approved) => Some(Some(true)),
                Some(Verdict::Denied) => Some(Some(false)),
                Some(Verdict::Expired | Verdict::Void) => Some(None),
                None => row
                    .map(|row| row.tool_data.as_ref()?.approved.filter(|_| row.role != HistoryRole::SYSTEM)),
            }
        };
        ids.iter().map(decision).collect()
    }
}
