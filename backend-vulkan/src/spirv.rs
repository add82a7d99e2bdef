//! A SPIR-V module as a list of instructions, for the few changes that are made to one.

const HEADER_WORDS: usize = 5;
/// The word of the header that is above every id.
pub(crate) const ID_BOUND: usize = 3;
pub(crate) const DECORATE: u32 = 71;

/// An opcode and its operands.
pub(crate) type Instruction = (u32, Vec<u32>);

pub(crate) fn parse(code: &[u32]) -> Vec<Instruction> {
    let mut rest = &code[HEADER_WORDS..];
    std::iter::from_fn(|| {
        let words = rest.split_off(..(rest.first()? >> 16) as usize)?;
        Some((words[0] & 0xffff, words[1..].to_vec()))
    })
    .collect()
}

/// These instructions, under the header of `original`.
pub(crate) fn assemble(original: &[u32], module: Vec<Instruction>) -> Vec<u32> {
    let mut words = original[..HEADER_WORDS].to_vec();
    for (opcode, operands) in module {
        words.push((operands.len() as u32 + 1) << 16 | opcode);
        words.extend(operands);
    }
    words
}

/// The module with every input taken at the pixel's middle. Storing both forms would double the SPIR-V.
pub(crate) fn without_centroid(code: &[u32]) -> Vec<u32> {
    const CENTROID: u32 = 16;
    let mut module = parse(code);
    module.retain(|(opcode, operands)| *opcode != DECORATE || operands[1..] != [CENTROID]);
    assemble(code, module)
}
