//! How Novu's JavaScript judges strings. The client has rules of its own, and must not share these:
//! a mistake in both would pass every test.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use novu_agents_protocol::limits::METADATA_KEY_CHARS;
use url::Url;

/// What `\s` matches and `trim` removes, as ECMAScript lists it.
pub(crate) fn is_space(character: char) -> bool {
    matches!(
        character,
        '\t'..='\r'
            | ' '
            | '\u{a0}'
            | '\u{1680}'
            | '\u{2000}'..='\u{200a}'
            | '\u{2028}'
            | '\u{2029}'
            | '\u{202f}'
            | '\u{205f}'
            | '\u{3000}'
            | '\u{feff}'
    )
}

pub(crate) fn is_blank(text: &str) -> bool {
    text.trim_matches(is_space).is_empty()
}

/// Whether MongoDB can cast it to an id, which is twelve bytes in hexadecimal.
pub(crate) fn is_object_id(text: &str) -> bool {
    text.len() == 24 && text.chars().all(|character| character.is_ascii_hexdigit())
}

/// Letters and digits with single separators between them, after an optional `__novu:`.
pub(crate) fn is_metadata_key(key: &str) -> bool {
    if key.len() > METADATA_KEY_CHARS || ["__proto__", "constructor", "prototype"].contains(&key) {
        return false;
    }
    let mut follows_word = false;
    for character in key.strip_prefix("__novu:").unwrap_or(key).chars() {
        follows_word = match character {
            'a'..='z' | 'A'..='Z' | '0'..='9' => true,
            '-' | '_' | ':' if follows_word => false,
            _ => return false,
        };
    }
    follows_word
}

pub(crate) fn is_web_url(text: &str) -> bool {
    Url::parse(text).is_ok_and(|url| ["http", "https"].contains(&url.scheme()))
}

/// The size of an inline file. Novu decodes it, and refuses data that would not encode to the same text.
pub(crate) fn decoded_size(data: &str) -> Option<usize> {
    let compact: String = data.split(is_space).collect();
    let symbols = compact.trim_end_matches('=');
    if symbols.is_empty() || compact.len() % 4 == 1 || compact.len() - symbols.len() > 2 {
        return None;
    }
    STANDARD_NO_PAD.decode(symbols).ok().map(|bytes| bytes.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whitespace_is_javascripts_and_not_rusts() {
        assert!(is_blank("\u{feff}\u{a0}\u{b}\u{2003} \n"));
        assert!(!is_blank("\u{85}") && !is_blank("\u{200b}"));
    }

    #[test]
    fn a_metadata_key_has_single_separators_between_words() {
        for key in ["a", "order:88-b_c", "__novu:state"] {
            assert!(is_metadata_key(key), "{key}");
        }
        for key in ["", "-a", "a-", "a--b", "a b", "é", "__novu:", "__proto__", "prototype"] {
            assert!(!is_metadata_key(key), "{key}");
        }
    }

    #[test]
    fn base64_must_survive_a_round_trip() {
        for (data, size) in [("NDcxMQ==", 4), ("NDcxMQ", 4), ("NDcx\nMQ=", 4), ("NDcx==", 3)] {
            assert_eq!(decoded_size(data), Some(size), "{data}");
        }
        for data in ["", "N", "NDcx=", "NDcxMR==", "ND=x", "NDcxMQ====", "ND-_"] {
            assert_eq!(decoded_size(data), None, "{data}");
        }
    }
}
