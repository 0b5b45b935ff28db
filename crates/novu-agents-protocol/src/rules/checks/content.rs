//! A message's content and files.

use serde_json::Value;

use super::{elements, text};
use crate::limits::{BODY_BYTES, FILES_PER_MESSAGE, INLINE_FILE_BYTES};
use crate::rules::report::{Path, Report, listed};
use crate::rules::shape::Object;
use crate::text::{base64_size, is_blank, is_space, is_web_url};

const KINDS: [&str; 3] = ["markdown", "card", "toolApprovalCard"];

pub(crate) fn content(content: &mut Object, path: &Path, report: &mut Report) {
    let kinds = || KINDS.into_iter().filter(|kind| content.contains_key(*kind));
    if kinds().count() != 1 {
        let message = match &kinds().collect::<Vec<_>>()[..] {
            [] => format!("has nothing to show; add {}", listed(&KINDS, "or")),
            several => {
                format!("has {}; keep one, and send the rest as another message", listed(several, "and"))
            }
        };
        report.add("content-exactly-one", path, message);
    }
    if text(content, "markdown").is_some_and(is_blank) {
        report.add(
            "markdown-blank",
            &path.member("markdown"),
            "is blank; write some text, or send no message",
        );
    }
    let (files, files_path) = (elements(content.get("files")), path.member("files"));
    if content.contains_key("toolApprovalCard") && !files.is_empty() {
        let message = "would be discarded with an approval card; send the files as another message";
        report.add("approval-card-files", &files_path, message);
    }
    all_files(files, &files_path, report);
}

/// Inline data is checked here, not in [`file`], so that megabytes of it are read once.
fn all_files(files: &[Value], path: &Path, report: &mut Report) {
    if files.len() > FILES_PER_MESSAGE {
        let message = format!("has {} files; send at most {FILES_PER_MESSAGE} with one message", files.len());
        report.add("files-max-count", path, message);
    }
    let mut total = 0;
    for (index, file) in files.iter().enumerate() {
        if let Some(data) = file["data"].as_str().filter(|data| !data.is_empty()) {
            total += inline_size(data, &path.element(index).member("data"), report);
        }
    }
    if total > INLINE_FILE_BYTES {
        let message = "hold over 5 MiB together, the most that Novu takes inline; send some by `url`";
        report.add("file-inline-size", path, message);
    }
}

/// The decoded size of data that is acceptable by itself, else 0.
fn inline_size(data: &str, path: &Path, report: &mut Report) -> usize {
    const MOST_CHARS: usize = INLINE_FILE_BYTES.div_ceil(3) * 4;
    // Data that could not fit however it were encoded is too large first of all.
    let is_too_long = data.len() > BODY_BYTES
        || data.len() > MOST_CHARS && data.chars().filter(|c| !is_space(*c)).count() > MOST_CHARS;
    let size = if is_too_long { Some(data.len()) } else { base64_size(data) };
    let (rule, message) = match size {
        Some(size) if size <= INLINE_FILE_BYTES => return size,
        Some(_) => ("file-inline-size", "is over 5 MiB, the most that Novu takes inline; send it by `url`"),
        None if data.starts_with("data:") => {
            ("file-base64", "is a data URL; keep only what follows the comma")
        }
        None => {
            ("file-base64", "is not base64; encode the file's bytes with the standard alphabet (`+` and `/`)")
        }
    };
    report.add(rule, path, message);
    0
}

pub(crate) fn file(file: &mut Object, path: &Path, report: &mut Report) {
    // Beside a URL, empty data is a trap: the server prefers it, and then fails to decode it.
    let is_missing = |source: &Value| source == "";
    match (file.get("data"), file.get("url")) {
        (Some(_), Some(_)) => report.add("file-one-source", path, "has both `data` and `url`; keep one"),
        (data, url) if data.or(url).is_none_or(is_missing) => {
            report.add("file-one-source", path, "has no content; add `data` (base64) or `url`");
        }
        _ => {}
    }
    if text(file, "url").is_some_and(|url| !url.is_empty() && !is_web_url(url)) {
        report.add(
            "file-url",
            &path.member("url"),
            "must be a full URL that starts with https:// or http://",
        );
    }
}

/// Slack's adapter crashes on a card without `children`.
pub(crate) fn card(card: &mut Object, _: &Path, _: &mut Report) {
    if !card.contains_key("children") {
        card.insert("children".into(), Value::Array(Vec::new()));
    }
}
