//! Makes Kotlin's data classes usable from Java.
//!
//! Java sees no default arguments. Nor can it name a getter of a value class, which each string set is.

/// Gives each top-level data class a constructor for each optional member, and each string set a plain getter.
pub fn open_to_java(source: &str, is_string_set: impl Fn(&str) -> bool) -> String {
    let mut lines = Vec::from_iter(source.lines().map(String::from));
    let (mut head, mut has_default, mut has_set) = (None, false, false);
    for (index, line) in source.lines().enumerate() {
        if line.starts_with("data class ") {
            (head, has_default, has_set) = (Some(index), false, false);
        } else if let (Some(_), Some((name, ty))) = (head, member(line)) {
            has_default |= line.contains(" = ");
            if is_string_set(ty) {
                has_set = true;
                let (first, rest) = name.split_at(1);
                lines[index] = format!("    @get:JvmName(\"get{}{rest}\")\n{line}", first.to_uppercase());
            }
        } else if line.starts_with(')') {
            // Kotlin hides a constructor that takes a value class from Java.
            if let Some(head) = head.take().filter(|_| has_default && !has_set) {
                lines[head] = lines[head].replacen('(', "@JvmOverloads constructor(", 1);
            }
        }
    }
    lines.join("\n") + "\n"
}

/// The name and the type of the member that a line declares.
fn member(line: &str) -> Option<(&str, &str)> {
    let (name, rest) = line.trim().strip_prefix("val `")?.split_once("`: ")?;
    Some((name, rest.split(['?', ' ', ',']).next()?))
}

#[cfg(test)]
mod tests {
    use super::open_to_java;

    #[test]
    fn a_class_gets_either_overloads_or_plain_getters() {
        let source = "\
data class Call (
    val `id`: String
    ,
    val `input`: String? = null
){
}
data class Text (
    val `style`: Style? = null
){
}
";
        let expected = source
            .replace("Call (", "Call @JvmOverloads constructor(")
            .replace("    val `style`", "    @get:JvmName(\"getStyle\")\n    val `style`");
        assert_eq!(open_to_java(source, |name| name == "Style"), expected);
    }
}
