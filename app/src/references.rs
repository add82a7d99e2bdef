//! The files that a glTF file names, found without loading it.
//!
//! This errs on the side of too many: it includes files that no scene uses or that the loader would
//! refuse, and works on a model that is broken in other ways.

use percent_encoding::percent_decode_str;
use serde::Deserialize;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Component, Path, PathBuf};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Document {
    buffers: Option<Vec<Resource>>,
    images: Option<Vec<Resource>>,
}

#[derive(Deserialize)]
struct Resource {
    uri: Option<String>,
}

/// The buffers and images of `model` that exist.
pub fn of(model: &Path) -> Vec<PathBuf> {
    let Document { buffers, images } = read(model).unwrap_or_default();
    let uris = [buffers, images].into_iter().flatten().flatten().filter_map(|it| it.uri);
    uris.filter(|uri| !uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:")))
        .flat_map(|uri| [percent_decode_str(&uri).decode_utf8_lossy().into_owned(), uri])
        .map(|uri| uri.replace('\\', "/"))
        // The loader refuses these, and on Windows a look at one could reach another machine.
        .filter(|uri| {
            !matches!(
                Path::new(uri).components().next(),
                Some(Component::RootDir | Component::Prefix(_))
            )
        })
        .filter_map(|uri| in_any_case(&model.with_file_name(uri)))
        .collect()
}

fn read(model: &Path) -> io::Result<Document> {
    // Opening a pipe would wait for a writer.
    if !model.is_file() {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    let (mut file, mut header) = (BufReader::new(File::open(model)?), [0; 20]);
    file.read_exact(&mut header)?;
    let json: Box<dyn Read> = match header.starts_with(b"glTF") {
        true => Box::new(file),
        false => Box::new(header.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&header).chain(file)),
    };
    // This stops at the end of the JSON, so the binary chunk is not read.
    Ok(Document::deserialize(&mut serde_json::Deserializer::from_reader(json))?)
}

/// The file that the loader reads for `path`, whose letters may be in another case.
pub fn in_any_case(path: &Path) -> Option<PathBuf> {
    if path.as_os_str().is_empty() || path.exists() {
        return Some(path.to_owned());
    }
    // A name from a file may have any number of parts, so this must not recurse.
    path.components().try_fold(PathBuf::from("."), |folder, part| {
        let exact = folder.join(part);
        if exact.exists() {
            return Some(exact);
        }
        let wanted = part.as_os_str().to_string_lossy().to_lowercase();
        let mut entries = folder.read_dir().ok()?.flatten();
        entries
            .find(|it| it.file_name().to_string_lossy().to_lowercase() == wanted)
            .map(|it| it.path())
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::fs;

    #[test]
    fn files_are_found_however_they_are_spelled_and_wrapped() {
        let folder = tempfile::tempdir().unwrap();
        let at = |name: &str| folder.path().join(name);
        fs::create_dir(at("maps")).unwrap();
        let names = ["a b.bin", "maps/c.png", "maps/d.png", "e%20f.png"];
        names.iter().for_each(|name| fs::write(at(name), name).unwrap());
        let json = br#"{"buffers": [{"uri": "a%20b.bin"}, {"byteLength": 4}], "nodes": "broken",
            "images": [{"uri": "maps\\c.png"}, {"uri": "MAPS/D.png"}, {"uri": "e%20f.png"},
                       {"uri": "gone.png"}, {"uri": "data:image/png;base64,"}]}"#;
        let glb = [&b"glTF............JSON"[..], json, b"\0\0\0\0BIN\0"].concat();
        for content in [json.to_vec(), [&b"\xef\xbb\xbf"[..], json].concat(), glb] {
            fs::write(at("model"), content).unwrap();
            let mut found: Vec<_> =
                of(&at("model")).iter().map(|it| fs::read_to_string(it).unwrap()).collect();
            found.dedup();
            assert_eq!(found, names);
        }
    }
}
