//! What the command prints. Nothing here panics on a closed pipe, as `println!` would.

use anyhow::{Context, Result};
use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

/// Sends the log to standard error: our own crates' warnings and errors, or what `FIRE_LOG` asks for.
pub fn start_logging() {
    env_logger::Builder::from_env(env_logger::Env::new().filter_or("FIRE_LOG", "fire=warn"))
        .format(|out, record| {
            let level = match record.level() {
                log::Level::Warn => "warning".to_owned(),
                level => level.as_str().to_lowercase(),
            };
            writeln!(out, "{level}: {}", escape(record.args()))
        })
        .init();
}

/// Writes `text` and a newline to standard output. A reader that has left is not a failure.
pub fn print(text: impl Display) -> Result<()> {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

/// Writes a warning to standard error.
pub fn warn(message: impl Display) {
    let _ = writeln!(io::stderr(), "warning: {}", escape(message));
}

/// Writes a failure and its causes to standard error, as one message.
pub fn error(error: &anyhow::Error) {
    let _ = writeln!(io::stderr(), "error: {}", escape(with_causes(error)));
}

/// Some errors quote their cause and also name it as their source, which must not print twice.
pub fn with_causes(error: &anyhow::Error) -> String {
    error.chain().skip(1).map(ToString::to_string).fold(error.to_string(), |message, cause| {
        if message.contains(&cause) { message } else { format!("{message}: {cause}") }
    })
}

/// `text` on one line, with its control characters spelled out so that a terminal obeys none.
pub fn escape(text: impl Display) -> String {
    let mut escaped = String::new();
    for character in text.to_string().chars() {
        if character.is_control() {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    escaped
}

/// `path` as text. Bytes that are not UTF-8 are spelled out, so that such names can be told apart.
pub fn path(path: &Path) -> String {
    let chunks = path.as_os_str().as_encoded_bytes().utf8_chunks();
    chunks.map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect()
}

/// One line of JSON. It escapes the control characters that JSON allows but a terminal obeys.
pub fn json(value: &impl serde::Serialize) -> Result<String> {
    let mut line = String::new();
    for character in serde_json::to_string(value)?.chars() {
        match character {
            '\u{7f}'..='\u{9f}' => line += &format!("\\u{:04x}", u32::from(character)),
            _ => line.push(character),
        }
    }
    Ok(line)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_holds_no_control_character_and_reads_back_the_same() {
        let text = "é\u{9b}2J\x1b\x7f";
        assert_eq!(json(&text).unwrap(), r#""é\u009b2J\u001b\u007f""#);
        assert_eq!(serde_json::from_str::<String>(&json(&text).unwrap()).unwrap(), text);
    }

    #[test]
    fn each_cause_is_said_once() {
        let error =
            anyhow::anyhow!("disk full").context("cannot write: disk full").context("a.png");
        assert_eq!(with_causes(&error), "a.png: cannot write: disk full");
    }
}
