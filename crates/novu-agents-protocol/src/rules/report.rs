//! Violations, and the paths that locate them.

use std::fmt;

use serde::Serialize;

use crate::text::excerpt;

/// A list of millions of bad elements must not take gigabytes to describe.
const MOST_VIOLATIONS: usize = 1000;

/// One way in which a request is invalid.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "uniffi", derive(uniffi::Record))]
#[non_exhaustive]
pub struct Violation {
    /// The rule's id, such as `reply-edit-exclusive`.
    pub rule: String,
    /// Where in the request's JSON, such as `$.reply.files[0].url`.
    pub path: String,
    /// What is wrong, and how to fix it.
    pub message: String,
}

impl Violation {
    /// For the client and its bindings, which are other crates.
    #[doc(hidden)]
    pub fn new(rule: impl Into<String>, path: impl Into<String>, message: impl Into<String>) -> Self {
        Self { rule: rule.into(), path: path.into(), message: message.into() }
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {} [{}]", self.path, self.message, self.rule)
    }
}

impl std::error::Error for Violation {}

/// A place in a request. It lives on the stack, and becomes text only for a violation.
#[expect(missing_docs, reason = "each is a kind of step")]
pub enum Path<'a> {
    Root,
    Member(&'a Path<'a>, &'a str),
    Element(&'a Path<'a>, usize),
}

impl<'a> Path<'a> {
    /// A member of the object here.
    pub fn member(&'a self, name: &'a str) -> Self {
        Self::Member(self, name)
    }

    /// An element of the array here.
    pub fn element(&'a self, index: usize) -> Self {
        Self::Element(self, index)
    }
}

impl fmt::Display for Path<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_plain = |name: &str| {
            (1..=64).contains(&name.len())
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        };
        match self {
            Self::Root => formatter.write_str("$"),
            Self::Member(parent, name) if is_plain(name) => write!(formatter, "{parent}.{name}"),
            Self::Member(parent, name) => write!(formatter, "{parent}[\"{}\"]", excerpt(name, 64)),
            Self::Element(parent, index) => write!(formatter, "{parent}[{index}]"),
        }
    }
}

#[derive(Default)]
pub(crate) struct Report {
    pub violations: Vec<Violation>,
}

impl Report {
    pub fn add(&mut self, rule: &str, path: &Path, message: impl Into<String>) {
        if self.violations.len() < MOST_VIOLATIONS {
            self.violations.push(Violation::new(rule, path.to_string(), message));
        }
    }
}

/// Names in backticks, joined as in a sentence: "`a`, `b` or `c`".
pub(crate) fn listed(names: &[&str], conjunction: &str) -> String {
    match names {
        [] => "nothing".into(),
        [only] => format!("`{only}`"),
        [first @ .., last] => format!("`{}` {conjunction} `{last}`", first.join("`, `")),
    }
}
