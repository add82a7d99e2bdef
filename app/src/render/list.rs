//! The list of models on standard input.

use crate::terminal;
use anyhow::{Context, Result};
use encoding_rs::Encoding;
use std::borrow::Cow;
use std::io::Read;
use std::path::PathBuf;

pub fn read() -> Result<Vec<PathBuf>> {
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes).context("cannot read the list on standard input")?;
    let bytes = decoded(&bytes);
    let names = names(&bytes);
    if names.is_empty() {
        terminal::warn("the list on standard input is empty");
    }
    if names.iter().any(|name| str::from_utf8(name).is_err() && !path(name).exists()) {
        terminal::warn(
            "the list is not UTF-8, and names files that are not there; if an editor saved it, \
             save it as UTF-8",
        );
    }
    Ok(names.into_iter().map(path).collect())
}

/// UTF-16 becomes UTF-8. Any other bytes stay, since they are the names that the system has.
fn decoded(bytes: &[u8]) -> Cow<'_, [u8]> {
    match Encoding::for_bom(bytes) {
        Some((encoding, mark)) if encoding == encoding_rs::UTF_8 => bytes[mark..].into(),
        Some((encoding, _)) => encoding.decode(bytes).0.into_owned().into_bytes().into(),
        None => bytes.into(),
    }
}

/// NUL-separated names are exact.
fn names(list: &[u8]) -> Vec<&[u8]> {
    let mut names: Vec<_> = match list.contains(&0) {
        true => list.split(|&byte| byte == 0).collect(),
        false => list.split(|byte| b"\r\n".contains(byte)).map(trimmed).collect(),
    };
    names.retain(|name| !matches!(*name, b"" | b"\n"));
    names
}

/// Lists of lines that were joined have byte order marks inside, and Windows copies paths in quotes.
fn trimmed(mut line: &[u8]) -> &[u8] {
    let is_blank = |it: char| it.is_whitespace() || it == '\u{feff}';
    if let Some(text) = line.utf8_chunks().next().map(|first| first.valid()) {
        line = &line[text.len() - text.trim_start_matches(is_blank).len()..];
    }
    if let Some(last) = line.utf8_chunks().last().filter(|last| last.invalid().is_empty()) {
        let blanks = last.valid().len() - last.valid().trim_end_matches(is_blank).len();
        line = &line[..line.len() - blanks];
    }
    line.strip_prefix(b"\"").and_then(|it| it.strip_suffix(b"\"")).unwrap_or(line)
}

#[cfg(unix)]
fn path(name: &[u8]) -> PathBuf {
    <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(name).into()
}

/// Names are Unicode here, so other bytes stand for no file.
#[cfg(not(unix))]
fn path(name: &[u8]) -> PathBuf {
    String::from_utf8_lossy(name).into_owned().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_is_read_as_editors_and_shells_write_it() {
        let text = "a.glb\r\n\r\n  b c.glb\t\n\u{feff}d.glb\r\"e, f.glb\"\n \n#g.glb\nh.glb";
        let listed = ["a.glb", "b c.glb", "d.glb", "e, f.glb", "#g.glb", "h.glb"];
        assert_eq!(names(text.as_bytes()), listed.map(str::as_bytes));
        assert_eq!(names(b"new\nline.glb\0 a.glb\0\n"), [&b"new\nline.glb"[..], b" a.glb"]);
    }

    #[test]
    fn bytes_that_are_not_utf8_stay_as_they_are() {
        let list = decoded(b"\xef\xbb\xbf \xe9.glb \r\n\"\xa0a\xff\"\nb \x85\n");
        assert_eq!(names(&list), [&b"\xe9.glb"[..], b"\xa0a\xff", b"b \x85"]);
    }
}
