//! Why a turn ended before its code did.

/// Why a turn was cut off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CancelReason {
    /// The user pressed Stop.
    Stopped,
    /// A newer message came, and the next turn answers both.
    Interrupted,
    /// It ran past its deadline.
    Deadline,
    /// The bridge closed, or this process lost its hold on the turn. With a database store, another process
    /// runs it again.
    Closed,
}

impl CancelReason {
    /// The name that every language uses, such as `deadline`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Stopped => "stopped",
            Self::Interrupted => "interrupted",
            Self::Deadline => "deadline",
            Self::Closed => "closed",
        }
    }
}
