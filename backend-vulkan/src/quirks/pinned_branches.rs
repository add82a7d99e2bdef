//! A workaround for lavapipe before Vulkan 1.4, which Debian 12 ships.
//!
//! That driver specialises a shader whenever a branch depends on uniforms alone. Mesa 22 does so
//! again at every bind and keeps each copy: 1.5 MiB a frame, and a whole compilation each time the
//! camera moves. So every condition is joined with `position.x >= 0`, which always holds.

use crate::spirv::{DECORATE, ID_BOUND, Instruction, assemble, parse};

const ENTRY_POINT: u32 = 15;
const TYPE_BOOL: u32 = 20;
const TYPE_FLOAT: u32 = 22;
const TYPE_VECTOR: u32 = 23;
const TYPE_POINTER: u32 = 32;
const CONSTANT: u32 = 43;
const FUNCTION: u32 = 54;
const VARIABLE: u32 = 59;
const LOAD: u32 = 61;
const COMPOSITE_EXTRACT: u32 = 81;
const LOGICAL_AND: u32 = 167;
const GREATER_OR_EQUAL: u32 = 190;
const LOOP_MERGE: u32 = 246;
const SELECTION_MERGE: u32 = 247;
const BRANCH_CONDITIONAL: u32 = 250;

const FRAGMENT: u32 = 4;
const INPUT: u32 = 1;
const FRAG_COORD_BUILT_IN: [u32; 2] = [11, 15];

/// The rewritten module, or `None` if it is no fragment shader with a branch.
pub(super) fn pin_branches(code: &[u32]) -> Option<Vec<u32>> {
    let mut module = parse(code);
    let first = |module: &[Instruction], opcode| module.iter().position(|it| it.0 == opcode);
    // Types and decorations both start with the id that they describe.
    let described = |opcode, rest: &[u32]| {
        module.iter().find(|it| it.0 == opcode && it.1[1..] == *rest).map(|it| it.1[0])
    };
    let entry = first(&module, ENTRY_POINT).filter(|&at| module[at].1[0] == FRAGMENT)?;
    first(&module, BRANCH_CONDITIONAL)?;
    let (boolean, float) = (described(TYPE_BOOL, &[])?, described(TYPE_FLOAT, &[32])?);
    let vector = described(TYPE_VECTOR, &[float, 4])?;
    let declared = described(DECORATE, &FRAG_COORD_BUILT_IN);

    let mut bound = code[ID_BOUND];
    let mut new_id = || {
        bound += 1;
        bound - 1
    };
    let (zero, position) = (new_id(), declared.unwrap_or_else(&mut new_id));
    let mut globals = vec![(CONSTANT, vec![float, zero, 0])];
    if declared.is_none() {
        let pointer = new_id();
        globals.push((TYPE_POINTER, vec![pointer, INPUT, vector]));
        globals.push((VARIABLE, vec![pointer, position, INPUT]));
        module[entry].1.push(position);
        let decoration = [&[position][..], &FRAG_COORD_BUILT_IN].concat();
        module.insert(first(&module, DECORATE)?, (DECORATE, decoration));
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
            pinned.extend([
                (LOAD, vec![vector, loaded, position]),
                (COMPOSITE_EXTRACT, vec![float, x, loaded, 0]),
                (GREATER_OR_EQUAL, vec![boolean, holds, x, zero]),
                (LOGICAL_AND, vec![boolean, both, condition, holds]),
            ]);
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
    fn every_branch_of_every_fragment_shader_is_pinned_and_other_stages_are_left_alone() {
        let mut branches = 0;
        for shader in fire_shaders::modules::ALL {
            let code = spirv_words(shader);
            let branching = parse(&code).iter().any(|it| it.0 == BRANCH_CONDITIONAL);
            let pinned = pin_branches(&code);
            let expected = branching && shader.stage == ShaderStage::Fragment;
            assert_eq!(pinned.is_some(), expected, "{shader:?}");
            let Some(module) = pinned.as_deref().map(parse) else { continue };

            let of = |opcode| module.iter().filter(move |it| it.0 == opcode).map(|it| &it.1);
            let positions: Vec<_> =
                of(DECORATE).filter(|it| it[1..] == FRAG_COORD_BUILT_IN).map(|it| it[0]).collect();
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
