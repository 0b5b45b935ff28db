//! What the generated dispatch reads its arguments and writes its results with.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{ConnectorOptions, NovuError, Result, Violation};

pub struct Arguments(pub Value);

impl Arguments {
    pub fn json(&mut self, name: &str) -> Value {
        self.0.get_mut(name).map(Value::take).unwrap_or_default()
    }

    /// The message leaves the value out, which may be a provider's key.
    pub fn get<T: DeserializeOwned>(&mut self, name: &str) -> Result<T> {
        serde_json::from_value(self.json(name)).map_err(|_| {
            Violation::new("wrong-type", name, "is missing, or of the wrong type; see the method's signature")
                .into()
        })
    }

    /// `provider` and the connector's options are arguments of their own.
    pub fn connector(&mut self) -> Result<ConnectorOptions> {
        type Setter = fn(ConnectorOptions, String) -> ConnectorOptions;
        let setters: [(&str, Setter); 5] = [
            ("name", ConnectorOptions::name),
            ("apiKey", ConnectorOptions::api_key),
            ("region", ConnectorOptions::region),
            ("workspaceId", ConnectorOptions::workspace_id),
            ("environmentId", ConnectorOptions::environment_id),
        ];
        let mut options = ConnectorOptions::new(self.get::<String>("provider")?);
        for (name, set) in setters {
            if let Some(value) = self.get(name)? {
                options = set(options, value);
            }
        }
        Ok(options)
    }
}

pub fn unknown(name: &str) -> NovuError {
    Violation::new("unknown-field", "$", format!("there is no method `{name}`")).into()
}

pub fn json(value: impl Serialize) -> Value {
    serde_json::json!(value)
}

/// What an event is about is never null.
pub fn subject<T: Default + Serialize>(given: &Option<T>, is_needed: bool) -> Value {
    if is_needed && given.is_none() { json(T::default()) } else { json(given) }
}
