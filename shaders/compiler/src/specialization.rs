//! naga has no specialization constants, so `features.wesl` starts a private variable at a marked
//! value, and that becomes specialization constant 0 here.

const HEADER_WORDS: usize = 5;

const FIRST_TYPE: u32 = 19;
const LAST_TYPE: u32 = 39;
const CONSTANT: u32 = 43;
const SPEC_CONSTANT: u32 = 50;
const DECORATE: u32 = 71;
const SPEC_ID: u32 = 1;

/// As in `features.wesl`.
const MARK: u32 = 0xfea7_0000;

/// Makes the marked constant, if the module has it, one that each pipeline sets.
pub(crate) fn declare(mut words: Vec<u32>) -> Vec<u32> {
    let (mut at, mut first_type) = (HEADER_WORDS, None);
    while let Some(&first) = words.get(at) {
        let (opcode, length) = (first & 0xffff, first as usize >> 16);
        if (FIRST_TYPE..=LAST_TYPE).contains(&opcode) {
            first_type.get_or_insert(at);
        }
        if let (CONSTANT, &[_, _, id, MARK], Some(types)) =
            (opcode, &words[at..at + length], first_type)
        {
            (words[at], words[at + 3]) = (4 << 16 | SPEC_CONSTANT, 0);
            words.splice(types..types, [4 << 16 | DECORATE, id, SPEC_ID, 0]);
            break;
        }
        at += length;
    }
    words
}
