//! Metadata and triggers. Ingest hands signals over unchecked, so nothing here trusts their shape.

use novu_agents_protocol::limits::METADATA_BYTES;
use serde_json::{Value, json};

use super::Effects;
use crate::api_error::ApiError;
use crate::json::LooseJson;
use crate::snapshot::{ActivityKind, Trigger};
use crate::text::is_metadata_key;

impl Effects<'_> {
    /// Novu runs signals grouped by type, whatever their order in the request.
    pub fn signals(&mut self, signals: &[Value]) -> Result<(), ApiError> {
        let of_type = |name: &'static str| signals.iter().filter(move |signal| signal["type"] == name);
        self.update_metadata(&of_type("metadata").collect::<Vec<_>>())?;
        of_type("trigger").for_each(|signal| self.trigger(signal));
        of_type("human").try_for_each(|signal| self.ask_human(signal))?;
        for signal in signals {
            if !matches!(signal["type"].as_str(), Some("metadata" | "trigger" | "human")) {
                self.thread.note_dropped(format!("signal: unknown type {}", signal["type"]));
            }
        }
        Ok(())
    }

    /// Applies every operation or none.
    fn update_metadata(&mut self, signals: &[&Value]) -> Result<(), ApiError> {
        if signals.is_empty() {
            return Ok(());
        }
        let mut metadata = self.thread.conversation.metadata.clone();
        let mut entries = Vec::new();
        for signal in signals {
            let action = signal["action"].given().map_or(Some("set"), Value::as_str).unwrap_or_default();
            let key = signal["key"].string().filter(|key| is_metadata_key(key));
            let value = signal.get("value").cloned();
            match (action, &key, &value) {
                ("clear", ..) => metadata.clear(),
                ("delete", Some(key), _) => drop(metadata.shift_remove(key)),
                ("set", Some(key), Some(value)) => drop(metadata.insert(key.clone(), value.clone())),
                ("set" | "delete", None, _) => return Err(ApiError::new(400, "Invalid metadata signal key")),
                ("set", ..) => return Err(ApiError::new(400, "A metadata set signal requires a value")),
                _ => return Err(ApiError::new(400, "Unsupported metadata signal action")),
            }
            entries.push(ActivityKind::Metadata { action: action.to_owned(), key, value });
        }
        if serde_json::to_vec(&metadata).is_ok_and(|compact| compact.len() > METADATA_BYTES) {
            return Err(ApiError::new(400, "Conversation metadata exceeds 64KB limit"));
        }
        let changes: Vec<_> = signals.iter().map(|signal| describe_change(signal)).collect();
        let data = json!({"type": "metadata", "payload": metadata});
        self.thread.raw_rows.add_signal(format!("Metadata updated: {}", changes.join(", ")), data);
        self.thread.conversation.metadata = metadata;
        entries.into_iter().for_each(|entry| self.thread.record(entry));
        Ok(())
    }

    fn trigger(&mut self, signal: &Value) {
        let payload = signal["payload"].given().cloned().unwrap_or_else(|| json!({}));
        let to =
            signal["to"].given().cloned().unwrap_or_else(|| json!(self.thread.conversation.subscriber_id));
        let has_recipient = to.non_empty().is_some() || to.is_object() || !to.items().is_empty();
        let Some(workflow_id) =
            signal["workflowId"].non_empty().filter(|_| payload.is_object() && has_recipient)
        else {
            return self.thread.note_dropped("trigger: its workflowId, to or payload is malformed");
        };
        let trigger = Trigger { workflow_id: workflow_id.to_owned(), to, payload };
        self.thread.conversation.triggers.push(trigger.clone());
        self.thread.record(ActivityKind::Trigger(trigger));
    }
}

fn describe_change(signal: &Value) -> String {
    let key = signal["key"].as_str().unwrap_or_default();
    match signal["action"].as_str() {
        Some("clear") => "(cleared)".to_owned(),
        Some("delete") => format!("-{key}"),
        _ => key.to_owned(),
    }
}
