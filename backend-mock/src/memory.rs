//! The bytes of buffers.

use fire_core::backend::BufferHandle;
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::Arc;

/// What unwritten memory holds: as an index it is out of range, and as a float absurd.
pub(crate) const UNDEFINED: u8 = 0xCD;

#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(16))]
struct Block([u8; 16]);

/// A buffer's bytes up to the last one written, so that a large, mostly empty heap costs little.
/// A clone is a snapshot, which shares them until the next write.
#[derive(Clone, Debug, Default)]
pub(crate) struct Contents(Arc<Vec<Block>>);

impl Contents {
    /// Takes address space for all `size` bytes now, so that no later write allocates.
    pub(crate) fn with_room(size: u64) -> Option<Self> {
        let mut blocks = Vec::new();
        blocks.try_reserve_exact(usize::try_from(size.div_ceil(16)).ok()?).ok()?;
        Some(Self(Arc::new(blocks)))
    }

    /// The part of `range` that lies before the end of what was written.
    pub(crate) fn written(&self, range: Range<u64>) -> &[u8] {
        let bytes: &[u8] = bytemuck::cast_slice(&self.0);
        let end = (range.end as usize).min(bytes.len());
        &bytes[(range.start as usize).min(end)..end]
    }

    pub(crate) fn read_into(&self, offset: u64, out: &mut [u8]) {
        let written = self.written(offset..offset + out.len() as u64);
        let (known, rest) = out.split_at_mut(written.len());
        known.copy_from_slice(written);
        rest.fill(UNDEFINED);
    }

    pub(crate) fn write(&mut self, range: Range<u64>) -> &mut [u8] {
        let blocks = Arc::make_mut(&mut self.0);
        let needed = range.end.div_ceil(16) as usize;
        if blocks.len() < needed {
            blocks.resize(needed, Block([UNDEFINED; 16]));
        }
        &mut bytemuck::cast_slice_mut(blocks)[range.start as usize..range.end as usize]
    }
}

/// Every buffer's bytes.
#[derive(Debug, Default)]
pub(crate) struct Heap {
    pub(crate) buffers: FxHashMap<BufferHandle, Contents>,
    /// The go-between of copies.
    pub(crate) scratch: Contents,
}
