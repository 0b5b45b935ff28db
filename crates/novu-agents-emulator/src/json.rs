//! Reading JSON as loosely as Novu's JavaScript does.

use std::time::SystemTime;

use serde_json::Value;

use crate::text::is_blank;

/// Views of a value that may be of any type. Indexing gives null for what is missing.
pub(crate) trait LooseJson {
    /// The value, unless it is null.
    fn given(&self) -> Option<&Value>;
    /// The string, unless it is empty.
    fn non_empty(&self) -> Option<&str>;
    /// The string, unless it holds only whitespace.
    fn non_blank(&self) -> Option<&str>;
    /// A copy of the string.
    fn string(&self) -> Option<String>;
    /// The elements of an array, and none of anything else.
    fn items(&self) -> &[Value];
}

impl LooseJson for Value {
    fn given(&self) -> Option<&Value> {
        (!self.is_null()).then_some(self)
    }

    fn non_empty(&self) -> Option<&str> {
        self.as_str().filter(|text| !text.is_empty())
    }

    fn non_blank(&self) -> Option<&str> {
        self.as_str().filter(|text| !is_blank(text))
    }

    fn string(&self) -> Option<String> {
        self.as_str().map(str::to_owned)
    }

    fn items(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }
}

/// An object without its null members, which JavaScript would have as `undefined` and leave out.
pub(crate) fn without_nulls(mut object: Value) -> Value {
    if let Some(members) = object.as_object_mut() {
        members.retain(|_, member| !member.is_null());
    }
    object
}

/// A time as JavaScript's `toISOString` writes it.
pub(crate) fn iso(time: SystemTime) -> String {
    humantime::format_rfc3339_millis(time).to_string()
}

pub(crate) fn timestamp() -> String {
    iso(SystemTime::now())
}

/// A time as JavaScript's `getTime` gives it.
pub(crate) fn millis(time: SystemTime) -> u64 {
    time.duration_since(SystemTime::UNIX_EPOCH).map_or(0, |since| since.as_millis() as u64)
}
