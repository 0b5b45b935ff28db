//! What a bridge tells the playground of a turn, and Novu never sees. Each line of one long request is a note.

use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::{Host, Url};

/// A note, and when it was made. Both sides are on one machine, and so on one clock.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[expect(missing_docs, reason = "the type's comment has both")]
pub struct Line {
    pub at: SystemTime,
    pub note: Note,
}

/// Something that happened in a turn.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
#[expect(missing_docs, reason = "each variant's comment has its members")]
pub enum Note {
    /// An attempt begins. If its client has an API URL that is not the playground's, that is where it `answers_at`.
    Start { attempt: u32, answers_at: Option<String> },
    /// The client refused a verb, and sent nothing for it.
    Refused { verb: String, message: String },
    /// Something was left out or not run.
    Warning { message: String },
    /// A tool is called, or waits for approval. It may be told again once its input is whole.
    ToolCall { id: String, name: String, input: Option<Value>, needs_approval: bool },
    /// A call has ended.
    ToolResult { id: String, name: Option<String>, output: Value, has_failed: bool },
    /// A handler, such as `onMessage` or `onError`, or one of its effects failed.
    Failure { handler: String, message: String, traceback: Option<String> },
    /// The last note. `outcome` is a turn's, or says why there was none: `repeat` or `merged`.
    End { outcome: String, error: Option<String> },
}

/// Where to send notes, if a delivery's `playgroundUrl` is on this machine. A name could be made to mean another.
pub fn loopback_url(text: &str) -> Option<Url> {
    let url = Url::parse(text).ok().filter(|url| url.scheme() == "http")?;
    let is_loopback = match url.host()? {
        Host::Ipv4(address) => address.is_loopback(),
        Host::Ipv6(address) => address.is_loopback(),
        Host::Domain(_) => false,
    };
    is_loopback.then_some(url)
}

#[cfg(test)]
mod tests {
    use super::loopback_url;

    #[test]
    fn only_plain_http_to_a_loopback_address_is_a_playground() {
        for url in ["http://127.0.0.1:4590/a", "http://[::1]:4590/a"] {
            assert!(loopback_url(url).is_some(), "{url}");
        }
        let others = [
            "http://example.com/",
            "http://192.0.2.1/",
            "http://localhost/",
            "http://127.0.0.1.example.com/",
            "http://127.0.0.1@example.com/",
            "https://127.0.0.1/",
            "127.0.0.1",
        ];
        for url in others {
            assert_eq!(loopback_url(url), None, "{url}");
        }
    }
}
