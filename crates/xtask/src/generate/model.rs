//! The document's schemas, reduced to the few forms that every language's generator handles.

use anyhow::{Context, Result, bail};
use heck::ToUpperCamelCase;
use serde_json::Value;

use crate::spec::{elements, entries, json_schema, operations};

/// Topics whose types only the core handles.
const INTERNAL_TOPICS: [&str; 5] = ["arguments", "bridge", "errors", "events", "web_chat"];

pub struct Model {
    /// In the document's order.
    pub types: Vec<TypeDef>,
}

pub struct TypeDef {
    pub name: String,
    pub doc: String,
    pub topic: String,
    pub kind: Kind,
    pub rule: Option<String>,
    pub check: Option<String>,
    pub is_handwritten: bool,
    /// Novu sends it, so it is decoded leniently.
    pub is_read: bool,
    /// A request can hold it, or a caller gives it to us.
    pub is_sent: bool,
    /// Of an internal set, the values that the core names.
    pub constants: Vec<String>,
}

pub enum Kind {
    Record { tags: Vec<Tag>, fields: Vec<Field> },
    Set { values: Vec<String>, is_open: bool },
    Union { cases: Vec<Case> },
}

/// A member with one possible value.
pub struct Tag {
    pub name: String,
    pub value: String,
    pub is_required: bool,
    pub rule: Option<String>,
}

pub struct Field {
    /// As in the JSON that we send, or that the core gives to a binding.
    pub name: String,
    /// Another name under which Novu sends it.
    pub alias: Option<String>,
    pub doc: String,
    pub ty: Ty,
    pub is_required: bool,
    /// Required, but read as empty when Novu leaves it out.
    pub is_defaulted: bool,
    /// An optional list for which empty and absent mean different things.
    pub keeps_empty: bool,
    pub rule: Option<String>,
}

pub struct Case {
    /// In UpperCamelCase.
    pub name: String,
    pub ty: Ty,
}

pub enum Ty {
    Text {
        non_empty: bool,
    },
    /// One fixed string, as a case of a union.
    Literal(String),
    Integer,
    Number,
    Bool,
    Json,
    JsonObject,
    List(Box<Ty>),
    Named(String),
}

impl Model {
    pub fn read(document: &Value) -> Result<Self> {
        let schemas = &document["components"]["schemas"];
        let mut topic = String::new();
        let mut model = Self { types: Vec::new() };
        for (name, schema) in entries(schemas) {
            topic = text(schema, "x-topic").unwrap_or(topic);
            model.types.push(TypeDef {
                name: name.clone(),
                doc: doc(schema).with_context(|| format!("in {name}"))?,
                topic: topic.clone(),
                kind: kind(schema, schemas).with_context(|| format!("in {name}"))?,
                rule: text(schema, "x-rule"),
                check: text(schema, "x-check"),
                is_handwritten: schema["x-handwritten"] == true,
                is_read: schema["x-read"] == true,
                is_sent: false,
                constants: elements(&schema["x-constants"])
                    .filter_map(Value::as_str)
                    .map(String::from)
                    .collect(),
            });
        }
        let bodies = operations(document).map(|(.., operation)| json_schema(&operation["requestBody"]));
        let arguments =
            entries(schemas).filter(|(_, schema)| schema["x-sent"] == true).map(|(name, _)| name.as_str());
        model.mark_sent(bodies.filter_map(reference).chain(arguments).map(String::from).collect())?;
        Ok(model)
    }

    fn mark_sent(&mut self, mut names: Vec<String>) -> Result<()> {
        while let Some(name) = names.pop() {
            let def = self.types.iter_mut().find(|def| def.name == name);
            let def = def.with_context(|| format!("no schema is named {name}"))?;
            if !std::mem::replace(&mut def.is_sent, true) {
                names.extend(def.references().map(String::from));
            }
        }
        Ok(())
    }

    pub fn get(&self, name: &str) -> &TypeDef {
        self.types.iter().find(|def| def.name == name).unwrap_or_else(|| panic!("no schema is named {name}"))
    }

    /// Each topic with its types.
    pub fn topics(&self) -> impl Iterator<Item = (&str, &[TypeDef])> {
        self.types.chunk_by(|a, b| a.topic == b.topic).map(|defs| (defs[0].topic.as_str(), defs))
    }

    /// The tags of `ty`, if it is a record.
    pub fn tags(&self, ty: &Ty) -> &[Tag] {
        match ty {
            Ty::Named(name) => match &self.get(name).kind {
                Kind::Record { tags, .. } => tags,
                _ => &[],
            },
            _ => &[],
        }
    }
}

