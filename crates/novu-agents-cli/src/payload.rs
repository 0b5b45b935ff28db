//! Reading a JSON request from a file or standard input.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::Context;
use novu_agents::Violation;
use novu_agents_protocol::limits::JSON_TEXT_BYTES;
use novu_agents_protocol::rules::parse_json;
use serde_json::Value;

/// The outer error is a file that cannot be read; the inner one, a file that holds no JSON.
pub fn read(path: &Path) -> anyhow::Result<Result<Value, Violation>> {
    let bytes = read_bytes(path, JSON_TEXT_BYTES).with_context(|| format!("cannot read {}", name(path)))?;
    if bytes.len() > JSON_TEXT_BYTES {
        let message = format!(
            "is over {} MiB of text, and Novu takes 8 MiB; check that it is the right file, and send large files by URL",
            JSON_TEXT_BYTES >> 20
        );
        return Ok(Err(Violation::new("body-size", "$", message)));
    }
    // A byte-order mark overrides UTF-8, and is removed.
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed {
        let message = format!("is not valid {} text; save it as UTF-8", encoding.name());
        return Ok(Err(Violation::new("json-syntax", "$", message)));
    }
    Ok(parse_json(&text).map_err(|mut violation| {
        violation.message.push_str(pasting_advice(&text));
        violation
    }))
}

/// What comes along when JSON is copied from a chat or a manual. No line of JSON can start so.
fn pasting_advice(text: &str) -> &'static str {
    let has_line = |start| text.lines().any(|line| line.trim_start().starts_with(start));
    if has_line("```") {
        "; remove the lines of backticks, which are markdown's"
    } else if has_line("//") || has_line("/*") || has_line("#") {
        "; remove the comments, which JSON does not have"
    } else {
        ""
    }
}

/// What to call the source in a message.
pub fn name(path: &Path) -> String {
    if is_stdin(path) { "standard input".to_owned() } else { path.display().to_string() }
}

fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Stops one byte past the limit, so that an endless source ends.
pub fn read_bytes(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let source: Box<dyn Read> =
        if is_stdin(path) { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut bytes = Vec::new();
    source.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
