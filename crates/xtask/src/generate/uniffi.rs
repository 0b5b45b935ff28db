//! The configuration that gives each string set a type of its own in Swift and Kotlin.

use super::Output;
use super::model::{Kind, Model};

const CRATE_ROOTS: &str = r#"[crate-roots]
novu_agents_protocol = "../../../crates/novu-agents-protocol"
novu_agents_uniffi = ".."
"#;

pub fn config(model: &Model) -> Output {
    let mut text = String::from(CRATE_ROOTS);
    for def in model.types.iter().filter(|def| def.is_public() && matches!(def.kind, Kind::Set { .. })) {
        for (language, label, member) in [("swift", "rawValue: ", "rawValue"), ("kotlin", "", "value")] {
            let name = &def.name;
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
