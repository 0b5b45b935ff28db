//! A member that is missing, null or of another type costs that member and nothing else.

use serde_json::{Map, Value, json};

use crate::methods::methods;

struct Member {
    on_the_wire: String,
    /// What may be lost with it, in the result: itself, or the part that it identifies.
    casualty: String,
}

/// Fills every member of the OpenAPI document's schemas.
struct Sampler<'a> {
    schemas: &'a Value,
    members: Vec<Member>,
}

impl Sampler<'_> {
    /// A value as Novu sends it and as callers get it. `wire` and `public` point to it in each.
    fn sample(&mut self, schema: &Value, wire: &str, public: &str) -> (Value, Value) {
        let schema = schema["allOf"].get(0).unwrap_or(schema);
        let value =
            match (schema["$ref"].as_str().and_then(|path| path.rsplit('/').next()), schema["type"].as_str())
            {
                (Some("Card"), _) => {
                    json!({ "type": "card", "children": [{ "type": "text", "content": "Hi" }] })
                }
                (Some(name), _) => return self.sample(&self.schemas[name], wire, public),
                (_, Some("array")) => {
                    let (sent, read) =
                        self.sample(&schema["items"], &format!("{wire}/0"), &format!("{public}/0"));
                    return (json!([sent]), json!([read]));
                }
                _ if schema["properties"].is_object() => return self.record(schema, wire, public),
                (_, Some("string")) => json!(format!("text at {wire}")),
                (_, Some("boolean")) => json!(true),
                (_, Some("integer")) => json!(7),
                _ => json!({ "any": [1, null, { "_id": "x", "id": "y" }] }),
            };
        (value.clone(), value)
    }

    fn record(&mut self, schema: &Value, wire: &str, public: &str) -> (Value, Value) {
        let (mut sent, mut read) = (Map::new(), Map::new());
        // The client makes a conversation's reference, and Novu never sends one.
        let members = schema["properties"].as_object().unwrap().iter();
        for (name, member) in members.filter(|(name, _)| *name != "conversationRef") {
            let public_name = member["x-name"].as_str().unwrap_or(name);
            let (on_the_wire, in_public) = (format!("{wire}/{name}"), format!("{public}/{public_name}"));
            let values = self.sample(member, &on_the_wire, &in_public);
            sent.insert(name.clone(), values.0);
            read.insert(public_name.into(), values.1);
            let is_required = schema["required"].as_array().is_some_and(|names| names.contains(&json!(name)));
            let identifies = is_required && member["x-defaulted"] != true;
            let casualty = if identifies { public.trim_end_matches("/0").into() } else { in_public };
            self.members.push(Member { on_the_wire, casualty });
        }
        sent.insert("addedLater".into(), json!([1]));
        (sent.into(), read.into())
    }
}

fn with(value: &Value, pointer: &str, replacement: Option<Value>) -> Value {
    let (mut value, (parent, name)) = (value.clone(), pointer.rsplit_once('/').unwrap());
    let parent =
        value.pointer_mut(parent).and_then(Value::as_object_mut).unwrap_or_else(|| panic!("lost {parent}"));
    parent.remove(name);
    parent.extend(replacement.map(|replacement| (name.into(), replacement)));
    value
}

#[tokio::test]
async fn each_member_of_each_response_may_be_dropped_null_or_mistyped() {
    let document: Value = serde_norway::from_str(include_str!("../../../../openapi/agents.yaml")).unwrap();
    let schemas = &document["components"]["schemas"];
    let mut tried = 0;
    for method in methods().filter(|method| !method.schema.is_empty()) {
        let mut sampler = Sampler { schemas, members: Vec::new() };
        let (sent, read) = sampler.sample(&schemas[method.schema], "", "");
        assert_eq!(method.answered(std::slice::from_ref(&sent)).await.1[0], read, "{}", method.name);

        let changes =
            [None, Some(json!(null)), Some(json!(1.5)), Some(json!("x")), Some(json!([])), Some(json!({}))];
        let cases = Vec::from_iter(
            sampler.members.iter().flat_map(|member| changes.iter().map(move |to| (member, to))),
        );
        let responses =
            Vec::from_iter(cases.iter().map(|(member, to)| with(&sent, &member.on_the_wire, (*to).clone())));
        for (result, (member, to)) in method.answered(&responses).await.1.iter().zip(cases) {
            let rest = |value| with(value, &member.casualty, None);
            assert_eq!(rest(result), rest(&read), "{} with {} as {to:?}", method.name, member.on_the_wire);
            tried += 1;
        }
        crate::support::logs::take();
    }
    assert!(tried > 2000, "{tried}");
}

#[tokio::test]
async fn a_write_succeeds_whatever_its_data() {
    let writes = [
        "create",
        "update",
        "setBridge",
        "link",
        "relink",
        "sendWelcome",
        "enableMcpServer",
        "migrateRuntime",
    ];
    for name in writes.map(|name| format!("agents.{name}")) {
        let method = methods().find(|method| method.name == name).unwrap();
        let (server, results) = method.answered(&[json!(null), json!([]), json!("done")]).await;
        assert!(results.iter().all(Value::is_object) && server.requests().len() == 3, "{name}");
    }
}
