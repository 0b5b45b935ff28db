//! Everything that the command prints goes through here, because much of it quotes other people.

use std::fmt::Write as _;
use std::io::{self, Write};

use anyhow::Context;
use novu_agents::NovuError;
use serde_json::{Value, json};

/// Prints text and a newline. A reader that has gone away, as `head` does, is no error.
pub fn say(text: &str) -> anyhow::Result<()> {
    let mut stdout = io::stdout().lock();
    match writeln!(stdout, "{}", printable(text)).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

/// Prints one line of JSON. The escapes that `say` adds are JSON's own, so the value is unchanged.
pub fn say_json(value: &Value) -> anyhow::Result<()> {
    say(&value.to_string())
}

/// Prints to standard error, where a failure has nowhere left to be reported.
pub fn print_error(text: &str) {
    let _ = writeln!(io::stderr().lock(), "{}", printable(text));
}

/// Spells out the characters that would steer a terminal or reorder a line.
fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        let reorders = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if reorders || (character.is_control() && character != '\n') {
            let _ = write!(shown, "\\u{:04x}", u32::from(character));
        } else {
            shown.push(character);
        }
    }
    shown
}

/// An error as `--json` prints it.
pub fn error_json(error: &NovuError) -> Value {
    json!({
        "kind": error.kind().as_str(),
        "outcome": error.outcome().as_str(),
        "message": error.to_string(),
        "status": error.status(),
        "errorId": error.error_id(),
        "retryAfter": error.retry_after().map(|wait| wait.as_secs_f64()),
        "violations": error.violations(),
    })
}
