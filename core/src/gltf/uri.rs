//! Turns a URI into bytes. Only data and relative paths pass.

use super::container::{foreign, recognize};
use super::context::Context;
use super::error::fault;
use super::{ForeignFormat, LoadError, LoadErrorKind, Result};
use base64::Engine as _;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;
use std::io;

/// Reads the file at a relative path with forward slashes.
pub(super) type Resolver<'a> = dyn Fn(&str) -> Result<Vec<u8>> + Sync + 'a;

pub(super) fn fetch(uri: &str, resolver: &Resolver<'_>, context: &Context<'_>) -> Result<Vec<u8>> {
    if uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:")) {
        context.spend(uri.len(), 1)?;
        return decode_data(&uri[5..]);
    }
    let decoded = percent_decode_str(uri).decode_utf8().unwrap_or(uri.into());
    let mut result = relative(&decoded).and_then(|path| resolver(&path));
    // Exporters that do not escape at all leave the percent signs of a file's name as they are.
    if decoded != uri && result.as_ref().is_err_and(is_not_found) {
        result = relative(uri).and_then(|path| resolver(&path)).or(result);
    }
    let checked = result.and_then(|bytes| match recognize(&bytes) {
        Some(format @ ForeignFormat::GitLfsPointer) => Err(foreign(format)),
        _ => Ok(bytes),
    });
    checked.map_err(|error| fault(error.kind(), format_args!("\"{decoded}\": {}", error.message())))
}

fn is_not_found(error: &LoadError) -> bool {
    error.kind() == LoadErrorKind::Io(io::ErrorKind::NotFound)
}

fn relative(uri: &str) -> Result<String> {
    let path = uri.replace('\\', "/");
    // A colon before any slash ends a scheme or a drive letter.
    let scheme = path.split_once(':').map(|(scheme, _)| scheme);
    let is_scheme =
        |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
    if path.starts_with('/') || scheme.is_some_and(is_scheme) {
        let message = "absolute paths and URLs are refused; name the file relative to the model, \
                       and if it is not in the model's folder, allow its own with `--confine DIR`";
        return Err(fault(LoadErrorKind::ForbiddenUri, message));
    }
    if path.is_empty() || path.contains('\0') {
        return Err(fault(LoadErrorKind::InvalidUri, "this is not the name of a file"));
    }
    Ok(path)
}

/// `rest` follows `data:` in RFC 2397.
fn decode_data(rest: &str) -> Result<Vec<u8>> {
    const LENIENT: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        GeneralPurposeConfig::new()
            .with_decode_padding_mode(DecodePaddingMode::Indifferent)
            .with_decode_allow_trailing_bits(true),
    );
    let invalid = |why: &dyn std::fmt::Display| {
        fault(LoadErrorKind::InvalidUri, format_args!("the data URI cannot be decoded: {why}"))
    };
    let (header, data) = rest.split_once(',').ok_or_else(|| invalid(&"it has no comma"))?;
    let header = header.to_ascii_lowercase();
    let media_type = header.strip_suffix(";base64");
    if !media_type.unwrap_or(&header).split(';').skip(1).all(|parameter| parameter.contains('=')) {
        return Err(invalid(&"its media type is malformed"));
    }
    let unescaped = || percent_decode_str(data);
    if media_type.is_none() {
        return Ok(unescaped().collect());
    }
    // Escapes and line breaks are rare, and looking for them costs more than decoding.
    let tidied = || unescaped().filter(|byte| !byte.is_ascii_whitespace()).collect::<Vec<u8>>();
    LENIENT.decode(data).or_else(|_| LENIENT.decode(tidied())).map_err(|error| invalid(&error))
}

pub(super) fn read_error(error: &io::Error) -> LoadError {
    let advice = match error.kind() {
        io::ErrorKind::NotFound => "there is no such file".to_owned(),
        io::ErrorKind::OutOfMemory => {
            return fault(LoadErrorKind::OutOfMemory, "there is no memory to read the file into");
        }
        _ => format!("the file cannot be read: {error}"),
    };
    fault(LoadErrorKind::Io(error.kind()), advice)
}
