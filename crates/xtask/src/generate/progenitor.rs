//! Runs progenitor, on a copy of the document that is trimmed to what it generates well.

use anyhow::Result;
use heck::ToSnakeCase;
use progenitor::{GenerationSettings, Generator, HooksMode};
use quote::quote;
use serde_json::{Map, Value, json};
use syn::{ImplItem, Item, ItemStruct, parse_quote};

use super::Output;
use super::model::{Field, Kind, Model, Ty};
use crate::spec::{METHODS, operations};

/// The only body that a route takes, so that nothing unchecked can be sent.
const BODY: &str = "CheckedJson";
/// How the paths begin that only an app's chat calls.
const CHAT_PATHS: [&str; 2] = ["/v1/inbox/", "/v1/web-chat/"];

pub struct Generated {
    pub routes: Output,
    pub structs: Vec<ItemStruct>,
}

pub fn run(document: &Value, model: &Model) -> Result<Generated> {
    let mut settings = GenerationSettings::new();
    settings.with_hooks(HooksMode::Expected).with_inner_type(quote!(crate::transport::Attempt));
    settings.with_replacement(BODY, format!("::novu_agents_protocol::rules::{BODY}"), std::iter::empty());
    for def in &model.types {
        // The generator's enums and unions fail on a value that Novu adds later, so ours replace them.
        if def.is_handwritten || !matches!(def.kind, Kind::Record { .. }) {
            settings.with_replacement(&def.name, &def.name, std::iter::empty());
        }
    }
    let trimmed = serde_json::from_value(trim(document.clone(), model))?;
    let code = Generator::new(&settings).generate_tokens(&trimmed)?.to_string();
    // A checked body is text already, and `json` would copy it for every attempt.
    let code = code.replace(". json (& body)", ".checked_json(body)");
    let file: syn::File = syn::parse_str(&format!("use crate::transport::WithCheckedJson; {code}"))?;

    let (mut routes, mut structs) = (Vec::new(), Vec::new());
    for item in file.items {
        match item {
            Item::Mod(module) if module.ident == "types" => {
                let items = module.content.into_iter().flat_map(|(_, items)| items);
                structs.extend(items.filter_map(|item| match item {
                    Item::Struct(record) => Some(record),
                    _ => None,
                }));
            }
            // The prelude and the assertion that `Client` has hooks serve a crate of its own.
            Item::Mod(_) | Item::Const(_) => {}
            Item::Impl(mut block) => {
                block.items.retain_mut(|item| keep_method(item, document));
                routes.push(block.into());
            }
            item => routes.push(item),
        }
    }
    let routes = Output::rust("crates/novu-agents/src/generated/routes.rs", quote!(#(#routes)*))?;
    Ok(Generated { routes, structs })
}

/// Drops `Client::new`, since the transport has its own HTTP client, and ties chat's routes to its feature.
fn keep_method(item: &mut ImplItem, document: &Value) -> bool {
    let ImplItem::Fn(method) = item else { return true };
    let is_chat = operations(document).any(|(path, _, operation)| {
        CHAT_PATHS.iter().any(|prefix| path.starts_with(prefix))
            && operation["operationId"].as_str().is_some_and(|id| method.sig.ident == id.to_snake_case())
    });
    if is_chat {
        method.attrs.push(parse_quote!(#[cfg(feature = "chat")]));
    }
    method.sig.ident != "new"
}

fn trim(mut document: Value, model: &Model) -> Value {
    let paths = document["paths"].as_object_mut().into_iter().flat_map(Map::values_mut);
    for (method, operation) in paths.filter_map(Value::as_object_mut).flatten() {
        if METHODS.contains(&method.as_str()) {
            trim_operation(operation);
        }
    }
    let mut schemas = Map::from_iter([(BODY.into(), json!({}))]);
    for def in &model.types {
        let schema = match &def.kind {
            Kind::Record { fields, .. } => record_schema(fields),
            _ => json!({}),
        };
        schemas.insert(def.name.clone(), schema);
    }
    document["components"]["schemas"] = schemas.into();
    document["components"]["responses"] = json!({});
    document
}

/// The transport sets the idempotency key, and decodes the response itself: the generated decoder
/// loses the status of an error that it cannot parse, and fails a write over its response.
fn trim_operation(operation: &mut Value) {
    if let Some(Value::Array(parameters)) = operation.get_mut("parameters") {
        parameters.retain(|parameter| parameter["$ref"] != "#/components/parameters/IdempotencyKey");
    }
    if let Some(body) = operation.get_mut("requestBody") {
        body["content"] = json!({ "application/json": { "schema": reference(BODY) } });
    }
    operation["responses"] = json!({ "2XX": { "description": "", "content": { "*/*": { "schema": {} } } } });
}

/// Tags and constraints are left out. Code fills in the first, and the rules check the second.
fn record_schema(fields: &[Field]) -> Value {
    let properties: Map<_, _> =
        fields.iter().map(|field| (field.name.clone(), member_schema(field))).collect();
    let required: Vec<_> = fields.iter().filter(|field| field.is_required).map(|field| &field.name).collect();
    // Without the last keyword, an object with no members would become a map.
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

fn member_schema(field: &Field) -> Value {
    let mut schema = schema(&field.ty);
    if field.keeps_empty {
        schema["nullable"] = true.into();
    }
    schema
}

fn schema(ty: &Ty) -> Value {
    match ty {
        Ty::Text { .. } | Ty::Literal(_) => json!({ "type": "string" }),
        Ty::Integer => json!({ "type": "integer" }),
        Ty::Number => json!({ "type": "number" }),
        Ty::Bool => json!({ "type": "boolean" }),
        Ty::Json | Ty::JsonObject => json!({}),
        Ty::List(element) => json!({ "type": "array", "items": schema(element) }),
        Ty::Named(name) => reference(name),
    }
}

fn reference(name: &str) -> Value {
    json!({ "$ref": format!("#/components/schemas/{name}") })
}
