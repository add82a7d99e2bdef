//! The binary glTF container.

pub fn container(mut json: Vec<u8>, binary: &[u8]) -> Vec<u8> {
    json.resize(json.len().next_multiple_of(4), b' ');
    let word = |value: usize| (value as u32).to_le_bytes();
    let header = [*b"glTF", word(2), word(12 + 8 + json.len() + 8 + binary.len())];
    let (json_header, binary_header) =
        ([word(json.len()), *b"JSON"], [word(binary.len()), *b"BIN\0"]);
    [header.as_flattened(), json_header.as_flattened(), &json, binary_header.as_flattened(), binary]
        .concat()
}
