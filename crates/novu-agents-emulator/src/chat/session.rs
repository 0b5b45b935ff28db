//! Who is signed in.

use serde_json::Value;

use crate::release::Release;

/// A subscriber in a context. A token sees the conversations of its own viewer and no others.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Viewer {
    pub subscriber_id: String,
    /// Each `type:id`, sorted.
    pub context_keys: Vec<String>,
}

impl Viewer {
    pub fn new(subscriber_id: &str, context: &Value) -> Self {
        let entries = context.as_object().into_iter().flatten();
        let key = |(kind, entry): (&String, &Value)| Some(format!("{kind}:{}", context_id(entry)?));
        let mut context_keys: Vec<_> = entries.filter_map(key).collect();
        context_keys.sort();
        Self { subscriber_id: subscriber_id.to_owned(), context_keys }
    }
}

/// An entry of a context is an id, or an object with one.
pub(crate) fn context_id(entry: &Value) -> Option<&str> {
    entry.as_str().or(entry["id"].as_str())
}

/// What a token stands for.
pub(crate) struct Session {
    pub viewer: Viewer,
    /// As it was sent, or null.
    pub context: Value,
}

impl Session {
    /// As the web chat routes see it.
    pub fn on(&self, release: Release) -> Self {
        let context = context_on(release, &self.context);
        Self { viewer: Viewer::new(&self.viewer.subscriber_id, context), context: context.clone() }
    }
}

/// The web chat of release 3.19 knows no contexts. Its sockets do, so one with a context hears nothing.
pub(super) fn context_on(release: Release, context: &Value) -> &Value {
    if release == Release::V3_19 { &Value::Null } else { context }
}
