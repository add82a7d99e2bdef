//! Vulkan forbids an explicit layout on the types of workgroup memory, and naga gives one to every
//! array and struct. So each such type gets a bare twin, and whole values are copied between the two.

use crate::instructions::*;
use std::collections::HashMap;

/// `OpCopyLogical` came with it.
pub(crate) const SPIRV_VERSION: (u8, u8) = (1, 4);

const WORKGROUP: u32 = 4;

#[derive(Default)]
struct Twins {
    /// The opcode and operands of each array and struct type.
    aggregates: HashMap<u32, (u32, Vec<u32>)>,
    made: HashMap<u32, u32>,
}

impl Twins {
    /// Any other id is its own twin, as an array's length is.
    fn of(&mut self, id: u32, out: &mut Writer) -> u32 {
        let Some((opcode, parts)) = self.aggregates.remove(&id) else {
            return self.made.get(&id).copied().unwrap_or(id);
        };
        let mut operands = vec![out.new_id()];
        operands.extend(parts.into_iter().map(|part| self.of(part, out)));
        out.emit(opcode, &operands);
        self.made.insert(id, operands[0]);
        operands[0]
    }
}

pub(crate) fn without_layouts(words: &[u32]) -> Vec<u32> {
    let (mut out, mut twins) = (Writer::like(words), Twins::default());
    // For each pointer to an aggregate in workgroup memory, and for its type, the twin pointed to.
    let mut pointees = HashMap::new();
    for (opcode, operands) in instructions(words) {
        match (opcode, operands) {
            (TYPE_ARRAY | TYPE_STRUCT, [id, parts @ ..]) => {
                twins.aggregates.insert(*id, (opcode, parts.to_vec()));
            }
            (TYPE_POINTER, &[id, WORKGROUP, pointee]) => {
                let twin = twins.of(pointee, &mut out);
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
    out.finish()
}