impl TypeDef {
    /// Whether users see the type, in Rust and in the bindings.
    pub fn is_public(&self) -> bool {
        !INTERNAL_TOPICS.contains(&self.topic.as_str())
    }

    /// Whether only a server handles the type, so that Swift and the mobile builds leave it out.
    pub fn is_server_only(&self) -> bool {
        ["deliveries", "management"].contains(&self.topic.as_str())
    }

    /// The named types that this one holds directly.
    pub fn references(&self) -> impl Iterator<Item = &str> {
        let held: Vec<&Ty> = match &self.kind {
            Kind::Record { fields, .. } => fields.iter().map(|field| &field.ty).collect(),
            Kind::Union { cases } => cases.iter().map(|case| &case.ty).collect(),
            Kind::Set { .. } => Vec::new(),
        };
        held.into_iter().filter_map(Ty::named)
    }
}

impl Ty {
    /// The named type that it is, or that its lists hold.
    pub fn named(&self) -> Option<&str> {
        match self {
            Self::Named(name) => Some(name),
            Self::List(element) => element.named(),
            _ => None,
        }
    }
}

fn kind(schema: &Value, schemas: &Value) -> Result<Kind> {
    if schema["type"] == "object" {
        return record(schema);
    }
    if schema.get("enum").is_some() {
        let values = elements(&schema["enum"]).filter_map(Value::as_str).map(String::from).collect();
        return Ok(Kind::Set { values, is_open: schema["x-open"] == true });
    }
    let cases = schema["oneOf"].as_array().context("a schema is an object, an enum or a oneOf")?;
    Ok(Kind::Union { cases: cases.iter().map(|case| union_case(case, schemas)).collect::<Result<_>>()? })
}

fn record(schema: &Value) -> Result<Kind> {
    let (mut tags, mut fields) = (Vec::new(), Vec::new());
    for (name, member) in entries(&schema["properties"]) {
        let is_required = elements(&schema["required"]).any(|required| required == name);
        let (name, rule) = (name.clone(), text(member, "x-rule"));
        match ty(member).with_context(|| format!("in {name}"))? {
            Ty::Literal(value) => tags.push(Tag { name, value, is_required, rule }),
            ty => {
                let doc = doc(member).with_context(|| format!("in {name}"))?;
                let (name, alias) =
                    text(member, "x-name").map_or((name.clone(), None), |ours| (ours, Some(name)));
                let is_defaulted = member["x-defaulted"] == true;
                let keeps_empty = member["x-keeps-empty"] == true;
                fields.push(Field { name, alias, doc, ty, is_required, is_defaulted, keeps_empty, rule });
            }
        }
    }
    Ok(Kind::Record { tags, fields })
}

fn union_case(case: &Value, schemas: &Value) -> Result<Case> {
    let target = reference(case).map_or(case, |name| &schemas[name]);
    let tag = || only_value(&target["properties"]["type"]).map(ToUpperCamelCase::to_upper_camel_case);
    let name = text(target, "x-case").or_else(tag).or_else(|| reference(case).map(String::from));
    Ok(Case { name: name.context("an inline case needs an x-case")?, ty: ty(case)? })
}

fn ty(schema: &Value) -> Result<Ty> {
    if let Some(name) = reference(schema) {
        return Ok(Ty::Named(name.into()));
    }
    if let Some(value) = only_value(schema) {
        return Ok(Ty::Literal(value.into()));
    }
    if ["enum", "oneOf", "properties"].iter().any(|keyword| schema.get(keyword).is_some()) {
        bail!("an enum, a oneOf or an object with members needs a schema of its own");
    }
    Ok(match schema["type"].as_str() {
        None => Ty::Json,
        Some("string") => Ty::Text { non_empty: schema["minLength"] == 1 },
        Some("integer") => Ty::Integer,
        Some("number") => Ty::Number,
        Some("boolean") => Ty::Bool,
        Some("object") => Ty::JsonObject,
        Some("array") => Ty::List(Box::new(ty(&schema["items"])?)),
        Some(other) => bail!("unknown type {other}"),
    })
}

/// OpenAPI 3.0 allows a description beside a reference only by way of `allOf`.
fn reference(schema: &Value) -> Option<&str> {
    schema["$ref"].as_str().or(schema["allOf"][0]["$ref"].as_str())?.rsplit('/').next()
}

fn only_value(schema: &Value) -> Option<&str> {
    match schema["enum"].as_array()?.as_slice() {
        [value] => value.as_str(),
        _ => None,
    }
}

fn doc(schema: &Value) -> Result<String> {
    text(schema, "description").context("a description is missing")
}

fn text(schema: &Value, key: &str) -> Option<String> {
    schema[key].as_str().map(String::from)
}
