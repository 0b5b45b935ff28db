//! How Novu's server reads strings, and how we quote them back.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use crate::limits;

/// Whitespace as JavaScript has it, which differs from Rust's on two characters.
pub fn is_space(character: char) -> bool {
    character == '\u{feff}' || (character.is_whitespace() && character != '\u{85}')
}

/// Whether nothing is left after JavaScript's `trim`.
pub fn is_blank(text: &str) -> bool {
    text.chars().all(is_space)
}

/// Whether `id` has the form of a database id: 24 hexadecimal digits.
pub fn is_database_id(id: &str) -> bool {
    id.len() == 24 && id.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Whether Novu takes `key` as a metadata key.
pub fn is_metadata_key(key: &str) -> bool {
    let is_word = |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric());
    key.len() <= limits::METADATA_KEY_CHARS
        && !matches!(key, "constructor" | "prototype")
        && key.strip_prefix("__novu:").unwrap_or(key).split(['-', '_', ':']).all(is_word)
}

/// Whether `url` is an absolute http or https URL.
pub fn is_web_url(url: &str) -> bool {
    url::Url::parse(url).is_ok_and(|url| matches!(url.scheme(), "http" | "https"))
}

/// How many bytes `data` decodes to, or `None` where Novu refuses it as base64.
///
/// Novu ignores whitespace and takes up to two `=` whatever the length. Nothing is copied here,
/// because `data` may be megabytes long.
pub fn base64_size(data: &str) -> Option<usize> {
    const BLOCK: usize = 64;
    // With no branch for each byte, the compiler checks a whole block at once.
    let is_symbol = |byte: u8| byte.is_ascii_alphanumeric() | (byte == b'+') | (byte == b'/');
    let is_plain = |block: &&[u8]| block.iter().fold(true, |all, byte| all & is_symbol(*byte));
    let mut symbols = BLOCK * data.as_bytes().chunks_exact(BLOCK).take_while(is_plain).count();
    let (mut padding, mut group) = (0, [0; 4]);
    for character in data[symbols..].chars() {
        match u8::try_from(character) {
            Ok(byte) if padding == 0 && is_symbol(byte) => {
                group[symbols % 4] = byte;
                symbols += 1;
            }
            Ok(b'=') => padding += 1,
            _ if is_space(character) => {}
            _ => return None,
        }
    }
    let tail = STANDARD_NO_PAD.decode(&group[..symbols % 4]).ok()?;
    (symbols > 0 && padding <= 2 && (symbols + padding) % 4 != 1).then_some(symbols / 4 * 3 + tail.len())
}

/// The start of `text` on one line, with control characters escaped, for use in a message.
pub fn excerpt(text: &str, max_chars: usize) -> String {
    let mut characters = text.chars();
    let mut shown = String::new();
    for character in characters.by_ref().take(max_chars) {
        match character {
            '"' | '\'' | '\\' => shown.push(character),
            _ => shown.extend(character.escape_debug()),
        }
    }
    if characters.next().is_some() {
        shown.push('…');
    }
    shown
}
