//! Finds the JSON and the binary chunk in a file, or says what else the file is.

use super::context::{Context, within};
use super::error::fault;
use super::{ForeignFormat, LoadError, LoadErrorKind, Result};
use crate::WarningKind;
use std::borrow::Cow;

pub(super) struct Container<'a> {
    pub(super) json: Cow<'a, str>,
    pub(super) binary: Option<&'a [u8]>,
}

pub(super) fn open<'a>(bytes: &'a [u8], context: &Context<'_>) -> Result<Container<'a>> {
    let is_glb = bytes.starts_with(b"glTF");
    let (json, binary) = if is_glb { split_glb(bytes, context)? } else { (bytes, None) };
    if !is_glb && let Some(format) = recognize(bytes) {
        return Err(foreign(format));
    }
    within(json.len() as u64, context.limits.json_bytes, "JSON bytes")?;
    // Text that is not clean UTF-8 is copied, and a byte may become three.
    if std::str::from_utf8(json).is_err() {
        context.memory.hold(3 * json.len() as u64)?;
    }
    let (mut json, _, malformed) = encoding_rs::UTF_8.decode(json);
    if !is_glb && !json.trim_start().starts_with('{') {
        return Err(foreign(recognize_text(&json)));
    }
    if malformed {
        context.warn(
            WarningKind::Repaired,
            "",
            "bytes that are not UTF-8 were replaced in the JSON",
        );
    }
    if replace_lone_surrogates(&mut json) {
        let message = "escapes that are half of a UTF-16 surrogate pair were replaced in the JSON";
        context.warn(WarningKind::Repaired, "", message);
    }
    Ok(Container { json, binary })
}

/// JSON allows them and a Rust string does not. Exporters write them when they cut a name short,
/// or escape a file name's bytes as Python does. Returns whether there were any.
fn replace_lone_surrogates(json: &mut Cow<'_, str>) -> bool {
    const ESCAPE: usize = r"\ufffd".len();
    let (mut at, mut found) = (0, false);
    while let Some(offset) = json.get(at..).and_then(|rest| rest.find('\\')) {
        at += offset;
        let unit = |at: usize| {
            u16::from_str_radix(json.get(at..at + ESCAPE)?.strip_prefix(r"\u")?, 16).ok()
        };
        let units = [at, at + ESCAPE].into_iter().map_while(unit);
        at += match char::decode_utf16(units).next() {
            Some(Ok(character)) => ESCAPE * character.len_utf16(),
            Some(Err(_)) => {
                json.to_mut().replace_range(at..at + ESCAPE, r"\ufffd");
                found = true;
                ESCAPE
            }
            // Any other escape, which may be of a backslash.
            None => 2,
        };
    }
    found
}

/// The little-endian word at `offset`.
pub(super) fn word(bytes: &[u8], offset: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?))
}

fn split_glb<'a>(bytes: &'a [u8], context: &Context<'_>) -> Result<(&'a [u8], Option<&'a [u8]>)> {
    let damaged = |message: &str| fault(LoadErrorKind::Container, message);
    let (Some(version), Some(length)) = (word(bytes, 4), word(bytes, 8)) else {
        return Err(damaged("the file ends inside its GLB header"));
    };
    match version {
        2 => {}
        1 => return Err(foreign(ForeignFormat::Gltf1)),
        _ => {
            let message = format_args!("this is GLB version {version}; only 2 can be read");
            return Err(fault(LoadErrorKind::UnsupportedVersion, message));
        }
    }
    let Some(mut rest) = bytes.get(12..length as usize) else {
        let found = bytes.len();
        return Err(damaged(&format!(
            "the GLB header gives a length of {length} bytes, but the file has {found}: it is cut \
             short or damaged"
        )));
    };
    let (mut json, mut binary) = (None, None);
    // Zeros after the last chunk are padding.
    while rest.iter().any(|&byte| byte != 0) {
        let (Some(size), Some(kind)) = (word(rest, 0), rest.get(4..8)) else {
            return Err(damaged("the GLB ends inside a chunk's header"));
        };
        let Some((data, after)) = rest[8..].split_at_checked(size as usize) else {
            let left = rest.len() - 8;
            return Err(damaged(&format!("a GLB chunk claims {size} bytes, but {left} are left")));
        };
        match kind {
            b"JSON" if json.is_none() => json = Some(data),
            _ if json.is_none() => return Err(damaged("the first GLB chunk is not JSON")),
            b"BIN\0" if binary.is_none() => binary = Some(data),
            b"JSON" | b"BIN\0" => return Err(damaged("the GLB has two chunks of one type")),
            _ => {}
        }
        rest = after;
    }
    if bytes[length as usize..].iter().any(|&byte| byte != 0 && !byte.is_ascii_whitespace()) {
        context.warn(WarningKind::Skipped, "", "the bytes after the end of the GLB were ignored");
    }
    Ok((json.ok_or_else(|| damaged("the GLB has no JSON chunk"))?, binary))
}

