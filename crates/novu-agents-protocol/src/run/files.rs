//! The files of a user's message, as a model gets them.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use crate::delivery::narration;
use crate::types::{Attachment, AttachmentType};

/// What OpenAI, Anthropic and Google all read.
const READABLE: [&str; 5] = ["image/jpeg", "image/png", "image/gif", "image/webp", PDF];
const PDF: &str = "application/pdf";

/// An attachment. A model is only told of it, until it is linked or inlined.
#[derive(Debug)]
pub struct File {
    attachment: Attachment,
    pub(super) source: Option<Source>,
}

#[derive(Debug)]
pub(super) enum Source {
    Url(String),
    Base64(String),
}

impl File {
    pub(super) fn new(attachment: Attachment) -> Self {
        Self { attachment, source: None }
    }

    /// Where to download it, if it is a picture or a PDF.
    pub fn url(&self) -> Option<&str> {
        self.attachment.url.as_deref().filter(|_| self.media_type().is_some())
    }

    /// Its size as Novu states it, or else 0.
    pub fn stated_bytes(&self) -> usize {
        self.attachment.size.and_then(|size| size.try_into().ok()).unwrap_or(0)
    }

    /// Lets the model's provider fetch it.
    pub fn link(&mut self) {
        self.source = self.url().map(|url| Source::Url(url.into()));
    }

    /// Puts these bytes in the message.
    pub fn inline(&mut self, bytes: &[u8]) {
        self.source = Some(Source::Base64(STANDARD.encode(bytes)));
    }

    pub(super) fn media_type(&self) -> Option<&'static str> {
        let Attachment { type_, name, mime_type, .. } = &self.attachment;
        let by_name = || mime_guess::from_path(name.as_ref()?).first_raw();
        // Telegram's photos come with neither a type nor a name.
        let of_a_photo = (*type_ == AttachmentType::IMAGE).then_some("image/jpeg");
        let stated = mime_type.as_deref().and_then(|stated| stated.split(';').next());
        let media_type = stated.or_else(by_name).or(of_a_photo)?;
        READABLE.into_iter().find(|readable| readable.eq_ignore_ascii_case(media_type))
    }

    pub(super) fn is_pdf(&self) -> bool {
        self.media_type() == Some(PDF)
    }

    pub(super) fn name(&self) -> &str {
        self.attachment.name.as_deref().unwrap_or("document.pdf")
    }

    /// The line that tells of it. A model must not answer as if it had seen a file that it was not given.
    pub(super) fn narrated(&self, is_given: bool) -> String {
        narration::sent_file(&json!(self.attachment), if is_given { "" } else { ", which you cannot see" })
    }

    /// Its part in an AG-UI message.
    pub(super) fn part(&self) -> Option<Value> {
        let (kind, value) = match self.source.as_ref()? {
            Source::Url(url) => ("url", url),
            Source::Base64(data) => ("data", data),
        };
        let source = json!({ "type": kind, "value": value, "mimeType": self.media_type() });
        Some(if self.is_pdf() {
            json!({ "type": "document", "source": source, "metadata": { "filename": self.name() } })
        } else {
            json!({ "type": "image", "source": source })
        })
    }
}
