//! Narrows a type's schema by the table that the rules walk, so that the two cannot disagree.

use serde_json::{Map, Value, json};

use crate::rules::shape::{Record, Shape};

/// The definitions of a schema that are still to be narrowed, and those that have been.
struct Definitions {
    waiting: Map<String, Value>,
    done: Map<String, Value>,
}

pub(super) fn to_shape(mut root: Value, shape: &Shape) -> Value {
    let waiting = root["$defs"].as_object_mut().map(std::mem::take).unwrap_or_default();
    let mut definitions = Definitions { waiting, done: Map::new() };
    definitions.narrow(&mut root, shape);
    root["$defs"] = definitions.done.into();
    root
}

impl Definitions {
    fn narrow(&mut self, schema: &mut Value, shape: &Shape) {
        if let Some(name) = schema["$ref"].as_str().and_then(|target| target.strip_prefix("#/$defs/")) {
            if let Some(mut definition) = self.waiting.shift_remove(name) {
                self.narrow(&mut definition, shape);
                self.done.insert(name.into(), definition);
            }
            return;
        }
        // An `Option` of a named type.
        if let Some([some, none]) = cases(schema).map(Vec::as_mut_slice)
            && none["type"] == "null"
        {
            return self.narrow(some, shape);
        }
        match shape {
            Shape::Json | Shape::Bool | Shape::Text => {}
            Shape::Integer => remove(schema, "format"),
            Shape::Id => schema["minLength"] = 1.into(),
            Shape::JsonObject if schema.is_boolean() => *schema = json!({ "type": "object" }),
            Shape::JsonObject => schema["type"] = "object".into(),
            Shape::OneOf(values) => {
                remove(schema, "examples");
                schema["enum"] = (*values).into();
            }
            Shape::List(element) => self.narrow(&mut schema["items"], element),
            Shape::Record(record) => self.narrow_record(schema, record),
            Shape::Union(shapes) => {
                let Some(cases) = cases(schema) else { return };
                // This drops `Unknown`, which comes last.
                cases.truncate(shapes.len());
                for (case, shape) in cases.iter_mut().zip(*shapes) {
                    self.narrow(case, shape);
                }
            }
            Shape::Ruled(_, shape) => self.narrow(schema, shape),
        }
    }

    fn narrow_record(&mut self, schema: &mut Value, record: &Record) {
        for member in record.members {
            let property = &mut schema["properties"][member.name];
            remove(property, "default");
            self.narrow(property, member.shape);
        }
        // The rules read null as absent, which is how a model in a provider's strict mode leaves a member out.
        for name in record.names() {
            if !schema
                .get("required")
                .and_then(Value::as_array)
                .is_some_and(|names| names.contains(&name.into()))
            {
                allow_null(&mut schema["properties"][name]);
            }
        }
        schema["additionalProperties"] = false.into();
    }
}

fn cases(schema: &mut Value) -> Option<&mut Vec<Value>> {
    schema.get_mut("anyOf")?.as_array_mut()
}

fn remove(schema: &mut Value, keyword: &str) {
    if let Some(keywords) = schema.as_object_mut() {
        keywords.shift_remove(keyword);
    }
}

fn allow_null(schema: &mut Value) {
    if let Some(kind) = schema.get_mut("type").filter(|kind| kind.is_string()) {
        *kind = json!([kind, "null"]);
    }
    if let Some(Value::Array(values)) = schema.get_mut("enum") {
        values.push(Value::Null);
    }
}
