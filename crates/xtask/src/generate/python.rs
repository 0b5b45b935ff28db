//! The Python package's dataclasses and card helpers.
//!
//! A class carries its wire names in `_WIRE`. The binding writes it to JSON from those, and reads it
//! back from those and its annotations, so no conversion code is generated.

use std::collections::{BTreeMap, BTreeSet};

use heck::ToSnakeCase;

use super::Output;
use super::model::{Field, Kind, Model, Tag, Ty, TypeDef};

const FOLDER: &str = "bindings/python/python/novu_agents/generated";
/// Hand-written methods: the class that has them, and the module and name of their base class.
const BASES: [(&str, &str, &str); 4] = [
    ("Attachment", "_files", "AttachmentHelpers"),
    ("ConversationRef", "_wire", "JsonHelpers"),
    ("InlineSkill", "_files", "SkillHelpers"),
    ("OutgoingFile", "_files", "FileHelpers"),
];
/// Members that grant access to whoever reads them, so a `repr` leaves them out.
const SECRETS: [&str; 2] = ["authorizeUrl", "claimToken"];
const KEYWORDS: &str = "and as assert async await break class continue def del elif else except finally for \
    from global if import in is lambda nonlocal not or pass raise return try while with yield";
const PRELUDE: &str = "from __future__ import annotations\n\nimport dataclasses\n\
    from collections.abc import Mapping, Sequence\nfrom typing import Any, ClassVar, Literal, TypeAlias\n";

pub fn generate(model: &Model) -> Vec<Output> {
    let mut modules = BTreeMap::<String, Vec<&TypeDef>>::new();
    for def in model.types.iter().filter(|def| def.is_public()) {
        modules.entry(module_of(def)).or_default().push(def);
    }
    let file = |name: &str, text: String| Output::new(format!("{FOLDER}/{name}.py"), "#", &text);
    let mut outputs = vec![file("__init__", index(&modules)), file("card_helpers", card_helpers(model))];
    outputs.extend(modules.iter().map(|(name, defs)| file(name, module(model, name, defs))));
    outputs
}

/// A dataclass is slow to define, so a program that sends dicts loads only the classes of results.
pub(super) fn module_of(def: &TypeDef) -> String {
    format!("{}{}", def.topic.to_snake_case(), if def.is_sent { "" } else { "_results" })
}

/// Tells type checkers of every name, and tells the package where to load each from.
fn index(modules: &BTreeMap<String, Vec<&TypeDef>>) -> String {
    let (mut imports, mut places) = (String::new(), String::new());
    for (module, defs) in modules {
        for TypeDef { name, .. } in defs {
            imports += &format!("    from .{module} import {name} as {name}\n");
            places += &format!("    \"{name}\": \"{module}\",\n");
        }
    }
    format!("import typing as _typing\n\nif _typing.TYPE_CHECKING:\n{imports}\n_MODULE_OF = {{\n{places}}}")
}

fn module(model: &Model, name: &str, defs: &[&TypeDef]) -> String {
    let mut head = format!("{PRELUDE}\n");
    for (_, module, base) in BASES.iter().filter(|(class, ..)| defs.iter().any(|def| def.name == *class)) {
        head += &format!("from ..{module} import {base}\n");
    }
    let mut parts = vec![head + "from .._wire import Layout"];
    parts.extend(defs.iter().filter_map(|def| match &def.kind {
        Kind::Record { tags, fields } => Some(record(model, def, tags, fields)),
        Kind::Set { values, is_open } => {
            let values = Vec::from_iter(values.iter().map(|value| format!("{value:?}"))).join(", ");
            Some(alias(def, &format!("Literal[{values}]{}", if *is_open { " | str" } else { "" })))
        }
        Kind::Union { .. } => None,
    }));
    // After the classes, so that the classes of two topics may refer to each other.
    parts.push(imports(model, name, defs.iter().flat_map(|def| def.references())));
    let mut written = BTreeSet::new();
    for def in defs {
        write_union(model, name, def, &mut written, &mut parts);
    }
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n\n")
}

