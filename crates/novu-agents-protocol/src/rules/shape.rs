//! The vocabulary of the table that is generated from the OpenAPI document.

use serde_json::{Map, Value};

use super::report::{Path, Report};

pub(crate) type Object = Map<String, Value>;

/// Records have few members, and comparing their names is quicker than hashing one.
pub(crate) fn find<'a>(object: &'a Object, name: &str) -> Option<&'a Value> {
    object.iter().find_map(|(key, value)| (key == name).then_some(value))
}

/// A hand-written rule. It runs before the object's members are checked, so it must bear any of
/// them being of the wrong type, and it may put them into the form that the server takes.
pub(crate) type Check = fn(&mut Object, &Path, &mut Report);

pub(crate) enum Shape {
    Json,
    JsonObject,
    Bool,
    Integer,
    Text,
    /// A string that is not empty.
    Id,
    OneOf(&'static [&'static str]),
    List(&'static Shape),
    Record(Record),
    Union(&'static [&'static Shape]),
    /// Reports whatever is wrong inside under this rule.
    Ruled(&'static str, &'static Shape),
}

pub(crate) struct Record {
    pub tags: &'static [Tag],
    pub members: &'static [Member],
    pub check: Option<Check>,
}

/// A member with one possible value.
pub(crate) struct Tag {
    pub name: &'static str,
    pub value: &'static str,
    pub is_required: bool,
    pub rule: Option<&'static str>,
}

pub(crate) struct Member {
    pub name: &'static str,
    pub shape: &'static Shape,
    pub is_required: bool,
}

impl Tag {
    pub const fn new(
        name: &'static str,
        value: &'static str,
        is_required: bool,
        rule: Option<&'static str>,
    ) -> Self {
        Self { name, value, is_required, rule }
    }

    pub fn agrees_with(&self, object: &Object) -> bool {
        match find(object, self.name) {
            None | Some(Value::Null) => !self.is_required,
            Some(value) => value == self.value,
        }
    }
}

impl Member {
    pub const fn required(name: &'static str, shape: &'static Shape) -> Self {
        Self { name, shape, is_required: true }
    }

    pub const fn optional(name: &'static str, shape: &'static Shape) -> Self {
        Self { name, shape, is_required: false }
    }
}

impl Record {
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.tags.iter().map(|tag| tag.name).chain(self.members.iter().map(|member| member.name))
    }

    pub fn member(&self, name: &str) -> Option<&Member> {
        self.members.iter().find(|member| member.name == name)
    }
}

impl Shape {
    /// Whether `value` is the right kind of JSON, whatever it holds.
    pub fn admits(&self, value: &Value) -> bool {
        match self {
            Self::Json => true,
            Self::JsonObject | Self::Record(_) => value.is_object(),
            Self::Bool => value.is_boolean(),
            // To the server, as to JavaScript, 60.0 is 60.
            Self::Integer => value.as_f64().is_some_and(|number| number.fract() == 0.0),
            Self::Text | Self::Id => value.is_string(),
            Self::OneOf(values) => value.as_str().is_some_and(|text| values.contains(&text)),
            Self::List(_) => value.is_array(),
            Self::Union(cases) => cases.iter().any(|case| case.admits(value)),
            Self::Ruled(_, shape) => shape.admits(value),
        }
    }

    pub fn tags(&self) -> &[Tag] {
        match self {
            Self::Record(record) => record.tags,
            Self::Ruled(_, shape) => shape.tags(),
            _ => &[],
        }
    }

    /// What the shape admits, to follow "must be".
    pub fn describe(&self) -> String {
        match self {
            Self::Json => "a JSON value".into(),
            Self::JsonObject | Self::Record(_) => "an object".into(),
            Self::Bool => "true or false".into(),
            Self::Integer => "a whole number".into(),
            Self::Text | Self::Id => "a string".into(),
            Self::OneOf(values) => super::report::listed(values, "or"),
            Self::List(_) => "an array".into(),
            Self::Union(cases) => {
                let mut kinds: Vec<_> = cases.iter().map(|case| case.describe()).collect();
                kinds.dedup();
                kinds.join(" or ")
            }
            Self::Ruled(_, shape) => shape.describe(),
        }
    }
}
