//! What stands for a card where only text fits.

use serde_json::Value;

use crate::json::LooseJson;
use crate::text::is_space;

/// What stands for content where only text fits.
pub(crate) fn plain_text<'a>(markdown: &'a Option<String>, card: &'a Option<Value>) -> &'a str {
    markdown.as_deref().or_else(|| card.as_ref()?["title"].non_blank()).unwrap_or("[Card]")
}

/// A card as release 3.19 flattens it: its top-level texts and links, or else its title.
pub(crate) fn card_text(card: &Value) -> String {
    let trimmed = |text: &Value| text.non_blank().map(|text| text.trim_matches(is_space).to_owned());
    let line = |child: &Value| match (child["type"].as_str()?, trimmed(&child["url"])) {
        ("text", _) => trimmed(&child["content"]),
        ("link", Some(url)) => Some(format!("{} ({url})", trimmed(&child["label"])?)),
        ("link", None) => trimmed(&child["label"]),
        _ => None,
    };
    let lines: Vec<_> = card["children"].items().iter().filter_map(line).collect();
    if lines.is_empty() {
        trimmed(&card["title"]).unwrap_or_else(|| "[Card]".into())
    } else {
        lines.join("\n")
    }
}
