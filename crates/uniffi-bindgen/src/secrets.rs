//! A Kotlin data class prints every member, and cannot be told otherwise from outside.

/// How the name of a member that holds a secret ends.
const SECRET_ENDINGS: [&str; 4] = ["Hash", "Token", "apiKey", "secretKey"];

/// Gives each top-level data class that holds a secret a `toString` without it.
pub fn keep_out_of_to_string(source: &str) -> String {
    let (mut output, mut class, mut members) = (String::new(), None, Vec::new());
    for line in source.lines() {
        let code = line.trim();
        if let Some(rest) = line.strip_prefix("data class ") {
            (class, members) = (rest.split([' ', '(']).next(), Vec::new());
        } else if let Some(rest) = code.strip_prefix("val `") {
            members.extend(rest.split('`').next());
        } else if code == "companion object" {
            output.extend(class.take().and_then(|class| to_string(class, &members)));
        }
        output.extend([line, "\n"]);
    }
    output
}

fn to_string(class: &str, members: &[&str]) -> Option<String> {
    let is_secret = |name: &str| SECRET_ENDINGS.iter().any(|ending| name.ends_with(ending));
    let shown = members.iter().filter(|name| !is_secret(name)).map(|name| format!("{name}=${{`{name}`}}"));
    let shown = Vec::from_iter(shown);
    (shown.len() < members.len())
        .then(|| format!("    override fun toString(): String = \"{class}({})\"\n\n", shown.join(", ")))
}

#[cfg(test)]
mod tests {
    use super::keep_out_of_to_string;

    #[test]
    fn only_a_class_with_a_secret_changes() {
        let class = |member: &str, method: &str| {
            format!(
                "data class Pass (\n    val `id`: String,\n    val `{member}`: String\n){{\n\
                {method}    companion object\n}}\n"
            )
        };
        let method = "    override fun toString(): String = \"Pass(id=${`id`})\"\n\n";
        assert_eq!(
            keep_out_of_to_string(&(class("claimToken", "") + &class("tokens", ""))),
            class("claimToken", method) + &class("tokens", "")
        );
    }
}