/// What the first bytes of a file give away.
pub(super) fn recognize(bytes: &[u8]) -> Option<ForeignFormat> {
    use ForeignFormat::*;
    const SIGNATURES: &[(&[u8], ForeignFormat)] = &[
        (b"version https://git-lfs", GitLfsPointer),
        (b"PK\x03\x04", Zip),
        (b"PK\x05\x06", Zip),
        (b"\x1f\x8b", Gzip),
        (b"Kaydara FBX", Fbx),
        (b"; FBX", Fbx),
        (b"BLENDER", Blender),
        (b"PXR-USDC", Usd),
        (b"#usda", Usd),
        (b"ply", Ply),
        (b"solid", Stl),
    ];
    SIGNATURES.iter().find(|(start, _)| bytes.starts_with(start)).map(|(_, format)| *format)
}

fn recognize_text(text: &str) -> ForeignFormat {
    let mut words = text.lines().take(1000).filter_map(|line| line.split_whitespace().next());
    match words.clone().next() {
        None if text.trim().is_empty() => ForeignFormat::Empty,
        Some(word) if word.starts_with('<') => ForeignFormat::Markup,
        _ if text.contains('\0') => ForeignFormat::Unknown,
        _ if words.clone().any(|word| word.starts_with("FBXHeader")) => ForeignFormat::Fbx,
        _ if words.any(|word| matches!(word, "v" | "mtllib" | "usemtl")) => ForeignFormat::Obj,
        _ => ForeignFormat::Unknown,
    }
}

pub(super) fn foreign(format: ForeignFormat) -> LoadError {
    const CONVERT: &str = "convert it to glTF 2.0";
    let (what, remedy) = match format {
        ForeignFormat::Empty => ("empty", "copy or download it again"),
        ForeignFormat::Gltf1 => ("a glTF 1.0 file", CONVERT),
        ForeignFormat::Obj => ("a Wavefront OBJ file", CONVERT),
        ForeignFormat::Fbx => ("an FBX file", CONVERT),
        ForeignFormat::Ply => ("a PLY file", CONVERT),
        ForeignFormat::Stl => ("an STL file", CONVERT),
        ForeignFormat::Usd => ("a USD file", CONVERT),
        ForeignFormat::Blender => ("a Blender project", "export it as glTF 2.0"),
        ForeignFormat::Zip => ("a ZIP archive", "unpack it, and open the .gltf or .glb inside"),
        ForeignFormat::Gzip => ("gzip-compressed", "decompress it first"),
        ForeignFormat::GitLfsPointer => {
            ("a Git LFS pointer", "fetch its content with `git lfs pull`")
        }
        ForeignFormat::Markup => {
            ("HTML or XML", "download the raw model, or convert it to glTF 2.0")
        }
        ForeignFormat::Unknown => {
            ("not glTF", "it starts with neither a JSON object nor the GLB magic")
        }
    };
    fault(LoadErrorKind::NotGltf(format), format_args!("the file is {what}: {remedy}"))
}
