//! The building blocks of Novu's field validation, which reports every problem at once.

use serde_json::Value;

use crate::api_error::ApiError;
use crate::json::LooseJson;

/// A value and its dotted path in the request.
pub(super) struct Field<'a> {
    pub path: String,
    pub value: &'a Value,
}

impl<'a> Field<'a> {
    pub fn new(path: &str, value: &'a Value) -> Self {
        Self { path: path.to_owned(), value }
    }

    pub fn member(&self, name: &str) -> Field<'a> {
        Field { path: self.path_to(name), value: &self.value[name] }
    }

    fn path_to(&self, step: impl std::fmt::Display) -> String {
        if self.path.is_empty() { step.to_string() } else { format!("{}.{step}", self.path) }
    }
}

#[derive(Default)]
pub(super) struct Problems {
    pub messages: Vec<String>,
    /// Some inputs make Novu's validator throw, which the caller sees as a 500.
    pub crashed: bool,
}

impl Problems {
    pub fn require(&mut self, field: &Field, holds: bool, rule: &str) {
        if !holds {
            self.messages.push(format!("{} {rule}", field.path));
        }
    }

    /// Null counts as absent.
    pub fn optional(&mut self, field: &Field, holds: impl FnOnce(&Value) -> bool, rule: &str) {
        self.require(field, field.value.given().is_none_or(holds), rule);
    }

    pub fn ids(&mut self, parent: &Field, names: &[&str]) {
        for field in names.iter().map(|name| parent.member(name)) {
            self.require(&field, field.value.given().is_some_and(|id| id != ""), "should not be empty");
            self.require(&field, field.value.is_string(), "must be a string");
        }
    }

    pub fn optional_strings(&mut self, parent: &Field, names: &[&str]) {
        for name in names {
            self.optional(&parent.member(name), Value::is_string, "must be a string");
        }
    }

    pub fn optional_boolean(&mut self, field: &Field) {
        self.optional(field, Value::is_boolean, "must be a boolean value");
    }

    pub fn optional_string_list(&mut self, field: &Field) {
        let is_list = |list: &Value| list.as_array().is_some_and(|items| items.iter().all(Value::is_string));
        self.optional(field, is_list, "must be an array of strings");
    }

    pub fn one_of(&mut self, field: &Field, allowed: &[&str]) {
        let rule = format!("must be one of: {}", allowed.join(", "));
        self.optional(field, |value| allowed.iter().any(|name| value == name), &rule);
    }

    pub fn into_result(self) -> Result<(), ApiError> {
        if self.messages.is_empty() { Ok(()) } else { Err(ApiError::invalid_fields(self.messages)) }
    }

    pub fn object(&mut self, field: &Field, check: impl FnOnce(&mut Self, &Field)) {
        self.require(field, field.value.is_object(), "must be an object");
        if field.value.is_object() {
            check(self, field);
        }
    }

    pub fn optional_object(&mut self, field: &Field, check: impl FnOnce(&mut Self, &Field)) {
        if !field.value.is_null() {
            self.object(field, check);
        }
    }

    pub fn optional_objects(&mut self, field: &Field, check: impl Fn(&mut Self, &Field)) {
        self.optional(field, Value::is_array, "must be an array");
        for (index, value) in field.value.items().iter().enumerate() {
            self.object(&Field { path: field.path_to(index), value }, &check);
        }
    }
}