fn imports<'a>(model: &Model, module: &str, names: impl Iterator<Item = &'a str>) -> String {
    let names: BTreeSet<_> = names.map(|name| (module_of(model.get(name)), name)).collect();
    let foreign = names.iter().filter(|(home, _)| home != module);
    Vec::from_iter(foreign.map(|(home, name)| format!("from .{home} import {name}"))).join("\n")
}

/// Python evaluates an alias at once, so the unions that it names come first.
fn write_union<'a>(
    model: &'a Model,
    module: &str,
    def: &'a TypeDef,
    written: &mut BTreeSet<&'a str>,
    parts: &mut Vec<String>,
) {
    let Kind::Union { cases } = &def.kind else { return };
    if module_of(def) != module || !written.insert(&def.name) {
        return;
    }
    for name in def.references() {
        write_union(model, module, model.get(name), written, parts);
    }
    let mut cases = Vec::from_iter(cases.iter().map(|case| match &case.ty {
        Ty::Named(name) => name.clone(),
        ty => annotation(model, ty, is_input(def)),
    }));
    if !is_input(def) {
        // A case that Novu adds later arrives as its JSON.
        cases.push("dict[str, Any]".into());
    }
    parts.push(alias(def, &cases.join(" | ")));
}

fn alias(def: &TypeDef, meaning: &str) -> String {
    format!("{}: TypeAlias = {meaning}\n{}", def.name, docstring(&def.doc))
}

/// Users write it, so its annotations take as much as they can. Other types promise as much as they can.
fn is_input(def: &TypeDef) -> bool {
    def.is_sent && !def.is_read
}

fn record(model: &Model, def: &TypeDef, tags: &[Tag], fields: &[Field]) -> String {
    let base = BASES.iter().find(|(class, ..)| *class == def.name);
    let mut text = format!(
        "@dataclasses.dataclass(frozen=True, slots=True)\nclass {}{}:\n    {}\n\n",
        def.name,
        base.map(|(.., base)| format!("({base})")).unwrap_or_default(),
        docstring(&def.doc),
    );
    text.extend(fields.iter().map(|field| attribute(model, def, field)));
    let tags = tuple(tags.iter().map(|Tag { name, value, is_required, .. }| {
        format!("({name:?}, {value:?}, {})", if *is_required { "True" } else { "False" })
    }));
    let fields = tuple(fields.iter().map(|field| {
        let absent = if default(def, field) == Some("None") { "None" } else { "..." };
        format!("(\"{}\", {:?}, {absent})", identifier(&field.name), field.name)
    }));
    format!(
        "{}\n\n    _WIRE: ClassVar[Layout] = (\n        {tags},\n        {fields},\n    )",
        text.trim_end()
    )
}

fn tuple(items: impl Iterator<Item = String>) -> String {
    let lines = String::from_iter(items.map(|item| format!("            {item},\n")));
    if lines.is_empty() { "()".into() } else { format!("(\n{lines}        )") }
}

/// Only the required fields of an input are positional.
fn attribute(model: &Model, def: &TypeDef, field: &Field) -> String {
    // Not the shorter `KW_ONLY` marker, on which `typing.get_type_hints` fails in Python 3.10.
    let options =
        if SECRETS.contains(&field.name.as_str()) { "kw_only=True, repr=False" } else { "kw_only=True" };
    let value = match default(def, field) {
        None if is_input(def) => String::new(),
        None => format!(" = dataclasses.field({options})"),
        Some("[]") => format!(" = dataclasses.field(default_factory=list, {options})"),
        Some(default) => format!(" = dataclasses.field(default={default}, {options})"),
    };
    format!("    {}{value}\n    {}\n", declaration(model, def, field), docstring(&field.doc))
}

fn parameter(model: &Model, def: &TypeDef, field: &Field) -> String {
    let value = default(def, field).map(|default| format!(" = {default}"));
    declaration(model, def, field) + &value.unwrap_or_default()
}

