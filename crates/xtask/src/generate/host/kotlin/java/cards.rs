//! Java's `Cards`: a static method for each function of Kotlin's card blocks.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::file;
use crate::generate::Output;
use crate::generate::host::kotlin::parameters::{Parameter, signature, tags};
use crate::generate::host::kotlin::{kdoc, members};
use crate::generate::kotlin::{child, is_root, kotlin_type, name, records};
use crate::generate::model::{Field, Kind, Model, Ty, TypeDef};

/// A record, and the union's case that holds it, if any.
struct Part<'a> {
    def: &'a TypeDef,
    fields: &'a [Field],
    case: Option<(&'a str, &'a str)>,
}

pub fn generate(model: &Model) -> Output {
    let children =
        BTreeSet::from_iter(records(model).flat_map(|(_, fields)| fields.iter().filter_map(child)));
    let mut parts = BTreeMap::new();
    for (def, fields) in records(model) {
        if let Kind::Record { tags, .. } = &def.kind
            && (is_root(model, def, fields) || children.contains(&def.name))
        {
            parts.insert(
                name(tags.first().map_or(&def.name, |tag| &tag.value)),
                Part { def, fields, case: None },
            );
        }
    }
    let mut unions = Vec::from_iter(children.iter().filter_map(|child| match &model.get(child).kind {
        Kind::Union { cases } => Some((child.as_str(), cases)),
        _ => None,
    }));
    // Java cannot overload on the result. So a button, which is in two unions, is made for the smaller one.
    unions.sort_by_key(|(_, cases)| Reverse(cases.len()));
    for (union, cases) in unions {
        for case in cases {
            let is_held = |(def, _): &(&TypeDef, _)| matches!(&case.ty, Ty::Named(ty) if *ty == def.name);
            if let Some((def, fields)) = records(model).find(is_held) {
                parts.insert(name(&case.name), Part { def, fields, case: Some((union, &case.name)) });
            }
        }
    }
    let methods = Vec::from_iter(parts.iter().flat_map(|(function, part)| factories(model, function, part)));
    let doc = kdoc("Makes cards and their parts. A style is given by its name, such as `primary`.", &[]);
    file("Cards", &[], &format!("{doc}object Cards {{\n{}\n}}", members(&methods)))
}

/// One overload for each number of optional members. Any children come last, as varargs.
fn factories(model: &Model, function: &str, &Part { def, fields, case }: &Part) -> Vec<String> {
    let returns = case.map_or(def.name.as_str(), |(union, _)| union);
    let (children, others): (Vec<_>, Vec<_>) = fields.iter().partition(|field| child(field).is_some());
    let (required, optional): (Vec<_>, Vec<_>) = others.into_iter().partition(|field| field.is_required);
    let overload = |count: usize| {
        let fields = required.iter().chain(&optional[..count]).chain(&children);
        let parameters = Vec::from_iter(fields.map(|field| parameter(model, field)));
        let passed = Vec::from_iter(parameters.iter().map(|parameter| parameter.passed.as_str()));
        let made = format!("{}({})", def.name, passed.join(", "));
        let made = case.map_or(made.clone(), |(_, case)| format!("{returns}.{case}({made})"));
        let head = signature(&format!("fun {function}"), &parameters, &format!(": {returns}"));
        let head = head.replace("children: ", "vararg children: ");
        format!("{}@JvmStatic\n{head} =\n    {made}", kdoc(&def.doc, &tags(&parameters)))
    };
    (0..=optional.len()).map(overload).collect()
}

fn parameter(model: &Model, field: &Field) -> Parameter {
    let name = name(&field.name);
    let set = |ty: &Ty| match ty {
        Ty::Named(ty) if matches!(model.get(ty).kind, Kind::Set { .. }) => Some(ty.clone()),
        _ => None,
    };
    let null = if field.is_required { "" } else { "?" };
    let (declared, value) = match (child(field), &field.ty) {
        (Some(child), _) => (child.clone(), format!("{name}.toList()")),
        (_, Ty::List(element)) => match set(element) {
            Some(set) => ("List<String>".into(), format!("{name}.map(::{set})")),
            None => (kotlin_type(&field.ty), name.clone()),
        },
        (_, ty) => match set(ty) {
            Some(set) => (format!("String{null}"), format!("{name}{null}.let(::{set})")),
            None => (format!("{}{null}", kotlin_type(ty)), name.clone()),
        },
    };
    Parameter { passed: format!("{name} = {value}"), ..Parameter::own(&name, &declared, &field.doc) }
}
