//! naga has no specialization constants, so `features.wesl` starts a private variable at a marked
//! value, and that becomes specialization constant 0 here.

use crate::instructions::*;

const SPEC_ID: u32 = 1;

/// As in `features.wesl`.
const MARK: u32 = 0xfea7_0000;

/// Makes the marked constant, if the module has it, one that each pipeline sets.
pub(crate) fn declare(words: Vec<u32>) -> Vec<u32> {
    let marked = instructions(&words).find_map(|instruction| match instruction {
        (CONSTANT, &[_, id, MARK]) => Some(id),
        _ => None,
    });
    let Some(marked) = marked else { return words };
    let (mut out, mut is_decorated) = (Writer::like(&words), false);
    for (opcode, operands) in instructions(&words) {
        // Decorations end where types begin.
        if !is_decorated && (TYPE_VOID..=TYPE_FORWARD_POINTER).contains(&opcode) {
            out.emit(DECORATE, &[marked, SPEC_ID, 0]);
            is_decorated = true;
        }
        match (opcode, operands) {
            (CONSTANT, &[ty, id, _]) if id == marked => out.emit(SPEC_CONSTANT, &[ty, id, 0]),
            _ => out.emit(opcode, operands),
        }
    }
    out.finish()
}