fn declaration(model: &Model, def: &TypeDef, field: &Field) -> String {
    let or_none = if default(def, field) == Some("None") { " | None" } else { "" };
    format!("{}: {}{or_none}", identifier(&field.name), annotation(model, &field.ty, is_input(def)))
}

fn default(def: &TypeDef, field: &Field) -> Option<&'static str> {
    (!field.is_required).then_some(match field.ty {
        // In free-form JSON, `None` is a value to send.
        Ty::Json if is_input(def) => "...",
        Ty::List(_) if !def.is_sent => "[]",
        _ => "None",
    })
}

fn annotation(model: &Model, ty: &Ty, is_input: bool) -> String {
    let (list, object) =
        if is_input { ("Sequence", "Mapping[str, Any]") } else { ("list", "dict[str, Any]") };
    match ty {
        Ty::Text { .. } => "str".into(),
        Ty::Literal(value) => format!("Literal[{value:?}]"),
        Ty::Integer => "int".into(),
        Ty::Number => "float".into(),
        Ty::Bool => "bool".into(),
        Ty::Json => "Any".into(),
        Ty::JsonObject => object.into(),
        Ty::List(element) => format!("{list}[{}]", annotation(model, element, is_input)),
        Ty::Named(name) if is_input && has_record(model, name) => format!("{name} | {object}"),
        Ty::Named(name) => name.clone(),
    }
}

/// Whether Novu's own JSON object can stand for the type of this name.
pub(super) fn has_record(model: &Model, name: &str) -> bool {
    match &model.get(name).kind {
        Kind::Record { .. } => true,
        Kind::Set { .. } => false,
        Kind::Union { cases } => {
            cases.iter().any(|case| matches!(&case.ty, Ty::Named(name) if has_record(model, name)))
        }
    }
}

/// A function for each record of a card, named after its tag.
fn card_helpers(model: &Model) -> String {
    let (mut used, mut names, mut functions) = (Vec::new(), String::new(), Vec::new());
    for def in model.types.iter().filter(|def| def.topic == "cards" && is_input(def)) {
        let Kind::Record { tags, fields } = &def.kind else { continue };
        let name = identifier(tags.first().map_or(&def.name, |tag| &tag.value));
        used.extend(def.references().chain([def.name.as_str()]));
        names += &format!("    \"{name}\",\n");
        functions.push(card_helper(model, &name, def, fields));
    }
    let imports = imports(model, "card_helpers", used.into_iter());
    format!("{PRELUDE}\n{imports}\n\n__all__ = [\n{names}]\n\n\n{}", functions.join("\n\n\n"))
}

fn card_helper(model: &Model, name: &str, def: &TypeDef, fields: &[Field]) -> String {
    let (required, optional): (Vec<_>, Vec<_>) = fields.iter().partition(|field| field.is_required);
    let mut parameters = Vec::new();
    if let [Field { name, ty: Ty::List(element), .. }] = required[..] {
        parameters.push(format!("*{}: {}", identifier(name), annotation(model, element, true)));
    } else {
        parameters.extend(required.iter().map(|field| parameter(model, def, field)));
        parameters.extend((!optional.is_empty()).then(|| "*".into()));
    }
    parameters.extend(optional.iter().map(|field| parameter(model, def, field)));
    let parameters = String::from_iter(parameters.iter().map(|parameter| format!("\n    {parameter},")));
    let (mut doc, mut arguments) = (format!("{}\n", def.doc), Vec::new());
    for field in fields {
        let name = identifier(&field.name);
        doc += &format!("\n    :param {name}: {}", field.doc);
        arguments.push(format!("{name}={name}"));
    }
    let (class, doc, arguments) = (&def.name, docstring(&(doc + "\n    ")), arguments.join(", "));
    format!("def {name}({parameters}\n) -> {class}:\n    {doc}\n    return {class}({arguments})")
}

pub(super) fn identifier(wire_name: &str) -> String {
    let name = wire_name.to_snake_case();
    if KEYWORDS.split(' ').any(|keyword| keyword == name) { name + "_" } else { name }
}

fn docstring(text: &str) -> String {
    format!("\"\"\"{}\"\"\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}
