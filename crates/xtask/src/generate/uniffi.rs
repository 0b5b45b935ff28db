//! The configuration that gives each string set a type of its own in Swift and Kotlin.

use super::Output;
use super::model::{Kind, Model};
use super::string_sets::StringSet;

const CRATE_ROOTS: &str = r#"[crate-roots]
novu_agents_protocol = "../../../crates/novu-agents-protocol"
novu_agents_uniffi = ".."
"#;

pub fn config(model: &Model, chat_sets: &[StringSet]) -> Output {
    let mut text = String::from(CRATE_ROOTS);
    let sets = model.types.iter().filter(|def| def.is_public() && matches!(def.kind, Kind::Set { .. }));
    for name in sets.map(|def| &def.name).chain(chat_sets.iter().map(|set| &set.name)) {
        for (language, label, member) in [("swift", "rawValue: ", "rawValue"), ("kotlin", "", "value")] {
            text += &format!(
                r#"
[crates.novu_agents_protocol.bindings.{language}.custom_types.{name}]
lift = "{name}({label}{{}})"
lower = "{{}}.{member}"
"#
            );
        }
    }
    Output::new("bindings/uniffi/generated/uniffi.toml", "#", &text)
}
