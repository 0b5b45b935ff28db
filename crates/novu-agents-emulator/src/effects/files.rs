//! The checks that Novu makes on files as it delivers them.

use std::net::Ipv4Addr;

use novu_agents_protocol::limits::{FILES_PER_MESSAGE, INLINE_FILE_BYTES};
use serde_json::{Value, json};
use url::{Host, Url};

use super::Effects;
use crate::api_error::ApiError;
use crate::json::LooseJson;
use crate::snapshot::Attachment;
use crate::text::{decoded_size, is_web_url};
use crate::world::Files;

impl Effects<'_> {
    pub(super) fn attach(&mut self, files: &[Value]) -> Result<Vec<Attachment>, ApiError> {
        match self.thread.channel.files {
            _ if files.is_empty() => Ok(Vec::new()),
            Files::Sent if self.switches.is_3_19() && self.thread.conversation.platform == "whatsapp" => {
                attachments(files).map_err(ApiError::attachment)?;
                self.thread.note_dropped("files: release 3.19 sends WhatsApp the text without them");
                Ok(Vec::new())
            }
            Files::Sent => attachments(files).map_err(ApiError::attachment),
            Files::Dropped => {
                self.thread.note_dropped("files: this channel sends the text without them");
                Ok(Vec::new())
            }
            Files::Refused => {
                let platform = &self.thread.conversation.platform;
                Err(ApiError::attachment(format!("File attachments are not supported on {platform}")))
            }
        }
    }
}

/// The history keeps files as they were sent, even those that the channel dropped.
pub(super) fn as_stored(files: &[Value]) -> Vec<Value> {
    let stored = |file: &Value| json!({"filename": file["filename"], "mimeType": file["mimeType"], "data": file["data"], "url": file["url"]});
    files.iter().map(stored).collect()
}

fn attachments(files: &[Value]) -> Result<Vec<Attachment>, String> {
    if files.len() > FILES_PER_MESSAGE {
        return Err(format!("A message can have at most {FILES_PER_MESSAGE} files"));
    }
    let mut inline_bytes = 0;
    let attach = |file: &Value| {
        let filename = file["filename"].string().unwrap_or_default();
        let refuse = |problem: &str| format!("Invalid file {filename:?}: {problem}");
        let (size, url) = match (file["data"].given(), file["url"].non_empty()) {
            (Some(data), _) => {
                let size =
                    data.as_str().and_then(decoded_size).ok_or_else(|| refuse("data must be base64"))?;
                inline_bytes += size;
                if inline_bytes > INLINE_FILE_BYTES {
                    return Err(refuse("inline data must be 5 MB or smaller, for a file and in total"));
                }
                (Some(size), None)
            }
            (None, Some(url)) if is_web_url(url) && may_be_public(url) => (None, Some(url.to_owned())),
            (None, Some(_)) => return Err(refuse("url must be a public http or https address")),
            (None, None) => return Err(refuse("provide data or url")),
        };
        Ok(Attachment { filename, mime_type: file["mimeType"].string(), size, url })
    };
    files.iter().map(attach).collect()
}

/// Novu resolves the host. The emulator stays off the network, so it judges by the spelling.
pub(crate) fn may_be_public(url: &str) -> bool {
    let is_public =
        |ip: Ipv4Addr| !(ip.is_loopback() || ip.is_private() || ip.is_link_local() || ip.is_unspecified());
    Url::parse(url).is_ok_and(|url| match url.host() {
        Some(Host::Domain(name)) => name.trim_end_matches('.').rsplit('.').next() != Some("localhost"),
        Some(Host::Ipv4(ip)) => is_public(ip),
        Some(Host::Ipv6(ip)) => ip.to_ipv4_mapped().map_or_else(
            || {
                !(ip.is_loopback()
                    || ip.is_unique_local()
                    || ip.is_unicast_link_local()
                    || ip.is_unspecified())
            },
            is_public,
        ),
        None => false,
    })
}
