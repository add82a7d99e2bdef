//! A table of equal records, which knows when each last changed.

use crate::render::Error;
use crate::render::device::{Gpu, Mirror};
use crate::revision::Revision;

#[derive(Debug)]
pub(super) struct Records {
    label: &'static str,
    /// The words of a record.
    stride: usize,
    words: Vec<u32>,
    /// By record.
    revisions: Vec<Revision>,
    pub(super) changed_at: Revision,
}

impl Records {
    pub(super) fn new(label: &'static str, stride: usize) -> Self {
        let (words, revisions) = Default::default();
        Self { label, stride, words, revisions, changed_at: Revision::NEVER }
    }

    /// In bytes. It is never empty, so that it can be bound.
    pub(super) fn size(&self) -> usize {
        4 * self.words.len().max(self.stride)
    }

    /// Overwrites part of one record from this word of the table on. The table grows as needed.
    pub(super) fn write(&mut self, at: usize, words: &[u32], now: Revision) {
        let record = at / self.stride;
        if record >= self.revisions.len() {
            self.revisions.resize(record + 1, now);
            self.words.resize((record + 1) * self.stride, 0);
            self.changed_at = now;
        }
        if self.words[at..][..words.len()] != *words {
            self.words[at..][..words.len()].copy_from_slice(words);
            (self.revisions[record], self.changed_at) = (now, now);
        }
    }

    /// Sets a record to the front of `value`.
    pub(super) fn set(&mut self, record: u32, value: &impl bytemuck::Pod, now: Revision) {
        let words: &[u32] = bytemuck::cast_slice(std::slice::from_ref(value));
        self.write(record as usize * self.stride, &words[..self.stride], now);
    }

    pub(super) fn is_in(&self, copy: &Mirror) -> bool {
        copy.is_current(self.changed_at, self.size())
    }

    pub(super) fn copy_to(&self, gpu: &mut Gpu, copy: &mut Mirror) -> Result<(), Error> {
        if let Some(held) = copy.advance(gpu, self.label, self.size(), self.changed_at)? {
            let to = copy.buffer.map::<u32>(gpu, self.words.len()).chunks_mut(self.stride);
            let records = to.zip(self.words.chunks(self.stride)).zip(&self.revisions);
            for ((to, from), _) in records.filter(|(_, revision)| **revision > held) {
                to.copy_from_slice(from);
            }
        }
        Ok(())
    }
}
