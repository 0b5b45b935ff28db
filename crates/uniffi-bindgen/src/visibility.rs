//! UniFFI declares everything public. Only the data types are ours to promise, so the rest is hidden.

/// Makes each top-level declaration internal, except the types that `stays_public` accepts by name.
pub fn hide(source: &str, stays_public: impl Fn(&str) -> bool) -> String {
    let (mut output, mut depth) = (String::new(), 0);
    for line in source.lines() {
        let code = line.trim_start();
        let code = code.strip_prefix("*/").unwrap_or(code).trim_start();
        let is_comment = ["//", "/*", "*"].iter().any(|start| code.starts_with(start));
        match declared_name(code).filter(|_| depth == 0) {
            Some(name) if !stays_public(name) => {
                output += &line[..line.len() - code.len()];
                output += &made_internal(code);
            }
            _ => output += line,
        }
        output.push('\n');
        if !is_comment {
            let code = code.split(" // ").next().unwrap_or_default();
            depth += code.matches(['{', '(']).count() as i32 - code.matches(['}', ')']).count() as i32;
        }
    }
    output
}

const MODIFIERS: [&str; 9] =
    ["public", "open", "final", "indirect", "data", "sealed", "inline", "suspend", "abstract"];
const KEYWORDS: [&str; 9] =
    ["class", "struct", "enum", "object", "interface", "protocol", "typealias", "func", "fun"];

/// The name that a line declares, unless it already has a narrower visibility.
fn declared_name(code: &str) -> Option<&str> {
    let mut words =
        code.split_whitespace().skip_while(|word| word.starts_with('@') || MODIFIERS.contains(word));
    words.next().filter(|word| KEYWORDS.contains(word))?;
    let name = words.find(|word| !KEYWORDS.contains(word))?;
    name.split([':', '(', '<']).next()
}

fn made_internal(code: &str) -> String {
    match code.split_once(' ') {
        Some((annotation, rest)) if annotation.starts_with('@') => {
            format!("{annotation} {}", made_internal(rest))
        }
        _ => format!("internal {}", code.strip_prefix("public ").unwrap_or(code)),
    }
}

#[cfg(test)]
mod tests {
    use super::hide;

    #[test]
    fn only_top_level_plumbing_is_hidden() {
        let source = "\
// class Commented {
data class Card (
    val title: String
) {
    companion object
}
public object Converter: Base<Card> {
    fun read() {}
}
private fun helper() {}
 */ suspend fun `send`() {}
@Throws(Oops::class) fun `check`() {}
";
        let expected = source
            .replace("public object", "internal object")
            .replace("suspend fun", "internal suspend fun")
            .replace("fun `check`", "internal fun `check`");
        assert_eq!(hide(source, |name| name == "Card"), expected);
    }
}
