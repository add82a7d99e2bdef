//! Vulkan wants the built-in `SampleMask` to be an array of words, and naga declares one word.

const HEADER_WORDS: usize = 5;
const ID_BOUND: usize = 3;

const TYPE_ARRAY: u32 = 28;
const TYPE_POINTER: u32 = 32;
const CONSTANT: u32 = 43;
const VARIABLE: u32 = 59;
const STORE: u32 = 62;
const DECORATE: u32 = 71;
const COMPOSITE_CONSTRUCT: u32 = 80;

const BUILT_IN: u32 = 11;
const SAMPLE_MASK: u32 = 20;
const OUTPUT: u32 = 3;

/// Makes the module's sample mask, if it writes one, an array of one word.
pub(crate) fn as_array(words: &[u32]) -> Vec<u32> {
    let (header, mut rest) = words.split_at(HEADER_WORDS);
    let (mut out, mut next_id) = (header.to_vec(), header[ID_BOUND]);
    let mut new_id = || (next_id, next_id += 1).0;
    let mut emit = |opcode: u32, operands: &[u32]| {
        out.push((operands.len() as u32 + 1) << 16 | opcode);
        out.extend(operands);
    };
    let (mut mask, mut array, mut pointees) = (None, 0, Vec::new());
    while let [first, ..] = rest {
        let (opcode, operands) = (first & 0xffff, &rest[1..(first >> 16) as usize]);
        rest = &rest[1 + operands.len()..];
        match (opcode, operands) {
            (VARIABLE, &[pointer, id, OUTPUT]) if Some(id) == mask => {
                let (_, word) = *pointees
                    .iter()
                    .find(|it: &&(u32, u32)| it.0 == pointer)
                    .expect("its type came first");
                let (one, pointer) = (new_id(), new_id());
                array = new_id();
                emit(CONSTANT, &[word, one, 1]);
                emit(TYPE_ARRAY, &[array, word, one]);
                emit(TYPE_POINTER, &[pointer, OUTPUT, array]);
                emit(VARIABLE, &[pointer, id, OUTPUT]);
                continue;
            }
            (STORE, &[id, value]) if Some(id) == mask => {
                let wrapped = new_id();
                emit(COMPOSITE_CONSTRUCT, &[array, wrapped, value]);
                emit(STORE, &[id, wrapped]);
                continue;
            }
            (DECORATE, &[id, BUILT_IN, SAMPLE_MASK]) => mask = Some(id),
            (TYPE_POINTER, &[id, _, pointee]) => pointees.push((id, pointee)),
            _ => {}
        }
        emit(opcode, operands);
    }
    out[ID_BOUND] = next_id;
    out
}
