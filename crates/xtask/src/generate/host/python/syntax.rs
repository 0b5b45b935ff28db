//! Writes Python's classes, methods and docstrings.

use std::collections::BTreeSet;

use heck::ToSnakeCase;

use crate::generate::host::respelt;
use crate::generate::host::table::{Argument, Given, Type};
use crate::generate::model::Model;
use crate::generate::python::{has_record, identifier, module_of};

const WIDTH: usize = 110;

pub struct Parameter {
    pub name: String,
    pub wire_name: String,
    annotation: String,
    pub default: Option<&'static str>,
    is_keyword: bool,
    doc: String,
}

impl Parameter {
    pub fn new(wire_name: &str, annotation: &str, given: Given, doc: &str) -> Self {
        let (name, wire_name) = (identifier(wire_name), wire_name.into());
        let required = Self {
            name,
            wire_name,
            annotation: annotation.into(),
            default: None,
            is_keyword: false,
            doc: doc.into(),
        };
        if given == Given::Required {
            required
        } else {
            Self { is_keyword: given == Given::Named, ..required.named() }
        }
    }

    /// `json` is how the module spells a JSON object.
    pub fn of(model: &Model, argument: &Argument, json: &str) -> Self {
        let mut doc = argument.doc.clone().unwrap_or_default();
        let annotation = match &argument.ty {
            Type::Text => "str".into(),
            Type::Flag => "bool".into(),
            Type::Number => "int".into(),
            // Novu takes whole seconds, and the wire name says so.
            Type::Seconds if argument.name.ends_with("Seconds") => "int".into(),
            Type::Seconds => {
                doc += if doc.contains("seconds") { "" } else { " Give it in seconds." };
                "float".into()
            }
            Type::Texts => "Sequence[str]".into(),
            Type::Json => "object".into(),
            Type::Object | Type::Connector => json.into(),
            Type::Path => "str | PathLike[str]".into(),
            Type::Content => "Showable".into(),
            Type::Files => "Files".into(),
            Type::Prompt => "Prompt".into(),
            Type::Choices => format!("Sequence[Choice | {json}]"),
            Type::ApprovalCard => format!("ToolApprovalCard | Card | {json}"),
            Type::Region => r#"Literal["us", "eu"]"#.into(),
            Type::Token => {
                doc += " With `AsyncClient` it may be async.";
                "str | Callable[[], str | Awaitable[str]]".into()
            }
            Type::Schema(name) if has_record(model, name) => format!("{name} | {json}"),
            Type::Schema(name) => name.clone(),
        };
        Self::new(&argument.name, &annotation, argument.given, &doc)
    }

    /// The same as a keyword that may be left out.
    pub fn named(self) -> Self {
        Self {
            default: Some(if self.annotation == "bool" { "False" } else { "None" }),
            is_keyword: true,
            ..self
        }
    }

    fn declaration(&self) -> String {
        let Self { name, annotation, .. } = self;
        match self.default {
            Some("None") if !["object", "Files"].contains(&annotation.as_str()) => {
                format!("{name}: {annotation} | None = None")
            }
            Some(default) => format!("{name}: {annotation} = {default}"),
            None => format!("{name}: {annotation}"),
        }
    }

    pub fn by_wire_name(&self) -> String {
        format!("{}={}", self.wire_name, self.name)
    }
}

pub fn class(head: &str, doc: &str, members: impl IntoIterator<Item = String>) -> String {
    class_with("", head, doc, members)
}

pub fn class_with(
    decorator: &str,
    head: &str,
    doc: &str,
    members: impl IntoIterator<Item = String>,
) -> String {
    let members = String::from_iter(members.into_iter().map(|member| format!("\n{member}")));
    format!("\n\n{decorator}class {head}:\n{}\n{members}", docstring(4, doc, &[]))
}

pub fn property(decorator: &str, name: &str, annotation: &str, doc: &str, value: &str) -> String {
    format!("    @{decorator}\n{}", method(name, &[], annotation, doc, &format!("        return {value}")))
}

pub fn method(name: &str, parameters: &[Parameter], returns: &str, doc: &str, body: &str) -> String {
    let mut declarations = Vec::from_iter(parameters.iter().map(Parameter::declaration));
    if let Some(first) = parameters.iter().position(|parameter| parameter.is_keyword) {
        declarations.insert(first, "*".into());
    }
    declarations.insert(0, "self".into());
    let name = if name == "__init__" { name.into() } else { identifier(name) };
    let head = bracketed(4, &format!("def {name}("), &declarations, &format!(") -> {returns}:"));
    format!("{head}\n{}\n{body}\n", docstring(8, doc, parameters))
}

/// On one line if that fits, and else with a line for each item.
pub fn bracketed(indent: usize, open: &str, items: &[String], close: &str) -> String {
    let margin = " ".repeat(indent);
    let line = format!("{margin}{open}{}{close}", items.join(", "));
    if line.len() <= WIDTH {
        return line;
    }
    let lines = String::from_iter(items.iter().map(|item| format!("{margin}    {item},\n")));
    format!("{margin}{open}\n{lines}{margin}{close}")
}

/// Each line of `doc` is a paragraph.
fn docstring(indent: usize, doc: &str, parameters: &[Parameter]) -> String {
    let margin = " ".repeat(indent);
    let text = |doc: &str| respelt(doc, str::to_snake_case).replace('\\', "\\\\").replace('"', "\\\"");
    let mut paragraphs =
        Vec::from_iter(doc.lines().map(|paragraph| wrapped(&text(paragraph), &margin, &margin)));
    let documented = parameters.iter().filter(|parameter| !parameter.doc.is_empty());
    let lines = documented.map(|each| {
        wrapped(&format!(":param {}: {}", each.name, text(&each.doc)), &margin, &format!("{margin}    "))
    });
    paragraphs.extend(Some(Vec::from_iter(lines).join("\n")).filter(|lines| !lines.is_empty()));
    let body = paragraphs.join("\n\n");
    let end = if body.contains('\n') { format!("\n{margin}") } else { String::new() };
    format!("{margin}\"\"\"{}{end}\"\"\"", body.trim_start())
}

/// Leaves room for a docstring's quotes.
fn wrapped(text: &str, first_margin: &str, margin: &str) -> String {
    let mut lines = vec![first_margin.to_owned()];
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.trim().is_empty() => *line += word,
            Some(line) if line.chars().count() + word.len() + 7 <= WIDTH => *line += &format!(" {word}"),
            _ => lines.push(format!("{margin}{word}")),
        }
    }
    lines.join("\n")
}

/// Imports the data types that `code` names outside its docstrings.
pub fn data_imports(model: &Model, indent: usize, code: &str) -> String {
    let words = code.split("\"\"\"").step_by(2).flat_map(|code| code.split(|c: char| !c.is_alphanumeric()));
    let words = BTreeSet::from_iter(words);
    let used = model.types.iter().filter(|def| def.is_public() && words.contains(def.name.as_str()));
    let lines = used.map(|def| {
        format!("{}from ..generated.{} import {}\n", " ".repeat(indent), module_of(def), def.name)
    });
    BTreeSet::from_iter(lines).into_iter().collect()
}
