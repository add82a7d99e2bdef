//! Vulkan wants the built-in `SampleMask` to be an array of words, and naga declares one word.

use crate::instructions::*;

const BUILT_IN: u32 = 11;
const SAMPLE_MASK: u32 = 20;
const OUTPUT: u32 = 3;

/// Makes the module's sample mask, if it writes one, an array of one word.
pub(crate) fn as_array(words: &[u32]) -> Vec<u32> {
    let mut out = Writer::like(words);
    let (mut mask, mut array, mut pointees) = (None, 0, Vec::new());
    for (opcode, operands) in instructions(words) {
        match (opcode, operands) {
            (VARIABLE, &[pointer, id, OUTPUT]) if Some(id) == mask => {
                let (_, word) = *pointees
                    .iter()
                    .find(|it: &&(u32, u32)| it.0 == pointer)
                    .expect("its type came first");
                let (one, pointer) = (out.new_id(), out.new_id());
                array = out.new_id();
                out.emit(CONSTANT, &[word, one, 1]);
                out.emit(TYPE_ARRAY, &[array, word, one]);
                out.emit(TYPE_POINTER, &[pointer, OUTPUT, array]);
                out.emit(VARIABLE, &[pointer, id, OUTPUT]);
                continue;
            }
            (STORE, &[id, value]) if Some(id) == mask => {
                let wrapped = out.new_id();
                out.emit(COMPOSITE_CONSTRUCT, &[array, wrapped, value]);
                out.emit(STORE, &[id, wrapped]);
                continue;
            }
            (DECORATE, &[id, BUILT_IN, SAMPLE_MASK]) => mask = Some(id),
            (TYPE_POINTER, &[id, _, pointee]) => pointees.push((id, pointee)),
            _ => {}
        }
        out.emit(opcode, operands);
    }
    out.finish()
}
