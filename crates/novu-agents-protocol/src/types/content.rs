use serde::{Deserialize, Serialize};

use crate::types::{Card, ToolApprovalCard};

/// What a message shows. A string or a [`Card`] converts into it.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "uniffi", derive(uniffi::Enum))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Content {
    /// Text that is not blank.
    Markdown(String),
    /// A card.
    Card(Card),
    /// Novu's own approval card, for the tool approval request of the same reply.
    ToolApprovalCard(ToolApprovalCard),
}

impl From<String> for Content {
    fn from(markdown: String) -> Self {
        Self::Markdown(markdown)
    }
}

impl From<&str> for Content {
    fn from(markdown: &str) -> Self {
        Self::Markdown(markdown.into())
    }
}

impl From<Card> for Content {
    fn from(card: Card) -> Self {
        Self::Card(card)
    }
}

impl From<ToolApprovalCard> for Content {
    fn from(card: ToolApprovalCard) -> Self {
        Self::ToolApprovalCard(card)
    }
}
