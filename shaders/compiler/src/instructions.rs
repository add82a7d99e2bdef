//! Reading and writing SPIR-V by instructions, for what is changed in naga's output.

const HEADER_WORDS: usize = 5;
/// The word of the header that is above every id.
const ID_BOUND: usize = 3;

pub(crate) const TYPE_VOID: u32 = 19;
pub(crate) const TYPE_ARRAY: u32 = 28;
pub(crate) const TYPE_STRUCT: u32 = 30;
pub(crate) const TYPE_POINTER: u32 = 32;
pub(crate) const TYPE_FORWARD_POINTER: u32 = 39;
pub(crate) const CONSTANT: u32 = 43;
pub(crate) const SPEC_CONSTANT: u32 = 50;
pub(crate) const FUNCTION_PARAMETER: u32 = 55;
pub(crate) const VARIABLE: u32 = 59;
pub(crate) const LOAD: u32 = 61;
pub(crate) const STORE: u32 = 62;
pub(crate) const ACCESS_CHAIN: u32 = 65;
pub(crate) const DECORATE: u32 = 71;
pub(crate) const COMPOSITE_CONSTRUCT: u32 = 80;
pub(crate) const COPY_LOGICAL: u32 = 400;

/// The opcode and the operands of each instruction.
pub(crate) fn instructions(module: &[u32]) -> impl Iterator<Item = (u32, &[u32])> {
    let mut rest = &module[HEADER_WORDS..];
    std::iter::from_fn(move || {
        let words = rest.split_off(..(rest.first()? >> 16) as usize)?;
        Some((words[0] & 0xffff, &words[1..]))
    })
}

/// A module that is being written.
pub(crate) struct Writer(Vec<u32>);

impl Writer {
    /// One with the header of `module`, and no instruction yet.
    pub(crate) fn like(module: &[u32]) -> Self {
        Self(module[..HEADER_WORDS].to_vec())
    }

    pub(crate) fn emit(&mut self, opcode: u32, operands: &[u32]) {
        self.0.push((operands.len() as u32 + 1) << 16 | opcode);
        self.0.extend(operands);
    }

    pub(crate) fn new_id(&mut self) -> u32 {
        self.0[ID_BOUND] += 1;
        self.0[ID_BOUND] - 1
    }

    pub(crate) fn finish(self) -> Vec<u32> {
        self.0
    }
}
