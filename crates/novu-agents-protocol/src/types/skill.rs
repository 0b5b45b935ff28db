use std::path::Path;

use super::file::read_up_to;
use crate::limits::SKILL_UNITS;
use crate::management::saved_text;
use crate::text::excerpt;
use crate::types::{InlineSkill, SkillSource, Violation};

impl SkillSource {
    /// Reads a `SKILL.md` now. A byte-order mark, UTF-16, line ends and blank lines at either end make no difference.
    pub fn from_path(path: impl AsRef<Path>) -> Result<Self, Violation> {
        // More than this is over the limit in any encoding, even with CRLF.
        const MOST_BYTES: usize = 4 * SKILL_UNITS + 4;
        let path = path.as_ref();
        let bytes = read_up_to(path, MOST_BYTES)?;
        let problem = match saved_text(&bytes) {
            _ if bytes.len() > MOST_BYTES => {
                "is over 262,144 characters; shorten it, or upload it from GitHub".into()
            }
            Err(line) => format!("is not Unicode text at line {line}; save it as UTF-8"),
            Ok(text) => return Ok(InlineSkill::new(normalise(&text)).into()),
        };
        Err(Violation::new(
            "skill-content",
            "$",
            format!("`{}` {problem}", excerpt(&path.to_string_lossy(), 1000)),
        ))
    }
}

/// Novu looks for the front matter's fences from the very first character. The body keeps its spaces,
/// which mean something in markdown.
fn normalise(text: &str) -> String {
    let mut fences = 0;
    let lines = text.trim().lines().flat_map(|line| {
        let kept = if fences < 2 { line.trim_end() } else { line };
        fences += usize::from(kept == "---");
        [kept, "\n"]
    });
    lines.collect()
}
