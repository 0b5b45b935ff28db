//! The files that users attach, served as Novu's storage does: at links that expire and need no key.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::SystemTime;

use axum::extract::{Path, Query, State};
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::json::{millis, without_nulls};
use crate::state::Shared;
use crate::{Attachment, UserFile};

pub(crate) const FILE_BYTES: usize = 25 * 1024 * 1024;
const KEPT_BYTES: usize = 256 * 1024 * 1024;

#[derive(Clone)]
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

#[derive(Deserialize)]
pub(crate) struct Link {
    expires: u64,
}

pub(crate) async fn download(
    State(shared): State<Arc<Shared>>,
    Path(key): Path<String>,
    Query(link): Query<Link>,
) -> Response {
    if link.expires <= millis(SystemTime::now()) {
        return storage_error(StatusCode::FORBIDDEN, "AccessDenied", "Request has expired");
    }
    let Some((mime_type, data)) = shared.lock().caller.uploads.files.get(&key).cloned() else {
        return storage_error(StatusCode::NOT_FOUND, "NoSuchKey", "The specified key does not exist.");
    };
    // A browser must save a user's file, never run it in the emulator's origin.
    let mut response =
        ([(CONTENT_DISPOSITION, "attachment"), (X_CONTENT_TYPE_OPTIONS, "nosniff")], data).into_response();
    if let Some(mime_type) = mime_type.and_then(|mime_type| HeaderValue::try_from(mime_type).ok()) {
        response.headers_mut().insert(CONTENT_TYPE, mime_type);
    }
    response
}

fn storage_error(status: StatusCode, code: &str, message: &str) -> Response {
    let body = format!("<Error><Code>{code}</Code><Message>{message}</Message></Error>");
    (status, [(CONTENT_TYPE, "application/xml")], body).into_response()
}
