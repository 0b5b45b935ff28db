//! The files that users attach, and the links to them.

use std::collections::{HashMap, VecDeque};
use std::time::SystemTime;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bytes::Bytes;
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};

use crate::json::{millis, without_nulls};
use crate::snapshot::Attachment;

pub(crate) const FILE_BYTES: usize = 25 * 1024 * 1024;
const KEPT_BYTES: usize = 256 * 1024 * 1024;

/// A file that the user attaches, of at most 25 MiB. In JSON, `data` is base64.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[must_use]
pub struct UserFile {
    pub(crate) name: String,
    mime_type: Option<String>,
    #[serde(deserialize_with = "from_base64")]
    pub(crate) data: Vec<u8>,
    #[serde(default = "quarter_of_an_hour")]
    link_seconds: u64,
}

impl UserFile {
    /// A file with the media type that its name suggests, whose links last 15 minutes.
    pub fn new(name: impl Into<String>, data: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), mime_type: None, data: data.into(), link_seconds: quarter_of_an_hour() }
    }

    /// Its media type, which also decides whether it is an `image`, `video`, `audio` or `file`.
    pub fn mime_type(mut self, mime_type: impl Into<String>) -> Self {
        self.mime_type = Some(mime_type.into());
        self
    }

    /// How long each link to it lasts. With 0, the agent gets links that have expired.
    pub fn link_seconds(mut self, seconds: u64) -> Self {
        self.link_seconds = seconds;
        self
    }
}

fn quarter_of_an_hour() -> u64 {
    15 * 60
}

fn from_base64<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    let decoded = STANDARD.decode(String::deserialize(deserializer)?);
    decoded.map_err(|error| serde::de::Error::custom(format!("a file's data must be base64: {error}")))
}

pub(crate) struct Upload {
    pub key: String,
    name: String,
    mime_type: Option<String>,
    size: usize,
    link_seconds: u64,
}

impl Upload {
    /// The attachment as Novu describes it, with the member that says where it is.
    pub fn described(&self, (member, place): (&str, &str)) -> Value {
        let family = self.mime_type.as_deref().and_then(|mime_type| mime_type.split('/').next());
        let kind = family.filter(|family| matches!(*family, "image" | "video" | "audio")).unwrap_or("file");
        without_nulls(
            json!({"type": kind, member: place, "name": self.name, "mimeType": self.mime_type, "size": self.size}),
        )
    }
}

pub(crate) struct Uploads {
    api_url: String,
    files: HashMap<String, (Option<String>, Bytes)>,
    oldest_first: VecDeque<String>,
    bytes: usize,
}

impl Uploads {
    pub fn new(api_url: &str) -> Self {
        Self { api_url: api_url.to_owned(), files: HashMap::new(), oldest_first: VecDeque::new(), bytes: 0 }
    }

    pub fn store(&mut self, file: UserFile) -> Upload {
        let UserFile { name, mime_type, data, link_seconds } = file;
        let mime_type = mime_type.or_else(|| mime_guess::from_path(&name).first_raw().map(String::from));
        let (key, size) = (uuid::Uuid::new_v4().simple().to_string(), data.len());
        self.bytes += size;
        self.files.insert(key.clone(), (mime_type.clone(), data.into()));
        self.oldest_first.push_back(key.clone());
        while self.bytes > KEPT_BYTES
            && let Some(oldest) = self.oldest_first.pop_front()
        {
            self.bytes -= self.files.remove(&oldest).map_or(0, |(_, data)| data.len());
        }
        Upload { key, name, mime_type, size, link_seconds }
    }

    /// A file's media type and data.
    pub fn get(&self, key: &str) -> Option<(Option<String>, Bytes)> {
        self.files.get(key).cloned()
    }

    fn link(&self, upload: &Upload) -> String {
        let expires = millis(SystemTime::now()).saturating_add(upload.link_seconds.saturating_mul(1000));
        format!("{}/_files/{}?expires={expires}", self.api_url, upload.key)
    }

    /// The attachments with fresh links, or null for none. A forgotten file is left out.
    pub fn signed(&self, uploads: &[Upload]) -> Value {
        let kept = uploads.iter().filter(|upload| self.files.contains_key(&upload.key));
        let signed: Vec<_> = kept.map(|upload| upload.described(("url", &self.link(upload)))).collect();
        if signed.is_empty() { Value::Null } else { signed.into() }
    }

    pub fn shown(&self, upload: &Upload) -> Attachment {
        let (filename, mime_type) = (upload.name.clone(), upload.mime_type.clone());
        Attachment { filename, mime_type, size: Some(upload.size), url: Some(self.link(upload)) }
    }

    pub fn clear(&mut self) {
        *self = Self::new(&self.api_url);
    }
}
