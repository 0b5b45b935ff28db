//! Checks a value's members and types against its shape.

use serde_json::Value;

use super::report::{Path, Report, listed};
use super::shape::{Object, Record, Shape, Tag, find};
use crate::text::excerpt;

/// `rule`, where the document names one, replaces `required` and `wrong-type`.
pub(super) fn walk(shape: &Shape, value: &mut Value, path: &Path, rule: Option<&str>, report: &mut Report) {
    match (shape, value) {
        (Shape::Ruled(rule, shape), value) => walk(shape, value, path, Some(rule), report),
        (_, value) if !shape.admits(value) => {
            let message = format!("must be {}, not {}", shape.describe(), describe(value));
            report.add(rule.unwrap_or("wrong-type"), path, message);
        }
        (Shape::Id, value) if value == "" => {
            report.add(rule.unwrap_or("required"), path, "is empty; give it a value");
        }
        (Shape::Json | Shape::JsonObject, value) => warn_of_losses(value, path),
        (Shape::List(shape), Value::Array(elements)) => {
            for (index, element) in elements.iter_mut().enumerate() {
                walk(shape, element, &path.element(index), rule, report);
            }
        }
        (Shape::Record(record), Value::Object(object)) => walk_record(record, object, path, rule, report),
        (Shape::Union(cases), value) => match cases.iter().find(|case| is_case(case, cases, value)) {
            Some(case) => walk(case, value, path, rule, report),
            None => report_no_case(cases, value, path, rule, report),
        },
        _ => {}
    }
}

fn walk_record(record: &Record, object: &mut Object, path: &Path, rule: Option<&str>, report: &mut Report) {
    // The server takes null for absent in some members and refuses it in others. Absent always works.
    if object.values().any(Value::is_null) {
        let keeps_null = |name: &str| match record.member(name) {
            Some(member) => member.shape.admits(&Value::Null),
            None => record.tags.iter().all(|tag| tag.name != name),
        };
        object.retain(|name, value| !value.is_null() || keeps_null(name));
    }
    if let Some(check) = record.check {
        check(object, path, report);
    }
    for tag in record.tags.iter().filter(|tag| !tag.agrees_with(object)) {
        report_tag(tag, &[tag.value], object.get(tag.name), &path.member(tag.name), rule, report);
    }
    for member in
        record.members.iter().filter(|member| member.is_required && find(object, member.name).is_none())
    {
        let rule = if let Shape::Ruled(own, _) = member.shape { Some(*own) } else { rule };
        let message = format!("is missing; add it as {}", member.shape.describe());
        report.add(rule.unwrap_or("required"), &path.member(member.name), message);
    }
    for (name, value) in object {
        match record.member(name) {
            Some(member) => walk(member.shape, value, &path.member(name), rule, report),
            None if record.tags.iter().any(|tag| tag.name == name) => {}
            None => report.add("unknown-field", &path.member(name), unknown_member_advice(name, record)),
        }
    }
}

/// A case without tags takes an object only if it bears none of the other cases' tags.
fn is_case(case: &Shape, cases: &[&Shape], value: &Value) -> bool {
    case.admits(value)
        && value.as_object().is_none_or(|object| match case.tags() {
            [] => cases.iter().flat_map(|other| other.tags()).all(|tag| value[tag.name].is_null()),
            tags => tags.iter().all(|tag| tag.agrees_with(object)),
        })
}

/// Blames the first tag that leaves no case standing.
fn report_no_case(cases: &[&Shape], value: &Value, path: &Path, rule: Option<&str>, report: &mut Report) {
    let Some(object) = value.as_object() else { return };
    let object_cases = || cases.iter().filter(|case| case.admits(value));
    let disagreements = object_cases()
        .filter_map(|case| case.tags().iter().enumerate().find(|(_, tag)| !tag.agrees_with(object)));
    let Some((furthest, tag)) = disagreements.clone().max_by_key(|(position, _)| *position) else { return };
    let mut allowed: Vec<_> =
        disagreements.filter(|(at, _)| *at == furthest).map(|(_, tag)| tag.value).collect();
    allowed.dedup();
    if object_cases().any(|case| case.tags().is_empty()) {
        let message = format!("must have either no `{}` or {}", tag.name, listed(&allowed, "or"));
        report.add(rule.unwrap_or("wrong-type"), path, message);
    } else {
        report_tag(tag, &allowed, object.get(tag.name), &path.member(tag.name), rule, report);
    }
}

fn report_tag(
    tag: &Tag,
    allowed: &[&str],
    found: Option<&Value>,
    path: &Path,
    rule: Option<&str>,
    report: &mut Report,
) {
    let allowed = listed(allowed, "or");
    let (default_rule, message) = match found {
        Some(found) => ("wrong-type", format!("must be {allowed}, not {}", describe(found))),
        None => ("required", format!("is missing; add it as {allowed}")),
    };
    report.add(tag.rule.or(rule).unwrap_or(default_rule), path, message);
}

fn unknown_member_advice(name: &str, record: &Record) -> String {
    let simplified =
        |name: &str| name.chars().take(64).collect::<String>().replace(['_', '-', ' '], "").to_lowercase();
    let written = simplified(name);
    let nearest =
        record.names().map(|known| (strsim::osa_distance(&written, &simplified(known)), known)).min();
    match nearest {
        Some((distance, known)) if distance <= known.len().div_ceil(4).min(2) => {
            format!("is not a member that Novu reads; did you mean `{known}`?")
        }
        _ => {
            let known = listed(&record.names().collect::<Vec<_>>(), "and");
            format!("is not a member that Novu reads; remove it (this object takes {known})")
        }
    }
}

fn describe(value: &Value) -> String {
    match value {
        Value::String(text) => format!("the string \"{}\"", excerpt(text, 40)),
        Value::Array(_) => "an array".into(),
        Value::Object(_) => "an object".into(),
        scalar => scalar.to_string(),
    }
}

/// `prototype`, and what every JavaScript object inherits.
const DROPPED_NAMES: [&str; 13] = [
    "prototype",
    "__proto__",
    "constructor",
    "hasOwnProperty",
    "isPrototypeOf",
    "propertyIsEnumerable",
    "toLocaleString",
    "toString",
    "valueOf",
    "__defineGetter__",
    "__defineSetter__",
    "__lookupGetter__",
    "__lookupSetter__",
];

/// Free-form JSON goes out as given, but Novu's JavaScript does not keep all of it.
fn warn_of_losses(value: &Value, path: &Path) {
    const EXACT_INTEGERS: u128 = 1 << 53;
    match value {
        Value::Number(number)
            if number.as_i128().is_some_and(|whole| whole.unsigned_abs() > EXACT_INTEGERS) =>
        {
            tracing::warn!("{path}: Novu rounds integers beyond 2^53; send this one as a string to keep it");
        }
        Value::Array(elements) => {
            for (index, element) in elements.iter().enumerate() {
                warn_of_losses(element, &path.element(index));
            }
        }
        Value::Object(members) => {
            for (name, member) in members {
                let path = path.member(name);
                if DROPPED_NAMES.contains(&name.as_str()) {
                    tracing::warn!("{path}: Novu drops a member of this name; rename it to keep it");
                }
                warn_of_losses(member, &path);
            }
        }
        _ => {}
    }
}
