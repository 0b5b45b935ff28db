//! A chat platform's failure that Novu reports as 502, where only the message tells what happened.

use std::time::Duration;

/// Slack's errors that say for certain that it took nothing. Others, such as `internal_error`, do not.
const SLACK_REFUSALS: [&str; 13] = [
    "account_inactive",
    "cant_delete_message",
    "cant_update_message",
    "channel_not_found",
    "edit_window_closed",
    "invalid_auth",
    "is_archived",
    "message_not_found",
    "missing_scope",
    "not_authed",
    "not_in_channel",
    "restricted_action",
    "token_revoked",
];

/// The status that Novu would have passed on, had its library for the platform kept it.
pub(super) fn status(message: &str) -> Option<u16> {
    let slack_error = message.strip_prefix("An API error occurred: ").unwrap_or_default();
    if message.starts_with("Rate limited by ") || slack_error == "ratelimited" {
        Some(429)
    } else if message.starts_with("Permission denied: cannot ") || SLACK_REFUSALS.contains(&slack_error) {
        Some(403)
    } else {
        None
    }
}

/// From a message such as `Rate limited by telegram, retry after 1s`.
pub(super) fn retry_after(message: &str) -> Option<Duration> {
    let (_, wait) = message.strip_prefix("Rate limited by ")?.split_once(", retry after ")?;
    wait.strip_suffix('s')?.parse().ok().map(Duration::from_secs)
}
