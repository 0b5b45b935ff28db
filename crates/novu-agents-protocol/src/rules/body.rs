//! The text of a request that passed the rules.

use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use super::{Violation, json};
use crate::limits;

/// Shorter data is cheaper to copy than to write around.
const LONG_DATA: usize = 64 * 1024;

/// JSON that passed the rules, as the bytes to send. The generated routes take nothing else.
/// Clones share the text.
#[derive(Clone, Debug)]
pub struct CheckedJson(Arc<String>);

impl CheckedJson {
    /// The compact JSON text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// For a value whose parts have all passed the rules. Only its size is left to check.
    pub(crate) fn of_checked_parts(value: &impl Serialize) -> Result<Self, Vec<Violation>> {
        Self::of_text(to_text(value))
    }

    /// The same for a reply request. Its text is written around the data of its largest file, in that
    /// data's own memory, so that megabytes are not held twice.
    pub(super) fn of_reply(mut request: Value) -> Result<Self, Vec<Violation>> {
        let Some(pointer) = largest_inline_data(&request) else {
            return Self::of_checked_parts(&request);
        };
        let mut swap = |stand_in: &str| {
            let old = request.pointer_mut(&pointer).map(|data| std::mem::replace(data, stand_in.into()));
            (old, to_text(&request))
        };
        let (Some(Value::String(mut text)), frame) = swap("") else { unreachable!("the data is a string") };
        // Two texts that differ only in that string show where it stands.
        let place = frame.bytes().zip(swap("x").1.bytes()).take_while(|(one, other)| one == other).count();
        text.reserve_exact(frame.len());
        text.insert_str(0, &frame[..place]);
        text.push_str(&frame[place..]);
        Self::of_text(text)
    }

    fn of_text(text: String) -> Result<Self, Vec<Violation>> {
        if text.len() > limits::BODY_BYTES {
            return Err(vec![json::too_large()]);
        }
        Ok(Self(Arc::new(text)))
    }
}

impl AsRef<[u8]> for CheckedJson {
    fn as_ref(&self) -> &[u8] {
        self.0.as_bytes()
    }
}

fn to_text(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("our types serialise")
}

/// The JSON pointer of the longest file data, if it is long and needs no escapes.
fn largest_inline_data(request: &Value) -> Option<String> {
    let (list, files) = match &request["reply"]["files"] {
        Value::Array(files) => ("/reply/files", files),
        _ => ("/edit/content/files", request["edit"]["content"]["files"].as_array()?),
    };
    let inline = files.iter().enumerate().filter_map(|(index, file)| Some((index, file["data"].as_str()?)));
    let (index, data) = inline.max_by_key(|(_, data)| data.len())?;
    let is_verbatim = |byte| byte >= b' ' && byte != b'"' && byte != b'\\';
    (data.len() >= LONG_DATA && data.bytes().all(is_verbatim)).then(|| format!("{list}/{index}/data"))
}
