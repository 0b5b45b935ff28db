use std::path::Path;

use super::file::read_up_to;
use crate::limits::SKILL_UNITS;
use crate::text::excerpt;
use crate::types::{InlineSkill, SkillSource, Violation};

impl SkillSource {
    /// Reads a `SKILL.md` now. A byte-order mark, UTF-16 and CRLF make no difference.
    pub fn from_path(path: impl AsRef<Path>) -> Result<Self, Violation> {
        // More than this is over the limit in any encoding, even with CRLF.
        const MOST_BYTES: usize = 4 * SKILL_UNITS + 4;
        let path = path.as_ref();
        let bytes = read_up_to(path, MOST_BYTES)?;
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        let problem = match (bytes.len() > MOST_BYTES, is_malformed || text.contains('\0')) {
            (true, _) => "is over 262,144 characters; shorten it, or upload it from GitHub",
            (_, true) => "is not Unicode text; save it as UTF-8",
            _ => return Ok(InlineSkill::new(text.replace("\r\n", "\n")).into()),
        };
        Err(Violation::new(
            "skill-content",
            "$",
            format!("`{}` {problem}", excerpt(&path.to_string_lossy(), 1000)),
        ))
    }
}
