//! The generations of Novu's server.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Which generation of Novu's server to behave as.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(try_from = "String")]
#[non_exhaustive]
pub enum Release {
    /// Release 3.19.0, which self-hosted users run. Its name is `3.19`.
    #[serde(rename = "3.19")]
    V3_19,
    /// The source that followed it, which Novu Cloud probably runs. Its name is `later`.
    #[default]
    #[serde(rename = "later")]
    Later,
}

impl FromStr for Release {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name {
            "3.19" | "3.19.0" => Ok(Self::V3_19),
            "later" => Ok(Self::Later),
            _ => Err(format!("the emulator knows no release {name:?}; use `3.19` or `later`")),
        }
    }
}

impl TryFrom<String> for Release {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        name.parse()
    }
}
