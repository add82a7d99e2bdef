//! A workaround for lavapipe before Vulkan 1.4, which Debian 12 ships.
//!
//! That driver specialises a shader whenever a branch depends on uniforms alone. Mesa 22 does so
//! again at every bind and keeps each copy: 1.5 MiB a frame, and a whole compilation each time the
//! camera moves. So every condition is joined with one that always holds, but is no uniform: that the
//! pixel's x, the vertex's index or the invocation's x is not -1.
//!
//! That one comes first, which ends the driver's search at once. Mesa 22.3 notes each uniform that it
//! meets on the way, past the end of its table if a shader has four uniform buffers, and then crashes.

use crate::spirv::{DECORATE, ID_BOUND, Instruction, assemble, parse};

const ENTRY_POINT: u32 = 15;
const TYPE_BOOL: u32 = 20;
const TYPE_INT: u32 = 21;
const TYPE_FLOAT: u32 = 22;
const TYPE_VECTOR: u32 = 23;
const TYPE_POINTER: u32 = 32;
const CONSTANT: u32 = 43;
const FUNCTION: u32 = 54;
const VARIABLE: u32 = 59;
const LOAD: u32 = 61;
const COMPOSITE_EXTRACT: u32 = 81;
const LOGICAL_AND: u32 = 167;
const INT_NOT_EQUAL: u32 = 171;
const FLOAT_NOT_EQUAL: u32 = 182;
const LOOP_MERGE: u32 = 246;
const SELECTION_MERGE: u32 = 247;
const BRANCH_CONDITIONAL: u32 = 250;

const VERTEX: u32 = 0;
const FRAGMENT: u32 = 4;
const INPUT: u32 = 1;
const BUILT_IN: u32 = 11;
const FRAG_COORD: u32 = 15;
const GLOBAL_INVOCATION_ID: u32 = 28;
const VERTEX_INDEX: u32 = 42;

/// The rewritten module, or `None` if it has no branch.
pub(super) fn pin_branches(code: &[u32]) -> Option<Vec<u32>> {
    let mut module = parse(code);
    let first = |module: &[Instruction], opcode| module.iter().position(|it| it.0 == opcode);
    // Types and decorations both start with the id that they describe.
    let described = |opcode, rest: &[u32]| {
        module.iter().find(|it| it.0 == opcode && it.1[1..] == *rest).map(|it| it.1[0])
    };
    let entry = first(&module, ENTRY_POINT)?;
    first(&module, BRANCH_CONDITIONAL)?;
    let stage = module[entry].1[0];
    let (built_in, components) = match stage {
        VERTEX => (VERTEX_INDEX, 1),
        FRAGMENT => (FRAG_COORD, 4),
        _ => (GLOBAL_INVOCATION_ID, 3),
    };
    let ((kind, operands), minus_one, differs): ((_, &[_]), _, _) = match stage {
        FRAGMENT => ((TYPE_FLOAT, &[32]), (-1.0_f32).to_bits(), FLOAT_NOT_EQUAL),
        _ => ((TYPE_INT, &[32, 0]), u32::MAX, INT_NOT_EQUAL),
    };

    let mut bound = code[ID_BOUND];
    let mut new_id = || {
        bound += 1;
        bound - 1
    };
    let mut globals = Vec::new();
    let mut type_id = |opcode, rest: &[u32]| {
        described(opcode, rest).unwrap_or_else(|| {
            let id = new_id();
            globals.push((opcode, [&[id], rest].concat()));
            id
        })
    };
    let (boolean, scalar) = (type_id(TYPE_BOOL, &[]), type_id(kind, operands));
    let whole = if components > 1 { type_id(TYPE_VECTOR, &[scalar, components]) } else { scalar };
    let declared = described(DECORATE, &[BUILT_IN, built_in]);
    let (never, input) = (new_id(), declared.unwrap_or_else(&mut new_id));
    globals.push((CONSTANT, vec![scalar, never, minus_one]));
    if declared.is_none() {
        let pointer = new_id();
        globals.push((TYPE_POINTER, vec![pointer, INPUT, whole]));
        globals.push((VARIABLE, vec![pointer, input, INPUT]));
        module[entry].1.push(input);
        module.insert(first(&module, DECORATE)?, (DECORATE, vec![input, BUILT_IN, built_in]));
    }
    let functions = first(&module, FUNCTION)?;
    module.splice(functions..functions, globals);

    let mut pinned: Vec<Instruction> = Vec::new();
    for (opcode, mut operands) in module {
        if opcode == BRANCH_CONDITIONAL {
            // A merge instruction has to stay right before its branch.
            let merge = pinned.pop_if(|it| matches!(it.0, LOOP_MERGE | SELECTION_MERGE));
            let [loaded, x, holds, both] = std::array::from_fn(|_| new_id());
            let condition = std::mem::replace(&mut operands[0], both);
            pinned.push((LOAD, vec![whole, loaded, input]));
            pinned
                .extend((components > 1).then(|| (COMPOSITE_EXTRACT, vec![scalar, x, loaded, 0])));
            pinned.push((
                differs,
                vec![boolean, holds, if components > 1 { x } else { loaded }, never],
            ));
            pinned.push((LOGICAL_AND, vec![boolean, both, holds, condition]));
            pinned.extend(merge);
        }
        pinned.push((opcode, operands));
    }

    let mut words = assemble(code, pinned);
    words[ID_BOUND] = bound;
    Some(words)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::convert::spirv_words;
    use fire_shaders::ShaderStage;

    #[test]
    fn every_branch_of_every_shader_is_pinned() {
        let mut branches = 0;
        for shader in fire_shaders::modules::ALL {
            let code = spirv_words(shader);
            let branching = parse(&code).iter().any(|it| it.0 == BRANCH_CONDITIONAL);
            let pinned = pin_branches(&code);
            let built_in = match shader.stage {
                ShaderStage::Vertex => VERTEX_INDEX,
                ShaderStage::Fragment => FRAG_COORD,
                ShaderStage::Compute => GLOBAL_INVOCATION_ID,
            };
            assert_eq!(pinned.is_some(), branching, "{shader:?}");
            let Some(module) = pinned.as_deref().map(parse) else { continue };

            let of = |opcode| module.iter().filter(move |it| it.0 == opcode).map(|it| &it.1);
            let positions: Vec<_> =
                of(DECORATE).filter(|it| it[1..] == [BUILT_IN, built_in]).map(|it| it[0]).collect();
            assert_eq!(positions.len(), 1, "{shader:?}");
            // The interface follows the stage, the function and the two words of "main".
            assert!(of(ENTRY_POINT).all(|it| it[4..].contains(&positions[0])), "{shader:?}");
            for branch in of(BRANCH_CONDITIONAL) {
                let is_new = branch[0] >= code[ID_BOUND];
                assert!(is_new && of(LOGICAL_AND).any(|it| it[1] == branch[0]), "{shader:?}");
                branches += 1;
            }
        }
        assert!(branches > 0);
    }
}
