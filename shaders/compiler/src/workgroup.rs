//! Vulkan forbids an explicit layout on the types of workgroup memory, and naga gives one to every
//! array and struct. So each such type gets a bare twin, and whole values are copied between the two.

use std::collections::HashMap;

/// `OpCopyLogical` came with it.
pub(crate) const SPIRV_VERSION: (u8, u8) = (1, 4);

const HEADER_WORDS: usize = 5;
const ID_BOUND: usize = 3;

const TYPE_ARRAY: u32 = 28;
const TYPE_STRUCT: u32 = 30;
const TYPE_POINTER: u32 = 32;
const FUNCTION_PARAMETER: u32 = 55;
const VARIABLE: u32 = 59;
const LOAD: u32 = 61;
const STORE: u32 = 62;
const ACCESS_CHAIN: u32 = 65;
const COPY_LOGICAL: u32 = 400;

const WORKGROUP: u32 = 4;

#[derive(Default)]
struct Writer {
    words: Vec<u32>,
    /// The opcode and operands of each array and struct type.
    aggregates: HashMap<u32, (u32, Vec<u32>)>,
    twins: HashMap<u32, u32>,
}

impl Writer {
    fn emit(&mut self, opcode: u32, operands: &[u32]) {
        self.words.push((operands.len() as u32 + 1) << 16 | opcode);
        self.words.extend(operands);
    }

    fn new_id(&mut self) -> u32 {
        self.words[ID_BOUND] += 1;
        self.words[ID_BOUND] - 1
    }

    /// Any other id is its own twin, as an array's length is.
    fn twin(&mut self, id: u32) -> u32 {
        let Some((opcode, parts)) = self.aggregates.remove(&id) else {
            return self.twins.get(&id).copied().unwrap_or(id);
        };
        let mut operands = vec![self.new_id()];
        operands.extend(parts.into_iter().map(|part| self.twin(part)));
        self.emit(opcode, &operands);
        self.twins.insert(id, operands[0]);
        operands[0]
    }
}

pub(crate) fn without_layouts(words: &[u32]) -> Vec<u32> {
    let (header, mut rest) = words.split_at(HEADER_WORDS);
    let mut out = Writer { words: header.to_vec(), ..Writer::default() };
    // For each pointer to an aggregate in workgroup memory, and for its type, the twin pointed to.
    let mut pointees = HashMap::new();
    while let [first, ..] = rest {
        let (opcode, operands) = (first & 0xffff, &rest[1..(first >> 16) as usize]);
        rest = &rest[1 + operands.len()..];
        match (opcode, operands) {
            (TYPE_ARRAY | TYPE_STRUCT, [id, parts @ ..]) => {
                out.aggregates.insert(*id, (opcode, parts.to_vec()));
            }
            (TYPE_POINTER, &[id, WORKGROUP, pointee]) => {
                let twin = out.twin(pointee);
                pointees.extend((twin != pointee).then_some((id, twin)));
                out.emit(opcode, &[id, WORKGROUP, twin]);
                continue;
            }
            (VARIABLE | ACCESS_CHAIN | FUNCTION_PARAMETER, [ty, id, ..]) => {
                pointees.extend(pointees.get(ty).map(|&twin| (*id, twin)));
            }
            (LOAD, [ty, id, pointer, more @ ..]) if pointees.contains_key(pointer) => {
                let bare = out.new_id();
                out.emit(LOAD, &[&[pointees[pointer], bare, *pointer], more].concat());
                out.emit(COPY_LOGICAL, &[*ty, *id, bare]);
                continue;
            }
            (STORE, [pointer, value, more @ ..]) if pointees.contains_key(pointer) => {
                let bare = out.new_id();
                out.emit(COPY_LOGICAL, &[pointees[pointer], bare, *value]);
                out.emit(STORE, &[&[*pointer, bare], more].concat());
                continue;
            }
            _ => {}
        }
        out.emit(opcode, operands);
    }
    out.words
}
