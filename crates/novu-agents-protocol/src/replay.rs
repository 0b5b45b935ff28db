//! When a failed request may be sent again: only when that cannot double anything.

use serde::Serialize;
use serde_json::Value;

use crate::generated::reply_members::{ReplyMembers, SignalKind};

/// What became of a call that failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Outcome {
    /// Nothing lasting happened, so it is safe to send again.
    NotApplied,
    /// Some of it happened before the step that failed.
    Partial,
    /// Any or all of it may have happened.
    Unknown,
}

impl Outcome {
    /// The name that every language uses, such as `not_applied`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::NotApplied => "not_applied",
            Self::Partial => "partial",
            Self::Unknown => "unknown",
        }
    }
}

/// How one attempt failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// No connection was made.
    NotConnected,
    /// The request may have left, and no whole response came.
    NoResponse,
    /// An earlier attempt with this idempotency key is still running.
    InProgress,
    /// Novu's own rate limit.
    RateLimited,
    /// Refused for good before any effect, as for a bad key.
    Refused,
    /// Refused for its content, which a batch may only show midway.
    Rejected,
    /// The conversation's metadata would be too large.
    MetadataTooLarge,
    /// The plan's limit.
    PlanLimit,
    /// A message was not posted, because of its files or the platform's refusal.
    PostRefused,
    /// A message was not posted, because of the platform's rate limit.
    PostRateLimited,
    /// Posting failed in a way that leaves open whether the message arrived.
    PostUnsure,
    /// A 5xx from Novu or from a proxy.
    ServerFailed,
}

/// What happens when a request is applied twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Repeat {
    /// Nothing, and the caller needs its response.
    Read,
    /// It ends in the same state.
    Harmless,
    /// Novu skips a message that it has recorded. It records none whose post reported failure.
    Deduplicated,
    /// Something happens twice.
    Doubles,
}

/// What a request can leave behind, by the step at which it fails.
#[derive(Clone, Copy, Debug)]
pub struct RetrySafety {
    /// What a second copy would do.
    pub repeat: Repeat,
    before_rejection: Outcome,
    before_post: Outcome,
    before_plan_limit: Outcome,
    before_metadata: Outcome,
}

/// What the caller allows, and what the client has learnt, beyond what is always safe.
#[derive(Clone, Copy, Debug)]
pub struct RetryPolicy {
    /// This server has echoed an idempotency key, so it runs a key's request once.
    pub server_honours_keys: bool,
    /// Resend even when the first attempt may have worked.
    pub resend_when_unsure: bool,
}

impl RetrySafety {
    /// A request that does one thing, wholly or not at all.
    pub const fn single(repeat: Repeat) -> Self {
        let nothing = Outcome::NotApplied;
        Self {
            repeat,
            before_rejection: nothing,
            before_post: nothing,
            before_plan_limit: nothing,
            before_metadata: nothing,
        }
    }

    /// A request of several steps, whose error does not say how far it got.
    pub const fn opaque(repeat: Repeat) -> Self {
        let unknown = Outcome::Unknown;
        Self {
            repeat,
            before_rejection: unknown,
            before_post: unknown,
            before_plan_limit: unknown,
            before_metadata: unknown,
        }
    }

    /// The reply route records tools, then posts, then runs metadata, triggers and human requests.
    pub(crate) fn of_reply(request: &Value) -> Self {
        // There is no `..`, so a new member does not compile until it is placed here.
        let ReplyMembers {
            // These only say where the request goes.
            conversation_id: _conversation_id,
            integration_identifier: _integration_identifier,
            // A second copy of these ends in the same state.
            edit: _edit,
            typing: _typing,
            add_reactions: _add_reactions,
            delete_messages: _delete_messages,
            // A second copy of these can double something.
            reply,
            error,
            tool_results,
            tool_approval_request,
            resolve,
            signals,
        } = ReplyMembers::of(request);
        let has = |member: &Value| match member {
            Value::Array(elements) => !elements.is_empty(),
            value => !value.is_null() && value != false,
        };
        let partial_if = |was_applied| if was_applied { Outcome::Partial } else { Outcome::NotApplied };

        let signals = signals.as_array().map(Vec::as_slice).unwrap_or_default();
        let (mut asks, mut triggers) = (false, false);
        for kind in signals.iter().filter_map(SignalKind::of) {
            match kind {
                SignalKind::Human => asks = true,
                SignalKind::Trigger => triggers = true,
                SignalKind::Metadata => {}
            }
        }
        let records_tools = has(tool_results) || has(tool_approval_request);
        let posts = has(reply) || has(error);
        let doubles = records_tools || posts || asks || triggers || has(resolve);
        // The plan is checked at the message and again at each human request.
        let may_pass_plan_check = asks && (posts || signals.len() > 1);
        Self {
            repeat: if doubles { Repeat::Doubles } else { Repeat::Harmless },
            before_rejection: Outcome::NotApplied,
            before_post: partial_if(records_tools),
            before_plan_limit: if may_pass_plan_check { Outcome::Unknown } else { partial_if(records_tools) },
            before_metadata: partial_if(records_tools || posts),
        }
    }

    /// What an attempt that failed in this way left behind.
    pub fn outcome(&self, failure: Failure) -> Outcome {
        match failure {
            _ if self.repeat == Repeat::Read => Outcome::NotApplied,
            Failure::NotConnected | Failure::RateLimited | Failure::Refused => Outcome::NotApplied,
            Failure::Rejected => self.before_rejection,
            Failure::MetadataTooLarge => self.before_metadata,
            Failure::PlanLimit => self.before_plan_limit,
            Failure::PostRefused | Failure::PostRateLimited => self.before_post,
            Failure::NoResponse | Failure::InProgress | Failure::PostUnsure | Failure::ServerFailed => {
                Outcome::Unknown
            }
        }
    }

    /// Whether another attempt can help, and can double nothing that `policy` does not allow.
    pub fn may_resend(&self, failure: Failure, policy: RetryPolicy) -> bool {
        let is_repeatable = self.repeat <= Repeat::Deduplicated;
        match failure {
            Failure::NotConnected | Failure::RateLimited | Failure::InProgress => true,
            Failure::PostRateLimited => is_repeatable || self.before_post == Outcome::NotApplied,
            Failure::NoResponse => is_repeatable || policy.server_honours_keys || policy.resend_when_unsure,
            Failure::ServerFailed => is_repeatable || policy.resend_when_unsure,
            Failure::PostUnsure => self.repeat <= Repeat::Harmless || policy.resend_when_unsure,
            Failure::Refused
            | Failure::Rejected
            | Failure::MetadataTooLarge
            | Failure::PlanLimit
            | Failure::PostRefused => false,
        }
    }
}
